// The full tendency F along a trajectory: the linear model, with moisture, the nonlinear terms and the sphere's
// curvature.
#pragma once

#include "dynamics/interpolation.hpp"

namespace grapes::dynamics {

template <class Real>
class Forces {
  using Variables = helmholtz::Variables<Real>;

 public:
  Forces(helmholtz::Helmholtz<Real>& solver, const Grid& grid, double dt, double off_centring);

  /// Sets μ on the interfaces. Moist air is as buoyant as dry air that is 1 + μ times as warm.
  void set_moisture(const Water<Real>& water, const Field<Real>& moisture) const;

  /// Sets r = τF(x) - x, and `courant` to the wind at cell centres in cells a step. Overwrites `theta_star`, which may
  /// be `moisture`.
  struct Arguments {
    Variables x;
    Field<Real> moisture, theta_star;
    Variables r;
    Vector<Field<Real>> courant;
  };
  void at_arrival(const Arguments& arguments) const;

  /// The same, and g = x + (Δt - τ) F(x), with `compression` added to its π.
  void at_both_ends(const Arguments& arguments, const Variables& g, const ConstField<Real>& compression) const;

 private:
  template <bool Departing>
  void apply(const Arguments& arguments, const Variables& g, const ConstField<Real>& compression) const;

  helmholtz::Helmholtz<Real>& solver_;
  Real dt_, tau_;
  Line<Real> bend_u_, bend_v_;  // tan φ/r, by row and by y-face
  Field<Real> ground_theta_;
};

}  // namespace grapes::dynamics
