#include "verification/caller.hpp"

#include <fmt/format.h>

#include "helmholtz/stencil.hpp"
#include "verification/caller_arrays.hpp"
#include "verification/link.hpp"

// In fortran_caller.f90. Each takes what its namesake in grapes.h does, and passes it through the Fortran module.
extern "C" {
decltype(grapes_wsm6_create) fortran_wsm6_create;
decltype(grapes_wsm6_run) fortran_wsm6_run;
decltype(grapes_rrtm_create) fortran_rrtm_create;
decltype(grapes_rrtm_run) fortran_rrtm_run;
decltype(grapes_helmholtz_create) fortran_helmholtz_create;
decltype(grapes_helmholtz_run) fortran_helmholtz_run;
decltype(grapes_equation_create) fortran_equation_create;
decltype(grapes_equation_run) fortran_equation_run;
}

#if GRAPES_FORTRAN
#define GRAPES_CALL(function) (caller.language == Language::fortran ? fortran_##function : grapes_##function)
#else
#define GRAPES_CALL(function) grapes_##function
#endif

namespace grapes::verification {
namespace {

using Use = CallerArrays::Use;

void require_ok(grapes_status status) {
  if (status == GRAPES_NO_ANSWER) throw NumericalError(grapes_message());
  if (status != GRAPES_OK) throw InputError(grapes_message());
}

class Calls final : public CallerTrial {
 public:
  CallerArrays arrays;
  std::function<grapes_status()> run;

  Calls(Extent cells, Precision precision, const Caller& caller)
      : arrays(caller, precision),
        patch_{cells.nx,
               cells.ny,
               cells.nz,
               by_precision(precision, GRAPES_SINGLE, GRAPES_DOUBLE),
               static_cast<int>(caller.order),
               static_cast<int>(caller.levels),
               caller.halo,
               caller.halo,
               std::min(caller.halo, 1),
               static_cast<int>(caller.memory)} {
    require_language(caller.language);
  }

  template <class Handle, class Create, class... Arguments>
  Handle* create(Create function, void (*destroy)(Handle*), const Arguments&... arguments) {
    Handle* handle = nullptr;
    setup_seconds_ = timed([&] { require_ok(function(&handle, &patch_, &arguments...)); });
    handle_ = std::shared_ptr<Handle>(handle, destroy);
    return handle;
  }

  grapes_array output(const std::string& name, Extent points, bool levels = true) {
    Array none;
    none.extent = points;
    return arrays.add(name, none, Use::write, levels);
  }

  [[nodiscard]] Cargo cargo() const override { return {}; }
  [[nodiscard]] double pinned_transfer_seconds() const override { return arrays.pinned_transfer_seconds(); }

 private:
  void reset() override { arrays.restore(); }
  void compute() override { require_ok(run()); }
  [[nodiscard]] Arrays download() const override { return arrays.download(); }

