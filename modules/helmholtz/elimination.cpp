#include "helmholtz/elimination.hpp"

#include "core/halo.hpp"
#include "core/launch.hpp"

namespace grapes::helmholtz {
namespace {

/// q₀(θ), the hydrostatic ∂π/∂z at the ground, as a term of the lowest cell's tilted gradient.
template <class Real>
void set_ground_gradient(const Metrics<Real>& m, const ConstField<Real>& theta, const Field<Real>& gradient) {
  for_each_cell(
      "helmholtz::ground_gradient", m.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        constexpr Real g_over_cp = constants::gravity / constants::cp_dry;
        gradient(i, j) = g_over_cp * m.stretch(i, j) * fast::quotient(theta(i, j, 0), square(m.theta(i, j, 0)));
      });
  exchange_halo(gradient, m.edges);
}

/// ŵ, on inner interfaces.
template <class Real>
GRAPES_INLINE Real predicted_w(const Interface<Real>& at, Real tau, Real r_w, Real r_theta) {
  return at.chi(tau) * (r_w + tau * Real{constants::gravity} * fast::quotient(r_theta, at.theta()));
}

/// √μ n times the winds, after they have felt τ times the ground's part of the pressure gradient.
template <class Real>
struct WeighWinds {
  Metrics<Real> m;
  ConstField<Real> u, v, ground;
  Real tau;  ///< 0 for √μ times the winds themselves
  Field<Real> weighted_u, weighted_v;

  /// The winds may have no halo, so the last faces of one kind repeat the wind of the other.
  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    const int nx = m.cells.nx;
    if (on_gpu) return weigh(strip, int{strip.first == nx});
    weigh({strip.first, strip.last < nx ? strip.last : nx, strip.j, strip.number}, 0);
    if (strip.last > nx) weigh({nx, nx + 1, strip.j, strip.number}, 1);
  }

  GRAPES_INLINE void weigh(const Strip& strip, int beyond_v) const {
    struct Cell {
      Faces<Real> faces;
      Winds<Real> wind;
    };
    const int j = strip.j, beyond_u = int{j == m.cells.ny};
    const Winds<Real> n{tau == 0 ? 1 : m.n_u(j), tau == 0 ? 1 : m.n_v(j)};
    const auto column = strip.hold([&](int i) { return m.column(i, j); });
    const auto hidden = strip.hold([&](int i) { return hidden_at_ground(column(i), ground, i, j); });
    strip.ascend(
        m.cells.nz,
        [&](int i, int k) {
          return Cell{{m, i, j, k}, {u(i, j - beyond_u, k), v(i - beyond_v, j, k)}};
        },
        [&](int i, int k, const Cell& f) {
          const Winds<Real> root = f.faces.root_mass(m, column(i), j, k), push = f.faces.pushed_by(m, hidden(i), j);
          const Real time = Real(k == 0) * tau;
          weighted_u(i, j, k) = root.u * n.u * (f.wind.u - time * push.u);
          weighted_v(i, j, k) = root.v * n.v * (f.wind.v - time * push.v);
        });
  }
};

template <class Real>
void weigh_winds(const WeighWinds<Real>& kernel) {
  for_each_strip<2 * stencil_blocks<Real>>({"helmholtz::weigh_winds", 6 * sizeof(Real)}, all_faces(kernel.m.cells),
                                           kernel);
  exchange_halos<Real>({kernel.weighted_u, kernel.weighted_v}, kernel.m.edges);
}

/// û and v̂
template <class Real>
struct PredictWinds {
  Metrics<Real> m;
  ConstField<Real> weighted_u, weighted_v;
  Field<Real> u, v;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Cell {
      Faces<Real> faces;
      WeightedWinds<Real> winds;
    };
    const int j = strip.j;
    const Real open = m.open_v(j);
    const Winds<Real> n{m.n_u(j), m.n_v(j)};
    const auto column = strip.hold([&](int i) { return m.column(i, j); });
    strip.ascend(
        m.cells.nz,
        [&](int i, int k) {
          return Cell{{m, i, j, k}, {{weighted_u, i, j, k}, {weighted_v, i, j, k}}};
        },
        [&](int i, int k, const Cell& f) {
          const Winds<Real> root = f.faces.root_mass(m, column(i), j, k), turned = f.winds.turned(column(i));
          u(i, j, k) = fast::quotient(n.u * (f.winds.u(0, 0) + m.tau * turned.u), root.u);
          v(i, j, k) = if_open(open, n.v * (f.winds.v(0, 0) + m.tau * turned.v), root.v);
        });
  }
};

