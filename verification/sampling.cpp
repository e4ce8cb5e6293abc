#include "verification/sampling.hpp"

#include <random>
#include <set>

namespace grapes::verification {

template <class Problem>
Findings rerun_columns(const Problem& problem, const Arrays& results, Precision precision) {
  const Extent cells = problem.cells();
  std::set<std::int64_t> columns{0, cells.nx - 1, cells.columns() - cells.nx, cells.columns() - 1};  // the corners
  std::mt19937_64 random(cells.cells());
  for (int n = 0; n < 28; ++n) columns.insert(static_cast<std::int64_t>(random() % cells.columns()));

  std::map<std::string, double> errors;
  for (const auto& [name, array] : results) errors[name] = std::isfinite(largest_magnitude(array)) ? 0 : NAN;
  for (const std::int64_t column : columns) {
    const auto only = [&](const Arrays& arrays) {
      return pick_columns(arrays, 1, 1, [&](std::int64_t) { return column; });
    };
    const Arrays alone = solve(problem.with(only(problem.in)), precision);
    for (const auto& [name, array] : only(results))
      errors[name] = worse(errors[name], relative_difference(array, alone.at(name)));
  }
  Findings findings;
  for (const auto& [name, error] : errors)
    findings.push_back({name + " of columns rerun alone", error, by_precision(precision, 1e-5, 1e-12)});
  return findings;
}

template Findings rerun_columns(const MicrophysicsProblem&, const Arrays&, Precision);
template Findings rerun_columns(const RadiationProblem&, const Arrays&, Precision);

}  // namespace grapes::verification
