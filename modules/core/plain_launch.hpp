// How a first port launches its kernels: one point at a time, over an MDRange with Kokkos's own tiles. The lower rungs
// of the ladder use these; see variant.hpp.
#pragma once

#include "core/backend.hpp"
#include "core/label.hpp"

namespace grapes {

/// The first index is the fastest, as it is in memory.
template <unsigned Rank>
using PlainRange = Kokkos::MDRangePolicy<Device, Kokkos::Rank<Rank, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                                         Kokkos::IndexType<int>>;

/// Runs `kernel(i, j, k)` over `extent`.
template <class Kernel>
void for_each_point(const Label& label, Extent extent, const Kernel& kernel) {
  const Launching launching(label, extent);
  Kokkos::parallel_for(label.name, PlainRange<3>({0, 0, 0}, {extent.nx, extent.ny, extent.nz}), kernel);
}

/// Makes one of those from a kernel for `stream_cells`.
template <class Kernel>
struct LoadAndStore {
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const { kernel.store(i, j, k, kernel.load(i, j, k)); }
};

/// Runs `kernel(i, j)` over the columns of `extent`. The label's bytes are for each cell.
template <class Kernel>
void for_each_column(const Label& label, Extent extent, const Kernel& kernel) {
  const Launching launching(label, extent);
  Kokkos::parallel_for(label.name, PlainRange<2>({0, 0}, {extent.nx, extent.ny}), kernel);
}

/// The sum that `kernel(i, j, sum)` forms over the columns of `extent`.
template <class Kernel>
double sum_columns(const Label& label, Extent extent, const Kernel& kernel) {
  const Launching launching(label, extent);
  double sum = 0;
  Kokkos::parallel_reduce(label.name, PlainRange<2>({0, 0}, {extent.nx, extent.ny}), kernel, sum);
  return sum;
}

}  // namespace grapes
