// What `run` and `bench` measure, and the JSON file that holds it. docs/files.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace grapes::perf {

inline constexpr int results_format = 1;

struct Build {
  std::string backend, kokkos, compiler, flags;
};

struct Machine {
  std::string device;
  int threads = 1, ranks = 1;
};

/// Seconds per call.
struct Spread {
  double median = 0, min = 0, max = 0;

  static Spread of(std::vector<double> samples);
};

struct Result {
  std::string module, variant = "tuned", precision;
  Extent grid;
  std::string work;    ///< what was computed; two results compare only if this and the grid are the same
  std::string solver;  ///< for the Helmholtz module and the step
  Spread seconds;
  double setup_seconds = 0, transfer_seconds = 0;
  bool verified = false;
  int iterations = 0;
  double residual = 0;
};

struct Results {
  Build build;
  Machine machine;
  std::vector<Result> results;
};

std::string to_json(const Results& results);

/// Throws InputError, naming the file and the cause.
Results read_results(const std::string& path);

}  // namespace grapes::perf
