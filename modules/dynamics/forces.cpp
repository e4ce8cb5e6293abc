#include "dynamics/forces.hpp"

#include <algorithm>

#include "core/halo.hpp"
#include "helmholtz/linear_model.hpp"

namespace grapes::dynamics {
namespace {

using helmholtz::ColumnTerms;
using helmholtz::LinearModel;
using helmholtz::Metrics;
using helmholtz::Sides;
using helmholtz::SideTerms;
using helmholtz::Variables;
using helmholtz::Winds;

template <class Real>
struct Moisture {
  Water<const Real> water;
  Field<Real> moisture;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Load {
      Real vapour, condensate;
    };
    const int j = strip.j, nz = moisture.layout().cells.nz;
    strip.slide(
        nz + 1,
        [&](int i, int level) {
          const int k = level < 0 ? 0 : (level < nz ? level : nz - 1);
          Load load{water[0](i, j, k), 0};
          GRAPES_UNROLL(5)
          for (int c = 1; c < water_classes; ++c) load.condensate += water[c](i, j, k);
          return load;
        },
        [](int, int, const Load& load) { return load; }, [](int, int) { return 0; },
        [&](int i, int k, int, const Load& below, const Load& above, const Load&) {
          const Real vapour = below.vapour + above.vapour, condensate = below.condensate + above.condensate;
          moisture(i, j, k) = fast::quotient(Real(vapour_lightness - 1) * vapour - condensate, 2 + vapour + condensate);
        });
  }
};

/// θ*: the perturbation that makes dry air as buoyant as this air is.
template <class Real>
struct DensityTemperature {
  ConstField<Real> theta_ref, theta;
  Field<Real> moisture, theta_star;

  [[nodiscard]] GRAPES_INLINE Real load(int i, int j, int k) const {
    const Real whole = Real(0.5) * (theta_ref(i, j, k - 1) + theta_ref(i, j, k)) + theta(i, j, k);
    return theta(i, j, k) + whole * moisture(i, j, k);
  }
  GRAPES_INLINE void store(int i, int j, int k, Real value) const { theta_star(i, j, k) = value; }
};

/// The θ for which the linear model's ∂π/∂z at the ground is the full one.
template <class Real>
void set_ground_theta(const ConstField<Real>& theta_ref, const ConstField<Real>& theta_star,
                      const Field<Real>& ground) {
  for_each_cell(
      "dynamics::ground_theta", ground.layout().cells, KOKKOS_LAMBDA(int i, int j, int) {
        ground(i, j) =
            fast::quotient(theta_star(i, j, 0) * theta_ref(i, j, 0), theta_ref(i, j, 0) + theta_star(i, j, 0));
      });
}

/// Shares a tendency between the two ends of a trajectory.
template <class Real, bool Departing>
struct Ends {
  Real at_arrival, at_departure;  ///< seconds
  Variables<Real> r, g;

  GRAPES_INLINE void store(Field<Real> Variables<Real>::*variable, int i, int j, int k, Real x, Real f,
                           Real jump = 0) const {
    (r.*variable)(i, j, k) = at_arrival * f - x;
    if constexpr (Departing) (g.*variable)(i, j, k) = x + (at_departure * f + jump);
  }
};

template <class Real, bool Departing>
struct SideForces {
  LinearModel<Real> model;  // whose θ is θ*
  Line<Real> bend_u, bend_v;
  Ends<Real, Departing> ends;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Cell {
      Winds<Real> wind, theta_star;
    };
    const int j = strip.j;
    const Winds<Real> bend{bend_u(j), bend_v(j)};
    model.on_sides(
        strip,
        [&](int i, int k) {
          const auto column = [&](int di, int dj) {
            return Real(0.25) * (model.x.theta.beside(di, i, j + dj, k) + model.x.theta.beside(di, i, j + dj, k + 1));
          };
          return Cell{{model.x.u(i, j, k), model.x.v(i, j, k)},
                      {column(0, 0) + column(-1, 0), column(0, 0) + column(0, -1)}};
        },
        [&](int i, int k, const Cell& cell, const SideTerms<Real>& t) {
          ends.store(&Variables<Real>::u, i, j, k, cell.wind.u,
                     t.pressure.u * (1 + fast::quotient(cell.theta_star.u, t.theta.u)) + t.coriolis.u +
                         bend.u * cell.wind.u * t.along.u);
          ends.store(&Variables<Real>::v, i, j, k, cell.wind.v,
                     t.pressure.v * (1 + fast::quotient(cell.theta_star.v, t.theta.v)) + t.coriolis.v -
                         bend.v * t.along.v * t.along.v);
        });
  }
};

