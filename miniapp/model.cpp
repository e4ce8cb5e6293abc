#include "miniapp/model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "miniapp/coupling.hpp"
#include "radiation/rrtm.hpp"

namespace grapes::miniapp {
namespace {

constexpr double radiation_seconds = 600;
constexpr radiation::Options radiation_options(Variant variant) {
  return {.cap = true, .reference_ozone = true, .variant = variant};
}

/// Moles per mole of dry air, about 2020.
const std::map<std::string, double>& well_mixed() {
  static const std::map<std::string, double> gases{{"co2", 415e-6},    {"n2o", 333e-9},    {"co", 0},
                                                   {"ch4", 1.88e-6},   {"o2", 0.2095},     {"ccl4", 78e-12},
                                                   {"cfc11", 224e-12}, {"cfc12", 497e-12}, {"cfc22", 248e-12}};
  return gases;
}

/// Damps w in the top quarter of the domain, so that waves do not come back from the lid.
std::vector<double> sponge_of(const Grid& grid) {
  std::vector<double> rates;
  rates.reserve(grid.zeta.size());
  for (const double zeta : grid.zeta)
    rates.push_back(0.1 * std::pow(std::sin(constants::pi / 2 * std::max(4 * zeta / grid.zeta.back() - 3, 0.0)), 2));
  return rates;
}

helmholtz::Setup setup_of(const io::Atmosphere& start) {
  const io::Domain& d = start.domain;
  const Layout volume = Layout::volume(d.grid.extent);
  return {d.grid,
          make_field<double>("model::terrain", Layout::surface(d.grid.extent), d.terrain),
          make_field<double>("model::theta_ref", volume, d.theta_ref),
          make_field<double>("model::exner_ref", volume, d.exner_ref),
          start.dt,
          off_centring,
          sponge_of(d.grid)};
}

template <class Real>
State<Real> upload_state(const io::Atmosphere& start) {
  const io::Domain& d = start.domain;
  const io::Weather& w = start.weather;
  const Extent cells = d.grid.extent;
  const Layout volume = Layout::volume(cells);
  const auto field = [&](const std::string& name, const Array& values) {
    return make_field<Real>("model::" + name, volume, values);
  };
  const auto water = [&](io::Water c) { return field(io::water_names[c], w.water[c]); };
  const Array dz = tabulate(cells, [&](int i, int j, int k) {
    return d.grid.interface_height(k + 1, d.terrain(i, j)) - d.grid.interface_height(k, d.terrain(i, j));
  });
  return {cells,
          {field("u", w.u), field("v", w.v), field("w", w.w), field("theta", w.theta), field("pi", w.pi)},
          {{"model::t", volume},
           water(io::vapour),
           water(io::cloud_water),
           water(io::cloud_ice),
           water(io::rain),
           water(io::snow),
           water(io::graupel)},
          field("heating", w.heating),
          make_field<Real>("model::rainfall", Layout::surface(cells), w.rainfall),
          field("theta_ref", d.theta_ref),
          field("exner_ref", d.exner_ref),
          field("dz", dz)};
}

template <class Real>
class CoupledModel final : public Model {
  using Variables = helmholtz::Variables<Real>;

 public:
  CoupledModel(const io::Atmosphere& start, const helmholtz::Options& solver)
      : cells_(start.domain.grid.extent),
        volume_(Layout::volume(cells_)),
        surface_(Layout::surface(cells_)),
        dt_(start.dt),
        steps_(start.weather.steps),
        seconds_(start.weather.seconds),
        solver_options_(solver),
        helmholtz_(setup_of(start), solver),
        microphysics_(cells_, {.variant = solver.variant}),
        radiation_(cells_, radiation_options(solver.variant)),
        state_(upload_state<Real>(start)),
        air_(volume_),
        sky_(volume_),
        r_(Variables::allocate("model::r_", volume_)),
        increment_(Variables::allocate("model::increment_", volume_)),
        skin_temperature_(make_field<Real>("model::skin_temperature", surface_, start.domain.skin_temperature)),
        emissivity_(make_field<Real>("model::emissivity", surface_, start.domain.emissivity)),
        outgoing_(make_field<Real>("model::olr", surface_, start.weather.outgoing_longwave)),
        downwelling_(make_field<Real>("model::glw", surface_, start.weather.ground_longwave)),
        fallen_{{"model::precip", surface_},
                {"model::snow", surface_},
                {"model::graupel", surface_},
                {"model::frozen", surface_}} {
    if (steps_ == 0) helmholtz_.follow_terrain(state_.dynamics);
  }

  StepRecord step() override {
    StepRecord record;
    try {
      record.total = timed([&] {
        derive_air(state_, air_);
        if (steps_ % radiation_interval() == 0) record.radiation = radiate();
        record.microphysics = timed([&] { microphysics_.step(state_.moist, physics_air(), dt_, fallen_); });
        accumulate_rain(state_, fallen_.total);

        helmholtz_.tendency(state_.dynamics, dt_, r_);
        add_heating(state_, air_, static_cast<Real>(dt_), r_);
        record.helmholtz = timed([&] { record.iterations = helmholtz_.solve(r_, increment_).iterations; });
        helmholtz::add(increment_, state_.dynamics);
      });
    } catch (const InputError& error) {  // the input was checked, so the model has made this state itself
      throw NumericalError(fmt::format("step {}: the run has gone unstable: {}", steps_ + 1, error.what()));
    } catch (const NumericalError& error) {
      throw NumericalError(fmt::format("step {}: {}", steps_ + 1, error.what()));
    }
    ++steps_;
    seconds_ += dt_;
    return record;
  }

