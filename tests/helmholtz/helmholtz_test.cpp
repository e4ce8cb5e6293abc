#include <random>

#include "core/constants.hpp"
#include "helmholtz/stencil.hpp"
#include "tests/support.hpp"
#include "verification/five_equations.hpp"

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

Grid box(int nx, int ny, int nz, Periodic periodic = {}) {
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
    const Grid grid = box(pick({1, 2, 3, 7, 16, 37}), pick({1, 2, 5, 12}), pick({2, 3, 9, 21}),
                          {pick({0, 1}) == 1, pick({0, 1}) == 1});
    HelmholtzProblem problem = noisy_problem(grid, pick({5, 30}), pick({0, 300}), seed);
    const Precision precision = precisions[seed % 2];
    problem.options = {static_cast<Method>(seed % 3), by_precision(precision, 1e-6, 1e-12)};
    SCOPED_TRACE(seed);
    EXPECT_GT(iterations(problem, precision), 0);
  }
}

TEST(Helmholtz, MultigridIterationsDoNotGrowWithTheGrid) {
  for (const int n : {23, 47, 130}) EXPECT_LE(iterations(noisy_problem(box(n, n * 3 / 4, 20), 30, 300)), 9) << n;
  for (const int n : {36, 90, 181})
    EXPECT_LE(iterations(noisy_problem(globe(n, n / 2, 12), 1800.0 * 360 / n, 1000)), 12) << n;
}

// Kokkos Kernels 4.7 adds to the result vector of a triangular solve. Left uncleared, that still converges on easy
// grids.
TEST(Helmholtz, IluIsExactForASingleColumnAndStrongOnAPeriodicGrid) {
  HelmholtzProblem column = noisy_problem(box(1, 1, 30), 30, 0),
                   periodic = noisy_problem(box(24, 9, 12, {true, true}), 60, 200);
  column.options.method = periodic.options.method = Method::gcr_ilu;
  EXPECT_EQ(iterations(column), 1);
  const int ilu = iterations(periodic);
  periodic.options.method = Method::gcr_line;
  EXPECT_LT(ilu, iterations(periodic));
}

TEST(Helmholtz, RowsSumToOne) {
  const HelmholtzProblem problem = noisy_problem(box(9, 8, 7, {true, false}), 30, 500);
  const auto trial = load(problem, Precision::double_);
  Array sum(problem.cells());
  for (int s = 0; s < helmholtz::stencil_points; ++s) {
    const Array c = trial->coefficients(s);
    for (std::size_t n = 0; n < c.values.size(); ++n) sum.values[n] += c.values[n];
  }
  EXPECT_LT(largest_difference(sum, Array(problem.cells(), 1)), 1e-10);
}

TEST(Helmholtz, ScalesWithItsRightHandSide) {
  HelmholtzProblem problem = noisy_problem(box(20, 11, 9), 30, 300);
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
    const auto trial = load(noisy_problem(box(45, 33, 10), 30, 300), precision);
    trial->call();
    const Arrays first = trial->results();
    trial->call();
    EXPECT_TRUE(identical(trial->results(), first));
  }
}

TEST(Helmholtz, NeverClaimsASolutionThatItDoesNotHave) {
  for (const Method method : {Method::multigrid, Method::gcr_line, Method::gcr_ilu}) {
    HelmholtzProblem problem = noisy_problem(box(20, 11, 9), 60, 300);
    problem.options = {.method = method, .max_iterations = 2};
    EXPECT_TRUE(fails_with<NumericalError>("limit after 2 iterations", [&] { solve(problem, Precision::double_); }));
    problem.in["w"](3, 4, 5) = NAN;
    EXPECT_TRUE(fails_with<NumericalError>("not finite", [&] { solve(problem, Precision::double_); }));
  }
}

TEST(Helmholtz, TheEquationCheckSeesOneWrongValue) {
  const HelmholtzProblem problem = noisy_problem(box(6, 5, 7), 30, 300);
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
    HelmholtzProblem problem = noisy_problem(box(6, 5, 7), 30, 300);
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
