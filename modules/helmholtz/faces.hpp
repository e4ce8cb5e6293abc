// What the kernels that work on the horizontal winds share. A cell owns its west and its south side.
#pragma once

#include "helmholtz/metrics.hpp"

namespace grapes::helmholtz {

template <class Real>
struct Given {
  ConstField<Real> u, v, w, theta, pi;
  explicit Given(const Variables<Real>& x) : u(x.u), v(x.v), w(x.w), theta(x.theta), pi(x.pi) {}
};

/// One launch covers both kinds of face. What it writes beyond the faces of either kind lands in the halo.
constexpr Extent all_faces(Extent cells) { return cells.x_faces().y_faces(); }

/// T(q₀) on the lowest level.
template <class Real>
GRAPES_INLINE Sides<Real> hidden_at_ground(const Column<Real>& c, const ConstField<Real>& gradient, int i, int j) {
  return Metrics<Real>::hidden_gradient(c, gradient(i, j), Sides<Real>::around(gradient, i, j, 0));
}

/// A pair of values on the west and the south side of a cell.
template <class Real>
struct Winds {
  Real u, v;

  friend GRAPES_INLINE Winds operator*(const Winds& a, const Winds& b) { return {a.u * b.u, a.v * b.v}; }
};

/// The reference state on those two sides.
template <class Real>
struct Faces {
  Real rho_theta;
  Sides<Real> rho_theta_beyond;
  Real theta;
  Sides<Real> theta_beyond;

  GRAPES_INLINE Faces(const Metrics<Real>& m, int i, int j, int k)
      : rho_theta(m.rho_theta(i, j, k)),
        rho_theta_beyond(Sides<Real>::around(m.rho_theta, i, j, k)),
        theta(m.theta(i, j, k)),
        theta_beyond(Sides<Real>::around(m.theta, i, j, k)) {}

  [[nodiscard]] GRAPES_INLINE Sides<Real> mean_theta() const {
    return Real{0.5} * (theta_beyond + Sides<Real>::all(theta));
  }

  /// √μ: winds weighted by these have the kinetic energy as their sum of squares, which the Coriolis terms conserve.
  [[nodiscard]] GRAPES_INLINE Winds<Real> root_mass(const Metrics<Real>& m, const Column<Real>& c, int j, int k) const {
    const Sides<Real> flux = m.side_flux(c, rho_theta, rho_theta_beyond, k), mean = mean_theta();
    return {fast::root(fast::quotient(flux.west * m.dx(j), mean.west)),
            fast::root(fast::quotient(flux.south * m.dy, mean.south))};
  }

  /// The acceleration by differences of π across the sides.
  [[nodiscard]] GRAPES_INLINE Winds<Real> pushed_by(const Metrics<Real>& m, const Sides<Real>& difference,
                                                    int j) const {
    const Sides<Real> force = -m.cp * mean_theta() * difference;
    return {force.west * m.inverse_dx(j), force.south * m.inverse_dy};
  }
};

/// The weighted winds that the Coriolis terms of those sides average.
template <class Real>
struct WeightedWinds {
  Window<Real, 0, 1, -1, 0> u;
  Window<Real, -1, 0, 0, 1> v;

  [[nodiscard]] GRAPES_INLINE Winds<Real> turned(const Column<Real>& c) const {
    return {Metrics<Real>::turned_to_u(c, v, 0), Metrics<Real>::turned_to_v(c, u, 0)};
  }

  /// The mean of v on the west side, and of u on the south side.
  [[nodiscard]] GRAPES_INLINE Winds<Real> along() const {
    constexpr Real quarter = 0.25;
    return {quarter * ((v(-1, 0) + v(-1, 1)) + (v(0, 0) + v(0, 1))),
            quarter * ((u(0, -1) + u(1, -1)) + (u(0, 0) + u(1, 0)))};
  }
};

/// The quotient that ends a Coriolis term, which is 0 on a closed face. The weight is 0 there if that is a pole.
template <class Real>
GRAPES_INLINE Real if_open(Real open, Real numerator, Real weight) {
  return fast::quotient(open * numerator, weight + (1 - open));
}

}  // namespace grapes::helmholtz
