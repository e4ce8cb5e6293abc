// grapes bench: sweeps over thread counts, grids and precisions, and prints and saves what was measured.
#include <fmt/format.h>

#include "grapes/error.hpp"
#include "io/atomic_file.hpp"
#include "miniapp/child.hpp"
#include "miniapp/measure.hpp"
#include "miniapp/solver_cases.hpp"
#include "miniapp/start.hpp"
#include "miniapp/workloads.hpp"
#include "perf/platform.hpp"
#include "perf/profile.hpp"
#include "perf/ranks.hpp"
#include "perf/report.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

/// Refuses options that do not go together, and fills in those that follow from others.
void settle(BenchOptions& options) {
  const bool group = holds_columns(options.input), solver_case = find_solver_case(options.name) != nullptr;
  if (solver_case || options.stored || !options.system.empty()) {
    if (options.module.empty()) options.module = "helmholtz";
    if (options.module != "helmholtz") {
      throw InputError(fmt::format("{} is for the Helmholtz module, not for {}",
                                   solver_case ? "--case " + options.name : "a stored matrix", options.module));
    }
  }
  if (!group && options.columns != Columns::all)
    throw InputError("--columns needs --input FILE:GROUP, or an ecRad file");
  if (group && (options.time.value_or(0) > 0 || options.region || !options.name.empty()))
    throw InputError(options.input + ": holds loose columns, which take no --time, --region or --case");
  if (solver_case && !options.input.empty()) throw InputError(fmt::format("--case {} takes no --input", options.name));
  if (names_a_group(options.input) && options.dt)
    throw InputError("--dt cannot change the time step of a reference group");
  if (!options.system.empty() && options.grids.size() > 1) throw InputError("--save-system takes one grid");

  const bool solves = !group && options.module != "microphysics" && options.module != "radiation";
  for (const Variant variant : options.variants) {
    if (variant != Variant::tuned && solves &&
        (options.stored || options.solver.method != helmholtz::Method::multigrid)) {
      throw InputError(fmt::format("--variant {} is for the multigrid solver, without --stored", name_of(variant)));
    }
    if (variant == Variant::direct && options.module == "step") {
      throw InputError("--variant direct is for single modules: the step's state never leaves the device");
    }
  }
  for (const verification::Language language : options.languages) {
    verification::require_language(language);
    if (options.module == "step" || std::count(options.variants.begin(), options.variants.end(), Variant::tuned) == 0)
      throw InputError("--interface is for single modules, in the variant tuned");
  }
  if (world::ranks() > 1 &&
      (options.stored || !options.system.empty() || !options.languages.empty() || !options.threads.empty()))
    throw InputError("--stored, --save-system, --interface and --threads are for a single rank");
  for (Extent& grid : options.grids) {
    if (!options.weak) break;
    // Without --split, the ranks lie as near to a square as they can.
    Split& split = options.split;
    for (int px = 1; split.x == 0 && px <= world::ranks(); ++px) {
      if (world::ranks() % px == 0 && px * px >= world::ranks()) split = {world::ranks() / px, px};
    }
    if (std::max(1.0 * grid.nx * split.x, 1.0 * grid.ny * split.y) >= 1e7)
      throw InputError("--weak makes a grid with a side of 8 digits");
    grid.nx *= split.x, grid.ny *= split.y;
  }
  if (!options.threads.empty() && perf::this_build().backend != "openmp") {
    throw InputError(fmt::format("--threads needs an openmp build, and this one is {}", perf::this_build().backend));
  }
  require_outputs({options.json, options.system}, file_of(options.input));
}

void print(const perf::Results& measured, bool kernels) {
  using perf::format_seconds;
  const auto if_any = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : "-"; };
  std::vector<perf::Row> rows{{"module", "grid", "variant", "median", "min", "max", "ns/cell", "us/column", "columns/s",
                               "set-up", "transfers", "pinned"}};
  std::string notes;
  for (const perf::Result& r : measured.results) {
    if (!r.interface.empty()) continue;
    const double per_column = r.seconds.median / static_cast<double>(r.grid.columns());
    rows.push_back({r.module, perf::format_grid(r.grid), r.variant, format_seconds(r.seconds.median),
                    format_seconds(r.seconds.min), format_seconds(r.seconds.max),
                    fmt::format("{:.3g}", per_column / r.grid.nz * 1e9), fmt::format("{:.3g}", per_column * 1e6),
                    perf::format_rate(1 / per_column), format_seconds(r.setup_seconds), if_any(r.transfer_seconds),
                    if_any(r.pinned_seconds)});
    std::string note = perf::printable(fmt::format("{} verified: {}", r.module, r.work));
    note += r.solver.empty()
                ? "\n"
                : fmt::format("; {} took {} iterations, true residual {:.1e}\n", r.solver, r.iterations, r.residual);
    if (!notes.ends_with(note)) notes += note;
  }
  fmt::print("\n{}\n{}\n", perf::format_table(rows, 3), notes);
  if (const std::string table = perf::interface_report(measured); !table.empty()) fmt::print("{}\n", table);
  if (measured.machine.ranks > 1) fmt::print("{}\n", perf::scaling_report({{"", measured}}));
  if (kernels) fmt::print("{}\n", perf::kernel_report({{"", measured}}));
  std::fflush(stdout);
}

/// Every grid and precision, on the threads that Kokkos has been given. `finished` gets each as it is done.
void sweep(BenchOptions options, const std::vector<std::string>& kokkos_arguments,
           const std::function<void(const perf::Results&)>& finished) {
  const perf::Runtime runtime(kokkos_arguments);
  std::optional<double> triad;
  const perf::Network network = perf::measure_network();
  for (std::size_t n = 0; n < std::max<std::size_t>(options.grids.size(), 1); ++n) {
    if (!options.grids.empty()) options.grid = options.grids[n];
    for (const Precision precision : options.precisions) {
      perf::Results measured{perf::this_build(), perf::this_machine()};
      fmt::print("{}, {} precision\n", perf::describe_platform(measured.build, measured.machine), name_of(precision));
      std::fflush(stdout);
      measured.machine.network = network;
      options.precision = precision;
      measured.results = measure(options, precision);
      if (!triad) triad = perf::triad_bandwidth();
      fmt::print("triad bandwidth {}B/s\n", perf::format_rate(*triad));
      for (perf::Result& result : measured.results)
        result.threads = measured.machine.threads, result.triad_bandwidth = *triad;
      print(measured, options.kernels);
      finished(measured);
    }
  }
}

}  // namespace

int bench(BenchOptions options, const std::vector<std::string>& kokkos_arguments) {
  settle(options);
  perf::Results all;
  // Saved as it grows, so that a sweep that fails keeps what it has verified.
  const auto save = [&](const perf::Results& more) {
    all.append(more);
    if (!options.json.empty() && world::is_root()) io::write_text(options.json, perf::to_json(all));
  };
  if (options.threads.empty()) sweep(options, kokkos_arguments, save);

  // Kokkos starts only once in a process.
  for (const int threads : options.threads) {
    const auto work = [&](const Send& send) {
      setenv("KOKKOS_NUM_THREADS", std::to_string(threads).c_str(), 1);
      sweep(options, kokkos_arguments, [&](const perf::Results& more) { send(perf::to_json(more)); });
    };
    run_in_child(work, [&](const std::string& json) { save(perf::from_json(json)); });
  }
  return 0;
}

}  // namespace grapes::miniapp
