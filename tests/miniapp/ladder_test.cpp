// The variants, the copies of a host that keeps its own fields, and what `bench` records of them.
#include "miniapp/solver_cases.hpp"
#include "perf/profile.hpp"
#include "tests/support.hpp"
#include "verification/hosted.hpp"

namespace grapes::tests {
namespace {

constexpr std::array lower_rungs = {Variant::direct, Variant::resident, Variant::fused};

double worst_difference(const Arrays& got, const Arrays& expected) {
  double difference = 0;
  for (const auto& [name, array] : expected) difference = worse(difference, relative_difference(got.at(name), array));
  return difference;
}

template <class Problem>
Problem spread(const Problem& few, int nx, int ny) {
  return few.with(pick_columns(few.in, nx, ny, [&](std::int64_t n) { return n * 7 % few.cells().columns(); }));
}

MicrophysicsProblem clouds(int nx, int ny) {
  return spread(read_microphysics(io::Hdf5Reader(builtin_reference(Module::microphysics)), "stress_shallow"), nx, ny);
}

int launches(const perf::Profile& profile) {
  int count = 0;
  for (const perf::Kernel& kernel : profile.kernels) count += kernel.launches;
  return count;
}

TEST(Ladder, EveryVariantPassesVerify) {
  EXPECT_TRUE(ends_with(grapes("verify --variant direct,resident --variant fused"), 0, "checks passed"));
}

TEST_F(External, EveryVariantPassesVerifyOnTheFullReferences) {
  EXPECT_TRUE(ends_with(grapes("verify --variant direct,fused '" + data("reference") + "'/*.h5"), 0, "checks passed"));
}

TEST(Ladder, TheSolverIsTheSameOnEveryRung) {
  for (const char* name : {"grid-3km", "globe", "flat-100m"}) {
    HelmholtzProblem problem = miniapp::find_solver_case(name)->problem({37, 19, 11});
    const auto tuned = load(problem, Precision::double_);
    tuned->call();
    for (const Variant variant : lower_rungs) {
      problem.options.variant = variant;
      const auto trial = load(problem, Precision::double_);
      trial->call();
      EXPECT_EQ(trial->convergence().iterations, tuned->convergence().iterations) << name << " " << name_of(variant);
      if (variant != Variant::direct) {
        EXPECT_EQ(perf::profile([&] { trial->call(); }).transferred_bytes, 0);
      }
      EXPECT_LT(worst_difference(trial->results(), tuned->results()), 1e-7) << name << " " << name_of(variant);
    }
  }
}

TEST(Ladder, ASmallLevelTakesThreeLaunches) {
  HelmholtzProblem problem = miniapp::find_solver_case("flat-100m")->problem({47, 37, 8});
  problem.options.variant = Variant::fused;
  const auto trial = load(problem, Precision::single);
  std::map<std::string, int> count;
  for (const perf::Kernel& kernel : perf::profile([&] { trial->call(); }).kernels) count[kernel.name] = kernel.launches;
  const int steps_down = count["multigrid::restrict_and_sweep"];
  EXPECT_GE(steps_down, 3 * trial->convergence().iterations);
  EXPECT_EQ(count["multigrid::coarse_second_sweep"], steps_down);
  EXPECT_EQ(count["multigrid::prolong"] + count["multigrid::coarse_prolong"], steps_down);
  EXPECT_EQ(count["multigrid::restrict_odd"] + count["multigrid::coarse_restrict"], 0);
}

TEST(Ladder, RadiationGivesTheSameAnswerAcrossItsChunks) {
  RadiationProblem problem =
      spread(read_radiation(io::Hdf5Reader(builtin_reference(Module::radiation)), "sets/L30"), 67, 9);
  const Arrays tuned = solve(problem, Precision::double_);
  for (const Variant variant : lower_rungs) {
    problem.options.variant = variant;
    EXPECT_LT(worst_difference(solve(problem, Precision::double_), tuned), 1e-9) << name_of(variant);
  }
}

TEST(Ladder, FusingCutsLaunchesAndOnlyDirectCopies) {
  MicrophysicsProblem problem = clouds(9, 5);
  std::map<Variant, perf::Profile> profiles;
  for (const Variant variant : lower_rungs) {
    problem.options.variant = variant;
    const auto trial = load(problem, Precision::single);
    trial->call();
    profiles[variant] = perf::profile([&] { trial->call(); });
    EXPECT_EQ(profiles[variant].transferred_bytes > 0, variant == Variant::direct && trial->transfer_seconds() > 0);
  }
  EXPECT_GT(launches(profiles[Variant::resident]), 2 * launches(profiles[Variant::fused]));
}

TEST(Ladder, APipelineOfBandsGivesTheAnswerOfOneCall) {
  const MicrophysicsProblem problem = clouds(3001, 11);
  const auto banded = load_pinned(problem, Precision::double_);
  banded->call();
  banded->restore();
  banded->call();
  EXPECT_TRUE(identical(banded->results(), solve(problem, Precision::double_)));
}

TEST(Ladder, BenchSweepsGridsPrecisionsAndVariants) {
  const Scratch scratch;
  const std::string path = scratch / "sweep.json";
  ASSERT_TRUE(
      ends_with(grapes("bench --grid 9x7x8,12x5x6 --precision all --variant all --repeat 1 --kernels --json " + path),
                0, "of triad"));
  const perf::Results saved = perf::read_results(path);
  ASSERT_EQ(saved.results.size(), 2 * 2 * 4 * 3);
  for (const perf::Result& r : saved.results) {
    EXPECT_TRUE(r.verified && r.triad_bandwidth > 0);
    EXPECT_TRUE(std::any_of(r.profile.kernels.begin(), r.profile.kernels.end(),
                            [](const perf::Kernel& k) { return k.bytes > 0; }));
  }
  EXPECT_TRUE(ends_with(grapes("report --format csv " + path), 0, R"("single","fused","yes")"));
  EXPECT_TRUE(ends_with(grapes("report --kernels --format markdown " + path), 0, "| gcr::project |"));
  EXPECT_TRUE(ends_with(grapes("bench --variant fused --solver gcr-ilu"), 2, "is for the multigrid solver"));
  EXPECT_TRUE(ends_with(grapes("bench --variant all --module step"), 2, "is for single modules"));
  EXPECT_TRUE(ends_with(grapes("bench --grid 9x7x8,9x7"), 2, "9x7 is not three"));
  EXPECT_TRUE(ends_with(grapes("bench --threads 1.5"), 2, "--threads"));
}

TEST(Ladder, BenchSweepsThreadsAndKeepsWhatItHasIfItFails) {
  const Scratch scratch;
  const std::string path = scratch / "threads.json",
                    command = "bench --module microphysics --threads 2,1 --json " + path;
  if (grapes("--version").text.find("openmp") == std::string::npos) {
    EXPECT_TRUE(ends_with(grapes(command), 2, "needs an openmp build"));
    return;
  }
  ASSERT_EQ(grapes(command + " --grid 9x7x8").status, 0);
  const perf::Results saved = perf::read_results(path);
  ASSERT_EQ(saved.results.size(), 2);
  EXPECT_EQ(saved.results[0].threads, 2);
  EXPECT_EQ(saved.results[1].threads, 1);
  EXPECT_TRUE(ends_with(grapes(command + " --grid 5x5x5,9x7x300"), 2, "4 to 256 levels"));
  EXPECT_EQ(perf::read_results(path).results.at(0).grid.nx, 5);
  EXPECT_TRUE(
      ends_with(grapes("bench --case globe --grid 9x7x8 --threads 1 --max-iterations 1"), 1, "did not converge"));
}

}  // namespace
}  // namespace grapes::tests
