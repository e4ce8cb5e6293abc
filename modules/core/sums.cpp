#include "core/sums.hpp"

#include "core/world.hpp"

namespace grapes {
namespace {

struct AddShares {
  using value_type = double[];
  int value_count;
  Kokkos::View<const double**, Kokkos::LayoutLeft, Device> shares;

  KOKKOS_FUNCTION void operator()(int strip, double* totals) const {
    for (int n = 0; n < value_count; ++n) totals[n] += shares(strip, n);
  }
};

}  // namespace

Sums::Sums(const std::string& label, Extent extent, int count, bool shared)
    : shares_(label, static_cast<std::size_t>(Strips(extent).per_row) * extent.ny, count), shared_(shared) {}

Sums::Totals Sums::totals(int count) const {
  Totals result{};
  const Launching launching({"core::sum", sizeof(double) * count}, {shares_.extent_int(0), 1, 1});
  Kokkos::parallel_reduce("core::sum", Kokkos::RangePolicy<Device>(0, shares_.extent_int(0)), AddShares{count, shares_},
                          Kokkos::View<double*, Kokkos::HostSpace>(result.data(), count));
  fence();
  if (shared_) world::reduce({result.data(), static_cast<std::size_t>(count)}, world::Join::sum);
  return result;
}

}  // namespace grapes
