// grapes bench: times the modules, and checks the answers of the very calls that it times.
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/timer.hpp"
#include "io/atomic_file.hpp"
#include "miniapp/model.hpp"
#include "miniapp/solver_cases.hpp"
#include "miniapp/start.hpp"
#include "miniapp/workloads.hpp"
#include "perf/platform.hpp"
#include "perf/report.hpp"
#include "perf/table.hpp"
#include "verification/five_equations.hpp"
#include "verification/reference.hpp"
#include "verification/sampling.hpp"
#include "verification/stored_system.hpp"

namespace grapes::miniapp {
namespace {

using namespace verification;

void require(const std::string& subject, const Findings& findings) {
  if (const Finding& finding = worst(findings); !finding.passed()) {
    throw NumericalError(fmt::format("{} gave a wrong answer: {} is off by {:.2g}, for a tolerance of {:.2g}", subject,
                                     finding.name, finding.error, finding.tolerance));
  }
}

class Bench {
 public:
  Bench(const BenchOptions& options, Precision precision) : options_(options), precision_(precision) {}

  void time(const MicrophysicsProblem& problem, const std::string& origin) {
    time_columns(Module::microphysics, problem, fmt::format("{}, dt {:g} s", origin, problem.dt));
  }

  void time(const RadiationProblem& problem, const std::string& origin) {
    time_columns(Module::radiation, problem, origin);
  }

  void time(const HelmholtzProblem& problem, const std::string& origin) {
    require_references(Module::helmholtz);
    if (options_.stored || !options_.system.empty()) {
      const EquationProblem system = stored_system(problem);
      if (!options_.system.empty()) write_system(options_.system, system);
      if (options_.stored) {
        const auto trial = load(system, precision_);
        perf::Result result = measure(name_of(Module::helmholtz), problem.cells(), *trial);
        describe_solve(result, origin + ", stored coefficients", problem, trial->convergence().iterations,
                       trial->true_residual());
        return accept(result, {check_residual(system, trial->results().at("pi"), precision_)});
      }
    }
    const auto trial = load(problem, precision_);
    perf::Result result = measure(name_of(Module::helmholtz), problem.cells(), *trial);
    describe_solve(result, origin, problem, trial->convergence().iterations, trial->true_residual());
    accept(result, check_equations(problem, trial->results(), precision_));
  }

  /// Each sample is the mean over one radiation interval of a run that goes on from the one before.
  void time_steps(const Start& start) {
    for (const Module module : {Module::helmholtz, Module::microphysics, Module::radiation}) require_references(module);
    std::unique_ptr<Model> model;
    perf::Result result{.module = "step", .grid = start.atmosphere.domain.grid.extent};
    result.setup_seconds = timed([&] { model = make_model(start.atmosphere, options_.solver, precision_); });
    int iterations = model->step().iterations;  // to warm up
    std::vector<double> samples(options_.repeat);
    for (double& sample : samples) {
      for (int step = 0; step < model->radiation_interval(); ++step) {
        const StepRecord record = model->step();
        sample += record.total / model->radiation_interval();
        iterations = record.iterations;
      }
    }
    result.seconds = perf::Spread::of(samples);
    const HelmholtzProblem last_solve = model->last_helmholtz_problem(start.atmosphere.domain);
    const Arrays increment = model->last_increment();
    const double residual = model->true_residual();
    const MicrophysicsProblem clouds = model->microphysics_problem();
    const RadiationProblem sky = model->radiation_problem();
    model.reset();
    require("microphysics", rerun_columns(clouds, solve(clouds, precision_), precision_));
    require("radiation", rerun_columns(sky, solve(sky, precision_), precision_));
    describe_solve(result, fmt::format("{} radiation intervals of {}", options_.repeat, start.origin), last_solve,
                   iterations, residual);
    accept(result, check_equations(last_solve, increment, precision_));
  }

  [[nodiscard]] const std::vector<perf::Result>& results() const { return results_; }

 private:
  void require_references(Module module) const {
    const io::Hdf5Reader file(builtin_reference(module));
    for (const Group& group : reference_groups(file))
      require(fmt::format("{} on the reference {}", name_of(module), group.name), check(file, group, precision_));
  }

  perf::Result measure(const char* module, Extent cells, Trial& trial) const {
    trial.call();  // to warm up
    std::vector<double> samples(options_.repeat);
    for (double& sample : samples) {
      trial.restore();
      sample = timed([&] { trial.call(); });
    }
    return {.module = module,
            .grid = cells,
            .seconds = perf::Spread::of(samples),
            .setup_seconds = trial.setup_seconds(),
            .transfer_seconds = trial.transfer_seconds()};
  }

  template <class Problem>
  void time_columns(Module module, const Problem& problem, const std::string& work) {
    require_references(module);
    const auto trial = load(problem, precision_);
    perf::Result result = measure(name_of(module), problem.cells(), *trial);
    result.work = work;
    accept(result, rerun_columns(problem, trial->results(), precision_));
  }

