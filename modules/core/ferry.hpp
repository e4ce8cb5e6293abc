// Copies between pageable memory and a GPU at the speed of pinned memory. The host's threads fill or empty one small
// pinned buffer while the others are in flight, on queues that do not wait for kernels.
#pragma once

#include <array>
#include <optional>

#include "core/backend.hpp"
#include "core/strided.hpp"

namespace grapes {

/// The array on the device has the strides of a Layout. What lies between its points becomes 0.
class Ferry {
 public:
  /// On an H100, WSM6 on host arrays takes 1.7 times as long with trips of 4 MB.
  explicit Ferry(std::ptrdiff_t bytes_per_trip = 16'000'000);

  /// The one that the library uses. It lives as long as Kokkos.
  static Ferry& common();

  void send(const Strided& host, const Strided& device);
  void fetch(const Strided& device, const Strided& host);

  /// Waits for all of those.
  void finish();

 private:
  using Bytes = Kokkos::View<char*, PinnedSpace>;

  struct Berth {
    Device queue;
    Bytes buffer;
    Strided cargo{};                     ///< what is in the buffer
    std::optional<Strided> destination;  ///< on the host, once the cargo has arrived

    void unload();
  };

  /// Calls `trip(berth, rows, bytes in the berth, bytes on the device)` for each run of rows.
  template <class Trip>
  void in_trips(const Strided& device, const Trip& trip);

  std::ptrdiff_t bytes_per_trip_;
  std::array<Berth, 4> berths_;
  std::size_t next_ = 0;
};

}  // namespace grapes
