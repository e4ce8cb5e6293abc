// The microphysics as it stands on the lower rungs of the ladder: every cell of every column, at width 1, over plain
// ranges. `fused` has one kernel for the falls and one for the rest. The staged rungs have three and six.
#pragma once

#include "microphysics/drivers.hpp"

namespace grapes::microphysics {

template <class Real>
class UntunedDriver {
 public:
  UntunedDriver(Extent cells, bool staged);

  void run(const Fields<Real>& fields, const SubStep<Real>& first, const LandedFields<Real>& ground) const;

  using Intermediates = Kokkos::View<Real****, Kokkos::LayoutLeft, Device>;  ///< (i, k, j, which)
  using Spans = Kokkos::View<Span** [falls], Kokkos::LayoutLeft, Device>;

 private:
  Extent cells_;
  bool staged_;
  Intermediates intermediates_;
  Spans spans_;
};

}  // namespace grapes::microphysics
