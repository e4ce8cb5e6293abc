// The program under mpirun, against itself on one rank.
#include <fmt/format.h>

#include "perf/results.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

/// A run that hangs ends with the status 124. Naming the transport spares each start a search for networks.
Outcome on_ranks(int ranks, const std::string& arguments) {
  return grapes(arguments, fmt::format("OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                                       "OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_odls_base_sigkill_timeout=0 "
                                       "OMPI_MCA_pml=ob1 timeout 100 {} -n {}",
                                       GRAPES_MPIEXEC, ranks));
}

struct Way {
  int ranks;
  std::string options;
};
const std::vector<Way>& ways() {
  static const std::vector<Way> all{{2, "--split 2x1"}, {3, "--split 1x3"}, {4, "--split 2x2"}};
  return all;
}

std::string run_to(const std::string& path, const Way& way, const std::string& arguments) {
  const Outcome outcome = on_ranks(way.ranks, fmt::format("run {} {} --output {}", arguments, way.options, path));
  EXPECT_EQ(outcome.status, 0) << outcome.text;
  return path;
}

/// Compares everything in the files but the command line and the platform.
testing::AssertionResult same(const std::string& path, const std::string& expected) {
  const Outcome difference = shell(fmt::format(
      "for f in {0} {1}; do ncdump -n f -p 9,17 $f | grep -v -e :history -e :source >$f.cdl || exit 2; done; "
      "diff {0}.cdl {1}.cdl",
      path, expected));
  return testing::AssertionResult(difference.status == 0) << difference.text.substr(0, 1000);
}

testing::AssertionResult agree(const std::string& path, const std::string& expected, double tolerance) {
  const Arrays got = read_state(path), wanted = read_state(expected);
  Findings findings;
  for (const char* name : {"u", "v", "w", "qv", "theta"})
    findings.push_back({name, relative_difference(got.at(name), wanted.at(name)), tolerance});
  return all_pass(findings);
}

testing::AssertionResult says_once(const Outcome& outcome, int status, const std::string& part) {
  if (outcome.text.find(part) != outcome.text.rfind(part) ||
      outcome.text.find("grapes: ") != outcome.text.rfind("grapes: "))
    return testing::AssertionFailure() << "more than one message in:\n" << outcome.text;
  return ends_with(outcome, status, part);
}

TEST(Ranks, WriteTheInitialStateOfASingleProcess) {
  const Scratch folder;
  for (const std::string start : {"--grid 23x17x8", "--case supercell --grid 13x11x6"}) {
    const std::string expected = run_to(folder / "one.nc", {1}, start + " --steps 0");
    for (const Way& way : ways())
      EXPECT_TRUE(same(run_to(folder / "many.nc", way, start + " --steps 0"), expected)) << start << way.options;
  }
}

TEST(Ranks, HaveTheSamePhysicsBitForBit) {
  const Scratch folder;
  const auto physics = [&](const Way& way, const std::string& precision) {
    const io::Hdf5Reader file(run_to(folder / "out.nc", way, "--grid 37x23x12 --steps 1 --precision " + precision));
    Arrays all{{"heating", file.read_record("heating", {12, 23, 37}, 0)}};
    for (const char* name : {"rainfall", "olr", "glw"}) all[name] = file.read_record(name, {23, 37}, 0);
    EXPECT_GT(largest_magnitude(all["rainfall"]), 0);
    return all;
  };
  for (const char* precision : {"single", "double"}) {
    const Arrays expected = physics({1}, precision);
    for (const Way& way : ways()) EXPECT_TRUE(identical(physics(way, precision), expected)) << way.options;
  }
}

TEST(Ranks, MakeTheSameForecast) {
  const Scratch folder;
  const auto expect_same = [&](const std::string& start, double tolerance, const std::vector<Way>& others) {
    const std::string expected = run_to(folder / "one.nc", {1}, start + " --steps 4");
    for (const Way& way : others)
      EXPECT_TRUE(agree(run_to(folder / "many.nc", way, start + " --steps 4"), expected, tolerance))
          << start << way.options;
  };
  expect_same("--grid 47x37x20", 1e-3, ways());
  expect_same("--grid 47x37x20 --precision single", 1e-3, ways());
  // With the solver's error out of the way, nothing but rounding is left.
  expect_same("--grid 31x29x10 --tolerance 1e-12", 1e-8, {{4, "--split 2x2"}, {3, "--split 3x1 --solver gcr-line"}});
  expect_same("--case supercell --grid 19x14x12 --tolerance 1e-12", 1e-8, ways());
  // Parts that are narrower than their halos.
  expect_same("--case supercell --grid 7x5x12 --tolerance 1e-12 --dt 40", 1e-8,
              {{4, "--split 4x1"}, {3, "--split 1x3"}});
  expect_same("--case density-current --grid 41x1x16 --tolerance 1e-12", 1e-8, {{3}});
}

TEST(Ranks, GoOnFromEachOthersRestarts) {
  const Scratch folder;
  const std::string start = "--grid 29x23x10 --tolerance 1e-12 ", series = folder / "series.nc";
  run_to(folder / "one.nc", {1}, start + "--steps 4");
  run_to(series, {4}, start + "--steps 2 --output-every 1");
  run_to(series, {3, "--split 3x1"}, "--steps 1 --restart " + series);
  run_to(series, {1}, "--steps 1 --restart " + series);
  EXPECT_TRUE(agree(series, folder / "one.nc", 1e-8));
  EXPECT_EQ(io::Hdf5Reader(series).shape("time")[0], 5);

  const std::string regridded = "--steps 0 --grid 40x13x7 --input " + series;
  EXPECT_TRUE(
      same(run_to(folder / "many.nc", {4, "--split 2x2"}, regridded), run_to(folder / "one.nc", {1}, regridded)));
}

