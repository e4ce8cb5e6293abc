// grapes report: compares saved results.
#include "perf/report.hpp"

#include <fmt/format.h>

#include "miniapp/commands.hpp"

namespace grapes::miniapp {

int report(const std::vector<std::string>& files) {
  std::vector<perf::NamedResults> results;
  results.reserve(files.size());
  for (const std::string& path : files) results.push_back({path, perf::read_results(path)});
  fmt::print("{}", perf::speedup_report(results));
  return 0;
}

}  // namespace grapes::miniapp