/// Gives the end faces their winds: the prescribed ones on a closed side, and the next first face's on an open one.
template <class Real>
void set_end_faces(const Metrics<Real>& m, const Given<Real>& r, const Variables<Real>& x) {
  const Extent n = m.cells;
  const auto closed_ends = [](const Beyond& b) { return std::pair(b.open(0), 2 - b.open(0) - b.open(1)); };
  if (const std::pair<int, int> ends = closed_ends(m.edges.x); ends.second > 0) {
    const int first = ends.first;
    for_each_cell(
        "helmholtz::closed_u", {ends.second, n.ny, n.nz},
        KOKKOS_LAMBDA(int end, int j, int k) { x.u((first + end) * n.nx, j, k) = r.u((first + end) * n.nx, j, k); });
  }
  if (const std::pair<int, int> ends = closed_ends(m.edges.y); ends.second > 0) {
    const int first = ends.first;
    for_each_cell(
        "helmholtz::closed_v", {n.nx, ends.second, n.nz},
        KOKKOS_LAMBDA(int i, int end, int k) { x.v(i, (first + end) * n.ny, k) = r.v(i, (first + end) * n.ny, k); });
  }
  exchange_halos<Real>({x.u, x.v}, m.edges);
}

template <class Real>
struct FormB {
  Operator<Real> a;
  Given<Real> r, predicted;
  Field<Real> b;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Level {
      Flow<Real> flow;
      Interface<Real> floor;
      Real r_w, r_theta;
    };
    struct Cell {
      Real r_pi, inverse_mass;
    };
    const int j = strip.j;
    const auto column = strip.hold([&](int i) { return a.column(i, j); });
    strip.slide(
        a.cells.nz,
        [&](int i, int k) {
          const int floor = k < 0 ? 0 : k;  // R may have no halo
          return Level{a.flow(predicted.u, predicted.v, i, j, k), a.interface(i, j, k), r.w(i, j, floor),
                       r.theta(i, j, floor)};
        },
        [&](int i, int k, const Level& l) {
          return a.transport(column(i), l.flow, predicted_w(l.floor, a.tau, l.r_w, l.r_theta), k);
        },
        [&](int i, int k) {
          return Cell{r.pi(i, j, k), a.inverse_mass(i, j, k)};
        },
        [&](int i, int k, const Cell& cell, const auto& below, const auto& here, const auto& above) {
          b(i, j, k) = cell.r_pi - a.tau * cell.inverse_mass * a.outflow(column(i), below, here, above, k);
        });
  }
};

template <class Real>
struct BackSubstitute {
  static constexpr bool single = sizeof(Real) == 4;
  Operator<Real> a;
  Given<Real> r;
  ConstField<Real> pi, rest;
  Variables<Real> x;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Cell {
      Faces<Real> faces;
      Interface<Real> floor;
      Real u, v, r_w, r_theta, rest_below, rest;
    };
    const int j = strip.j;
    const Real open = a.open_v(j);
    const auto column = strip.hold([&](int i) { return a.column(i, j); });
    strip.slide(
        a.cells.nz, [&](int i, int k) { return a.patch(pi, i, j, k); },
        [&](int i, int, const auto& patch) { return a.layer(column(i), patch); },
        [&](int i, int k) {
          return Cell{{a, i, j, k},
                      a.interface(i, j, k),
                      x.u(i, j, k),
                      x.v(i, j, k),
                      r.w(i, j, k),
                      r.theta(i, j, k),
                      single ? rest(i, j, k - 1) : 0,
                      single ? rest(i, j, k) : 0};
        },

        [&](int i, int k, const Cell& f, const auto& below, const auto& here, const auto& above) {
          const Column<Real> c = column(i);
          const Sides<Real> flux = a.response(c, below, here, above, k),
                            unit = a.side_flux(c, f.faces.rho_theta, f.faces.rho_theta_beyond, k);
          const Real w = predicted_w(f.floor, a.tau, f.r_w, f.r_theta) -
                         a.tau * a.cp * f.floor.chi(a.tau) * f.floor.theta() *
                             a.vertical_gradient(c, (here.pi - below.pi) + (f.rest - f.rest_below), k);
          x.u(i, j, k) = f.u - a.tau * fast::quotient(flux.west, unit.west);
          x.v(i, j, k) = f.v - a.tau * if_open(open, flux.south, unit.south);
          x.w(i, j, k) = w;
          x.theta(i, j, k) = f.r_theta - a.tau * f.floor.stability * w;
        });
  }
};

template <class Real>
void set_ground_wind(const Metrics<Real>& m, const Given<Real>& x, const Field<Real>& w) {
  for_each_cell(
      "helmholtz::ground_wind", m.cells.surface(),
      KOKKOS_LAMBDA(int i, int j, int) { w(i, j, 0) = m.ground_wind(x.u, x.v, i, j); });
}

template <class Real>
void set_ground_and_lid(const Metrics<Real>& a, const Given<Real>& r, const Variables<Real>& x) {
  for_each_cell(
      "helmholtz::ground_and_lid", a.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        x.theta(i, j, 0) = r.theta(i, j, 0) - a.tau * a.stability(i, j, 0) * x.w(i, j, 0);
        x.w(i, j, a.cells.nz) = 0;
        x.theta(i, j, a.cells.nz) = r.theta(i, j, a.cells.nz);
      });
}

