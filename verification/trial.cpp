#include "verification/trial.hpp"

#include <fmt/format.h>

#include <optional>

#include "helmholtz/equation.hpp"
#include "helmholtz/helmholtz.hpp"
#include "microphysics/wsm6.hpp"
#include "radiation/rrtm.hpp"
#include "verification/link.hpp"

namespace grapes::verification {
namespace {

/// Named fields on the device.
template <class Real>
class FieldSet {
 public:
  explicit FieldSet(Extent cells) : cells_(cells) {}
  FieldSet(Extent cells, const Arrays& arrays) : cells_(cells) {
    for (const auto& [name, array] : arrays) upload(array, add(name, array.extent));
  }

  /// `points` may be staggered, a surface, or have levels of its own.
  const Field<Real>& add(const std::string& name, Extent points) {
    const int extra_levels = points.nz - cells_.nz;
    const Extent cells{cells_.nx, cells_.ny,
                       name != "emissivity" && (extra_levels == 0 || extra_levels == 1) ? cells_.nz : points.nz};
    extents_[name] = points;
    return fields_[name] =
               Field<Real>(name, points.nz == 1 && cells_.nz > 1 ? Layout::surface(cells) : Layout::volume(cells));
  }

  /// A field that is left out, if there is none of that name.
  Field<Real> operator[](const std::string& name) const {
    return fields_.count(name) > 0 ? fields_.at(name) : Field<Real>();
  }

  [[nodiscard]] Arrays download() const {
    Arrays arrays;
    for (const auto& [name, field] : fields_) arrays[name] = grapes::download(field, extents_.at(name));
    return arrays;
  }

  void copy_to(const FieldSet& other) const {
    for (const auto& [name, field] : fields_) copy(field, other[name]);
  }

  void pack(Cargo& cargo, bool in, bool out) const {
    for (const auto& entry : fields_) cargo.add(entry.second, in, out);
  }

 private:
  Extent cells_;
  std::map<std::string, Field<Real>> fields_;
  std::map<std::string, Extent> extents_;
};

template <class Real>
class Microphysics final : public MicrophysicsTrial {
 public:
  explicit Microphysics(const MicrophysicsProblem& problem)
      : MicrophysicsTrial(problem.options.variant),
        cells_(problem.cells()),
        dt_(problem.dt),
        initial_(cells_),
        state_(cells_),
        air_(cells_),
        fallen_(cells_) {
    for (const char* name : {"t", "qv", "qc", "qi", "qr", "qs", "qg"}) {
      upload(problem.in.at(name), initial_.add(name, cells_));
      state_.add(name, cells_);
    }
    initial_.copy_to(state_);
    for (const char* name : {"rho", "p", "dz"}) upload(problem.in.at(name), air_.add(name, cells_));
    for (const char* name : {"precip", "snow", "graupel", "frozen_fraction"}) fallen_.add(name, cells_.surface());
    setup_seconds_ = timed([&] { scheme_.emplace(cells_, problem.options); });
  }

  void reset() override { initial_.copy_to(state_); }

  void compute() override {
    scheme_->step(state(), air(), dt_,
                  {fallen_["precip"], fallen_["snow"], fallen_["graupel"], fallen_["frozen_fraction"]});
  }

  [[nodiscard]] Arrays download() const override {
    Arrays all = state_.download();
    all.merge(fallen_.download());
    return all;
  }

  [[nodiscard]] Arrays diagnostics() const override {
    FieldSet<Real> out(cells_);
    scheme_->diagnose(
        state(), air(),
        {out.add("re_cloud", cells_), out.add("re_ice", cells_), out.add("re_snow", cells_), out.add("dbz", cells_)});
    return out.download();
  }

  [[nodiscard]] Cargo cargo() const override {
    Cargo cargo;
    state_.pack(cargo, true, true), air_.pack(cargo, true, false), fallen_.pack(cargo, false, true);
    return cargo;
  }

