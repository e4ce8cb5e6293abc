// grapes report: compares saved results.
#include "perf/report.hpp"

#include <fmt/format.h>

#include "miniapp/commands.hpp"

namespace grapes::miniapp {

int report(const ReportOptions& options) {
  std::vector<perf::NamedResults> results;
  results.reserve(options.files.size());
  for (const std::string& path : options.files) results.push_back({path, perf::read_results(path)});
  const auto table = options.kernels ? perf::kernel_report : perf::speedup_report;
  fmt::print("{}", (options.scaling ? perf::scaling_report : table)(results, options.format));
  return 0;
}

}  // namespace grapes::miniapp
