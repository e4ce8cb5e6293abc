// The equations around the Helmholtz solve: the linear model L, the elimination that leads to Aπ = b, and the way back.
#pragma once

#include "helmholtz/linear_model.hpp"

namespace grapes::helmholtz {

template <class Real>
class Elimination {
 public:
  explicit Elimination(const Operator<Real>& a);

  /// Sets `b`, and leaves the predicted winds û and v̂ in `x`.
  void right_hand_side(const Variables<Real>& r, const Variables<Real>& x, const Field<Real>& b) const;

  /// Where the solver is to put what rounding takes from π. In thin layers the vertical differences of a float π are
  /// too coarse for w: its divergence would miss the continuity equation by 1e-3 of b and more.
  [[nodiscard]] const Field<Real>& rest_of_pi() const { return weighted_u_; }

  /// Completes `x` from its π and its predicted winds.
  void back_substitute(const Variables<Real>& r, const Variables<Real>& x) const;

  [[nodiscard]] LinearModel<Real> linear_model(const Variables<Real>& x, const ConstField<Real>& ground_theta) const;

  /// `factor` times Lx.
  void tendency(const Variables<Real>& x, Real factor, const Variables<Real>& result) const;

  /// w = w₀(u, v) at the ground.
  void follow_terrain(const Variables<Real>& x) const;

 private:
  Operator<Real> a_;
  Field<Real> weighted_u_, weighted_v_;  // √μ times a wind, which the Coriolis terms average
  Field<Real> ground_gradient_;          // q₀
};

}  // namespace grapes::helmholtz
