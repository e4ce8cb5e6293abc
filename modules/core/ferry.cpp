#include "core/ferry.hpp"

#include <algorithm>

#include "core/launch.hpp"

namespace grapes {

Ferry::Ferry(std::ptrdiff_t bytes_per_trip) : bytes_per_trip_(bytes_per_trip) {
#if GRAPES_GPU
  const auto queues = Kokkos::Experimental::partition_space(Device(), 1, 1, 1, 1);
  for (std::size_t n = 0; n < berths_.size(); ++n) berths_[n].queue = queues[n];
#endif
}

Ferry& Ferry::common() {
  static Ferry* const ferry = [] {
    Kokkos::push_finalize_hook([] { delete &common(); });
    return new Ferry;
  }();
  return *ferry;
}

void Ferry::Berth::unload() {
  queue.fence();
  if (destination) copy_points(cargo, *destination, Memory::host);
  destination.reset();
}

template <class Trip>
void Ferry::in_trips(const Strided& device, const Trip& trip) {
  const auto span = [](const Strided& a) {
    return ((a.points.ny - 1) * a.stride_j + (a.points.nz - 1) * a.stride_k + a.points.nx) * a.element_bytes();
  };
  const int ny = device.points.ny;
  const std::ptrdiff_t row_bytes = device.stride_j * device.element_bytes();
  const std::ptrdiff_t most_rows = std::clamp<std::ptrdiff_t>(bytes_per_trip_ / row_bytes, 1, ny);
  const int rows_per_trip = divide_up(ny, divide_up(ny, most_rows));  // so that the last is no stub
  for (int first = 0; first < ny; first += rows_per_trip) {
    const Rows rows{first, std::min(first + rows_per_trip, ny)};
    const Strided part = device.cut(rows);
    const std::size_t bytes = span(part);
    Berth& berth = berths_[next_++ % berths_.size()];
    berth.unload();
    if (berth.buffer.size() < bytes)
      berth.buffer = Bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "ferry::buffer"), most_rows * row_bytes);
    berth.cargo = part, berth.cargo.origin = berth.buffer.data();
    trip(berth, rows, Bytes(berth.buffer.data(), bytes),
         Kokkos::View<char*, Device::memory_space>(static_cast<char*>(part.origin), bytes));
  }
}

void Ferry::send(const Strided& host, const Strided& device) {
  in_trips(device, [&](Berth& berth, Rows rows, const Bytes& pinned, const auto& there) {
    pack_points(host.cut(rows), berth.cargo);
    Kokkos::deep_copy(berth.queue, there, pinned);
  });
}

void Ferry::fetch(const Strided& device, const Strided& host) {
  in_trips(device, [&](Berth& berth, Rows rows, const Bytes& pinned, const auto& there) {
    Kokkos::deep_copy(berth.queue, pinned, there);
    berth.destination = host.cut(rows);
  });
}

void Ferry::finish() {
  for (std::size_t n = 0; n < berths_.size(); ++n) berths_[(next_ + n) % berths_.size()].unload();
}

}  // namespace grapes
