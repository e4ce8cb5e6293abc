#include "miniapp/model.hpp"

#include <fmt/format.h>

#include "core/world.hpp"
#include "dynamics/dynamics.hpp"
#include "grapes/error.hpp"
#include "io/restart.hpp"
#include "miniapp/coupling.hpp"
#include "miniapp/host_copy.hpp"
#include "radiation/rrtm.hpp"

namespace grapes::miniapp {
namespace {

constexpr double radiation_seconds = 600;

dynamics::Setup setup_of(const io::Atmosphere& start) {
  const io::Domain& d = start.domain;
  const Layout volume = Layout::volume(d.grid.extent);
  return {d.grid,
          make_field<double>("model::terrain", Layout::surface(d.grid.extent), d.terrain),
          make_field<double>("model::theta_ref", volume, d.theta_ref),
          make_field<double>("model::exner_ref", volume, d.exner_ref),
          start.dt,
          start.treatment.dynamics,
          d.boundary};
}

template <class Real>
State<Real> upload_state(const io::Atmosphere& start, const dynamics::Dynamics<Real>& dynamics) {
  const io::Domain& d = start.domain;
  const io::Weather& w = start.weather;
  const Extent cells = d.grid.extent;
  const Layout& volume = dynamics.layout();
  const auto field = [&](const std::string& name, const Array& values) {
    return make_field<Real>("model::" + name, volume, values);
  };
  dynamics::State<Real> stepped{
      {field("u", w.u), field("v", w.v), field("w", w.w), field("theta", w.theta), field("pi", w.pi)}};
  for (int c = 0; c < io::water_classes; ++c) stepped.water[c] = field(io::water_names[c], w.water[c]);
  return {stepped,
          cells,
          field("heating", w.heating),
          make_field<Real>("model::rainfall", Layout::surface(cells), w.rainfall),
          field("dz", tabulate(cells, [&](int i, int j, int k) { return d.grid.thickness(k, d.terrain(i, j)); })),
          dynamics.air(stepped),
          {"model::rho", volume},
          {"model::p", volume},
          {"model::t", volume},
          {"model::t_before", volume}};
}

/// Moles per mole, or no field.
template <class Real>
ConstField<Real> upload_ozone(const Array& by_mass) {
  constexpr double molar_per_mass = 28.966 / 47.998;
  if (by_mass.values.empty()) return {};
  // Rounded first, as in a restart file.
  const auto molar = [&](int i, int j, int k) { return molar_per_mass * static_cast<Real>(by_mass(i, j, k)); };
  return make_field<Real>("model::ozone", Layout::volume(by_mass.extent), tabulate(by_mass.extent, molar));
}

template <class Real>
class CoupledModel final : public Model {
  using Variables = helmholtz::Variables<Real>;

 public:
  /// The modules take turns in `arena`. On a small grid the radiation needs the most of it, and else the microphysics.
  CoupledModel(const io::Atmosphere& start, const helmholtz::Options& solver, const Arena<Real>& arena = {})
      : cells_(start.domain.grid.extent),
        own_(start.domain.grid.block()),
        surface_(Layout::surface(cells_)),
        dt_(start.dt),
        physics_(start.treatment.physics),
        steps_(start.weather.steps),
        seconds_(start.weather.seconds),
        solver_options_(solver),
        ozone_(upload_ozone<Real>(start.domain.ozone)),
        radiation_options_{.cap = true, .reference_ozone = !ozone_.present(), .variant = solver.variant},
        radiation_(cells_, radiation_options_, arena),
        microphysics_(cells_, {.variant = solver.variant}, arena),
        dynamics_(setup_of(start), solver, arena),
        state_(upload_state<Real>(start, dynamics_)),
        sky_(dynamics_.scratch()),
        passing_(dynamics_.scratch().back()),
        compression_(physics_ ? state_.t_before : Field<Real>("model::no_compression", dynamics_.layout())),
        faults_("model::faults", cells_, 1, start.domain.grid.is_part()),
        skin_temperature_(make_field<Real>("model::skin_temperature", surface_, start.domain.skin_temperature)),
        emissivity_(make_field<Real>("model::emissivity", surface_, start.domain.emissivity)),
        outgoing_(make_field<Real>("model::olr", surface_, start.weather.outgoing_longwave)),
        downwelling_(make_field<Real>("model::glw", surface_, start.weather.ground_longwave)),
        fallen_{{"model::precip", surface_},
                {"model::snow", surface_},
                {"model::graupel", surface_},
                {"model::frozen", surface_}} {
    if (steps_ == 0) dynamics_.solver().follow_terrain(state_.x);
    budget_.start = budget_.now = dynamics_.weigh(state_, state_.rho);
    derive_air();
  }

