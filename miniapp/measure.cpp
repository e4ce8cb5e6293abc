#include "miniapp/measure.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/label.hpp"
#include "core/timer.hpp"
#include "grapes/error.hpp"
#include "miniapp/model.hpp"
#include "miniapp/room.hpp"
#include "miniapp/solver_cases.hpp"
#include "miniapp/start.hpp"
#include "miniapp/workloads.hpp"
#include "perf/profile.hpp"
#include "perf/ranks.hpp"
#include "verification/five_equations.hpp"
#include "verification/hosted.hpp"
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

Findings check_answer(const HelmholtzProblem& p, const Arrays& x, Precision precision) {
  return check_equations(p, x, precision);
}
Findings check_answer(const EquationProblem& p, const Arrays& x, Precision precision) {
  return {check_residual(p, x.at("pi"), precision)};
}
template <class Columns>
Findings check_answer(const Columns& p, const Arrays& results, Precision precision) {
  return rerun_columns(p, results, precision);
}

std::string describe_solve(const std::string& origin, const HelmholtzProblem& problem) {
  return fmt::format("{}, dt {:g} s, to a residual of {:g}", origin, problem.dt, problem.options.tolerance);
}

std::vector<Caller> callers(const BenchOptions& options) {
  std::vector<Caller> all;
  for (const Memory memory : options.memories) {
    for (const Order order : options.orders) {
      for (const Levels levels : options.levels) {
        for (const Language language : options.languages) all.push_back({language, order, levels, memory});
      }
    }
  }
  return all;
}

class Bench {
 public:
  Bench(const BenchOptions& options, Precision precision) : options_(options), precision_(precision) {}

  /// For the problems that follow, which are this rank's part.
  void share(const Partition& partition) { partition_ = partition; }
  void share(const Grid& grid) { share(grid.is_part() ? grid.partition() : Partition::of(grid.extent, {}, 1)); }

  void time(MicrophysicsProblem& problem, const std::string& origin) {
    time_variants(Module::microphysics, problem, fmt::format("{}, dt {:g} s", origin, problem.dt));
  }

  void time(RadiationProblem& problem, const std::string& origin) { time_variants(Module::radiation, problem, origin); }

  void time(HelmholtzProblem& problem, const std::string& origin) {
    problem.options = options_.solver;
    if (options_.stored || !options_.system.empty()) {
      EquationProblem system = stored_system(problem);
      if (!options_.system.empty()) write_system(options_.system, system);
      if (options_.stored)
        return time_variants(Module::helmholtz, system, describe_solve(origin + ", stored coefficients", problem));
    }
    time_variants(Module::helmholtz, problem, describe_solve(origin, problem));
  }

  /// Each sample is the mean over one radiation interval of a run that goes on from the one before.
  void time_steps(const Start& start, Variant variant) {
    for (const Module module : {Module::helmholtz, Module::microphysics, Module::radiation})
      require_references(module, variant);
    helmholtz::Options solver = start.solver;
    solver.variant = variant;
    std::unique_ptr<Model> model;
    perf::Result result = blank("step", variant, start.atmosphere.domain.grid.extent);
    result.setup_seconds = timed([&] { model = make_model(start.atmosphere, solver, precision_); });
    const int interval = model->radiation_interval();
    model->step();  // to warm up
    std::vector<double> samples(options_.repeat);
    perf::Stopwatch stopwatch;
    for (double& sample : samples) {
      world::barrier();
      for (int step = 0; step < interval; ++step) sample += stopwatch.time([&] { model->step(); }) / interval;
    }
    world::reduce(samples, world::Join::max);
    result.seconds = perf::Spread::of(samples);
    result.communication = stopwatch.communication(partition_);
    result.profile = profile([&] {
      for (int step = 0; step < interval; ++step) result.iterations = model->step().iterations.back();
    });
    for (perf::Kernel& kernel : result.profile.kernels) kernel.seconds /= interval, kernel.bytes /= interval;

    const HelmholtzProblem last_solve = model->last_helmholtz_problem(start.atmosphere);
    const Arrays increment = model->last_increment();
    result.residual = model->true_residual();
    const MicrophysicsProblem clouds = model->microphysics_problem();
    const RadiationProblem sky = model->radiation_problem();
    model.reset();
    require("step", check_equations(last_solve, increment, precision_));
    result.transfer_seconds = call_once("microphysics", clouds) + call_once("radiation", sky) / interval +
                              dynamics::passes * load(last_solve, precision_)->transfer_seconds();
    result.work = describe_solve(
        fmt::format("{} radiation intervals of {} with transport", options_.repeat, start.origin), last_solve);
    result.solver = name_of(solver.method);
    results_.push_back(result);
  }

