// The C interface and the Fortran module, on every kind of array, against the modules on their own fields.
#include "verification/caller.hpp"

#include <random>

#include "tests/support.hpp"
#include "verification/stored_system.hpp"

namespace grapes::tests {
namespace {

std::vector<Caller> all_callers() {
  std::vector<Caller> callers(GRAPES_FORTRAN ? 16 : 8);
  std::mt19937 random(9);
  for (int n = 0; n < std::ssize(callers); ++n) {
    callers[n] = {static_cast<Language>(n / 8), static_cast<Order>(n % 2), static_cast<Levels>(n / 2 % 2),
                  static_cast<Memory>(n / 4 % 2), static_cast<int>(random() % 4)};
  }
  return callers;
}

template <class Problem, class... More>
void expect_same_through_all(const Problem& problem, Precision precision, const Arrays& expected, More... more) {
  for (const Caller& caller : all_callers()) {
    const auto trial = load(problem, precision, caller, more...);
    for (int call = 0; call < 2; ++call) {
      trial->restore(), trial->call();
      EXPECT_TRUE(identical(trial->results(), expected))
          << caller.name() << ", halo " << caller.halo << ", " << name_of(precision);
    }
  }
}

template <class Problem>
Problem spread_over(const Problem& problem, int nx, int ny) {
  return problem.with(pick_columns(problem.in, nx, ny, [&](std::int64_t n) { return n % problem.cells().columns(); }));
}

TEST(Callers, GetTheSameMicrophysics) {
  const auto columns = read_microphysics(io::Hdf5Reader(builtin_reference(Module::microphysics)), "dt300_hail");
  for (const Precision precision : precisions) {
    for (const MicrophysicsProblem& problem : {spread_over(columns, 37, 3), spread_over(columns, 1, 5)}) {
      const auto own = load(problem, precision);
      own->call();
      Arrays expected = own->results();
      expect_same_through_all(problem, precision, expected);
      expected.merge(own->diagnostics());
      expect_same_through_all(problem, precision, expected, true);
    }
  }
}

TEST(Callers, GetTheSameRadiation) {
  const RadiationProblem full =
      spread_over(read_radiation(io::Hdf5Reader(builtin_reference(Module::radiation)), "sets/L30"), 5, 3);
  RadiationProblem least = full;
  for (const char* name : {"cloud_fraction", "lwp", "iwp", "r_liq", "d_ice", "o3", "co2", "ch4"}) least.in.erase(name);
  least.in["emissivity"] = Array(least.cells().surface(), 0.9);
  least.uniform = {{"co2", 5e-4}, {"ch4", 1e-6}};
  least.options = {radiation::Overlap::random, true, true};
  for (const Precision precision : precisions) {
    for (const RadiationProblem& problem : {full, least})
      expect_same_through_all(problem, precision, solve(problem, precision));
  }
}

TEST(Callers, GetTheSameSolves) {
  const io::Hdf5Reader file(builtin_reference(Module::helmholtz));
  for (const Group& group : reference_groups(file)) {
    const HelmholtzProblem problem = read_helmholtz(file, group.name);
    const EquationProblem system = stored_system(problem);
    for (const Precision precision : precisions) {
      expect_same_through_all(problem, precision, solve(problem, precision));
      expect_same_through_all(system, precision, solve(system, precision));
    }
  }
}

TEST(Callers, LearnThatASolveFailed) {
  HelmholtzProblem problem = read_helmholtz(io::Hdf5Reader(builtin_reference(Module::helmholtz)), "box");
  problem.options.max_iterations = 1;
  const auto trial = load(problem, Precision::double_, Caller());
  EXPECT_TRUE(fails_with<NumericalError>("did not converge", [&] { trial->call(); }));
  for (const auto& [name, x] : trial->results())
    EXPECT_TRUE(std::all_of(x.values.begin(), x.values.end(), [](double value) { return std::isnan(value); })) << name;
}

TEST(Commands, BenchTimesTheInterfaces) {
  const Scratch folder;
  EXPECT_TRUE(ends_with(grapes("bench --grid 12x8x10 --repeat 1 --interface c --order all --json " + folder / "c.json"),
                        0, "c ijk from-ground device"));
  EXPECT_TRUE(ends_with(grapes("report " + folder / "c.json"), 0, "radiation through c ikj"));
  EXPECT_TRUE(ends_with(grapes("bench --module step --interface c"), 2, "single modules"));
}

}  // namespace
}  // namespace grapes::tests
