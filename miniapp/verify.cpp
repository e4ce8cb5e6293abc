// grapes verify: checks each module against reference answers.
#include <fmt/format.h>

#include "miniapp/commands.hpp"
#include "perf/platform.hpp"
#include "perf/report.hpp"
#include "perf/table.hpp"
#include "verification/reference.hpp"

namespace grapes::miniapp {

int verify(const VerifyOptions& options) {
  using namespace verification;
  // The built-in references get a line for each group; the user's own get one for each field.
  const bool brief = options.files.empty();
  std::vector<std::pair<io::Hdf5Reader, std::vector<Group>>> files;
  for (const std::string& path :
       brief ? std::vector{builtin_reference(Module::helmholtz), builtin_reference(Module::microphysics),
                           builtin_reference(Module::radiation)}
             : options.files) {
    io::Hdf5Reader file(path);
    std::vector<Group> groups = reference_groups(file);
    files.emplace_back(std::move(file), std::move(groups));
  }

  fmt::print("{}\n", perf::describe_platform(perf::this_build(), perf::this_machine()));
  std::vector<std::pair<Precision, Variant>> modes;
  for (const Precision precision : {Precision::double_, Precision::single}) {
    if (options.precision.value_or(precision) != precision) continue;
    for (const Variant variant : options.variants) modes.emplace_back(precision, variant);
  }
  int checks = 0, failures = 0;
  for (const auto& [file, groups] : files) {
    std::vector<perf::Row> rows{
        {"module", "group", "precision", "variant", brief ? "worst field" : "field", "error", "tolerance", ""}};
    for (const Group& group : groups) {
      for (const auto& [precision, variant] : modes) {
        const Findings findings = check(file, group, precision, variant);
        const Finding* const nearest = &worst(findings);
        for (const Finding& finding : findings) {
          ++checks;
          failures += finding.passed() ? 0 : 1;
          if (brief && finding.passed() && &finding != nearest) continue;
          rows.push_back({name_of(group.module), group.name, name_of(precision), std::string(name_of(variant)),
                          finding.name, fmt::format("{:.2g}", finding.error), fmt::format("{:.2g}", finding.tolerance),
                          finding.passed() ? "ok" : "FAILED"});
        }
      }
    }
    fmt::print("\n{}{}", brief ? "" : perf::printable(file.path()) + "\n", perf::format_table(rows, 5));
  }
  fmt::print("\n{} of {} checks {}\n", failures > 0 ? failures : checks, checks, failures > 0 ? "FAILED" : "passed");
  return failures > 0 ? 1 : 0;
}

}  // namespace grapes::miniapp