  [[nodiscard]] const std::vector<perf::Result>& results() const { return results_; }

 private:
  [[nodiscard]] perf::Result blank(const char* module, Variant variant, Extent cells) const {
    return {.module = module,
            .variant = std::string(name_of(variant)),
            .precision = name_of(precision_),
            .grid = {partition_.x.cells(), partition_.y.cells(), cells.nz},
            .verified = true};
  }

  /// The root's kernels, with the bytes of all ranks.
  static perf::Profile profile(const std::function<void()>& call) {
    perf::Profile heard = perf::profile(call);
    for (perf::Kernel& kernel : heard.kernels) kernel.bytes *= world::ranks();
    return heard;
  }

  void require_references(Module module, Variant variant) const {
    static std::set<std::tuple<Module, Precision, Variant>> passed;  // once is enough for a sweep
    if (!passed.emplace(module, precision_, variant).second) return;
    const io::Hdf5Reader file(builtin_reference(module));
    for (const Group& group : reference_groups(file)) {
      require(fmt::format("{} on the reference {}", name_of(module), group.name),
              check(file, group, precision_, variant));
    }
  }

  /// Checks one call, and returns the time of its transfers.
  template <class Problem>
  double call_once(const char* module, const Problem& problem) const {
    const auto trial = load(problem, precision_);
    trial->call();
    require(module, check_answer(problem, trial->results(), precision_));
    return trial->transfer_seconds();
  }

  /// Calls `after()` following each timed call.
  perf::Spread time_calls(Trial& trial, const std::function<void()>& after,
                          perf::Communication* communication = nullptr) const {
    perf::Stopwatch stopwatch;
    trial.call();  // to warm up
    std::vector<double> samples(options_.repeat);
    for (double& sample : samples) {
      trial.restore();
      sample = stopwatch.time_together([&] { trial.call(); });
      after();
    }
    if (communication != nullptr) *communication = stopwatch.communication(partition_);
    return perf::Spread::of(samples);
  }

  template <class Problem>
  void time_variants(Module module, Problem& problem, const std::string& work) {
    for (const Variant variant : options_.variants) {
      require_references(module, variant);
      problem.options.variant = variant;
      perf::Result result = blank(name_of(module), variant, problem.cells());
      result.work = work;
      const Region region(fmt::format("{} {} {}", result.module, result.precision, result.variant).c_str());
      time_variant(problem, result);
      if (result.transfer_seconds > 0 &&
          (variant == Variant::resident || (options_.pinned && variant != Variant::direct))) {
        const auto trial = load_pinned(problem, precision_);
        result.pinned_seconds = time_calls(*trial, [] {}).median;
        require(result.module + " with pinned copies", check_answer(problem, trial->results(), precision_));
      }
      results_.push_back(result);
      if (variant == Variant::tuned) time_callers(problem, result);
    }
  }

