#include "dynamics/dynamics.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/halo.hpp"
#include "dynamics/forces.hpp"
#include "dynamics/relaxation.hpp"
#include "dynamics/water.hpp"
#include "grapes/error.hpp"
#include "helmholtz/metrics.hpp"

namespace grapes::dynamics {
namespace {

helmholtz::Setup solver_setup(const Setup& s) {
  s.grid.check();
  const Options& o = s.options;
  if (!(o.sponge_base >= 0 && o.horizontal_diffusion >= 0 && o.vertical_diffusion >= 0 && o.rim_width >= 0)) {
    throw InputError("dynamics: the sponge's base, the diffusion and the rim's width must be 0 or more");
  }
  return {s.grid, s.terrain, s.theta, s.exner, s.dt, o.off_centring, sponge_rates(s.grid, o)};
}

/// r += g at the departure points. The wind through a closed side does not change.
template <class Real>
struct CarryWind {
  ConstField<Real> g;
  Field<Real> r;
  int west, east, south, north;  // the closed faces; -1 for none

  GRAPES_INLINE void operator()(const Arrival<Real>& at, const Stencil<Real, 4>& departure) const {
    using V = Pack<Real>;
    const auto open = [](V n, int first, int last) { return select(n == first || n == last, V(0), V(1)); };
    at.add(departure(g), r, open(V::lane_numbers() + at.i, west, east) * open(at.j, south, north));
  }
};

template <class Real>
struct CarryPressure {
  ConstField<Real> g;
  Field<Real> r;

  GRAPES_INLINE void operator()(const Arrival<Real>& at, const Stencil<Real, 4>& departure) const {
    at.add(departure(g), r);
  }
};

/// The first pass brings the moisture along, so that the second has the buoyancy of the air that arrives.
template <class Real, bool WithMoisture>
struct CarryInterfaces {
  ConstField<Real> g_w, g_theta, moisture;
  Field<Real> r_w, r_theta, carried;

  GRAPES_INLINE void operator()(const Arrival<Real>& at, const Stencil<Real, 4>& departure) const {
    const Pack<Real> w = departure(g_w), theta = departure(g_theta);
    if constexpr (WithMoisture) at.store(departure(moisture), carried);
    at.add(w, r_w), at.add(theta, r_theta);
  }
};

template <class Real>
struct SetDensity {
  Air<Real> air;
  Field<Real> density;

  [[nodiscard]] GRAPES_INLINE Real load(int i, int j, int k) const { return air.density(i, j, k); }
  GRAPES_INLINE void store(int i, int j, int k, Real value) const { density(i, j, k) = value; }
};

template <class Real>
Field<Real> rounded(const std::string& label, const ConstField<double>& from) {
  Field<Real> to(label, Layout::volume(from.layout().cells));
  for_each_cell(
      "dynamics::round", to.layout().cells,
      KOKKOS_LAMBDA(int i, int j, int k) { to(i, j, k) = static_cast<Real>(from(i, j, k)); });
  return to;
}

double total(const Sums::Totals& masses) { return std::reduce(masses.begin(), masses.end()); }

}  // namespace

template <class Real>
struct Dynamics<Real>::Workspace {
  using Variables = helmholtz::Variables<Real>;

  helmholtz::Helmholtz<Real> solver;
  bool polar;
  const helmholtz::Metrics<Real>& m = solver.metrics();
  Layout layout;
  ConstField<Real> exner_ref;
  Variables r = Variables::allocate("dynamics::r_", layout),
            increment = Variables::allocate("dynamics::increment_", layout);

  // What does not outlast a step. The water is carried last, into fields that are then free.
  Kokkos::Array<Field<Real>, 12> pool = Field<Real>::template several<12>("dynamics::scratch", layout);
  Variables g{pool[0], pool[1], pool[2], pool[3], pool[4]};
  Field<Real> theta_star = pool[5];
  Water<Real> carried{{pool[0], pool[1], pool[2], pool[3], pool[4], pool[5]}};
  Trajectories<Real> trajectories{{pool[6], pool[7], pool[8]}, {pool[9], pool[10], pool[11]}, m.edges};

  Forces<Real> forces;
  Diffusion<Real> diffusion;
  WaterTransport<Real> transport;
  Relaxation<Real> relaxation;

  Workspace(const Setup& setup, const helmholtz::Options& options, const Arena<Real>& arena)
      : solver(solver_setup(setup), options, arena),
        polar(setup.grid.reaches_a_pole()),
        layout(Layout::volume(m.cells, halo_width(setup.grid, setup.dt, setup.options))),
        exner_ref(rounded<Real>("dynamics::exner_ref", setup.exner)),
        forces(solver, setup.grid, setup.dt, setup.options.off_centring),
        diffusion(setup, m),
        transport(m, setup.dt),
        relaxation(setup) {}

  void check(const State<Real>& s, const ConstField<Real>& other) const {
    const auto check_one = [&](const Layout& given) {
      require_extent("of the dynamics", given, m.cells, 1);
      if (given.halo != layout.halo)
        throw InputError(fmt::format("dynamics: every field needs a halo of {}", layout.halo));
    };
    for (const Field<Real>* field : {&s.x.u, &s.x.v, &s.x.w, &s.x.theta, &s.x.pi}) check_one(field->layout());
    for (int c = 0; c < water_classes; ++c) check_one(s.water[c].layout());
    check_one(other.layout());
  }

