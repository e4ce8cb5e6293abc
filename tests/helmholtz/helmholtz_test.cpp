#include <random>

#include "core/constants.hpp"
#include "helmholtz/stencil.hpp"
#include "miniapp/solver_cases.hpp"
#include "tests/support.hpp"
#include "verification/five_equations.hpp"
#include "verification/stored_system.hpp"

namespace grapes::tests {
namespace {

using helmholtz::Method;

/// Noise over rough ground, in an atmosphere of constant buoyancy frequency.
HelmholtzProblem noisy_problem(const Grid& grid, double dt, double relief, unsigned seed = 1) {
  std::mt19937 random(seed);
  const auto noise = [&](Extent extent, double size) {
    Array array(extent);
    for (double& value : array.values) value = std::uniform_real_distribution(-size, size)(random);
    return array;
  };
  const Extent n = grid.extent;
  HelmholtzProblem p{.grid = grid, .terrain = noise(n.surface(), relief), .dt = dt};
  // The bumps shrink with the cells towards a pole, so that the slopes stay the same.
  const double widest = *std::max_element(grid.dx.begin(), grid.dx.end());
  p.terrain = tabulate(n.surface(), [&](int i, int j, int) { return p.terrain(i, j) * grid.dx[j] / widest; });
  constexpr double n2 = 1e-4, g = constants::gravity;
  p.theta_ref =
      tabulate(n, [&](int i, int j, int k) { return 300 * std::exp(n2 * grid.centre_height(k, p.terrain(i, j)) / g); });
  p.exner_ref = tabulate(n, [&](int i, int j, int k) {
    return 1 - g * g * (1 - 300 / p.theta_ref(i, j, k)) / (constants::cp_dry * 300 * n2);
  });
  p.in = {{"u", noise(n.x_faces(), 1)},
          {"v", noise(n.y_faces(), 1)},
          {"w", noise(n.interfaces(), 0.1)},
          {"theta", noise(n.interfaces(), 0.1)},
          {"pi", noise(n, 1e-5)}};
  const Array u = p.in["u"], v = p.in["v"];
  p.in["u"] = tabulate(u.extent, [&](int i, int j, int k) { return u(grid.periodic.x ? i % n.nx : i, j, k); });
  p.in["v"] = tabulate(v.extent, [&](int i, int j, int k) {
    return grid.dx_face[j] == 0 ? 0 : v(i, grid.periodic.y ? j % n.ny : j, k);
  });
  return p;
}

Grid box_grid(int nx, int ny, int nz, Periodic periodic = {}) {
  return Grid::cartesian(nx, ny, stretched_levels(nz, 15000), 2000, 2500, 1e-4, periodic);
}
Grid globe(int nx, int ny, int nz) { return Grid::global(nx, ny, stretched_levels(nz, 20000)); }

int iterations(const HelmholtzProblem& problem, Precision precision = Precision::double_) {
  const auto trial = load(problem, precision);
  trial->call();
  EXPECT_TRUE(all_pass(check_equations(problem, trial->results(), precision)));
  return trial->convergence().iterations;
}

TEST(Helmholtz, EverySolverSatisfiesTheFiveEquationsOnRandomGrids) {
  std::mt19937 random(3);
  const auto pick = [&](std::initializer_list<int> options) { return options.begin()[random() % options.size()]; };
  for (unsigned seed = 0; seed < 36; ++seed) {
    const Grid grid = box_grid(pick({1, 2, 3, 7, 16, 37}), pick({1, 2, 5, 12}), pick({2, 3, 9, 21}),
                               {pick({0, 1}) == 1, pick({0, 1}) == 1});
    HelmholtzProblem problem = noisy_problem(grid, pick({5, 30}), pick({0, 300}), seed);
    const Precision precision = precisions[seed % 2];
    problem.options = {static_cast<Method>(seed % 3), by_precision(precision, 1e-6, 1e-12)};
    SCOPED_TRACE(seed);
    EXPECT_GT(iterations(problem, precision), 0);
  }
}

TEST(Helmholtz, MultigridIterationsDoNotGrowWithTheGrid) {
  for (const int n : {23, 47, 130}) EXPECT_LE(iterations(noisy_problem(box_grid(n, n * 3 / 4, 20), 30, 300)), 9) << n;
  for (const int n : {36, 90, 181})
    EXPECT_LE(iterations(noisy_problem(globe(n, n / 2, 12), 1800.0 * 360 / n, 1000)), 12) << n;
}

TEST(Helmholtz, TheSolverCasesStayWithinTheirIterationsAtEverySize) {
  const std::map<std::string_view, int> limits{
      {"grid-10km", 8}, {"grid-3km", 10}, {"globe", 12}, {"flat-100m", 11}, {"steep-100m", 15}};
  for (const miniapp::SolverCase& c : miniapp::solver_cases) {
    for (const Extent cells : {Extent{47, 23, 40}, Extent{101, 53, 40}, Extent{131, 17, 40}}) {
      const Precision precision = precisions[cells.nx == 101 ? 1 : 0];
      EXPECT_LE(iterations(c.problem(cells), precision), limits.at(c.name)) << c.name << " " << cells.nx;
    }
  }
}

TEST(Helmholtz, SolvesThinPrimeAndTinyGridsWithAHugeStep) {
  for (const auto& [nx, ny] : {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 3}, {1, 31}, {31, 2}, {13, 7}, {97, 5}}) {
    for (const bool periodic : {false, true}) {
      for (const Precision precision : precisions) {
        // An acoustic Courant number of 100, and of 2000 in double.
        const double dt = by_precision(precision, 1e3, 2e4);
        EXPECT_LE(iterations(noisy_problem(box_grid(nx, ny, 9, {periodic, periodic}), dt, 0), precision), 30)
            << nx << "x" << ny << " " << periodic;
      }
    }
  }
}

// The pressure rises throughout the column, so π is as large as b, and its last bit is worth 1e-2 of b in the lowest
// layer.
TEST(Helmholtz, AFloatSolutionKeepsContinuityInThinLayers) {
  for (const Variant variant : {Variant::resident, Variant::tuned}) {
    HelmholtzProblem problem = noisy_problem(box_grid(12, 9, 50), 60, 0);
    for (auto& [name, array] : problem.in) {
      for (double& value : array.values) value = name == "pi" ? 1e-4 + value : 0;
    }
    problem.options.variant = variant;
    EXPECT_GT(iterations(problem, Precision::single), 0);
  }
}

TEST(Helmholtz, SolvesOverSlopesAboveTwo) {
  for (const Precision precision : precisions)
    EXPECT_LE(iterations(noisy_problem(box_grid(24, 19, 15), 10, 3000), precision), 40);
}

TEST(Helmholtz, SolvesTheTallestColumns) {
  for (const Method method : {Method::multigrid, Method::gcr_line}) {
    HelmholtzProblem problem = noisy_problem(box_grid(37, 3, 256), 10, 100);
    problem.options.method = method;
    EXPECT_LE(iterations(problem), 20);
  }
}

int iterations(const EquationProblem& system, Precision precision) {
  const auto trial = load(system, precision);
  trial->call();
  EXPECT_TRUE(all_pass({check_residual(system, trial->results().at("pi"), precision)}));
  EXPECT_LE(trial->true_residual(), by_precision(precision, 1e-3, 1.01e-6));
  return trial->convergence().iterations;
}

TEST(StoredCoefficients, TakeAboutAsManyIterationsWhateverTheScaleOfTheirRows) {
  std::mt19937 random(5);
  for (const HelmholtzProblem& problem :
       {noisy_problem(box_grid(23, 17, 12), 30, 300), noisy_problem(globe(37, 18, 9), 9000, 1000),
        noisy_problem(box_grid(2, 1, 5, {true, true}), 60, 100),
        noisy_problem(box_grid(1, 13, 2, {false, true}), 60, 100)}) {
    EquationProblem system = stored_system(problem);
    for (std::size_t row = 0; row < system.b.values.size(); ++row) {
      const double scale = (random() % 2 == 0 ? 1 : -1) * std::exp(std::uniform_real_distribution(-9.0, 9.0)(random));
      system.b.values[row] *= scale;
      for (Array& point : system.coefficients) point.values[row] *= scale;
    }
    for (const Precision precision : precisions)
      EXPECT_LE(iterations(system, precision), iterations(problem, precision) + 2);
    system.options.method = Method::gcr_ilu;
    EXPECT_GT(iterations(system, Precision::double_), 0);
  }
}

TEST(StoredCoefficients, TheResidualCheckSeesOneWrongValue) {
  const EquationProblem system = stored_system(noisy_problem(box_grid(6, 5, 7), 30, 300));
  Array pi = solve(system, Precision::double_).at("pi");
  pi(2, 3, 4) *= 1.01;
  EXPECT_FALSE(check_residual(system, pi, Precision::double_).passed());
}

TEST(StoredCoefficients, NameTheCellOfABadValue) {
  const EquationProblem good = stored_system(noisy_problem(box_grid(6, 5, 7), 30, 300));
  const auto refused = [&](const std::string& message, const auto& spoil) {
    EquationProblem system = good;
    spoil(system);
    return fails_with(message, [&] { load(system, Precision::single); });
  };
  EXPECT_TRUE(refused("(1, 2, 3), a row must have finite", [](auto& p) { p.coefficients[4](1, 2, 3) = NAN; }));
  EXPECT_TRUE(refused("(1, 2, 3), a row must have finite", [](auto& p) { p.coefficients[9](1, 2, 3) = HUGE_VAL; }));
  EXPECT_TRUE(
      refused("(0, 2, 3), the coefficient west points outside", [](auto& p) { p.coefficients[8](0, 2, 3) = -0.01; }));
  EXPECT_TRUE(refused("(1, 2, 3), the coefficients straight up", [](auto& p) { p.coefficients[16](1, 2, 3) = 0; }));
  EXPECT_TRUE(refused("(4, 1, 0), the mass", [](auto& p) { p.column_mass(4, 1) = 0; }));
}

// Kokkos Kernels 4.7 adds to the result vector of a triangular solve. Left uncleared, that still converges on easy
// grids.
TEST(Helmholtz, IluIsExactForASingleColumnAndStrongOnAPeriodicGrid) {
  HelmholtzProblem column = noisy_problem(box_grid(1, 1, 30), 30, 0),
                   periodic = noisy_problem(box_grid(24, 9, 12, {true, true}), 60, 200);
  column.options.method = periodic.options.method = Method::gcr_ilu;
  EXPECT_EQ(iterations(column), 1);
  const int ilu = iterations(periodic);
  periodic.options.method = Method::gcr_line;
  EXPECT_LT(ilu, iterations(periodic));
}

TEST(Helmholtz, RowsSumToOne) {
  const HelmholtzProblem problem = noisy_problem(box_grid(9, 8, 7, {true, false}), 30, 500);
  const auto trial = load(problem, Precision::double_);
  Array sum(problem.cells());
  for (int s = 0; s < helmholtz::stencil_points; ++s) {
    const Array c = trial->coefficients(s);
    for (std::size_t n = 0; n < c.values.size(); ++n) sum.values[n] += c.values[n];
  }
  EXPECT_LT(largest_difference(sum, Array(problem.cells(), 1)), 1e-10);
}

TEST(Helmholtz, ScalesWithItsRightHandSide) {
  HelmholtzProblem problem = noisy_problem(box_grid(20, 11, 9), 30, 300);
  const int usual = iterations(problem);
  for (auto& entry : problem.in) {
    for (double& value : entry.second.values) value *= 1e-60;
  }
  EXPECT_EQ(iterations(problem), usual);
  for (auto& entry : problem.in) entry.second = Array(entry.second.extent);
  EXPECT_EQ(iterations(problem), 0);
  EXPECT_TRUE(identical(solve(problem, Precision::single), problem.in));
}

TEST(Helmholtz, RepeatsBitForBit) {
  for (const Precision precision : precisions) {
    const auto trial = load(noisy_problem(box_grid(45, 33, 10), 30, 300), precision);
    trial->call();
    const Arrays first = trial->results();
    trial->call();
    EXPECT_TRUE(identical(trial->results(), first));
  }
}

TEST(Helmholtz, NeverClaimsASolutionThatItDoesNotHave) {
  for (const Method method : {Method::multigrid, Method::gcr_line, Method::gcr_ilu}) {
    HelmholtzProblem problem = noisy_problem(box_grid(20, 11, 9), 60, 300);
    problem.options = {.method = method, .max_iterations = 2};
    EXPECT_TRUE(fails_with<NumericalError>("limit after 2 iterations", [&] { solve(problem, Precision::double_); }));
    problem.in["w"](3, 4, 5) = NAN;
    EXPECT_TRUE(fails_with<NumericalError>("not finite", [&] { solve(problem, Precision::double_); }));
  }
}

TEST(Helmholtz, TheEquationCheckSeesOneWrongValue) {
  const HelmholtzProblem problem = noisy_problem(box_grid(6, 5, 7), 30, 300);
  const Arrays right = solve(problem, Precision::double_);
  for (const auto& entry : right) {
    for (const double error : {1e-7, double{NAN}}) {
      Arrays wrong = right;
      wrong[entry.first](2, 3, 4) += error;
      EXPECT_FALSE(all_pass(check_equations(problem, wrong, Precision::double_))) << entry.first;
    }
  }
}

TEST(Helmholtz, NamesWhatIsWrongWithASetup) {
  const auto refused = [](const std::string& message, const auto& spoil) {
    HelmholtzProblem problem = noisy_problem(box_grid(6, 5, 7), 30, 300);
    spoil(problem);
    return fails_with(message, [&] { load(problem, Precision::single); });
  };
  EXPECT_TRUE(refused("Exner pressure must be finite and positive, but is not at cell (1, 2, 3)",
                      [](auto& p) { p.exner_ref(1, 2, 3) = 0; }));
  EXPECT_TRUE(refused("below the lid", [](auto& p) { p.terrain(0, 0) = 15000; }));
  EXPECT_TRUE(refused("zeta[2]", [](auto& p) { p.grid.zeta[2] = 0; }));
  EXPECT_TRUE(refused("dx[1]", [](auto& p) { p.grid.dx[1] = NAN; }));
  EXPECT_TRUE(refused("dt", [](auto& p) { p.dt = 0; }));
}

}  // namespace
}  // namespace grapes::tests
