// The four commands and their options. Each returns an exit status, or throws InputError or NumericalError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/precision.hpp"
#include "helmholtz/options.hpp"
#include "io/placement.hpp"
#include "perf/document.hpp"
#include "verification/caller.hpp"

namespace grapes::miniapp {

/// What `run` and `bench` work on.
struct CaseOptions {
  std::string name;  ///< a built-in case; without one or a file, the storm
  std::string input;
  std::optional<int> time;  ///< of the input, from 0
  std::optional<io::Region> region;
  std::string restart;  ///< an output to go on from
  std::optional<Extent> grid;
  Split split;
  int halo = 0;  ///< as in dynamics::Options
  std::optional<double> dt;
  std::optional<Precision> precision;
  helmholtz::Options solver;
  bool method_given = false, tolerance_given = false;  ///< otherwise a restart keeps its own
};

struct RunOptions : CaseOptions {
  std::optional<int> steps;  ///< without either, the case's own length
  std::optional<double> hours;
  int output_every = 0;  ///< steps; 0 for the last state alone
  std::string output, json;
  std::string command_line;  ///< recorded in the output
};

struct VerifyOptions {
  std::vector<std::string> files;
  std::optional<Precision> precision;
  std::vector<Variant> variants{Variant::tuned};
};

/// Which columns of a reference group fill the grid.
enum class Columns { all, cloudy, mostly_clear };

struct BenchOptions : CaseOptions {
  std::string module;  ///< all three if empty
  Columns columns = Columns::all;
  bool stored = false;  ///< time the solve alone, on stored coefficients
  std::string system;   ///< a file for those
  int repeat = 5;
  bool weak = false;     ///< each grid is that of one rank
  bool kernels = false;  ///< print each kernel's time
  bool pinned = false;   ///< time a copying host for every variant that leaves the copies to it, not only `resident`

  // What is swept. `grid` and `precision` take each value in turn.
  std::vector<Extent> grids;
  std::vector<Precision> precisions{Precision::double_};
  std::vector<Variant> variants{Variant::tuned};
  std::vector<int> threads;

  // Each module is timed again through these languages, on each kind of array.
  std::vector<verification::Language> languages;
  std::vector<Order> orders{Order::ikj};
  std::vector<Levels> levels{Levels::from_ground};
  std::vector<Memory> memories{Memory::device};

  std::string json;
};

struct ReportOptions {
  std::vector<std::string> files;
  perf::Format format = perf::Format::text;
  bool kernels = false, scaling = false;
};

// `run` and `verify` need Kokkos to have been started. `bench` starts it itself, with the --kokkos-* options.
int run(const RunOptions& options);
int verify(const VerifyOptions& options);
int bench(BenchOptions options, const std::vector<std::string>& kokkos_arguments);
int report(const ReportOptions& options);

}  // namespace grapes::miniapp
