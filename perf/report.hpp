// Speed-ups of saved results.
#pragma once

#include "perf/document.hpp"
#include "perf/results.hpp"

namespace grapes::perf {

struct NamedResults {
  std::string path;
  Results results;
};

/// Such as "openmp on AMD EPYC, 16 threads".
std::string describe_platform(const Build& build, const Machine& machine);

/// Each result's speed-up over the first file, over one core and over the best CPU run of the same work. Throws
/// InputError if a file has nothing to compare with the first.
std::string speedup_report(const std::vector<NamedResults>& files, Format format = Format::text);

/// Each kernel's time, bytes and share of the triad bandwidth.
std::string kernel_report(const std::vector<NamedResults>& files, Format format = Format::text);

/// Strong and weak scaling over the ranks, with what their communication costs.
std::string scaling_report(const std::vector<NamedResults>& files, Format format = Format::text);

/// The calls through C and Fortran; empty if there are none.
std::string interface_report(const Results& results, Format format = Format::text);

}  // namespace grapes::perf
