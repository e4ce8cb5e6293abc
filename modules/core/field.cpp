#include "core/field.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <limits>

#include "core/launch.hpp"
#include "grapes/error.hpp"

namespace grapes {
namespace {

Layout make_layout(Extent cells, int halo, int vertical_halo) {
  constexpr std::int64_t alignment = on_gpu ? 32 : 16;  // floats in a cache line
  constexpr std::int64_t largest = std::numeric_limits<int>::max() - 4096;
  // The western halo of a row lies in the padding of the row before it.
  const std::int64_t stride_k = (cells.nx + 2 * std::int64_t{halo} + alignment) / alignment * alignment;
  const std::int64_t stride_j = stride_k * (cells.nz + std::int64_t{2} * vertical_halo);
  const std::int64_t rows = cells.ny + 2 * std::int64_t{halo} + 1;
  // Interpolation reads, and gives no weight to, one level and one pack beyond the halo.
  const std::int64_t slack = stride_k + alignment;
  const std::int64_t lead =
      (std::max(halo, 1) + 2 * alignment - 2) / alignment * alignment;  // likewise, a pack before the halo
  if (cells.nx < 1 || cells.ny < 1 || cells.nz < 1 || stride_j > (largest - lead - slack) / rows) {
    throw InputError(fmt::format("a field of {}x{}x{} is empty, or has more than 2^31 points with its halo", cells.nx,
                                 cells.ny, cells.nz));
  }
  return {.cells = cells,
          .halo = halo,
          .vertical_halo = vertical_halo,
          .stride_k = static_cast<int>(stride_k),
          .stride_j = static_cast<int>(stride_j),
          .origin = static_cast<int>(lead + halo * stride_j + vertical_halo * stride_k),
          .size = static_cast<int>(lead + rows * stride_j + slack)};
}

/// A column's levels lie in different 4 kB pages, so huge pages save a CPU many address translations.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE) && !GRAPES_GPU
  constexpr std::size_t page = 4096;
  if (std::align(page, page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

template <class T>
using Dense = Kokkos::View<T***, Kokkos::LayoutLeft, Kokkos::HostSpace>;

}  // namespace

Layout Layout::volume(Extent cells, int halo) { return make_layout(cells, halo, 1); }
Layout Layout::surface(Extent cells, int halo) { return make_layout(cells.surface(), halo, 0); }

void require_extent(const char* name, const Layout& layout, Extent cells, int halo) {
  const Extent has = layout.cells;
  if (has != cells) {
    throw InputError(fmt::format("the field {} has {}x{}x{} cells but needs {}x{}x{}", name, has.nx, has.ny, has.nz,
                                 cells.nx, cells.ny, cells.nz));
  }
  if (layout.halo < halo) throw InputError(fmt::format("the field {} needs a halo of {}", name, halo));
}

template <class T>
Buffer<T> allocate(const std::string& label, std::size_t size) {
  Buffer<T> data(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
  ask_for_huge_pages(data.data(), size * sizeof(T));
  if (on_gpu) {
    Kokkos::deep_copy(Device(), data, T(0));
  } else {  // deep_copy would have one thread touch every page
    Kokkos::parallel_for(
        "core::zero", Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>>(0, size),
        KOKKOS_LAMBDA(std::int64_t n) { data(n) = 0; });
  }
  return data;
}

template <class T>
void upload(const Array& values, const Field<T>& field) {
  const auto [nx, ny, nz] = values.extent;
  const auto dense = Kokkos::create_mirror_view_and_copy(Device::memory_space(),
                                                         Dense<const double>(values.values.data(), nx, ny, nz));
  for_each_cell(
      "core::upload", values.extent,
      KOKKOS_LAMBDA(int i, int j, int k) { field(i, j, k) = static_cast<T>(dense(i, j, k)); });
  fence();
}

template <class T>
Array download(const Field<T>& field, Extent extent) {
  Array values(extent);
  const Dense<double> host(values.values.data(), extent.nx, extent.ny, extent.nz);
  const auto dense = Kokkos::create_mirror_view(Device::memory_space(), host);
  for_each_cell(
      "core::download", extent, KOKKOS_LAMBDA(int i, int j, int k) { dense(i, j, k) = field(i, j, k); });
  Kokkos::deep_copy(host, dense);
  return values;
}

template <class T>
void copy(const Field<T>& from, const Field<T>& to) {
  const int shift = to.layout().origin - from.layout().origin;
  const Buffer<const T> source = from.view();
  const Buffer<T>& target = to.view();
  Kokkos::parallel_for(
      "core::copy", Kokkos::RangePolicy<Device>(shift < 0 ? -shift : 0, from.layout().size),
      KOKKOS_LAMBDA(int n) { target(n + shift) = source(n); });
}

template Buffer<int> allocate(const std::string&, std::size_t);
template Buffer<std::uint32_t> allocate(const std::string&, std::size_t);
template Buffer<float> allocate(const std::string&, std::size_t);
template Buffer<double> allocate(const std::string&, std::size_t);
template void upload(const Array&, const Field<float>&);
template void upload(const Array&, const Field<double>&);
template Array download(const Field<float>&, Extent);
template Array download(const Field<double>&, Extent);
template Array download(const ConstField<float>&, Extent);
template Array download(const ConstField<double>&, Extent);
template void copy(const Field<float>&, const Field<float>&);
template void copy(const Field<double>&, const Field<double>&);

}  // namespace grapes
