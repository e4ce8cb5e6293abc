#include "perf/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "grapes/error.hpp"
#include "perf/table.hpp"

namespace grapes::perf {
namespace {

bool is_cpu(const Build& build) {
  return build.backend == "serial" || build.backend == "openmp" || build.backend == "threads";
}

std::string describe_work(const Result& result) {
  return format_grid(result.grid) + (result.work.empty() ? "" : ", " + result.work);
}

double if_any(double figure) { return figure > 0 ? figure : NAN; }

double if_shared(const Result& result, double figure) {
  return result.communication.ranks() > 1 ? if_any(figure) : NAN;
}

bool same_work(const Result& a, const Result& b) {
  return a.module == b.module && a.grid == b.grid && a.work == b.work;
}

/// A result, and the file that it is from.
struct Entry {
  const Results* file;
  const Result* result;

  [[nodiscard]] std::string platform() const {
    return describe_platform(file->build, {file->machine.device, result->threads, result->communication.ranks()});
  }
  [[nodiscard]] std::string name() const {
    std::string text = result->module;
    if (!result->solver.empty() && result->solver != "multigrid") text += fmt::format(" ({})", result->solver);
    return result->interface.empty() ? text : fmt::format("{} through {}", text, result->interface);
  }
};

/// All results, in sets of the same work.
std::vector<std::vector<Entry>> by_work(const std::vector<NamedResults>& files) {
  std::vector<std::vector<Entry>> sets;
  for (const NamedResults& file : files) {
    for (const Result& result : file.results.results) {
      auto set =
          std::find_if(sets.begin(), sets.end(), [&](const auto& s) { return same_work(*s.front().result, result); });
      if (set == sets.end()) set = sets.emplace(set);
      set->push_back({&file.results, &result});
    }
  }
  return sets;
}

/// Each module that both files have must have been given the same work at least once.
void require_same_work(const NamedResults& baseline, const NamedResults& other) {
  const std::vector<Result>&ours = baseline.results.results, &theirs = other.results.results;
  bool shared = false;
  for (const Result& result : theirs) {
    const auto base =
        std::find_if(ours.begin(), ours.end(), [&](const Result& r) { return r.module == result.module; });
    if (base == ours.end()) continue;
    shared = true;
    const auto matches = [&](const Result& a, const Result& b) { return a.module == result.module && same_work(a, b); };
    if (std::find_first_of(ours.begin(), ours.end(), theirs.begin(), theirs.end(), matches) == ours.end()) {
      throw InputError(fmt::format("{} and {} timed different work for {}: {} against {}", baseline.path, other.path,
                                   result.module, describe_work(*base), describe_work(result)));
    }
  }
  if (!shared) throw InputError(fmt::format("{} and {} have no module in common", baseline.path, other.path));
}

/// The times that one entry is compared with; NaN where there is none.
struct Yardsticks {
  double baseline = NAN, one_core = NAN, best_cpu = NAN;

