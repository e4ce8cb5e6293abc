// The linear model L, term by term. The linear tendency adds the terms up; the dynamics builds the full one on them.
#pragma once

#include "core/launch.hpp"
#include "helmholtz/faces.hpp"
#include "helmholtz/operator.hpp"

namespace grapes::helmholtz {

/// On the west and the south side of a cell. All but `theta` are 0 on a closed face.
template <class Real>
struct SideTerms {
  Winds<Real> pressure, coriolis;  ///< accelerations
  Winds<Real> along;               ///< the wind along the side
  Winds<Real> theta;               ///< θ̄
};

/// In a cell and on its floor. At the ground `l_w` means nothing, and `l_theta` trusts the w that it is given.
template <class Real>
struct ColumnTerms {
  Real l_w, l_theta, l_pi;
  Real pressure;                        ///< the part of `l_w` that comes from π
  Real theta;                           ///< θ̄ on the floor
  Real through_floor, through_ceiling;  ///< the upward wind relative to the sloping interfaces [m/s]
  Column<Real> column;
};

/// L for one x. Both functions call `store(i, k, load(i, k), terms)` for each cell of a strip.
template <class Real>
struct LinearModel {
  Operator<Real> a;
  Given<Real> x;
  ConstField<Real> ground, weighted_u, weighted_v;

  template <class Load, class Store>
  GRAPES_INLINE void on_sides(const Strip& strip, const Load& load, const Store& store) const {
    struct Pressure {
      Real own;
      Sides<Real> beyond;
    };
    struct Cell {
      Faces<Real> faces;
      WeightedWinds<Real> winds;
      decltype(load(0, 0)) loaded;
    };
    const int j = strip.j;
    const Real open_v = a.open_v(j);
    const auto column = strip.hold([&](int i) { return a.column(i, j); });
    const auto hidden = strip.hold([&](int i) { return hidden_at_ground(column(i), ground, i, j); });
    strip.slide(
        a.cells.nz,
        [&](int i, int k) {
          return Pressure{x.pi(i, j, k), Sides<Real>::around(x.pi, i, j, k)};
        },
        [](int, int, const Pressure& level) { return level; },
        [&](int i, int k) {
          return Cell{{a, i, j, k}, {{weighted_u, i, j, k}, {weighted_v, i, j, k}}, load(i, k)};
        },
        [&](int i, int k, const Cell& f, const Pressure& below, const Pressure& here, const Pressure& above) {
          const Column<Real> c = column(i);
          const Sides<Real> slope = Real(k == 0) * hidden(i) +
                                    a.hidden_gradient(c, a.tilted_gradient(below.own, here.own, above.own, k),
                                                      a.tilted_gradient(below.beyond, here.beyond, above.beyond, k));
          const Winds<Real> push = f.faces.pushed_by(a, Sides<Real>::all(here.own) - here.beyond - slope, j);
          const Winds<Real> root = f.faces.root_mass(a, c, j, k), open{a.open_u(i), open_v};
          const Winds<Real> unweigh{fast::quotient(open.u, root.u), if_open<Real>(open.v, 1, root.v)};
          const Sides<Real> theta = f.faces.mean_theta();
          store(i, k, f.loaded,
                SideTerms<Real>{
                    open * push, unweigh * f.winds.turned(c), unweigh * f.winds.along(), {theta.west, theta.south}});
        });
  }

  template <class Load, class Store>
  GRAPES_INLINE void in_columns(const Strip& strip, const Load& load, const Store& store) const {
    struct Level {
      Flow<Real> flow;
      Real w;
    };
    struct Cell {
      Interface<Real> floor;
      Real w, theta, pi_below, pi, inverse_mass;
      decltype(load(0, 0)) loaded;
    };
    const int j = strip.j;
    const auto column = strip.hold([&](int i) { return a.column(i, j); });
    strip.slide(
        a.cells.nz,
        [&](int i, int k) {
          return Level{a.flow(x.u, x.v, i, j, k), x.w(i, j, k)};
        },
        [&](int i, int k, const Level& level) { return a.transport(column(i), level.flow, level.w, k); },
        [&](int i, int k) {
          return Cell{a.interface(i, j, k),    x.w(i, j, k), x.theta(i, j, k), x.pi(i, j, k - 1), x.pi(i, j, k),
                      a.inverse_mass(i, j, k), load(i, k)};
        },
        [&](int i, int k, const Cell& f, const auto& below, const auto& here, const auto& above) {
          const Column<Real> c = column(i);
          const Real theta = f.floor.theta(), pressure = -a.cp * theta * a.vertical_gradient(c, f.pi - f.pi_below, k);
          store(i, k, f.loaded,
                ColumnTerms<Real>{a.gravity * fast::quotient(f.theta, theta) + pressure - f.floor.sponge * f.w,
                                  -f.floor.stability * f.w, -f.inverse_mass * a.outflow(c, below, here, above, k),
                                  pressure, theta, fast::quotient(a.crossing(c, below, here, k), here.unit),
                                  fast::quotient(a.crossing(c, here, above, k + 1), above.unit), c});
        });
  }
};

}  // namespace grapes::helmholtz