 private:
  [[nodiscard]] microphysics::State<Real> state() const {
    return {state_["t"], state_["qv"], state_["qc"], state_["qi"], state_["qr"], state_["qs"], state_["qg"]};
  }
  [[nodiscard]] microphysics::Air<Real> air() const { return {air_["rho"], air_["p"], air_["dz"]}; }

  Extent cells_;
  double dt_;
  FieldSet<Real> initial_, state_, air_, fallen_;
  std::optional<microphysics::Wsm6<Real>> scheme_;
};

template <class Real>
class Radiation final : public Trial {
 public:
  explicit Radiation(const RadiationProblem& problem)
      : Trial(problem.options.variant), in_(problem.cells(), problem.in), out_(problem.cells()) {
    const Extent cells = problem.cells();
    const auto gas = [&](const char* name) {
      return radiation::Gas<Real>{static_cast<Real>(problem.uniform.count(name) > 0 ? problem.uniform.at(name) : 0),
                                  in_[name]};
    };
    inputs_ = {in_["p_lay"], in_["p_lev"], in_["t_lay"], in_["t_lev"], in_["t_sfc"],  in_["emissivity"],
               gas("h2o"),   gas("co2"),   gas("o3"),    gas("n2o"),   gas("co"),     gas("ch4"),
               gas("o2"),    gas("ccl4"),  gas("cfc11"), gas("cfc12"), gas("cfc22"),  in_["cloud_fraction"],
               in_["lwp"],   in_["iwp"],   in_["r_liq"], in_["d_ice"], in_["col_dry"]};
    const auto fluxes = [&](const std::string& sky) {
      return radiation::Fluxes<Real>{out_.add(sky + "flux_up", cells.interfaces()),
                                     out_.add(sky + "flux_dn", cells.interfaces()), out_.add(sky + "heating", cells)};
    };
    outputs_ = {fluxes(""), fluxes("clear_")};
    if (problem.spectra) outputs_.spectra = radiation::Spectra<Real>(cells, problem.options);
    setup_seconds_ = timed([&] { scheme_.emplace(cells, problem.options); });
  }

  void compute() override { scheme_->run(inputs_, outputs_); }

  [[nodiscard]] Arrays download() const override {
    Arrays all = out_.download();
    if (outputs_.spectra.values.size() == 0) return all;
    const auto spectra = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), outputs_.spectra.values);
    int quantity = 0;
    for (const char* name : {"tau_gas", "planck_fraction", "tau_cloud", "spectral_dn", "spectral_up"}) {
      all[name] = tabulate({spectra.extent_int(0), spectra.extent_int(1), spectra.extent_int(3)},
                           [&](int g, int k, int column) { return spectra(g, k, quantity, column); });
      ++quantity;
    }
    return all;
  }

  [[nodiscard]] Cargo cargo() const override {
    Cargo cargo;
    in_.pack(cargo, true, false), out_.pack(cargo, false, true);
    return cargo;
  }

 private:
  FieldSet<Real> in_, out_;
  radiation::Inputs<Real> inputs_;
  radiation::Outputs<Real> outputs_;
  std::optional<radiation::Rrtm<Real>> scheme_;
};

template <class Real>
class Helmholtz final : public HelmholtzTrial {
 public:
  explicit Helmholtz(const HelmholtzProblem& problem)
      : HelmholtzTrial(problem.options.variant),
        cells_(problem.cells()),
        dt_(problem.dt),
        r_(cells_, problem.in),
        x_(cells_) {
    for (const auto& [name, array] : problem.in) x_.add(name, array.extent);
    const Layout volume = Layout::volume(cells_);
    const helmholtz::Setup setup{problem.grid,
                                 make_field<double>("terrain", Layout::surface(cells_), problem.terrain),
                                 make_field<double>("theta_ref", volume, problem.theta_ref),
                                 make_field<double>("exner_ref", volume, problem.exner_ref),
                                 problem.dt,
                                 problem.alpha,
                                 problem.sponge};
    setup_seconds_ = timed([&] { solver_.emplace(setup, problem.options); });
  }