  Yardsticks(const Entry& entry, const std::vector<Entry>& set, const Results& first_file) {
    const Result* base = nullptr;
    const auto least = [](double& so_far, double seconds) { so_far = std::fmin(so_far, seconds); };
    for (const auto& [file, other] : set) {
      const bool same_precision = other->precision == entry.result->precision;
      // The first file's first result, in this precision if it has that.
      if (file == &first_file && (base == nullptr || (same_precision && base->precision != other->precision)))
        base = other;
      if (!is_cpu(file->build) || !same_precision) continue;
      least(best_cpu, other->seconds.median);
      if (other->threads == 1 && other->communication.ranks() == 1) least(one_core, other->seconds.median);
    }
    if (base != nullptr) baseline = base->seconds.median;
  }
};

}  // namespace

std::string describe_platform(const Build& build, const Machine& machine) {
  const std::string threads = fmt::format(", {} thread{}", machine.threads, machine.threads == 1 ? "" : "s");
  const std::string ranks = machine.ranks > 1 ? fmt::format(", {} ranks", machine.ranks) : "";
  return printable(fmt::format("{} on {}{}{}", build.backend, machine.device, is_cpu(build) ? threads : "", ranks));
}

std::string speedup_report(const std::vector<NamedResults>& files, Format format) {
  const NamedResults& first = files.front();
  for (const NamedResults& file : files) require_same_work(first, file);
  Document report({"module", "platform", "precision", "variant", "verified"}, {{"per call", Unit::seconds},
                                                                               {"spread", Unit::share},
                                                                               {"columns/s", Unit::rate},
                                                                               {"speed-up", Unit::factor},
                                                                               {"over 1 core", Unit::factor},
                                                                               {"over best CPU", Unit::factor},
                                                                               {"with transfers", Unit::seconds},
                                                                               {"then over 1 core", Unit::factor},
                                                                               {"then over best CPU", Unit::factor},
                                                                               {"pinned", Unit::seconds},
                                                                               {"communication", Unit::share},
                                                                               {"imbalance", Unit::share}});
  for (const std::vector<Entry>& set : by_work(files)) {
    report.begin_section(fmt::format("{}: {}", set.front().result->module, describe_work(*set.front().result)));
    for (const Entry& entry : set) {
      const Result& r = *entry.result;
      const Yardsticks over(entry, set, first.results);
      const double alone = r.seconds_without_transfers(), loaded = alone + if_any(r.transfer_seconds);
      report.add(
          {entry.name(), entry.platform(), r.precision, r.variant, r.verified ? "yes" : "no"},
          {alone, (r.seconds.max - r.seconds.min) / r.seconds.median, static_cast<double>(r.grid.columns()) / alone,
           over.baseline / r.seconds.median, over.one_core / alone, over.best_cpu / alone, loaded,
           over.one_core / loaded, over.best_cpu / loaded, if_any(r.pinned_seconds),
           if_shared(r, r.communication.seconds / r.seconds.median), if_shared(r, r.communication.imbalance)});
    }
  }
  const Entry base{&first.results, &first.results.results.front()};
  return report.render(
      format,
      {fmt::format("Speed-up over {} ({})", base.platform(), first.path),
       "The other ratios are over the fastest CPU result of the same work and precision, on one thread or on any.",
       "The spread is the greatest time less the least, over the median."});
}

std::string scaling_report(const std::vector<NamedResults>& files, Format format) {
  Document report({"grid", "split"}, {{"ranks", Unit::count},
                                      {"per call", Unit::seconds},
                                      {"strong", Unit::share},
                                      {"weak", Unit::share},
                                      {"communication", Unit::share},
                                      {"imbalance", Unit::share},
                                      {"iterations", Unit::count},
                                      {"exchanges", Unit::count},
                                      {"bytes sent", Unit::rate},
                                      {"reductions", Unit::count}});
  std::map<std::string, std::vector<const Result*>> series;  // that differ only in their grids and ranks
  for (const NamedResults& file : files) {
    for (const Result& r : file.results.results) {
      const std::string platform = describe_platform(file.results.build, {file.results.machine.device, r.threads});
      series[fmt::format("{}: {}, {}, {}, {}", Entry{&file.results, &r}.name(), r.work, r.precision, r.variant,
                         platform)]
          .push_back(&r);
    }
  }
  const auto ranks = [](const Result* r) { return r->communication.ranks(); };
  const auto load = [&](const Result* r) { return static_cast<double>(r->grid.cells()) / ranks(r); };
  for (auto& one : series) {
    std::vector<const Result*>& results = one.second;
    std::stable_sort(results.begin(), results.end(), [&](auto a, auto b) { return ranks(a) < ranks(b); });
    report.begin_section(one.first);
    for (const Result* r : results) {
      const auto efficiency = [&](const auto& comparable) {
        const Result* base = *std::find_if(results.begin(), results.end(), comparable);
        return ranks(base) < ranks(r) ? load(r) / r->seconds.median / (load(base) / base->seconds.median) : NAN;
      };
      const Communication& c = r->communication;
      report.add({format_grid(r->grid), fmt::format("{}x{}", c.split[0], c.split[1])},
                 {1.0 * ranks(r), r->seconds.median, efficiency([&](const Result* o) { return o->grid == r->grid; }),
                  efficiency([&](const Result* o) { return o == r || std::abs(load(o) / load(r) - 1) < 0.05; }),
                  if_shared(*r, c.seconds / r->seconds.median), if_shared(*r, c.imbalance), if_any(r->iterations),
                  if_any(c.exchanges), if_any(c.bytes), if_any(c.reductions)});
    }
  }
  return report.render(
      format, {"Efficiency: the cells that a rank does in a second, over those of the run with the fewest ranks.",
               "Strong is on the same grid, and weak with as many cells on each rank."});
}

std::string interface_report(const Results& results, Format format) {
  Document report({"module", "interface"}, {{"best call", Unit::seconds},
                                            {"of C++", Unit::share},
                                            {"set-up", Unit::seconds},
                                            {"pinned transfers", Unit::seconds},
                                            {"of the larger", Unit::share}});
  std::string section;
  for (const Result& r : results.results) {
    if (r.interface.empty()) continue;
    const std::string heading = fmt::format("{}: {}, {}", r.module, format_grid(r.grid), r.precision);
    if (heading != section) report.begin_section(section = heading);
    const double seconds = r.seconds.min, alone = r.own_seconds, transfers = if_any(r.pinned_transfer_seconds);
    report.add({r.module, r.interface},
               {seconds, seconds / alone, r.setup_seconds, transfers, seconds / std::max(transfers, alone)});
  }
  return report.empty()
             ? ""
             : report.render(format,
                             {"On a caller's arrays, in turn with the same call from C++ on the module's own fields."});
}

std::string kernel_report(const std::vector<NamedResults>& files, Format format) {
  Document report({"kernel"}, {{"launches", Unit::count},
                               {"time", Unit::seconds},
                               {"share", Unit::share},
                               {"bytes", Unit::rate},
                               {"bytes/cell", Unit::count},
                               {"bytes/s", Unit::rate},
                               {"of triad", Unit::share}});
  for (const std::vector<Entry>& set : by_work(files)) {
    for (const Entry& entry : set) {
      const Result& r = *entry.result;
      if (r.profile.kernels.empty()) continue;
      report.begin_section(fmt::format("{}: {}, {}, {}, {}", entry.name(), format_grid(r.grid), r.precision, r.variant,
                                       entry.platform()));
      Kernel total{"all"};
      for (const Kernel& k : r.profile.kernels)
        total.launches += k.launches, total.seconds += k.seconds, total.bytes += k.bytes;
      std::vector<Kernel> kernels = r.profile.kernels;
      if (kernels.size() > 1) kernels.push_back(total);
      for (const Kernel& k : kernels) {
        const double bytes = if_any(k.bytes);
        report.add({k.name}, {static_cast<double>(k.launches), k.seconds, k.seconds / total.seconds, bytes,
                              bytes / static_cast<double>(r.grid.cells()), bytes / k.seconds,
                              bytes / k.seconds / r.triad_bandwidth});
      }
    }
  }
  if (report.empty()) throw InputError("these results hold no kernels; `grapes bench` records them");
  return report.render(
      format, {"Kernels, each timed alone. The bytes are counted, with each array once; they are not measured."});
}

}  // namespace grapes::perf
