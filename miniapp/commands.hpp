// The four commands and their options. Each returns an exit status, or throws InputError or NumericalError.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/precision.hpp"
#include "helmholtz/options.hpp"

namespace grapes::miniapp {

/// What `run` and `bench` work on.
struct CaseOptions {
  std::string name = "storm";  ///< a built-in case, unless there is a file
  std::string input;
  std::string restart;  ///< an output to go on from
  std::optional<Extent> grid;
  std::optional<double> dt;
  std::optional<Precision> precision;
  helmholtz::Options solver;
};

struct RunOptions : CaseOptions {
  int steps = 20;
  std::string output, json;
  std::string command_line;  ///< recorded in the output
};

struct VerifyOptions {
  std::vector<std::string> files;
  std::optional<Precision> precision;
};

/// Which columns of a reference group fill the grid.
enum class Columns { all, cloudy, mostly_clear };

struct BenchOptions : CaseOptions {
  std::string module;  ///< all three if empty
  Columns columns = Columns::all;
  bool stored = false;  ///< time the solve alone, on stored coefficients
  std::string system;   ///< a file for those
  int repeat = 5;
  std::string json;
};

int run(const RunOptions& options);
int verify(const VerifyOptions& options);
int bench(BenchOptions options);
int report(const std::vector<std::string>& files);

}  // namespace grapes::miniapp
