// Wall-clock time of work on the device.
#pragma once

#include <chrono>

namespace grapes {

/// Waits until the device has finished everything launched so far.
void fence();

/// The seconds that `work` takes, from an idle device to an idle device.
template <class Work>
double timed(const Work& work) {
  fence();
  const auto start = std::chrono::steady_clock::now();
  work();
  fence();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace grapes