  /// `own` is the result of the same calls on the module's own fields, whose iterations these repeat. Those are
  /// timed again in turn with each caller's, since a shared CPU drifts by more than the two differ.
  template <class Problem>
  void time_callers(const Problem& problem, const perf::Result& own) {
    for (const Caller& caller : callers(options_)) {
      const auto trial = load(problem, precision_, caller);
      perf::Result result = own;
      result.interface = caller.name();
      const auto beside = load(problem, precision_);
      beside->call();
      std::vector<double> in_turn;
      result.seconds = time_calls(*trial, [&] {
        beside->restore();
        in_turn.push_back(timed([&] { beside->call(); }));
      });
      result.own_seconds = perf::Spread::of(in_turn).min;
      require(fmt::format("{} through {}", own.module, caller.name()),
              check_answer(problem, trial->results(), precision_));
      result.setup_seconds = trial->setup_seconds();
      result.transfer_seconds = result.pinned_seconds = 0;
      result.pinned_transfer_seconds = trial->pinned_transfer_seconds();
      trial->restore();
      result.profile = profile([&] { trial->call(); });
      results_.push_back(result);
    }
  }

  template <class Problem>
  void time_variant(const Problem& problem, perf::Result& result) const {
    const auto trial = load(problem, precision_);
    std::vector<double> transfers;  // those that a call makes are timed in each call
    result.seconds = time_calls(
        *trial,
        [&] {
          if (problem.options.variant == Variant::direct) transfers.push_back(trial->transfer_seconds());
        },
        &result.communication);
    require(result.module, check_answer(problem, trial->results(), precision_));
    if constexpr (std::is_base_of_v<SolverTrial, typename decltype(trial)::element_type>) {
      result.solver = name_of(problem.options.method);
      result.iterations = trial->convergence().iterations;
      result.residual = trial->true_residual();
    }
    result.setup_seconds = trial->setup_seconds();
    result.transfer_seconds = transfers.empty() ? trial->transfer_seconds() : perf::Spread::of(transfers).median;
    trial->restore();
    result.profile = profile([&] { trial->call(); });
  }

  const BenchOptions& options_;
  Precision precision_;
  Partition partition_;
  std::vector<perf::Result> results_;
};

/// Each module gets the input that it has in the first step of a run.
void time_case(const BenchOptions& options, Precision precision, Bench& bench) {
  const Start start = prepare(options, 48, options.module == "step");
  require_outputs({options.json, options.system}, start.binary);
  bench.share(start.atmosphere.domain.grid);
  if (!start.notes.empty()) fmt::print("note: {}\n", fmt::join(start.notes, "; "));
  if (options.module == "step") {
    for (const Variant variant : options.variants) bench.time_steps(start, variant);
    return;
  }

  const auto wanted = [&](Module module) { return options.module.empty() || options.module == name_of(module); };
  // The model is gone again before the module is loaded, so that the two need not fit side by side.
  const auto time = [&](const auto& extract) {
    auto problem = extract(*make_model(start.atmosphere, {}, precision));
    bench.time(problem, start.origin);
  };
  if (wanted(Module::helmholtz)) {
    require_solver_room(start.atmosphere.domain.grid.whole().extent, options, precision);
    time([&](Model& model) {
      model.begin_step();
      return model.last_helmholtz_problem(start.atmosphere);
    });
  }
  if (wanted(Module::microphysics)) time([](Model& model) { return model.microphysics_problem(); });
  if (wanted(Module::radiation)) time([](Model& model) { return model.radiation_problem(); });
}

}  // namespace

std::vector<perf::Result> measure(const BenchOptions& options, Precision precision) {
  Bench bench(options, precision);
  if (holds_columns(options.input)) {
    std::vector<Workload> workloads;
    if (names_a_group(options.input)) {
      workloads.push_back(repeat_group(options, precision));
    } else {
      workloads = repeat_ecrad(options, precision);
    }
    for (Workload& workload : workloads) {
      bench.share(workload.partition);
      std::visit([&](auto& problem) { bench.time(problem, workload.description); }, workload.problem);
    }
  } else if (const SolverCase* solver_case = find_solver_case(options.name)) {
    const Extent cells = options.grid.value_or(solver_case->default_grid);
    require_solver_room(cells, options, precision);
    HelmholtzProblem problem = solver_case->problem(cells, options.dt, options.split);
    bench.share(problem.grid);
    bench.time(problem, options.name);
  } else {
    time_case(options, precision, bench);
  }
  return bench.results();
}

}  // namespace grapes::miniapp
