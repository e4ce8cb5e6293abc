#include "core/strided.hpp"

#include "core/launch.hpp"

namespace grapes {
namespace {

template <class From, class To>
struct CopyPoints {
  Strided from, to;

  template <class T>
  static GRAPES_INLINE T& at(const Strided& a, int i, int j, int k) {
    return static_cast<T*>(a.origin)[j * a.stride_j + k * a.stride_k + i * a.stride_i];
  }

  [[nodiscard]] GRAPES_INLINE From load(int i, int j, int k) const { return at<From>(from, i, j, k); }
  GRAPES_INLINE void store(int i, int j, int k, From value) const { at<To>(to, i, j, k) = static_cast<To>(value); }

  void copy_row(int j, int k, bool pad) const {
    const Extent& n = from.points;
    To* const row = &at<To>(to, 0, j, k);
    if (from.stride_i == 1 && to.stride_i == 1) {
      std::copy_n(&at<From>(from, 0, j, k), n.nx, row);
    } else {
      for (int i = 0; i < n.nx; ++i) store(i, j, k, load(i, j, k));
    }
    if (pad && k + 1 < n.nz) std::fill(row + n.nx, &at<To>(to, 0, j, k + 1), 0);
    if (pad && k + 1 == n.nz && j + 1 < n.ny) std::fill(row + n.nx, &at<To>(to, 0, j + 1, 0), 0);
  }
};

template <class From, class To>
void copy_as(const Strided& from, const Strided& to, Memory memory, bool pad) {
  const CopyPoints<From, To> kernel{from, to};
  const Label label{"core::copy_points", sizeof(From) + sizeof(To)};
  if (on_gpu && memory == Memory::device) return stream_cells<10>(label, from.points, kernel);
  const int levels = from.points.nz;
  const Launching launching(label, from.points);
  Kokkos::parallel_for(label.name, Kokkos::RangePolicy<Host>(0, from.points.ny * levels),
                       [&](int row) { kernel.copy_row(row / levels, row % levels, pad); });
  Host().fence();
}

auto copier(Precision from, Precision to) {
  return from == Precision::single ? by_precision(to, copy_as<float, float>, copy_as<float, double>)
                                   : by_precision(to, copy_as<double, float>, copy_as<double, double>);
}

}  // namespace

void copy_points(const Strided& from, const Strided& to, Memory memory) {
  copier(from.precision, to.precision)(from, to, memory, false);
}

void pack_points(const Strided& from, const Strided& to) {
  copier(from.precision, to.precision)(from, to, Memory::host, true);
}

}  // namespace grapes
