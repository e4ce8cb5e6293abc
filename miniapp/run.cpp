// grapes run: steps the model, writes its output, and stops in good order when it is told to.
#include <fmt/ranges.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "core/timer.hpp"
#include "grapes/error.hpp"
#include "io/restart.hpp"
#include "miniapp/recorder.hpp"
#include "miniapp/summary.hpp"
#include "perf/platform.hpp"
#include "perf/report.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

namespace fs = std::filesystem;

/// A line on the terminal that is rewritten in place, and wiped at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  void show(int done, int steps, double seconds) const {
    if (terminal_)
      fmt::print(stderr, "\rstep {} of {}, {:.0f} s left\033[K", done, steps, seconds / done * (steps - done));
  }

 private:
  bool terminal_ = world::is_root() && isatty(STDERR_FILENO) != 0;
};

std::atomic<int> stop_signal = 0;

/// A second signal does no more than the first: launchers often pass one on that the process has had already.
void catch_stop_signals() {
  for (const int number : {SIGTERM, SIGINT}) std::signal(number, [](int caught) { stop_signal = caught; });
}

int steps_to_take(const RunOptions& options, const Start& start) {
  constexpr int usual = 20, most = 1'000'000'000;
  if (options.steps) return *options.steps;
  if (!options.hours && start.seconds == 0) return usual;
  const double seconds = options.hours ? 3600 * *options.hours : start.seconds;
  const double steps = std::ceil(seconds / start.atmosphere.dt - 1e-6);
  if (steps > most) throw InputError(fmt::format("the run would take {:g} steps, and the limit is {}", steps, most));
  return static_cast<int>(steps);
}

io::Provenance provenance(const Start& start, const RunOptions& options) {
  const perf::Build build = perf::this_build();
  return {start.precision,
          start.solver,
          {{"title", "grapes run of " + start.origin},
           {"source", fmt::format("grapes {}, Kokkos {}, {}, {}", perf::version(), build.kokkos, build.compiler,
                                  perf::describe_platform(build, perf::this_machine()))},
           {"history", options.command_line},
           {"solver", fmt::format("{} to a residual of {:g}", name_of(start.solver.method), start.solver.tolerance)}}};
}

/// Begins a series with the first state. A run that goes on in the file of a series keeps what is there.
void begin_output(const RunOptions& options, Model& model, Recorder& recorder) {
  bool series = options.output_every > 0;
  if (std::error_code absent; fs::equivalent(options.restart, options.output, absent)) {
    const io::Hdf5Reader older(options.restart);
    series = series || io::output_times(older) > 1;
    recorder.copy_earlier_times(older);
  }
  if (series) recorder.record(model);
}

/// Returns the signal that stopped it early, on any rank, or 0.
int advance(Model& model, int steps, int output_every, std::optional<Recorder>& recorder, History& history) {
  const Progress progress;
  double seconds = 0;
  for (int step = 1; step <= steps; ++step) {
    try {
      if (const auto signal = static_cast<int>(world::max(stop_signal)); signal != 0) return signal;
      history.stopwatch.time([&] { history.add(model.step()); });
    } catch (const std::exception&) {
      if (recorder) recorder->finish();
      throw;
    }
    if (output_every > 0 && model.steps() % output_every == 0 && step < steps) recorder->record(model);
    progress.show(step, steps, seconds += history.step.back());
  }
  return 0;
}

std::string unused_restart_name() {
  for (int n = 1;; ++n) {
    if (std::string name = fmt::format("grapes-restart-{}.nc", n); !fs::exists(name)) return name;
  }
}

}  // namespace

int run(const RunOptions& options) {
  require_outputs({options.output, options.json}, options.input);
  require_outputs({options.json}, options.restart);
  Start start;
  perf::Costs costs{.start_seconds = timed([&] { start = prepare(options, options.output.empty() ? 17 : 32, true); })};
  costs.read_seconds = costs.start_seconds - start.build_seconds;
  require_outputs({options.output, options.json}, start.binary);
  io::Atmosphere& atmosphere = start.atmosphere;
  const int steps = steps_to_take(options, start);
  catch_stop_signals();
  fmt::print("{}: {}, {} steps of {:g} s, {} precision, {}\n", perf::printable(start.origin),
             perf::format_grid(atmosphere.domain.grid.whole().extent), steps, atmosphere.dt, name_of(start.precision),
             perf::describe_platform(perf::this_build(), perf::this_machine()));
  if (!start.notes.empty()) fmt::print("note: {}\n", fmt::join(start.notes, "; "));
  std::fflush(stdout);

  const double memory_before = perf::gpu_memory_in_use();
  std::unique_ptr<Model> model;
  const double setup_seconds = timed([&] { model = make_model(atmosphere, start.solver, start.precision); });
  History history{.radiation_interval = model->radiation_interval(),
                  .rain_before = total_rainfall(atmosphere.domain.grid, atmosphere.weather.rainfall)};
  atmosphere.weather = {};
  std::string output = options.output;
  std::optional<Recorder> recorder;
  costs.output_seconds = timed([&] {
    if (!output.empty())
      begin_output(options, *model, recorder.emplace(atmosphere, output, provenance(start, options)));
  });

  const int stopped_by = advance(*model, steps, options.output_every, recorder, history);
  if (stopped_by != 0 && !recorder)
    recorder.emplace(atmosphere, output = unused_restart_name(), provenance(start, options));
  costs.memory_bytes = world::sum(perf::gpu_memory_in_use() - memory_before);
  costs.output_seconds += timed([&] {
    if (recorder) recorder->record(*model, true), recorder->finish();
  });

  costs.summary_seconds = timed([&] {
    if (history.step.empty()) return;
    history.residual = model->true_residual(), history.water = model->water_budget();
    history.join_ranks(atmosphere.domain.grid);
    print_summary(history, start, model->outlook());
  });
  fmt::print("before the steps   {} to read and check, {} for the initial state, {} to set up\n",
             perf::format_seconds(costs.read_seconds), perf::format_seconds(start.build_seconds),
             perf::format_seconds(setup_seconds));
  if (costs.memory_bytes > 0) {
    fmt::print("memory on the GPU  {}B, or {:.0f} bytes a cell\n", perf::format_rate(costs.memory_bytes),
               costs.memory_bytes / static_cast<double>(atmosphere.domain.grid.whole().extent.cells()));
  }
  if (recorder) {
    fmt::print("wrote {}, and waited {} for the first and the last of it\n", perf::printable(output),
               perf::format_seconds(costs.output_seconds));
  }
  if (!options.json.empty() && world::is_root())
    io::write_text(options.json, perf::to_json(results_of(history, start, setup_seconds, costs)));
  if (stopped_by == 0) return 0;
  fmt::print("stopped by a signal; to go on: grapes run --restart {} --steps {}\n", perf::printable(output),
             steps - std::ssize(history.step));
  return 128 + stopped_by;
}

}  // namespace grapes::miniapp
