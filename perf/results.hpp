// What `run` and `bench` measure, and the JSON file that holds it. docs/files.md describes the format.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"

namespace grapes::perf {

inline constexpr int results_format = 1;

struct Build {
  std::string backend, kokkos, compiler, flags;
};

/// Seconds between ranks, with packing and waiting.
struct Network {
  std::vector<std::array<double, 2>> exchanges;  ///< the bytes that a rank sends in a halo exchange, and its time
  double reduction_seconds = 0;
};

struct Machine {
  std::string device;
  int threads = 1, ranks = 1;  ///< the threads are those of each rank
  Network network;
};

/// Seconds per call.
struct Spread {
  double median = 0, min = 0, max = 0;

  static Spread of(std::vector<double> samples);
};

/// The launches of one name in a call.
struct Kernel {
  std::string name;
  int launches = 0;
  double seconds = 0, bytes = 0;
};

struct Profile {
  std::vector<Kernel> kernels;
  double transferred_bytes = 0;  ///< between the host and the device
};

/// Of one call on several ranks.
struct Communication {
  std::array<int, 2> split{1, 1};  ///< the ranks along x and y
  double seconds = 0;              ///< the mean over the ranks, waiting included
  double imbalance = 0;            ///< by how much the busiest rank's other time exceeds the mean, as a share
  double exchanges = 0, messages = 0, bytes = 0, reductions = 0;  ///< the most that a rank has or sends

  [[nodiscard]] int ranks() const { return split[0] * split[1]; }
};

/// What a whole run takes besides its steps and their set-up.
struct Costs {
  double start_seconds = 0;    ///< to build the initial state, from a case or a file
  double output_seconds = 0;   ///< before the first step and after the last
  double memory_bytes = 0;     ///< of the model on the GPUs
  double read_seconds = 0;     ///< the part of `start_seconds` that reads and checks
  double summary_seconds = 0;  ///< for the diagnostics at the end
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
  int threads = 1;
  double pinned_seconds = 0;   ///< a call with its copies, which are pinned and overlapped; 0 if not measured
  double triad_bandwidth = 0;  ///< bytes a second, on these threads
  Profile profile;
  std::string interface;   ///< the language and the arrays of the caller; empty for C++ on the modules' own fields
  double own_seconds = 0;  ///< the fastest of such calls, made in turn with that caller's
  double pinned_transfer_seconds = 0;  ///< of such a caller's host arrays alone, if they were pinned
  Communication communication;
  Costs costs;

  /// The `direct` variant's time includes its transfers.
  [[nodiscard]] double seconds_without_transfers() const {
    return seconds.median - (variant == "direct" ? transfer_seconds : 0);
  }
};

struct Results {
  Build build;
  Machine machine;
  std::vector<Result> results;

  /// Adds results of the same build and machine, whose `threads` becomes the larger count.
  void append(const Results& more);
};

std::string to_json(const Results& results);
Results from_json(const std::string& text);

/// Throws InputError, naming the file and the cause.
Results read_results(const std::string& path);

}  // namespace grapes::perf
