#include "verification/caller_arrays.hpp"

#include <algorithm>

#include "verification/link.hpp"

namespace grapes::verification {
namespace {

/// Calls `body` with the bytes as floats or as doubles.
template <class Body>
void typed(Precision precision, char* bytes, const Body& body) {
  precision == Precision::single ? body(reinterpret_cast<float*>(bytes)) : body(reinterpret_cast<double*>(bytes));
}

}  // namespace

grapes_array CallerArrays::add(const std::string& name, const std::vector<const Array*>& parts, Use use, bool levels) {
  const Extent n = parts.front()->extent;
  const int halo = caller_.halo, halo_z = levels ? std::min(halo, 1) : 0, word = by_precision(precision_, 4, 8);
  const std::ptrdiff_t wide = n.nx + 2 * halo, deep = n.ny + 2 * halo, high = n.nz + 2 * halo_z;
  const bool ikj = caller_.order == Order::ikj && (levels || n.nz > 1);
  const bool flipped = levels && caller_.levels == Levels::from_top;
  const std::ptrdiff_t stride_j = ikj ? wide * high : wide, up = ikj ? wide : wide * deep, each = wide * deep * high;
  Entry e{
      name, use, n, halo + halo * stride_j + (halo_z + (flipped ? n.nz - 1 : 0)) * up, stride_j, flipped ? -up : up};
  e.host = decltype(e.host)(Kokkos::view_alloc(Kokkos::WithoutInitializing, name), parts.size() * each * word);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    typed(precision_, e.host.data() + part * each * word, [&](auto* first) {
      for_each_host_row(static_cast<int>(deep),
                        [&](int row) { std::fill_n(first + row * wide * high, wide * high, NAN); });
      if (use == Use::write) return;
      for_each_host_row(n.ny, [&](int j) {
        for (int k = 0; k < n.nz; ++k) {
          for (int i = 0; i < n.nx; ++i)
            first[e.origin + j * e.stride_j + k * e.stride_k + i] = (*parts[part])(i, j, k);
        }
      });
    });
  }
  if (on_gpu && caller_.memory == Memory::device)
    e.device = Kokkos::create_mirror_view_and_copy(Device::memory_space(), e.host);
  if (use == Use::update) Kokkos::deep_copy(e.initial = Kokkos::create_mirror(e.host), e.host);
  entries_.push_back(e);
  const std::ptrdiff_t middle = ikj ? high : deep;
  return {e.device.size() > 0 ? e.device.data() : e.host.data(),
          word,
          {wide, middle, ikj ? deep : high},
          {1, wide, wide * middle}};
}

void CallerArrays::restore() const {
  for (const Entry& e : entries_) {
    if (e.use != Use::update) continue;
    e.device.size() > 0 ? Kokkos::deep_copy(e.device, e.initial) : Kokkos::deep_copy(e.host, e.initial);
  }
}

Arrays CallerArrays::download() const {
  Arrays arrays;
  for (const Entry& e : entries_) {
    if (e.use == Use::read) continue;
    if (e.device.size() > 0) Kokkos::deep_copy(e.host, e.device);
    typed(precision_, e.host.data(), [&](auto* first) {
      const Array& inside = arrays[e.name] = tabulate(
          e.points, [&](int i, int j, int k) { return first[e.origin + j * e.stride_j + k * e.stride_k + i]; });
      const auto number = [](double value) { return !std::isnan(value); };
      if (std::count_if(first, first + e.host.size() / sizeof(*first), number) !=
          std::count_if(inside.values.begin(), inside.values.end(), number)) {
        throw NumericalError("a call wrote into the halo of " + e.name);
      }
    });
  }
  return arrays;
}

double CallerArrays::pinned_transfer_seconds() const {
  if (!on_gpu || caller_.memory == Memory::device) return 0;
  std::vector<Kokkos::View<char*, Device>> buffers;
  Cargo cargo;
  for (const Entry& e : entries_) {
    buffers.emplace_back(e.name, e.points.cells() * by_precision(precision_, 4, 8));
    cargo.items.push_back({buffers.back(), e.use != Use::write, e.use != Use::read});
  }
  const Link<PinnedSpace> link(cargo);
  const auto there_and_back = [&] { return timed([&] { link.send(Device()), link.fetch(Device()); }); };
  return std::min({there_and_back(), there_and_back(), there_and_back()});
}

}  // namespace grapes::verification
