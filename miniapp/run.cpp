// grapes run: steps the model, and says where the time went.
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/timer.hpp"
#include "io/atomic_file.hpp"
#include "io/output.hpp"
#include "miniapp/model.hpp"
#include "miniapp/start.hpp"
#include "perf/platform.hpp"
#include "perf/report.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

double sum(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

/// The seconds of every call of each part.
struct History {
  std::vector<double> radiation, microphysics, helmholtz, coupling, step;
  std::vector<double> iterations;
  double residual = 0;

  void add(const StepRecord& record) {
    if (record.radiation) radiation.push_back(*record.radiation);
    microphysics.push_back(record.microphysics);
    helmholtz.push_back(record.helmholtz);
    coupling.push_back(record.total - record.radiation.value_or(0) - record.microphysics - record.helmholtz);
    step.push_back(record.total);
    iterations.push_back(record.iterations);
  }

  [[nodiscard]] double mean_iterations() const { return sum(iterations) / static_cast<double>(iterations.size()); }

  [[nodiscard]] std::vector<std::pair<std::string, const std::vector<double>*>> parts() const {
    return {{"radiation", &radiation},
            {"microphysics", &microphysics},
            {"helmholtz", &helmholtz},
            {"coupling", &coupling},
            {"step", &step}};
  }
};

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
  bool terminal_ = isatty(STDERR_FILENO) != 0;
};

History advance(Model& model, int steps) {
  History history;
  const Progress progress;
  double seconds = 0;
  for (int step = 1; step <= steps; ++step) {
    history.add(model.step());
    progress.show(step, steps, seconds += history.step.back());
  }
  if (steps > 0) history.residual = model.true_residual();
  return history;
}

void print_summary(const History& history, const io::Atmosphere& end, const RunOptions& options) {
  const auto columns = static_cast<double>(end.domain.grid.extent.columns());
  std::vector<perf::Row> rows{{"module", "calls", "per call", "total", "share", "columns/s"}};
  for (const auto& [name, calls] : history.parts()) {
    if (calls->empty()) continue;
    const double total = sum(*calls), each = total / static_cast<double>(calls->size());
    rows.push_back({name, std::to_string(calls->size()), perf::format_seconds(each), perf::format_seconds(total),
                    fmt::format("{:.1f} %", 100 * total / sum(history.step)), perf::format_rate(columns / each)});
  }
  fmt::print("\n{}\n", perf::format_table(rows, 1));

  const auto describe = [&](const Array& map, const char* unit) {
    const auto [least, most] = std::minmax_element(map.values.begin(), map.values.end());
    return fmt::format("mean {:.4g} {}, from {:.4g} to {:.4g}", sum(map.values) / columns, unit, *least, *most);
  };
  fmt::print("solver             {}, {:.1f} iterations a step, last true residual {:.1e}\n",
             name_of(options.solver.method), history.mean_iterations(), history.residual);
  fmt::print("rain               {}\n", describe(end.weather.rainfall, "mm"));
  fmt::print("outgoing longwave  {}\n", describe(end.weather.outgoing_longwave, "W/m2"));
  fmt::print("longwave to ground {}\n", describe(end.weather.ground_longwave, "W/m2"));
}

perf::Results results_of(const History& history, const Start& start, const RunOptions& options, double setup_seconds) {
  perf::Results results{perf::this_build(), perf::this_machine()};
  const std::string work = fmt::format("{} steps of {}, dt {:g} s, to a residual of {:g}", options.steps, start.origin,
                                       start.atmosphere.dt, options.solver.tolerance);
  for (const auto& [name, calls] : history.parts()) {
    if (name == "coupling" || calls->empty()) continue;
    perf::Result result{.module = name,
                        .precision = name_of(start.precision),
                        .grid = start.atmosphere.domain.grid.extent,
                        .work = work,
                        .seconds = perf::Spread::of(*calls),
                        .threads = results.machine.threads};
    if (name == "helmholtz" || name == "step") {
      result.solver = name_of(options.solver.method);
      result.iterations = static_cast<int>(std::lround(history.mean_iterations()));
      result.residual = history.residual;
    }
    if (name == "step") result.setup_seconds = setup_seconds;
    results.results.push_back(result);
  }
  return results;
}

io::Attributes provenance(const Start& start, const RunOptions& options) {
  const perf::Build build = perf::this_build();
  return {
      {"title", "grapes run of " + start.origin},
      {"source", fmt::format("grapes {}, Kokkos {}, {}, {}", perf::version(), build.kokkos, build.compiler,
                             perf::describe_platform(build, perf::this_machine()))},
      {"history", options.command_line},
      {"solver", fmt::format("{} to a residual of {:g}", name_of(options.solver.method), options.solver.tolerance)}};
}

}  // namespace

int run(const RunOptions& options) {
  require_outputs({options.output, options.json}, options.input);
  require_outputs({options.json}, options.restart);
  Start start = prepare(options, options.output.empty() ? 18 : 28);
  io::Atmosphere& atmosphere = start.atmosphere;
  fmt::print("{}: {}, {} steps of {:g} s, {} precision, {}\n", perf::printable(start.origin),
             perf::format_grid(atmosphere.domain.grid.extent), options.steps, atmosphere.dt, name_of(start.precision),
             perf::describe_platform(perf::this_build(), perf::this_machine()));
  if (!start.notes.empty()) fmt::print("note: {}\n", fmt::join(start.notes, "; "));
  std::fflush(stdout);

  std::unique_ptr<Model> model;
  const double setup_seconds = timed([&] { model = make_model(atmosphere, options.solver, start.precision); });
  atmosphere.weather = {};
  const History history = advance(*model, options.steps);
  atmosphere.weather = model->weather();
  model.reset();
  if (const auto fault = io::find_implausible(atmosphere)) {
    throw NumericalError(fmt::format("the run has gone unstable by step {}: {}", atmosphere.weather.steps, *fault));
  }

  if (options.steps > 0) print_summary(history, atmosphere, options);
  if (!options.output.empty()) {
    const double seconds =
        timed([&] { io::write_output(options.output, atmosphere, start.precision, provenance(start, options)); });
    fmt::print("wrote {} in {}\n", perf::printable(options.output), perf::format_seconds(seconds));
  }
  if (!options.json.empty())
    io::write_text(options.json, perf::to_json(results_of(history, start, options, setup_seconds)));
  return 0;
}

}  // namespace grapes::miniapp