template <class Real, bool Departing>
struct ColumnForces {
  LinearModel<Real> model;
  ConstField<Real> theta, compression;
  Real dt;
  Ends<Real, Departing> ends;
  Vector<Field<Real>> courant;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Cell {
      Sides<Real> wind;
      Real w, theta, theta_star, pi, compression;
    };
    const Metrics<Real>& m = model.a;
    const int j = strip.j;
    const Real half = dt / 2;
    const Winds<Real> cells_a_step{half * m.inverse_dx(j), half * m.inverse_dy};
    model.in_columns(
        strip,
        [&](int i, int k) {
          return Cell{Sides<Real>::of(model.x.u, model.x.v, i, j, k),
                      model.x.w(i, j, k),
                      theta(i, j, k),
                      model.x.theta(i, j, k),
                      model.x.pi(i, j, k),
                      Departing ? compression(i, j, k) : 0};
        },
        [&](int i, int k, const Cell& cell, const ColumnTerms<Real>& t) {
          const auto& c = t.column;
          const Real divergence = c.inverse_stretch * (fast::quotient(2 * (c.breadth * cell.wind).outflow(), c.area) +
                                                       fast::quotient(t.through_ceiling - t.through_floor, m.dzeta(k)));
          const Real f_w = m.inside(k) * (t.l_w + t.pressure * fast::quotient(cell.theta_star, t.theta));
          const Real f_pi = t.l_pi - Real(constants::r_dry / constants::cv_dry) * cell.pi * divergence;
          ends.store(&Variables<Real>::w, i, j, k, cell.w, f_w);
          ends.store(&Variables<Real>::theta, i, j, k, cell.theta, t.l_theta);
          ends.store(&Variables<Real>::pi, i, j, k, cell.pi, f_pi, cell.compression);
          courant.x(i, j, k) = cells_a_step.u * (cell.wind.west + cell.wind.east);
          courant.y(i, j, k) = cells_a_step.v * (cell.wind.south + cell.wind.north);
          courant.z(i, j, k) = half * c.inverse_stretch *
                               (t.through_floor * m.inverse_dzeta_w(k) + t.through_ceiling * m.inverse_dzeta_w(k + 1));
        });
    strip.each([&](int i) {  // nothing moves through the lid
      ends.store(&Variables<Real>::w, i, j, m.cells.nz, 0, 0);
      ends.store(&Variables<Real>::theta, i, j, m.cells.nz, theta(i, j, m.cells.nz), 0);
    });
  }
};

}  // namespace

template <class Real>
Forces<Real>::Forces(helmholtz::Helmholtz<Real>& solver, const Grid& grid, double dt, double off_centring)
    : solver_(solver),
      dt_(dt),
      tau_(off_centring * dt),
      ground_theta_("dynamics::ground_theta", Layout::surface(grid.extent)) {
  const int ny = grid.extent.ny;
  const auto bend = [&](int row) {  // how fast the rows narrow; 0 on a plane
    const Grid& whole = grid.whole();
    const int j = grid.whole_row(row);
    return (whole.dx_face[j] - whole.dx_face[j + 1]) / (whole.dx[j] * whole.dy);
  };
  bend_u_ = {"dynamics::bend_u", ny, bend};
  bend_v_ = {"dynamics::bend_v", ny, [&](int j) { return (bend(j - 1) + bend(j)) / 2; }};
}

template <class Real>
void Forces<Real>::set_moisture(const Water<Real>& water, const Field<Real>& moisture) const {
  const Metrics<Real>& m = solver_.metrics();
  for_each_strip({"dynamics::moisture", 7 * sizeof(Real)}, m.cells, Moisture<Real>{read_only(water), moisture});
}

template <class Real>
template <bool Departing>
void Forces<Real>::apply(const Arguments& arguments, const Variables& g, const ConstField<Real>& compression) const {
  const auto& [x, moisture, theta_star, r, courant] = arguments;
  const Metrics<Real>& m = solver_.metrics();
  stream_cells({"dynamics::theta_star", 4 * sizeof(Real)}, m.cells.interfaces(),
               DensityTemperature<Real>{m.theta, x.theta, moisture, theta_star});
  exchange_halo(theta_star, m.edges);
  set_ground_theta<Real>(m.theta, theta_star, ground_theta_);

  const LinearModel<Real> model = solver_.linear_model({x.u, x.v, x.w, theta_star, x.pi}, ground_theta_);
  const Ends<Real, Departing> ends{tau_, dt_ - tau_, r, g};
  for_each_strip<stencil_blocks<Real>>({"dynamics::side_forces", (Departing ? 12 : 10) * sizeof(Real)},
                                       helmholtz::all_faces(m.cells),
                                       SideForces<Real, Departing>{model, bend_u_, bend_v_, ends});
  for_each_strip<stencil_blocks<Real>>({"dynamics::column_forces", (Departing ? 20 : 16) * sizeof(Real)}, m.cells,
                                       ColumnForces<Real, Departing>{model, x.theta, compression, dt_, ends, courant});
}

template <class Real>
void Forces<Real>::at_arrival(const Arguments& arguments) const {
  apply<false>(arguments, {}, {});
}

template <class Real>
void Forces<Real>::at_both_ends(const Arguments& arguments, const Variables& g,
                                const ConstField<Real>& compression) const {
  apply<true>(arguments, g, compression);
}

template class Forces<float>;
template class Forces<double>;

}  // namespace grapes::dynamics
