#include "perf/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "perf/table.hpp"

namespace grapes::perf {
namespace {

bool is_cpu(const Build& build) {
  return build.backend == "serial" || build.backend == "openmp" || build.backend == "threads";
}

std::string describe_work(const Result& result) {
  return format_grid(result.grid) + (result.work.empty() ? "" : ", " + result.work);
}

const Result* find(const Results& results, const std::string& module) {
  const auto found =
      std::find_if(results.results.begin(), results.results.end(), [&](const Result& r) { return r.module == module; });
  return found == results.results.end() ? nullptr : &*found;
}

void require_same_work(const NamedResults& baseline, const NamedResults& other) {
  bool shared = false;
  for (const Result& result : other.results.results) {
    const Result* base = find(baseline.results, result.module);
    shared |= base != nullptr;
    if (base != nullptr && (base->grid != result.grid || base->work != result.work)) {
      throw InputError(fmt::format("{} and {} timed different work for {}: {} against {}", baseline.path, other.path,
                                   result.module, describe_work(*base), describe_work(result)));
    }
  }
  if (!shared) throw InputError(fmt::format("{} and {} have no module in common", baseline.path, other.path));
}

}  // namespace

std::string describe_platform(const Build& build, const Machine& machine) {
  const std::string threads = fmt::format(", {} thread{}", machine.threads, machine.threads == 1 ? "" : "s");
  return printable(fmt::format("{} on {}{}", build.backend, machine.device, is_cpu(build) ? threads : ""));
}

std::string speedup_report(const std::vector<NamedResults>& files) {
  const NamedResults& baseline = files.front();
  std::vector<std::string> modules;
  for (const NamedResults& file : files) {
    require_same_work(baseline, file);
    for (const Result& result : file.results.results) {
      if (std::count(modules.begin(), modules.end(), result.module) == 0) modules.push_back(result.module);
    }
  }

  std::vector<Row> rows{{"module", "platform", "precision", "verified", "per call", "columns/s", "speed-up"}};
  std::string legend;
  for (const std::string& module : modules) {
    const Result* base = find(baseline.results, module);
    if (base != nullptr) legend += printable(fmt::format("{}: {}", module, describe_work(*base))) + "\n";
    for (const NamedResults& file : files) {
      for (const Result& r : file.results.results) {
        if (r.module != module) continue;
        const bool usual_solver = r.solver.empty() || r.solver == "multigrid";
        rows.push_back(
            {usual_solver ? module : fmt::format("{} ({})", module, r.solver),
             describe_platform(file.results.build, file.results.machine), r.precision, r.verified ? "yes" : "no",
             format_seconds(r.seconds.median), format_rate(static_cast<double>(r.grid.columns()) / r.seconds.median),
             base == nullptr ? "no baseline" : fmt::format("{:.2f}x", base->seconds.median / r.seconds.median)});
      }
    }
  }
  return fmt::format("Speed-up over {} ({})\n\n{}\n{}",
                     describe_platform(baseline.results.build, baseline.results.machine), printable(baseline.path),
                     format_table(rows, 4), legend);
}

}  // namespace grapes::perf