  [[nodiscard]] int radiation_interval() const override {
    return std::max(1, static_cast<int>(std::lround(radiation_seconds / dt_)));
  }
  [[nodiscard]] double true_residual() const override { return helmholtz_.true_residual(increment_); }

  [[nodiscard]] io::Weather weather() const override {
    verification::Arrays x = arrays_of(state_.dynamics);
    const microphysics::State<Real>& q = state_.moist;
    return {std::move(x["u"]),
            std::move(x["v"]),
            std::move(x["w"]),
            std::move(x["theta"]),
            std::move(x["pi"]),
            {download(q.qv), download(q.qc), download(q.qi), download(q.qr), download(q.qs), download(q.qg)},
            download(state_.rainfall),
            download(state_.heating),
            download(outgoing_),
            download(downwelling_),
            steps_,
            seconds_};
  }

  verification::MicrophysicsProblem microphysics_problem() override {
    derive_air(state_, air_);
    const microphysics::State<Real>& q = state_.moist;
    verification::MicrophysicsProblem problem{.dt = dt_, .options = {.variant = solver_options_.variant}};
    fetch(problem.in, {{"t", q.t},
                       {"qv", q.qv},
                       {"qc", q.qc},
                       {"qi", q.qi},
                       {"qr", q.qr},
                       {"qs", q.qs},
                       {"qg", q.qg},
                       {"rho", air_.rho},
                       {"p", air_.p},
                       {"dz", state_.dz}});
    return problem;
  }

  verification::RadiationProblem radiation_problem() override {
    derive_air(state_, air_);
    const radiation::Inputs<Real> in = radiation_inputs();
    verification::RadiationProblem problem{.uniform = well_mixed(),
                                           .options = radiation_options(solver_options_.variant)};
    fetch(problem.in, {{"p_lay", in.p_lay},
                       {"t_lay", in.t_lay},
                       {"t_sfc", in.t_sfc},
                       {"emissivity", in.emissivity},
                       {"h2o", in.h2o.field},
                       {"cloud_fraction", in.cloud_fraction},
                       {"lwp", in.lwp},
                       {"iwp", in.iwp},
                       {"r_liq", in.r_liq},
                       {"d_ice", in.d_ice}});
    problem.in["p_lev"] = download(in.p_lev, cells_.interfaces());
    problem.in["t_lev"] = download(in.t_lev, cells_.interfaces());
    return problem;
  }

  [[nodiscard]] verification::HelmholtzProblem last_helmholtz_problem(const io::Domain& d) const override {
    return {d.grid,       d.terrain,         d.theta_ref,   d.exner_ref,    dt_,
            off_centring, sponge_of(d.grid), arrays_of(r_), solver_options_};
  }
  [[nodiscard]] verification::Arrays last_increment() const override { return arrays_of(increment_); }

 private:
  [[nodiscard]] microphysics::Air<Real> physics_air() const { return {air_.rho, air_.p, state_.dz}; }

  radiation::Inputs<Real> radiation_inputs() {
    microphysics_.diagnose(state_.moist, physics_air(), sky_.radii());
    describe_sky(state_, air_, sky_);
    const auto mixed = [](const char* gas) {
      return radiation::Gas<Real>{static_cast<Real>(well_mixed().at(gas)), {}};
    };
    return {sky_.p_lay,
            sky_.p_lev,
            state_.moist.t,
            sky_.t_lev,
            skin_temperature_,
            emissivity_,
            {0, sky_.h2o},
            mixed("co2"),
            {},
            mixed("n2o"),
            mixed("co"),
            mixed("ch4"),
            mixed("o2"),
            mixed("ccl4"),
            mixed("cfc11"),
            mixed("cfc12"),
            mixed("cfc22"),
            sky_.cloud_fraction,
            sky_.lwp,
            sky_.iwp,
            sky_.r_liq,
            sky_.d_ice,
            {}};
  }

  /// Returns the seconds of the module's own call.
  double radiate() {
    const radiation::Inputs<Real> inputs = radiation_inputs();
    const Field<Real>&up = r_.w, &down = r_.theta;  // R is free until the dynamics
    const double seconds = timed([&] { radiation_.run(inputs, {{up, down, state_.heating}, {}, {}}); });
    take_level(up, cells_.nz, outgoing_);
    take_level(down, 0, downwelling_);
    return seconds;
  }

  static void fetch(verification::Arrays& arrays,
                    std::initializer_list<std::pair<const char*, ConstField<Real>>> fields) {
    for (const auto& [name, field] : fields) arrays[name] = download(field);
  }

  [[nodiscard]] verification::Arrays arrays_of(const Variables& x) const {
    verification::Arrays arrays;
    arrays["u"] = download(x.u, cells_.x_faces());
    arrays["v"] = download(x.v, cells_.y_faces());
    arrays["w"] = download(x.w, cells_.interfaces());
    arrays["theta"] = download(x.theta, cells_.interfaces());
    arrays["pi"] = download(x.pi);
    return arrays;
  }

  Extent cells_;
  Layout volume_, surface_;
  double dt_;
  std::int64_t steps_;
  double seconds_;
  helmholtz::Options solver_options_;
  helmholtz::Helmholtz<Real> helmholtz_;
  microphysics::Wsm6<Real> microphysics_;
  radiation::Rrtm<Real> radiation_;
  State<Real> state_;
  PhysicsAir<Real> air_;
  Sky<Real> sky_;
  Variables r_, increment_;
  Field<Real> skin_temperature_, emissivity_, outgoing_, downwelling_;
  microphysics::Precipitation<Real> fallen_;
};

}  // namespace

std::unique_ptr<Model> make_model(const io::Atmosphere& start, const helmholtz::Options& solver, Precision precision) {
  return make_in<Model, CoupledModel>(precision, start, solver);
}

}  // namespace grapes::miniapp
