// Sums over the grid that a kernel forms while it does other work.
#pragma once

#include <array>
#include <string>

#include "core/launch.hpp"

namespace grapes {

/// Each strip stores its own share, and a flat reduction adds the shares: a reduction over an MDRange is four times
/// slower on a GPU. The order of additions is fixed for a given build and thread count.
class Sums {
 public:
  static constexpr int capacity = 12;
  using Totals = std::array<double, capacity>;

  /// If `shared`, the totals are over all ranks.
  Sums(const std::string& label, Extent extent, int count, bool shared = false);

  /// The share of `strip` in sum n.
  GRAPES_INLINE double& operator()(const Strip& strip, int n) const { return shares_(strip.number, n); }

  /// The first `count` sums. The host waits for the device here.
  [[nodiscard]] Totals totals(int count) const;

 private:
  Kokkos::View<double**, Kokkos::LayoutLeft, Device> shares_;
  bool shared_;
};

/// The sum of `term(i, j, k)` over `cells`. The host waits for the device here.
template <class Term>
double sum_over(const Label& label, Extent cells, const Sums& sums, const Term& term) {
  for_each_strip(
      label, cells, KOKKOS_LAMBDA(const Strip& strip) {
        double total = 0;
        GRAPES_UNROLL(10)
        for (int k = 0; k < cells.nz; ++k) total += strip.sum([&](int i) { return term(i, strip.j, k); });
        sums(strip, 0) = total;
      });
  return sums.totals(1)[0];
}

}  // namespace grapes
