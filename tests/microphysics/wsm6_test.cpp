#include <random>

#include "tests/support.hpp"

namespace grapes::tests {
namespace {

MicrophysicsProblem reference(const std::string& group) {
  return read_microphysics(io::Hdf5Reader(builtin_reference(Module::microphysics)), group);
}

/// Unphysical mixtures in layers of wildly different thickness, below a clear top. The air is dry enough for the top
/// to stay clear.
MicrophysicsProblem random_columns(int levels, unsigned seed) {
  std::mt19937 random(seed);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const Extent cells{50, 1, levels};
  MicrophysicsProblem problem{.dt = 90};
  const auto fill = [&](const char* name, const auto& value) {
    Array& array = problem.in[name] = Array(cells);
    for (int k = 0; k < levels; ++k) {
      for (int i = 0; i < cells.nx; ++i) array(i, 0, k) = static_cast<float>(value(k));
    }
  };
  fill("t", [&](int) { return uniform(215, 300); });
  fill("p", [&](int) { return uniform(2e4, 1e5); });
  fill("rho", [&](int) { return uniform(0.3, 1.2); });
  fill("dz", [&](int) { return std::exp(uniform(2, 7)); });
  fill("qv", [&](int k) { return k + 2 >= levels ? 1e-7 : std::exp(uniform(-14, -4)); });
  for (const char* name : {"qc", "qi", "qr", "qs", "qg"}) {
    fill(name, [&](int k) { return k + 2 >= levels || random() % 3 == 0 ? 0 : std::exp(uniform(-25, -5)); });
  }
  return problem;
}

double water_path(const Arrays& state, const Arrays& air, int i) {
  double path = 0;
  for (const char* name : {"qv", "qc", "qi", "qr", "qs", "qg"}) {
    for (int k = 0; k < air.at("dz").extent.nz; ++k)
      path += state.at(name)(i, 0, k) * air.at("rho")(i, 0, k) * air.at("dz")(i, 0, k);
  }
  return path;
}

TEST(Microphysics, ColumnsDoNotDependOnTheirNeighbours) {
  for (const Precision precision : precisions) {
    for (const char* group : {"dt120_hail", "dt300_hail", "stress_hail", "stress_shallow"}) {
      EXPECT_TRUE(columns_are_independent(reference(group), precision)) << group;
    }
    EXPECT_TRUE(columns_are_independent(random_columns(97, 5), precision));
  }
}

TEST(Microphysics, RandomColumnsStayFiniteAndNotNegative) {
  for (const int levels : {4, 5, 33, 137, 256}) {
    for (const Precision precision : precisions) {
      for (const auto& [name, array] : solve(random_columns(levels, levels), precision)) {
        EXPECT_TRUE(std::all_of(array.values.begin(), array.values.end(), [](double x) { return x >= 0 && x < 1e4; }))
            << name << levels;
      }
    }
  }
}

// The scheme is exactly conservative unless something crosses the ground or starts in the top cell.
TEST(Microphysics, ConservesWaterThatStaysAloft) {
  for (const int levels : {6, 40, 256}) {
    MicrophysicsProblem problem = random_columns(levels, 11);
    for (int i = 0; i < problem.cells().nx; ++i) problem.in["dz"](i, 0, 0) = 20000;
    for (const char* name : {"qi", "qr", "qs", "qg"})
      std::fill_n(problem.in[name].values.begin(), problem.cells().nx, 0);
    const Arrays after = solve(problem, Precision::double_);
    for (int i = 0; i < problem.cells().nx; ++i) {
      EXPECT_EQ(after.at("precip")(i, 0), 0);
      // A class may be overdrawn by its floor of 1e-9, which the update then adds back.
      EXPECT_NEAR(water_path(after, problem.in, i) / water_path(problem.in, problem.in, i), 1, 1e-6)
          << levels << " " << i;
    }
  }
}

TEST(Microphysics, LeavesClearDryAirExactlyAsItIs) {
  MicrophysicsProblem problem = random_columns(20, 2);
  for (const char* name : {"qc", "qi", "qr", "qs", "qg"}) problem.in[name] = Array(problem.cells());
  problem.in["qv"] = Array(problem.cells(), 0x1p-20);
  const Arrays after = solve(problem, Precision::single);
  for (const char* name : {"t", "qv", "qc", "qi", "qr", "qs", "qg"})
    EXPECT_EQ(after.at(name).values, problem.in[name].values) << name;
}

TEST(Microphysics, ANaNStaysInItsColumn) {
  const MicrophysicsProblem clean = reference("stress_hail");
  const auto others = [&](const Arrays& arrays) {
    return pick_columns(arrays, clean.cells().nx - 1, 1, [](std::int64_t n) { return n + 1; });
  };
  const Arrays expected = others(solve(clean, Precision::single));
  for (const auto& entry : clean.in) {
    MicrophysicsProblem problem = clean;
    problem.in[entry.first](0, 0, 7) = NAN;
    EXPECT_TRUE(identical(others(solve(problem, Precision::single)), expected)) << entry.first;
  }
}

TEST(Microphysics, RefusesWhatIsBeyondItsLimits) {
  EXPECT_TRUE(fails_with("4 to 256 levels", [] { solve(random_columns(3, 1), Precision::single); }));
  MicrophysicsProblem problem = random_columns(8, 1);
  problem.dt = NAN;
  EXPECT_TRUE(fails_with("step", [&] { solve(problem, Precision::single); }));
}

}  // namespace
}  // namespace grapes::tests