template <class Real>
void store_tendency(const LinearModel<Real>& model, Real factor, const Variables<Real>& l) {
  for_each_strip<stencil_blocks<Real> + 1>(
      {"helmholtz::wind_tendency", 7 * sizeof(Real)}, all_faces(model.a.cells), KOKKOS_LAMBDA(const Strip& strip) {
        model.on_sides(
            strip, [](int, int) { return 0; },
            [&](int i, int k, int, const SideTerms<Real>& terms) {
              l.u(i, strip.j, k) = factor * (terms.pressure.u + terms.coriolis.u);
              l.v(i, strip.j, k) = factor * (terms.pressure.v + terms.coriolis.v);
            });
      });
  for_each_strip<stencil_blocks<Real> + 1>(
      {"helmholtz::column_tendency", 12 * sizeof(Real)}, model.a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        model.in_columns(
            strip, [](int, int) { return 0; },
            [&](int i, int k, int, const ColumnTerms<Real>& terms) {
              l.w(i, strip.j, k) = factor * terms.l_w;
              l.theta(i, strip.j, k) = factor * terms.l_theta;
              l.pi(i, strip.j, k) = factor * terms.l_pi;
            });
      });
}

template <class Real>
void end_tendency(const Metrics<Real>& a, const Given<Real>& x, Real factor, const Variables<Real>& l) {
  for_each_cell(
      "helmholtz::end_tendency", a.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        l.theta(i, j, 0) = -factor * a.stability(i, j, 0) * a.ground_wind(x.u, x.v, i, j);
        l.w(i, j, 0) = l.w(i, j, a.cells.nz) = l.theta(i, j, a.cells.nz) = 0;
      });
}

}  // namespace

template <class Real>
Elimination<Real>::Elimination(const Operator<Real>& a)
    : a_(a),
      weighted_u_("helmholtz::weighted_u", Layout::volume(a.cells)),
      weighted_v_("helmholtz::weighted_v", Layout::volume(a.cells)),
      ground_gradient_("helmholtz::ground_gradient", Layout::surface(a.cells)) {}

template <class Real>
void Elimination<Real>::right_hand_side(const Variables<Real>& r, const Variables<Real>& x,
                                        const Field<Real>& b) const {
  set_ground_gradient<Real>(a_, r.theta, ground_gradient_);
  weigh_winds<Real>({a_, r.u, r.v, ground_gradient_, a_.tau, weighted_u_, weighted_v_});
  for_each_strip<2 * stencil_blocks<Real>>({"helmholtz::predict_winds", 6 * sizeof(Real)}, a_.cells,
                                           PredictWinds<Real>{a_, weighted_u_, weighted_v_, x.u, x.v});
  set_end_faces<Real>(a_, Given(r), x);
  for_each_strip<stencil_blocks<Real> + 2>({"helmholtz::right_hand_side", 10 * sizeof(Real)}, a_.cells,
                                           FormB<Real>{a_, Given(r), Given(x), b});
}

template <class Real>
void Elimination<Real>::back_substitute(const Variables<Real>& r, const Variables<Real>& x) const {
  with_halo(x.pi, a_.edges, [&](Zone zone) {
    for_each_strip<stencil_blocks<Real>>({"helmholtz::back_substitute", sizeof(Real) == 4 ? 15 * 4 : 14 * 8}, a_.cells,
                                         BackSubstitute<Real>{a_, Given(r), x.pi, rest_of_pi(), x}, zone);
  });
  exchange_halos<Real>({x.u, x.v}, a_.edges);
  follow_terrain(x);
  set_ground_and_lid<Real>(a_, Given(r), x);
}

template <class Real>
void Elimination<Real>::follow_terrain(const Variables<Real>& x) const {
  set_ground_wind<Real>(a_, Given(x), x.w);
}

template <class Real>
LinearModel<Real> Elimination<Real>::linear_model(const Variables<Real>& x,
                                                  const ConstField<Real>& ground_theta) const {
  exchange_halos<Real>({x.u, x.v, x.pi}, a_.edges);
  set_ground_gradient<Real>(a_, ground_theta, ground_gradient_);
  weigh_winds<Real>({a_, x.u, x.v, ground_gradient_, 0, weighted_u_, weighted_v_});
  return {a_, Given(x), ground_gradient_, weighted_u_, weighted_v_};
}

template <class Real>
void Elimination<Real>::tendency(const Variables<Real>& x, Real factor, const Variables<Real>& result) const {
  store_tendency(linear_model(x, x.theta), factor, result);
  end_tendency<Real>(a_, Given(x), factor, result);
}

template class Elimination<float>;
template class Elimination<double>;

}  // namespace grapes::helmholtz
