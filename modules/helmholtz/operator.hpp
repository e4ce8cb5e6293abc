// The Helmholtz operator A, matrix-free: four 3-D arrays in place of 19.
//
// It is in flux form, which also keeps the 1 of the diagonal exact in float, where the diagonal itself can reach 1e6.
#pragma once

#include "helmholtz/lines.hpp"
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

  /// All that A needs of one level of a column.
  struct Layer {
    Real pi;
    Sides<Real> beyond;       ///< π in the four cells around
    Sides<Real> conductance;  ///< e²
    Sides<Real> along;        ///< the flux that the gradient along the level drives, turned by the Coriolis force
    Real climb;               ///< of the same flux before it is turned
    Real vertical;            ///< K at the floor
  };

  template <class Pi>
  GRAPES_INLINE Layer layer(const Pi& given, int i, int j, int k) const {
    const auto pi = [&](int a, int b) { return static_cast<Real>(given(a, b, k)); };
    const auto g_x = [&](int a, int b, int c) { return e_u(a, b, c) * (pi(a, b) - pi(a - 1, b)); };
    const auto g_y = [&](int a, int b, int c) { return e_v(a, b, c) * (pi(a, b) - pi(a, b - 1)); };
    const auto turned_x = [&](int a, int b, int c) { return g_x(a, b, c) + this->tau * this->turned_to_u(g_y, a, b, c); };
    const auto turned_y = [&](int a, int b, int c) { return g_y(a, b, c) + this->tau * this->turned_to_v(g_x, a, b, c); };
    const Sides<Real> e = on_sides(e_u, e_v, i, j, k);
    return {pi(i, j),
            {pi(i - 1, j), pi(i + 1, j), pi(i, j - 1), pi(i, j + 1)},
            e * e,
            e * on_sides(turned_x, turned_y, i, j, k),
            this->climb(e * on_sides(g_x, g_y, i, j, k), i, j),
            vertical(i, j, k)};
  }

  /// X and Y: the fluxes that π drives through the sides of a cell. They follow the true horizontal gradient.
  [[nodiscard]] GRAPES_INLINE Sides<Real> response(const Layer& below, const Layer& here, const Layer& above, int i, int j,
                                                   int k) const {
    const Real own = this->tilted_gradient(below.pi, here.pi, above.pi, i, j, k);
    const Sides<Real> weight = here.conductance * this->rise(i, j);
    const auto through = [&](Real Sides<Real>::*side, int a, int b) {
      const Real next = this->tilted_gradient(below.beyond.*side, here.beyond.*side, above.beyond.*side, a, b, k);
      return here.along.*side - M::quarter * (weight.*side) * (own + next);
    };
    return {through(&Sides<Real>::west, i - 1, j), through(&Sides<Real>::east, i + 1, j),
            through(&Sides<Real>::south, i, j - 1), through(&Sides<Real>::north, i, j + 1)};
  }

  /// K δπ - Z, on interface k.
  [[nodiscard]] GRAPES_INLINE Real response_w(const Layer& below, const Layer& above, int i, int j, int k) const {
    return above.vertical * (above.pi - below.pi) - this->slope_flux(below.climb, above.climb, i, j, k);
  }

  /// Aπ at a cell.
  GRAPES_INLINE Real operator()(const Layer& below, const Layer& here, const Layer& above, int i, int j, int k) const {
    const Real outflow = response(below, here, above, i, j, k).outflow() +
                         (response_w(here, above, i, j, k + 1) - response_w(below, here, i, j, k));
    return here.pi - this->tau * this->tau * inverse_mass(i, j, k) * outflow;
  }

  /// Calls `use(i, k, Aπ)` for each cell of a strip.
  template <class Pi, class Use>
  GRAPES_INLINE void apply(const Pi& pi, const Strip& strip, const Use& use) const {
    const int j = strip.j;
    strip.slide(
        this->cells.nz, [&](int i, int k) { return layer(pi, i, j, k); },
        [&](int i, int k, const Layer& below, const Layer& here, const Layer& above) {
          use(i, k, (*this)(below, here, above, i, j, k));
        });
  }

  /// The coefficient of stencil point s in every row.
  [[nodiscard]] Array coefficients(int s) const;

  /// The preconditioners' form of A.
  [[nodiscard]] Lines lines() const;
};

}  // namespace grapes::helmholtz
