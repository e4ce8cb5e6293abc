// The speed-up table.
#pragma once

#include "perf/results.hpp"

namespace grapes::perf {

struct NamedResults {
  std::string path;
  Results results;
};

/// For example "openmp on AMD EPYC, 16 threads".
std::string describe_platform(const Build& build, const Machine& machine);

/// The speed-up of each result over the same module in the first file. Throws InputError if the two did different work.
std::string speedup_report(const std::vector<NamedResults>& files);

}  // namespace grapes::perf
