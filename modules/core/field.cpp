#include "core/field.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/ferry.hpp"
#include "core/launch.hpp"
#include "core/plain_launch.hpp"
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

Strided dense(const Array& array) {
  const Extent n = array.extent;
  return {const_cast<double*>(array.values.data()), Precision::double_, 1, n.nx, n.columns(), n};
}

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
  if (on_gpu) {
    Kokkos::deep_copy(Device(), data, T(0));
  } else {  // deep_copy would have one thread touch every page
    ask_for_huge_pages(data.data(), size * sizeof(T));
    Kokkos::parallel_for(
        "core::zero", Kokkos::RangePolicy<Device, Kokkos::IndexType<std::int64_t>>(0, size),
        KOKKOS_LAMBDA(std::int64_t n) { data(n) = 0; });
  }
  return data;
}

template <class T>
void upload(const Array& values, const Field<T>& field) {
  fence();
  if (!on_gpu) return copy_points(dense(values), points_of(field, values.extent), Memory::host);
  Ferry::common().send(dense(values), points_of(field, values.extent));
  Ferry::common().finish();
}

template <class T>
Array download(const Field<T>& field, Extent extent) {
  Array values = Array::unset(extent);
  fence();
  if (on_gpu) {
    Ferry::common().fetch(points_of(field, extent), dense(values));
    Ferry::common().finish();
  } else {
    copy_points(points_of(field, extent), dense(values), Memory::host);
  }
  return values;
}

template <class T>
std::array<double, 2> extremes(const Field<T>& field, Extent points) {
  Kokkos::MinMaxScalar<T> found;
  Kokkos::parallel_reduce(
      "core::extremes", PlainRange<2>({0, 0}, {points.nx, points.ny}),
      KOKKOS_LAMBDA(int i, int j, Kokkos::MinMaxScalar<T>& so_far) {
        for (int k = 0; k < points.nz; ++k) {
          const T value = field(i, j, k);
          if (value < so_far.min_val) so_far.min_val = value;
          if (value > so_far.max_val) so_far.max_val = value;
        }
      },
      Kokkos::MinMax<T>(found));
  return {found.min_val, found.max_val};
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
template std::array<double, 2> extremes(const Field<float>&, Extent);
template std::array<double, 2> extremes(const Field<double>&, Extent);
template void copy(const Field<float>&, const Field<float>&);
template void copy(const Field<double>&, const Field<double>&);

}  // namespace grapes
