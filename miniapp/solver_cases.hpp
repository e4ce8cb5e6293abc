// Benchmark problems for the Helmholtz module alone, on grids that are hard for a solver in different ways.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "verification/problems.hpp"

namespace grapes::miniapp {

struct SolverCase {
  enum class Shape { regional, global, box };

  std::string_view name, description;
  Shape shape;
  Extent default_grid;
  double spacing;  ///< degrees, or metres in a box; the globe's follows from its grid
  double dt;       ///< seconds; on the globe, for each degree of spacing
  double slope;    ///< of the steepest ground

  [[nodiscard]] verification::HelmholtzProblem problem(Extent whole, std::optional<double> own_dt = {},
                                                       Split split = {}) const;
};

inline constexpr std::array<SolverCase, 5> solver_cases{{
    {"grid-10km", "0.1 degrees, 90 s, slopes to 0.16", SolverCase::Shape::regional, {193, 151, 40}, 0.1, 90, 0.16},
    {"grid-3km", "0.03 degrees, 30 s, slopes to 0.5", SolverCase::Shape::regional, {193, 151, 40}, 0.03, 30, 0.5},
    {"globe", "the whole sphere, 1800 s a degree", SolverCase::Shape::global, {180, 90, 40}, 0, 1800, 0},
    {"flat-100m", "a periodic box of 100 m cells, 4 s", SolverCase::Shape::box, {193, 151, 40}, 100, 4, 0},
    {"steep-100m",
     "a closed box of 100 m cells, 4 s, slopes to 2.1",
     SolverCase::Shape::box,
     {193, 151, 40},
     100,
     4,
     2.1},
}};

/// The case of that name, or null.
const SolverCase* find_solver_case(std::string_view name);

}  // namespace grapes::miniapp
