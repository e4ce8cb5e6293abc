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
  static constexpr std::size_t bytes = 4 * sizeof(Real);  ///< that A reads for each cell, besides π

  ConstField<Real> inverse_mass;  ///< 1/m
  ConstField<Real> e_u, e_v;      ///< square roots of the horizontal conductances; 0 on closed faces
  ConstField<Real> vertical;      ///< K; 0 at the ground and the lid

  explicit Operator(const Setup& setup);

  /// What A reads of one level around a column. `T` is the type in which π is stored.
  template <class T>
  struct Patch {
    Window<T, -1, 1, -1, 1> pi;
    Window<Real, 0, 1, -1, 1> e_u;
    Window<Real, -1, 1, 0, 1> e_v;
    Real vertical;
  };

  template <class Pi>
  GRAPES_INLINE auto patch(const Pi& pi, int i, int j, int k) const {
    using T = std::decay_t<decltype(pi.beside(0, i, j, k))>;
    return Patch<T>{{pi, i, j, k}, {e_u, i, j, k}, {e_v, i, j, k}, vertical(i, j, k)};
  }

  /// What A keeps of it.
  struct Layer {
    Real pi;
    Sides<Real> beyond;       ///< π in the four cells around
    Sides<Real> conductance;  ///< e²
    Sides<Real> along;        ///< the flux that the gradient along the level drives, turned by the Coriolis force
    Real climb;               ///< of the same flux before it is turned
    Real vertical;            ///< K at the floor
  };

  template <class T>
  [[nodiscard]] GRAPES_INLINE Layer layer(const Column<Real>& c, const Patch<T>& p) const {
    const auto pi = [&](int di, int dj) { return static_cast<Real>(p.pi(di, dj)); };
    const auto g_x = [&](int di, int dj) { return p.e_u(di, dj) * (pi(di, dj) - pi(di - 1, dj)); };
    const auto g_y = [&](int di, int dj) { return p.e_v(di, dj) * (pi(di, dj) - pi(di, dj - 1)); };
    const Sides<Real> e{p.e_u(0, 0), p.e_u(1, 0), p.e_v(0, 0), p.e_v(0, 1)},
        g{g_x(0, 0), g_x(1, 0), g_y(0, 0), g_y(0, 1)};
    const Sides<Real> turned{M::turned_to_u(c, g_y, 0), M::turned_to_u(c, g_y, 1), M::turned_to_v(c, g_x, 0),
                             M::turned_to_v(c, g_x, 1)};
    return {pi(0, 0),  {pi(-1, 0), pi(1, 0), pi(0, -1), pi(0, 1)}, e * e, e * (g + this->tau * turned), c.climb(e * g),
            p.vertical};
  }

  /// X and Y: the fluxes that π drives through the sides of a cell. They follow the true horizontal gradient.
  [[nodiscard]] GRAPES_INLINE Sides<Real> response(const Column<Real>& c, const Layer& below, const Layer& here,
                                                   const Layer& above, int k) const {
    return here.along -
           here.conductance * M::hidden_gradient(c, this->tilted_gradient(below.pi, here.pi, above.pi, k),
                                                 this->tilted_gradient(below.beyond, here.beyond, above.beyond, k));
  }

  /// K δπ - Z, on interface k.
  [[nodiscard]] GRAPES_INLINE Real response_w(const Column<Real>& c, const Layer& below, const Layer& above,
                                              int k) const {
    return above.vertical * (above.pi - below.pi) - this->slope_flux(c, below.climb, above.climb, k);
  }

  /// Aπ at a cell whose mass is 1/`inverse`.
  GRAPES_INLINE Real operator()(const Column<Real>& c, const Layer& below, const Layer& here, const Layer& above,
                                Real inverse, int k) const {
    const Real outflow = response(c, below, here, above, k).outflow() +
                         (response_w(c, here, above, k + 1) - response_w(c, below, here, k));
    return here.pi - this->tau * this->tau * inverse * outflow;
  }

  /// Calls `store(i, k, load(i, k), Aπ)` for each cell of a strip.
  template <class Pi, class Load, class Store>
  GRAPES_INLINE void apply(const Pi& pi, const Strip& strip, const Load& load, const Store& store) const {
    const int j = strip.j;
    const auto column = strip.hold([&](int i) { return this->column(i, j); });
    strip.slide(
        this->cells.nz, [&](int i, int k) { return patch(pi, i, j, k); },
        [&](int i, int, const auto& fetched) { return layer(column(i), fetched); },
        [&](int i, int k) { return Kokkos::make_pair(inverse_mass(i, j, k), load(i, k)); },
        [&](int i, int k, const auto& loaded, const Layer& below, const Layer& here, const Layer& above) {
          store(i, k, loaded.second, (*this)(column(i), below, here, above, loaded.first, k));
        });
  }

  /// The coefficient of stencil point s in every row.
  [[nodiscard]] Field<Real> coefficient_field(int s) const;
  [[nodiscard]] Array coefficients(int s) const { return download(coefficient_field(s)); }

  /// The preconditioners' form of A.
  [[nodiscard]] Lines lines() const;
};

}  // namespace grapes::helmholtz