  StepRecord step() override {
    StepRecord record;
    try {
      record.total = timed([&] {
        if (physics_) run_physics(record);
        dynamics::StepReport report;
        record.dynamics = timed([&] { report = dynamics_.step(state_, state_.rho, compression_); });
        record.helmholtz = report.solver_seconds, record.iterations = report.iterations;
        for (const double solve : record.helmholtz) record.dynamics -= solve;
        budget_.now = report.water, budget_.inflow += report.inflow, budget_.fixed += report.fixed;
        if (!derive_air()) throw NumericalError("the state is out of range");
      });
    } catch (const InputError& error) {  // the input was checked, so the model has made this state itself
      const std::string origin = fmt::format(", counted from column ({}, {})", own_.i, own_.j);
      fail(find_fault(), error.what() + (own_.i + own_.j > 0 ? origin : ""));
    } catch (const NumericalError& error) {  // those come to all ranks at once
      const std::optional<std::string> fault = find_fault();
      if (world::max(fault ? 1 : 0) > 0 && !fault) throw world::Abandoned();
      fail(fault, error.what());
    }
    ++steps_;
    seconds_ += dt_;
    return record;
  }

  [[nodiscard]] std::int64_t steps() const override { return steps_; }
  [[nodiscard]] int radiation_interval() const override {
    return std::max(1, static_cast<int>(std::lround(radiation_seconds / dt_)));
  }
  [[nodiscard]] double true_residual() const override {
    return dynamics_.solver().true_residual(dynamics_.increment());
  }
  [[nodiscard]] WaterBudget water_budget() const override { return budget_; }

  [[nodiscard]] Outlook outlook() const override {
    const Variables& x = state_.x;
    return {seconds_,
            extremes(x.u, cells_.x_faces()),
            extremes(x.v, cells_.y_faces()),
            extremes(x.w, cells_.interfaces()),
            extremes(x.theta, cells_.interfaces()),
            download(state_.rainfall),
            download(outgoing_),
            download(downwelling_)};
  }

  [[nodiscard]] io::Weather weather() override {
    find_reflectivity();
    return download_outputs();
  }

  [[nodiscard]] Snapshot snapshot() override {
    find_reflectivity();
    io::Weather unused;
    auto copy = copies_.begin();
    for_each_output(unused, [&](const Field<Real>& field, Extent, Array&) { (copy++)->take(field); });
    fence();
    return [this, steps = steps_, seconds = seconds_] {
      io::Weather weather{.steps = steps, .seconds = seconds};
      auto next = copies_.begin();
      for_each_output(weather,
                      [&](const Field<Real>&, Extent points, Array& array) { array = (next++)->array(points); });
      return weather;
    };
  }

  verification::MicrophysicsProblem microphysics_problem() override {
    const microphysics::State<Real> q = state_.moist();
    verification::MicrophysicsProblem problem{.dt = dt_, .options = {.variant = solver_options_.variant}};
    fetch(problem.in, {{"t", q.t},
                       {"qv", q.qv},
                       {"qc", q.qc},
                       {"qi", q.qi},
                       {"qr", q.qr},
                       {"qs", q.qs},
                       {"qg", q.qg},
                       {"rho", state_.rho},
                       {"p", state_.p},
                       {"dz", state_.dz}});
    return problem;
  }

  verification::RadiationProblem radiation_problem() override {
    const radiation::Inputs<Real> in = radiation_inputs();
    verification::RadiationProblem problem{.uniform = well_mixed(), .options = radiation_options_};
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
    if (ozone_.present()) problem.in["o3"] = download(ozone_);
    problem.in["p_lev"] = download(in.p_lev, cells_.interfaces());
    problem.in["t_lev"] = download(in.t_lev, cells_.interfaces());
    return problem;
  }

  void begin_step() override {
    StepRecord unused;
    if (physics_) run_physics(unused);
    dynamics_.solve_once(state_, compression_);
  }

  [[nodiscard]] verification::HelmholtzProblem last_helmholtz_problem(const io::Atmosphere& start) const override {
    const io::Domain& d = start.domain;
    const dynamics::Options& options = start.treatment.dynamics;
    return {d.grid,
            d.terrain,
            d.theta_ref,
            d.exner_ref,
            dt_,
            options.off_centring,
            dynamics::sponge_rates(d.grid, options),
            arrays_of(dynamics_.right_hand_side()),
            solver_options_};
  }
  [[nodiscard]] verification::Arrays last_increment() const override { return arrays_of(dynamics_.increment()); }

 private:
  void run_physics(StepRecord& record) {
    if (steps_ % radiation_interval() == 0) record.radiation = radiate();
    record.microphysics = timed([&] { microphysics_.step(state_.moist(), state_.physics_air(), dt_, fallen_); });
    accumulate_rain(state_, fallen_.total);
    apply_heating(state_, static_cast<Real>(dt_), passing_, compression_);
  }