  grapes_patch patch_;
  std::shared_ptr<void> handle_;
};

grapes_solver_options c_options(const helmholtz::Options& o) {
  return {static_cast<int>(o.method), o.max_iterations, o.tolerance};
}

}  // namespace

std::string Caller::name() const {
  return fmt::format("{} {} {} {}", language_names[static_cast<int>(language)], order_names[static_cast<int>(order)],
                     levels_names[static_cast<int>(levels)], memory_names[static_cast<int>(memory)]);
}

void require_language(Language language) {
  if (language == Language::fortran && !GRAPES_FORTRAN) throw InputError("this build found no Fortran compiler");
}

std::unique_ptr<CallerTrial> load(const MicrophysicsProblem& problem, Precision precision, const Caller& caller,
                                  bool diagnose) {
  const Extent cells = problem.cells();
  auto trial = std::make_unique<Calls>(cells, precision, caller);
  const auto in = [&](const char* name, Use use = Use::update) {
    return trial->arrays.add(name, problem.in.at(name), use);
  };
  const auto amount = [&](const char* name) { return trial->output(name, cells.surface(), false); };
  const auto seen = [&](const char* name) { return diagnose ? trial->output(name, cells) : grapes_array{}; };
  const grapes_wsm6_arrays arrays{in("t"),
                                  in("qv"),
                                  in("qc"),
                                  in("qi"),
                                  in("qr"),
                                  in("qs"),
                                  in("qg"),
                                  in("rho", Use::read),
                                  in("p", Use::read),
                                  in("dz", Use::read),
                                  amount("precip"),
                                  amount("snow"),
                                  amount("graupel"),
                                  amount("frozen_fraction"),
                                  seen("re_cloud"),
                                  seen("re_ice"),
                                  seen("re_snow"),
                                  seen("dbz")};
  auto* scheme =
      trial->create(GRAPES_CALL(wsm6_create), grapes_wsm6_destroy, grapes_wsm6_options{problem.options.hail});
  trial->run = [=, dt = problem.dt, run = GRAPES_CALL(wsm6_run)] { return run(scheme, &arrays, dt); };
  return trial;
}

std::unique_ptr<CallerTrial> load(const RadiationProblem& problem, Precision precision, const Caller& caller) {
  const Extent cells = problem.cells();
  auto trial = std::make_unique<Calls>(cells, precision, caller);
  const auto in = [&](const char* name, bool wanted = true, bool levels = true) {
    if (!wanted || !problem.in.contains(name)) return grapes_array{};
    return trial->arrays.add(name, problem.in.at(name), Use::read, levels);
  };
  const auto flux = [&](const char* name) { return trial->output(name, cells.interfaces()); };
  const radiation::Options& o = problem.options;
  const bool grey = problem.in.at("emissivity").extent.nz == 1;
  const grapes_rrtm_arrays arrays{in("p_lay"),
                                  in("p_lev"),
                                  in("t_lay"),
                                  in("t_lev"),
                                  in("t_sfc", true, false),
                                  in("emissivity", grey, false),
                                  in("emissivity", !grey, false),
                                  in("h2o"),
                                  in("o3", !o.reference_ozone),
                                  in("co2"),
                                  in("n2o"),
                                  in("co"),
                                  in("ch4"),
                                  in("o2"),
                                  in("ccl4"),
                                  in("cfc11"),
                                  in("cfc12"),
                                  in("cfc22"),
                                  in("cloud_fraction"),
                                  in("lwp"),
                                  in("iwp"),
                                  in("r_liq"),
                                  in("d_ice"),
                                  in("col_dry"),
                                  flux("flux_up"),
                                  flux("flux_dn"),
                                  trial->output("heating", cells),
                                  flux("clear_flux_up"),
                                  flux("clear_flux_dn"),
                                  trial->output("clear_heating", cells)};
  const auto gas = [&](const char* name) { return problem.uniform.contains(name) ? problem.uniform.at(name) : 0; };
  const grapes_rrtm_options options{static_cast<int>(o.overlap),
                                    o.cap,
                                    o.reference_ozone,
                                    gas("co2"),
                                    gas("n2o"),
                                    gas("co"),
                                    gas("ch4"),
                                    gas("o2"),
                                    gas("ccl4"),
                                    gas("cfc11"),
                                    gas("cfc12"),
                                    gas("cfc22")};
  auto* scheme = trial->create(GRAPES_CALL(rrtm_create), grapes_rrtm_destroy, options);
  trial->run = [=, run = GRAPES_CALL(rrtm_run)] { return run(scheme, &arrays); };
  return trial;
}

std::unique_ptr<CallerTrial> load(const HelmholtzProblem& problem, Precision precision, const Caller& caller) {
  auto trial = std::make_unique<Calls>(problem.cells(), precision, caller);
  const auto each = [&](Use use) {
    const auto add = [&](const char* name) { return trial->arrays.add(name, problem.in.at(name), use); };
    return grapes_variables{add("u"), add("v"), add("w"), add("theta"), add("pi")};
  };
  const grapes_variables r = each(Use::read), x = each(Use::write);

  Grid grid = problem.grid;
  std::vector<double> sponge = problem.sponge;
  if (caller.levels == Levels::from_top)
    std::reverse(grid.zeta.begin(), grid.zeta.end()), std::reverse(sponge.begin(), sponge.end());
  const auto line = [](const std::vector<double>& v) {
    return grapes_doubles(v.data(), static_cast<int>(v.size()), 1, 1);
  };
  CallerArrays fixed(caller, Precision::double_);
  const grapes_helmholtz_setup setup{problem.dt,
                                     problem.alpha,
                                     grid.dy,
                                     line(grid.dx),
                                     line(grid.dx_face),
                                     line(grid.coriolis),
                                     line(grid.zeta),
                                     line(sponge),
                                     fixed.add("terrain", problem.terrain, Use::read, false),
                                     fixed.add("theta", problem.theta_ref, Use::read),
                                     fixed.add("exner", problem.exner_ref, Use::read),
                                     grid.periodic.x,
                                     grid.periodic.y};
  auto* solver =
      trial->create(GRAPES_CALL(helmholtz_create), grapes_helmholtz_destroy, setup, c_options(problem.options));
  trial->run = [=, run = GRAPES_CALL(helmholtz_run)] { return run(solver, &r, &x, nullptr); };
  return trial;
}

std::unique_ptr<CallerTrial> load(const EquationProblem& problem, Precision precision, const Caller& caller) {
  auto trial = std::make_unique<Calls>(problem.cells(), precision, caller);
  const grapes_array b = trial->arrays.add("b", problem.b, Use::read), pi = trial->output("pi", problem.cells());

  // The coefficients keep their order, so from the top their steps in k change sign.
  CallerArrays fixed(caller, Precision::double_);
  std::vector<const Array*> parts;
  std::vector<int> offsets;
  for (int s = 0; s < helmholtz::stencil_points; ++s) {
    const auto [di, dj, dk] = helmholtz::stencil_offset(s);
    parts.push_back(&problem.coefficients.at(s));
    offsets.insert(offsets.end(), {di, dj, caller.levels == Levels::from_top ? -dk : dk});
  }
  grapes_matrix matrix{{},
                       fixed.add("column_mass", problem.column_mass, Use::read, false),
                       offsets.data(),
                       problem.periodic.x,
                       problem.periodic.y};
  grapes_array next = fixed.add("coefficients", parts, Use::read);
  for (grapes_array& coefficient : matrix.coefficients) {
    coefficient = next;
    next.data = static_cast<const double*>(next.data) + next.size[2] * next.stride[2];
  }
  auto* solver =
      trial->create(GRAPES_CALL(equation_create), grapes_equation_destroy, matrix, c_options(problem.options));
  trial->run = [=, run = GRAPES_CALL(equation_run)] { return run(solver, &b, &pi, nullptr); };
  return trial;
}

}  // namespace grapes::verification
