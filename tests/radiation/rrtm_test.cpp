#include "tests/support.hpp"

namespace grapes::tests {
namespace {

RadiationProblem reference_set(const std::string& set = "sets/L30") {
  return read_radiation(io::Hdf5Reader(builtin_reference(Module::radiation)), set);
}

void transform(Array& array, const std::function<double(double)>& function) {
  std::transform(array.values.begin(), array.values.end(), array.values.begin(), function);
}

TEST(Radiation, ColumnsDoNotDependOnTheirNeighbours) {
  for (const Precision precision : precisions) EXPECT_TRUE(columns_are_independent(reference_set(), precision));
}

TEST(Radiation, TheCapIsTheFourLayersOfTheReference) {
  RadiationProblem low = reference_set();
  const RadiationProblem extended = reference_set("sets/L34cap");
  low.in = pick_columns(low.in, extended.cells().nx, 1, [](std::int64_t n) { return n; });
  low.options.cap = true;
  const Arrays expected = solve(extended, Precision::double_);
  for (const Precision precision : precisions) {
    for (const auto& [name, got] : solve(low, precision)) {
      EXPECT_LT(largest_difference(got, tabulate(got.extent, expected.at(name))), by_precision(precision, 2e-3, 1e-4))
          << name;
    }
  }
}

TEST(Radiation, TheCapAddsNothingAboveATopAtZeroPressure) {
  RadiationProblem problem = reference_set();
  for (int i = 0; i < problem.cells().nx; ++i) problem.in["p_lev"](i, 0, problem.cells().nz) = 0;
  const Arrays bare = solve(problem, Precision::single);
  problem.options.cap = true;
  for (const auto& [name, got] : solve(problem, Precision::single))
    EXPECT_LT(largest_difference(got, bare.at(name)), 1e-3) << name;
}

TEST(Radiation, ABlackGroundObeysStefanAndBoltzmann) {
  RadiationProblem problem = reference_set();
  transform(problem.in["emissivity"], [](double) { return 1; });
  transform(problem.in["t_sfc"], [](double) { return 288; });
  const Array up = solve(problem, Precision::double_).at("flux_up");
  for (int i = 0; i < up.extent.nx; ++i) EXPECT_NEAR(up(i, 0, 0), 5.670374e-8 * std::pow(288, 4), 0.1);
}

TEST(Radiation, OverlapDoesNotMatterWhenLayersAreFullOrEmpty) {
  RadiationProblem problem = reference_set();
  transform(problem.in["cloud_fraction"], [](double c) { return std::ceil(c); });
  const Arrays maximum = solve(problem, Precision::double_);
  problem.options.overlap = radiation::Overlap::random;
  EXPECT_LT(largest_difference(solve(problem, Precision::double_).at("flux_dn"), maximum.at("flux_dn")), 1e-10);
  EXPECT_GT(largest_difference(maximum.at("clear_flux_dn"), maximum.at("flux_dn")), 10);
}

TEST(Radiation, OptionalInputsMeanWhatTheirFieldsWould) {
  RadiationProblem problem = reference_set();
  problem.in["co2"] = Array(problem.cells(), 0x1p-11);
  transform(problem.in["emissivity"], [](double) { return 0.875; });
  transform(problem.in["cloud_fraction"], [](double) { return 0; });
  const Arrays expected = solve(problem, Precision::single);
  for (const char* name : {"co2", "cloud_fraction", "lwp", "iwp", "r_liq", "d_ice"}) problem.in.erase(name);
  problem.uniform["co2"] = 0x1p-11;
  problem.in["emissivity"] = Array(problem.cells().surface(), 0.875);
  EXPECT_TRUE(identical(solve(problem, Precision::single), expected));
}

TEST(Radiation, ClampsAmountsSizesAndFractions) {
  RadiationProblem wild = reference_set(), tame = wild;
  const auto set = [&](const char* name, double given, double meant) {
    transform(wild.in[name], [=](double) { return given; });
    transform(tame.in[name], [=](double) { return meant; });
  };
  set("h2o", -1e-3, 0), set("lwp", -5, 0), set("r_liq", 0, 2.5), set("d_ice", 900, 140), set("cloud_fraction", 1.5, 1);
  EXPECT_TRUE(identical(solve(wild, Precision::single), solve(tame, Precision::single)));
}

TEST(Radiation, NamesTheColumnAndLayerOfABadValue) {
  const RadiationProblem good = reference_set();
  const auto refused = [&](const std::string& name, int k, double value, const std::string& message) {
    RadiationProblem problem = good;
    problem.in["cloud_fraction"] = Array(good.cells(), 0.5);
    problem.in[name](3, 0, k) = value;
    return fails_with(message, [&] { solve(problem, Precision::single); });
  };
  for (const auto& entry : good.in) {
    for (const double value : {NAN, INFINITY})
      EXPECT_TRUE(refused(entry.first, 0, value, entry.first + " in column (3, 0) at layer 0"));
  }
  EXPECT_TRUE(refused("t_lay", 12, 0, "t_lay in column (3, 0) at layer 12"));
  EXPECT_TRUE(refused("p_lev", 20, 1100, "p_lev in column (3, 0) at layer 19"));
  EXPECT_TRUE(refused("p_lay", 29, 900, "p_lay in column (3, 0) at layer 29"));
}

}  // namespace
}  // namespace grapes::tests
