// Lets the host's threads do the parts of a read that HDF5 and netCDF would do on one.
#pragma once

#include "core/array.hpp"

namespace grapes::io {

/// Fills `values` through `read(float* or double*)`, whichever the file holds. What that leaves alone, such as a
/// chunk that was never written, is 0.
template <class Read>
void read_widened(Values& values, bool floats, const Read& read) {
  const auto fill = [&](auto& stored) {
    for_each_value(stored, [](auto& value) { value = 0; });  // which also brings in the pages
    read(stored.data());
  };
  if (!floats) return fill(values);
  Floats stored(values.size());
  fill(stored);
  for_each_host_run(stored.size(), [&](std::size_t first, std::size_t last) {
    std::copy(stored.data() + first, stored.data() + last, &values[first]);
  });
}

}  // namespace grapes::io