  /// Returns whether the state is plausible.
  bool derive_air() {
    for_each_strip({"model::derive_air", 17 * sizeof(Real)}, cells_, DeriveAir<Real>{state_, faults_});
    return faults_.totals(1)[0] == 0;
  }

  void find_reflectivity() const { microphysics_.diagnose(state_.moist(), state_.physics_air(), {.dbz = passing_}); }

  [[nodiscard]] io::Weather download_outputs() const {
    io::Weather weather{.steps = steps_, .seconds = seconds_};
    for_each_output(weather,
                    [](const Field<Real>& field, Extent points, Array& array) { array = download(field, points); });
    return weather;
  }

  [[nodiscard]] std::optional<std::string> find_fault() const {
    const std::optional<std::string> fault = io::find_implausible(download_outputs(), own_);
    return fault ? fault : io::find_outside("the density", download(state_.rho), plausible_density, own_);
  }

  /// Blames the state, if there is anything wrong with it.
  [[noreturn]] void fail(const std::optional<std::string>& fault, const std::string& otherwise) const {
    throw NumericalError(
        fmt::format("step {}: {}", steps_ + 1, fault ? "the run has gone unstable: " + *fault : otherwise));
  }

  /// Calls `visit(field, its points, its place in weather)`.
  template <class Visit>
  void for_each_output(io::Weather& weather, const Visit& visit) const {
    const Variables& x = state_.x;
    visit(x.u, cells_.x_faces(), weather.u), visit(x.v, cells_.y_faces(), weather.v);
    visit(x.w, cells_.interfaces(), weather.w), visit(x.theta, cells_.interfaces(), weather.theta);
    visit(x.pi, cells_, weather.pi);
    for (int c = 0; c < io::water_classes; ++c) visit(state_.water[c], cells_, weather.water[c]);
    visit(state_.heating, cells_, weather.heating), visit(passing_, cells_, weather.reflectivity);
    visit(state_.rainfall, cells_.surface(), weather.rainfall);
    visit(outgoing_, cells_.surface(), weather.outgoing_longwave);
    visit(downwelling_, cells_.surface(), weather.ground_longwave);
  }

  radiation::Inputs<Real> radiation_inputs() {
    microphysics_.diagnose(state_.moist(), state_.physics_air(), sky_.radii());
    describe_sky(state_, sky_);
    const auto mixed = [](const char* gas) {
      return radiation::Gas<Real>{static_cast<Real>(well_mixed().at(gas)), {}};
    };
    return {sky_.p_lay,
            sky_.p_lev,
            state_.t,
            sky_.t_lev,
            skin_temperature_,
            emissivity_,
            {0, sky_.h2o},
            mixed("co2"),
            {0, ozone_},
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
    const double seconds = timed([&] { radiation_.run(inputs, {{sky_.up, sky_.down, state_.heating}, {}, {}}); });
    take_level(sky_.up, cells_.nz, outgoing_);
    take_level(sky_.down, 0, downwelling_);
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
  Block own_;
  Layout surface_;
  double dt_;
  bool physics_;
  std::int64_t steps_;
  double seconds_;
  helmholtz::Options solver_options_;
  ConstField<Real> ozone_;
  radiation::Options radiation_options_;
  radiation::Rrtm<Real> radiation_;
  microphysics::Wsm6<Real> microphysics_;
  dynamics::Dynamics<Real> dynamics_;
  State<Real> state_;
  // These two are in the scratch of the dynamics.
  Sky<Real> sky_;
  Field<Real> passing_;  // the warming, or the reflectivity
  Field<Real> compression_;
  Sums faults_;
  WaterBudget budget_;
  std::array<HostCopy<Real>, 16> copies_;  // one for each output
  Field<Real> skin_temperature_, emissivity_, outgoing_, downwelling_;
  microphysics::Precipitation<Real> fallen_;
};

}  // namespace

const std::map<std::string, double>& well_mixed() {
  constexpr WellMixedGases g;
  static const std::map<std::string, double> gases{{"co2", g.co2},     {"n2o", g.n2o},     {"co", g.co},
                                                   {"ch4", g.ch4},     {"o2", g.o2},       {"ccl4", g.ccl4},
                                                   {"cfc11", g.cfc11}, {"cfc12", g.cfc12}, {"cfc22", g.cfc22}};
  return gases;
}

std::unique_ptr<Model> make_model(const io::Atmosphere& start, const helmholtz::Options& solver, Precision precision) {
  return make_in<Model, CoupledModel>(precision, start, solver);
}

}  // namespace grapes::miniapp