  void compute() override { convergence_ = solver_->solve(variables(r_), variables(x_)); }
  [[nodiscard]] Arrays download() const override { return x_.download(); }
  [[nodiscard]] Cargo cargo() const override {
    Cargo cargo;
    r_.pack(cargo, true, false), x_.pack(cargo, false, true);
    return cargo;
  }
  [[nodiscard]] helmholtz::Convergence convergence() const override { return convergence_; }
  [[nodiscard]] double true_residual() const override { return solver_->true_residual(variables(x_)); }
  [[nodiscard]] Array right_hand_side() const override { return grapes::download(solver_->right_hand_side()); }
  [[nodiscard]] Array coefficients(int s) const override { return solver_->coefficients(s); }

  Arrays tendency(const Arrays& x) override {
    const FieldSet<Real> state(cells_, x), result(cells_, x);
    solver_->tendency(variables(state), 1, variables(result));
    return result.download();
  }

  Arrays advance(const Arrays& x, int steps) override {
    const FieldSet<Real> state(cells_, x);
    for (int step = 0; step < steps; ++step) {
      solver_->tendency(variables(state), dt_, variables(r_));
      compute();
      helmholtz::add(variables(x_), variables(state));
    }
    return state.download();
  }

 private:
  static helmholtz::Variables<Real> variables(const FieldSet<Real>& set) {
    return {set["u"], set["v"], set["w"], set["theta"], set["pi"]};
  }

  Extent cells_;
  double dt_;
  FieldSet<Real> r_, x_;
  std::optional<helmholtz::Helmholtz<Real>> solver_;
  helmholtz::Convergence convergence_;
};

template <class Real>
class Equation final : public SolverTrial {
 public:
  explicit Equation(const EquationProblem& problem)
      : SolverTrial(problem.options.variant), b_(problem.cells(), {{"b", problem.b}}), x_(problem.cells()) {
    const Extent cells = problem.cells();
    x_.add("pi", cells);
    helmholtz::Coefficients matrix{
        cells, problem.periodic, {}, make_field<double>("column_mass", Layout::surface(cells), problem.column_mass)};
    for (int s = 0; s < helmholtz::stencil_points; ++s) {
      matrix.points[s] = make_field<double>(fmt::format("c{}", s), Layout::volume(cells), problem.coefficients.at(s));
    }
    setup_seconds_ = timed([&] { solver_.emplace(matrix, problem.options); });
  }

  void compute() override { convergence_ = solver_->solve(b_["b"], x_["pi"]); }
  [[nodiscard]] Arrays download() const override { return x_.download(); }
  [[nodiscard]] Cargo cargo() const override {
    Cargo cargo;
    b_.pack(cargo, true, false), x_.pack(cargo, false, true);
    return cargo;
  }
  [[nodiscard]] helmholtz::Convergence convergence() const override { return convergence_; }
  [[nodiscard]] double true_residual() const override { return solver_->true_residual(x_["pi"]); }

 private:
  FieldSet<Real> b_, x_;
  std::optional<helmholtz::Equation<Real>> solver_;
  helmholtz::Convergence convergence_;
};

}  // namespace

std::unique_ptr<SolverTrial> load(const EquationProblem& problem, Precision precision) {
  return make_in<SolverTrial, Equation>(precision, problem);
}

std::unique_ptr<MicrophysicsTrial> load(const MicrophysicsProblem& problem, Precision precision) {
  return make_in<MicrophysicsTrial, Microphysics>(precision, problem);
}

std::unique_ptr<Trial> load(const RadiationProblem& problem, Precision precision) {
  return make_in<Trial, Radiation>(precision, problem);
}

std::unique_ptr<HelmholtzTrial> load(const HelmholtzProblem& problem, Precision precision) {
  return make_in<HelmholtzTrial, Helmholtz>(precision, problem);
}

}  // namespace grapes::verification
