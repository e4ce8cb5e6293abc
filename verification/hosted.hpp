// Trials of a module whose host keeps the fields, and must copy them for every call.
#pragma once

#include <algorithm>

#include "verification/trial.hpp"

namespace grapes::verification {

/// The best that such a host can do: pinned buffers, and `bands` of rows in a pipeline, so that one is sent while
/// another is computed and a third is fetched. The results are those of the bands, joined.
std::unique_ptr<Trial> pipeline(std::vector<std::unique_ptr<Trial>> bands);

/// A physics problem is cut into bands. The solver couples all rows, so it has only one, and nothing overlaps.
template <class Problem>
std::unique_ptr<Trial> load_pinned(const Problem& problem, Precision precision) {
  std::vector<std::unique_ptr<Trial>> bands;
  if constexpr (std::is_same_v<Problem, MicrophysicsProblem> || std::is_same_v<Problem, RadiationProblem>) {
    constexpr std::int64_t most_bands = 8, least_columns = 10'000;  // fewer would not fill a GPU
    const Extent cells = problem.cells();
    const auto count =
        std::clamp<std::int64_t>(cells.columns() / least_columns, 1, std::min<std::int64_t>(most_bands, cells.ny));
    for (std::int64_t n = 0; n < count; ++n) {
      const std::int64_t first = cells.ny * n / count, rows = cells.ny * (n + 1) / count - first;
      const auto source = [&](std::int64_t column) { return first * cells.nx + column; };
      bands.push_back(
          load(problem.with(pick_columns(problem.in, cells.nx, static_cast<int>(rows), source)), precision));
    }
  } else {
    bands.push_back(load(problem, precision));
  }
  return pipeline(std::move(bands));
}

}  // namespace grapes::verification