TEST(Ranks, SolveInAsManyIterations) {
  const Scratch folder;
  for (const char* problem : {"--grid 61x45x20", "--case globe --grid 90x45x12", "--case flat-100m --grid 53x38x10"}) {
    const auto solve = [&](const Way& way) {
      const Outcome outcome = on_ranks(way.ranks, fmt::format("bench --module helmholtz --repeat 1 {} {} --json {}",
                                                              problem, way.options, folder / "solve.json"));
      EXPECT_EQ(outcome.status, 0) << outcome.text;  // bench has checked the five equations
      return perf::read_results(folder / "solve.json").results.at(0);
    };
    const perf::Result alone = solve({1});
    for (const Way& way : ways()) {
      const perf::Result shared = solve(way);
      EXPECT_LE(shared.iterations, alone.iterations + 1) << problem << way.options;
      EXPECT_LE(shared.residual, 1.01e-6);
      EXPECT_GT(shared.communication.reductions, shared.iterations);
      EXPECT_LE(shared.communication.reductions, 2 * shared.iterations);
    }
  }
}

TEST(Ranks, ShowTheirScaling) {
  const Scratch folder;
  const auto bench = [&](int ranks, const char* grid, const char* name) {
    return on_ranks(ranks,
                    fmt::format("bench --module step --repeat 1 --dt 100 --grid {} --json {}", grid, folder / name));
  };
  EXPECT_EQ(bench(1, "16x12x8,16x24x8", "1.json").status, 0);
  EXPECT_TRUE(ends_with(bench(2, "16x12x8 --weak", "2.json"), 0, "communication  imbalance"));
  const Outcome report = grapes(fmt::format("report --scaling {} {}", folder / "1.json", folder / "2.json"));
  EXPECT_TRUE(ends_with(report, 0, "strong"));
  EXPECT_TRUE(contains(report.text, "weak  communication"));
  EXPECT_TRUE(ends_with(on_ranks(2, "run --grid 16x12x8 --steps 1"), 0, "load imbalance"));
}

TEST(Ranks, EndTogetherWithOneMessage) {
  const Scratch folder;
  EXPECT_TRUE(says_once(on_ranks(3, "run --grid 2x2x8"), 2, "cannot be cut into 3"));
  EXPECT_TRUE(says_once(on_ranks(2, "run --steps x"), 2, "Run with --help"));
  EXPECT_TRUE(says_once(on_ranks(2, "run --grid 9x9x8 --solver gcr-ilu"), 2, "several ranks can solve only"));
  EXPECT_TRUE(says_once(on_ranks(4, "run --grid 20x20x8 --max-iterations 1"), 1, "did not converge"));
  EXPECT_TRUE(says_once(on_ranks(2, "run --case gravity-wave --grid 60x1x8 --dt 300 --halo 3"), 1, "halo of 3"));
  // Only the root fails, while the others wait for it.
  EXPECT_TRUE(says_once(on_ranks(4, "run --grid 20x20x8 --output " + folder / "no/out.nc"), 2, "cannot be written"));

  // Only the last rank does: in reading, and then in a step.
  const std::string start = run_to(folder / "start.nc", {1}, "--grid 20x20x8 --steps 0");
  const std::string again =
      "run --split 2x2 --steps 9 --output-every 1 --restart " + start + " --output " + folder / "out.nc";
  edit_variable(start, "restart/pi", [](std::vector<double>& pi) { pi[18 * 20 + 17] = NAN; });
  EXPECT_TRUE(says_once(on_ranks(4, again), 2, "restart/pi is nan at (i, j, k) = (17, 18, 0)"));
  EXPECT_EQ(folder.files(), 1);
  edit_variable(start, "restart/pi", [](std::vector<double>& pi) { pi[18 * 20 + 17] = -0.4; });
  EXPECT_TRUE(says_once(on_ranks(4, again), 1, "step 1: radiation"));
  EXPECT_EQ(io::Hdf5Reader(folder / "out.nc").shape("time")[0], 1);
}

TEST(Ranks, StopTogetherWhenOneIsSignalled) {
  const Scratch folder;
  const std::string out = folder / "out.nc";
  const Outcome outcome = on_ranks(
      3,
      fmt::format(
          "run --grid 20x20x8 --steps 1000000 --output {0} & until ls {0}.*.partial && sleep 0.5 && ls {0}.*.partial; "
          "do sleep 0.1; done; pkill -TERM -n -f 'grapes run.*{0}'; wait $!",
          out));
  EXPECT_TRUE(says_once(outcome, 143, "stopped by a signal"));
  EXPECT_EQ(grapes("run --steps 1 --restart " + out).status, 0);
}

using RanksExternal = External;

TEST_F(RanksExternal, ReadTheirOwnPartsOfUsersFiles) {
  const Scratch folder;
  for (const std::string& input : {data("real/gfs_global_2p5deg.grib2") + " --region -20,30,35,60 --grid 21x13x8",
                                   data("real/wrfout_katrina_10km.nc") + " --grid 57x21x6",
                                   data("real/era5_mexico_pressure_levels.nc") + " --grid 11x9x8"}) {
    const std::string start = "--steps 0 --input " + input;
    EXPECT_TRUE(same(run_to(folder / "many.nc", {4, "--split 2x2"}, start), run_to(folder / "one.nc", {1}, start)))
        << input;
  }
}

}  // namespace
}  // namespace grapes::tests