  static void describe_solve(perf::Result& result, const std::string& origin, const HelmholtzProblem& problem,
                             int iterations, double residual) {
    result.work = fmt::format("{}, dt {:g} s, to a residual of {:g}", origin, problem.dt, problem.options.tolerance);
    result.solver = name_of(problem.options.method);
    result.iterations = iterations;
    result.residual = residual;
  }

  void accept(perf::Result result, const Findings& findings) {
    require(result.module, findings);
    result.precision = name_of(precision_);
    result.verified = true;
    results_.push_back(result);
  }

  const BenchOptions& options_;
  Precision precision_;
  std::vector<perf::Result> results_;
};

/// Each module gets the input that it has in the first step of a run.
void time_case(const BenchOptions& options, Precision precision, Bench& bench) {
  const Start start = prepare(options, 48);
  if (!start.notes.empty()) fmt::print("note: {}\n", fmt::join(start.notes, "; "));
  if (options.module == "step") return bench.time_steps(start);

  const auto wanted = [&](Module module) { return options.module.empty() || options.module == name_of(module); };
  // The model is gone again before the module is loaded, so that the two need not fit side by side.
  const auto time = [&](const auto& extract) {
    const auto problem = extract(*make_model(start.atmosphere, {}, precision));
    bench.time(problem, start.origin);
  };
  if (wanted(Module::helmholtz)) {
    require_solver_room(start.atmosphere.domain.grid.extent, options, precision);
    time([&](Model& model) {
      model.step();
      HelmholtzProblem problem = model.last_helmholtz_problem(start.atmosphere.domain);
      problem.options = options.solver;
      return problem;
    });
  }
  if (wanted(Module::microphysics)) time([](Model& model) { return model.microphysics_problem(); });
  if (wanted(Module::radiation)) time([](Model& model) { return model.radiation_problem(); });
}

void print(const std::vector<perf::Result>& results) {
  using perf::format_seconds;
  std::vector<perf::Row> rows{
      {"module", "grid", "median", "min", "max", "ns/cell", "us/column", "columns/s", "set-up", "transfers"}};
  std::string notes;
  for (const perf::Result& r : results) {
    const double per_column = r.seconds.median / static_cast<double>(r.grid.columns());
    rows.push_back({r.module, perf::format_grid(r.grid), format_seconds(r.seconds.median),
                    format_seconds(r.seconds.min), format_seconds(r.seconds.max),
                    fmt::format("{:.3g}", per_column / r.grid.nz * 1e9), fmt::format("{:.3g}", per_column * 1e6),
                    perf::format_rate(1 / per_column), format_seconds(r.setup_seconds),
                    r.transfer_seconds > 0 ? format_seconds(r.transfer_seconds) : "-"});
    notes += perf::printable(fmt::format("{} verified: {}", r.module, r.work));
    notes += r.solver.empty()
                 ? "\n"
                 : fmt::format("; {} took {} iterations, true residual {:.1e}\n", r.solver, r.iterations, r.residual);
  }
  fmt::print("\n{}\n{}", perf::format_table(rows, 2), notes);
}

}  // namespace

int bench(BenchOptions options) {
  const SolverCase* solver_case = find_solver_case(options.name);
  if (solver_case != nullptr || options.stored || !options.system.empty()) {
    if (options.module.empty()) options.module = name_of(Module::helmholtz);
    if (options.module != name_of(Module::helmholtz)) {
      throw InputError(fmt::format("{} is for the Helmholtz module, not for {}",
                                   solver_case != nullptr ? "--case " + options.name : "a stored matrix",
                                   options.module));
    }
  }
  const bool group = names_a_group(options.input);
  if (!group && options.columns != Columns::all) throw InputError("--columns needs --input FILE:GROUP");
  if (group && options.dt) throw InputError("--dt cannot change the time step of a reference group");
  require_outputs({options.json, options.system}, file_of(options.input));
  const Precision precision = options.precision.value_or(Precision::double_);
  fmt::print("{}, {} precision\n", perf::describe_platform(perf::this_build(), perf::this_machine()),
             name_of(precision));
  std::fflush(stdout);

  Bench bench(options, precision);
  if (group) {
    const Workload workload = repeat_group(options, precision);
    std::visit([&](const auto& problem) { bench.time(problem, workload.description); }, workload.problem);
  } else if (solver_case != nullptr) {
    const Extent cells = options.grid.value_or(solver_case->default_grid);
    require_solver_room(cells, options, precision);
    HelmholtzProblem problem = solver_case->problem(cells, options.dt);
    problem.options = options.solver;
    bench.time(problem, options.name);
  } else {
    time_case(options, precision, bench);
  }
  print(bench.results());
  if (!options.json.empty())
    io::write_text(options.json, perf::to_json({perf::this_build(), perf::this_machine(), bench.results()}));
  return 0;
}

}  // namespace grapes::miniapp