  /// R = G(departure) + τF(x) - x, where the first pass forms G = x + (Δt - τ) F(x) from the old state.
  void form_right_hand_side(int pass, const State<Real>& state, const ConstField<Real>& compression) const {
    const Field<Real>& moisture = increment.theta;  // free until the first solve
    if (pass == 0) {
      forces.set_moisture(state.water, moisture);
      forces.at_both_ends({state.x, moisture, theta_star, r, trajectories.courant(pass)}, g, compression);
      diffusion.add(state.x, g);
      HaloExchange departing(std::vector{g.u, g.v, g.w, g.theta, g.pi, moisture}, m.edges, layout.halo);
      trajectories.follow(pass);
      departing.finish();
    } else {
      forces.at_arrival({state.x, theta_star, theta_star, r, trajectories.courant(pass)});
      trajectories.follow(pass);
    }

    const auto wall = [](const Beyond& beyond, int end, int face) { return beyond.open(end) != 0 ? -1 : face; };
    constexpr std::size_t word = sizeof(Real);
    trajectories.for_each({"dynamics::carry_winds", 6 * word}, x_faces,
                          CarryWind<Real>{g.u, r.u, wall(m.edges.x, 0, 0), wall(m.edges.x, 1, m.cells.nx), -1, -1});
    trajectories.for_each({"dynamics::carry_winds", 6 * word}, y_faces,
                          CarryWind<Real>{g.v, r.v, -1, -1, wall(m.edges.y, 0, 0), wall(m.edges.y, 1, m.cells.ny)});
    trajectories.for_each({"dynamics::carry_pressure", 6 * word}, centres, CarryPressure<Real>{g.pi, r.pi});
    if (pass == 0) {
      trajectories.for_each({"dynamics::carry_interfaces", 11 * word}, interfaces,
                            CarryInterfaces<Real, true>{g.w, g.theta, moisture, r.w, r.theta, theta_star});
    } else {
      trajectories.for_each({"dynamics::carry_interfaces", 9 * word}, interfaces,
                            CarryInterfaces<Real, false>{g.w, g.theta, {}, r.w, r.theta, {}});
    }
  }

  [[nodiscard]] Air<Real> air(const State<Real>& s) const {
    return {m.theta, exner_ref, s.x.theta, s.x.pi, s.water[0]};
  }

  /// Sets `density` on the way.
  [[nodiscard]] Sums::Totals weigh(const State<Real>& state, const Field<Real>& density) const {
    stream_cells({"dynamics::density", 6 * sizeof(Real)}, m.cells, SetDensity<Real>{air(state), density});
    return transport.weigh(state.water, density);
  }
};

template <class Real>
Dynamics<Real>::Dynamics(const Setup& setup, const helmholtz::Options& solver, const Arena<Real>& arena)
    : workspace_(std::make_unique<Workspace>(setup, solver, arena)) {}

template <class Real>
Dynamics<Real>::~Dynamics() = default;

template <class Real>
StepReport Dynamics<Real>::step(const State<Real>& state, const Field<Real>& density,
                                const ConstField<Real>& compression) {
  const Region region("dynamics");
  Workspace& w = *workspace_;
  w.check(state, density), w.check(state, compression);
  if (w.polar) throw InputError("the grid reaches a pole, and the transport does not cross the poles");
  StepReport report;

  const std::vector classes(state.water.data(), state.water.data() + water_classes);
  HaloExchange water(classes, w.m.edges, w.layout.halo);  // travels during the solves
  for (int pass = 0; pass < passes; ++pass) {
    w.form_right_hand_side(pass, state, compression);
    report.solver_seconds[pass] = timed([&] { report.iterations[pass] = w.solver.solve(w.r, w.increment).iterations; });
    helmholtz::add(w.increment, state.x);
  }

  const Sums::Totals inflow = w.transport.inflow(state, density);
  Sums::Totals due = w.transport.weigh(state.water, density);
  for (int c = 0; c < water_classes; ++c) due[c] += inflow[c];
  water.finish();
  w.transport.carry(w.trajectories, state.water, w.carried);
  const Sums::Totals found = w.weigh({state.x, w.carried}, density);
  const double fixed = total(w.transport.fix(w.carried, found, due, w.diffusion, state.water));

  if (w.relaxation.active()) w.relaxation.apply(state);
  w.solver.follow_terrain(state.x);
  report.water = total(w.weigh(state, density));
  report.fixed = total(found) - fixed;
  report.inflow = total(inflow) + (w.relaxation.active() ? report.water - fixed : 0);
  return report;
}

template <class Real>
void Dynamics<Real>::solve_once(const State<Real>& state, const ConstField<Real>& compression) {
  Workspace& w = *workspace_;
  w.check(state, compression);
  w.form_right_hand_side(0, state, compression);
  w.solver.solve(w.r, w.increment);
}

template <class Real>
double Dynamics<Real>::weigh(const State<Real>& state, const Field<Real>& density) const {
  workspace_->check(state, density);
  return total(workspace_->weigh(state, density));
}

template <class Real>
Air<Real> Dynamics<Real>::air(const State<Real>& state) const {
  return workspace_->air(state);
}

template <class Real>
const helmholtz::Helmholtz<Real>& Dynamics<Real>::solver() const {
  return workspace_->solver;
}

template <class Real>
const helmholtz::Variables<Real>& Dynamics<Real>::right_hand_side() const {
  return workspace_->r;
}

template <class Real>
const helmholtz::Variables<Real>& Dynamics<Real>::increment() const {
  return workspace_->increment;
}

template <class Real>
const Layout& Dynamics<Real>::layout() const {
  return workspace_->layout;
}

template <class Real>
std::vector<Field<Real>> Dynamics<Real>::scratch() const {
  return {workspace_->pool.data(), workspace_->pool.data() + workspace_->pool.size()};
}

template class Dynamics<float>;
template class Dynamics<double>;

}  // namespace grapes::dynamics
