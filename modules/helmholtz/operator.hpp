// The Helmholtz operator A, matrix-free: four 3-D arrays in place of 19.
//
// It is in flux form, which also keeps the 1 of the diagonal exact in float, where the diagonal itself can reach 1e6.
#pragma once

#include "helmholtz/metrics.hpp"

namespace grapes::helmholtz {

/// `Pi` is anything that gives π at (i, j, k): a field, or a unit impulse, which gives a stencil coefficient.
template <class Real>
struct Operator : Metrics<Real> {
  using M = Metrics<Real>;

  ConstField<Real> inverse_mass;  ///< 1/m
  ConstField<Real> e_u, e_v;      ///< square roots of the horizontal conductances; 0 on closed faces
  ConstField<Real> vertical;      ///< K; 0 at the ground and the lid

  explicit Operator(const Setup& setup);

  /// X: the flux that π drives through an x-face. It follows the true horizontal gradient, turned by the Coriolis
  /// force.
  template <class Pi>
  GRAPES_INLINE Real response_u(const Pi& pi, int i, int j, int k) const {
    const Real slope =
        M::quarter * this->rise_u(i, j) * (this->tilted_gradient(pi, i - 1, j, k) + this->tilted_gradient(pi, i, j, k));
    return e_u(i, j, k) *
           (gradient_x(pi)(i, j, k) - e_u(i, j, k) * slope + this->tau * this->turned_to_u(gradient_y(pi), i, j, k));
  }

  /// Y
  template <class Pi>
  GRAPES_INLINE Real response_v(const Pi& pi, int i, int j, int k) const {
    const Real slope =
        M::quarter * this->rise_v(i, j) * (this->tilted_gradient(pi, i, j - 1, k) + this->tilted_gradient(pi, i, j, k));
    return e_v(i, j, k) *
           (gradient_y(pi)(i, j, k) - e_v(i, j, k) * slope + this->tau * this->turned_to_v(gradient_x(pi), i, j, k));
  }

  /// K δπ - Z
  template <class Pi>
  GRAPES_INLINE Real response_w(const Pi& pi, int i, int j, int k) const {
    const auto x = [&](int a, int b, int c) { return e_u(a, b, c) * gradient_x(pi)(a, b, c); };
    const auto y = [&](int a, int b, int c) { return e_v(a, b, c) * gradient_y(pi)(a, b, c); };
    return vertical(i, j, k) * (pi(i, j, k) - pi(i, j, k - 1)) - this->slope_flux(x, y, i, j, k);
  }

  /// Aπ at a cell.
  template <class Pi>
  GRAPES_INLINE Real operator()(const Pi& given, int i, int j, int k) const {
    const auto pi = [&](int a, int b, int c) { return static_cast<Real>(given(a, b, c)); };
    const Real outflow = M::divergence([&](int a, int b, int c) { return response_u(pi, a, b, c); },
                                       [&](int a, int b, int c) { return response_v(pi, a, b, c); },
                                       [&](int a, int b, int c) { return response_w(pi, a, b, c); }, i, j, k);
    return pi(i, j, k) - this->tau * this->tau * inverse_mass(i, j, k) * outflow;
  }

  /// The coefficient of stencil point s in every row.
  [[nodiscard]] Array coefficients(int s) const;

 private:
  template <class Pi>
  struct GradientX {
    const Operator& a;
    const Pi& pi;
    GRAPES_INLINE Real operator()(int i, int j, int k) const {
      return a.e_u(i, j, k) * (pi(i, j, k) - pi(i - 1, j, k));
    }
  };
  template <class Pi>
  struct GradientY {
    const Operator& a;
    const Pi& pi;
    GRAPES_INLINE Real operator()(int i, int j, int k) const {
      return a.e_v(i, j, k) * (pi(i, j, k) - pi(i, j - 1, k));
    }
  };
  template <class Pi>
  GRAPES_INLINE GradientX<Pi> gradient_x(const Pi& pi) const {
    return {*this, pi};
  }
  template <class Pi>
  GRAPES_INLINE GradientY<Pi> gradient_y(const Pi& pi) const {
    return {*this, pi};
  }
};

}  // namespace grapes::helmholtz
