// Long runs as users make them: a series of outputs, restarts, signals and failures.
#include <fmt/format.h>

#include <csignal>

#include "io/output.hpp"
#include "miniapp/cases.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

std::vector<double> times_of(const std::string& path) {
  const io::Hdf5Reader file(path);
  return file.read("time", file.shape("time")).list();
}

testing::AssertionResult same_data(const std::string& a, const std::string& b) {
  const auto arrays = [](const std::string& path) {
    const io::Hdf5Reader file(path);
    Arrays all;
    for (const char* name : {"time", "u", "v", "w", "theta", "pressure", "qv", "qc", "qi", "qr", "qs", "qg", "rainfall",
                             "olr", "reflectivity", "restart/u", "restart/pi"})
      all[name] = file.read(name, file.shape(name));
    return all;
  };
  return identical(arrays(a), arrays(b));
}

TEST(Run, HelpListsEveryCaseAndEachStarts) {
  const Outcome help = grapes("run --help");
  for (const miniapp::Case& c : miniapp::cases) {
    EXPECT_TRUE(contains(help.text, fmt::format("{}: ", c.name)));
    EXPECT_TRUE(ends_with(grapes(fmt::format("run --case {} --grid 9x3x5 --steps 2", c.name)), 0, "forecast"));
  }
}

TEST(Run, ItsLengthIsInStepsOrHoursOrTheCasesOwn) {
  EXPECT_TRUE(ends_with(grapes("run --case gravity-wave --grid 30x1x4"), 0, "250 steps of 12 s"));
  EXPECT_TRUE(ends_with(grapes("run --grid 4x4x4 --hours 0.1"), 0, "12 steps of 30 s"));
  EXPECT_TRUE(ends_with(grapes("run --grid 4x4x4 --hours 0.1 --dt 50"), 0, "8 steps of 50 s"));
  EXPECT_TRUE(ends_with(grapes("run --grid 4x4x4"), 0, "water budget"));
  EXPECT_TRUE(ends_with(grapes("run --hours 1 --steps 3"), 2, "excludes"));
  EXPECT_TRUE(ends_with(grapes("run --grid 4x4x4 --hours 1e6 --dt 1e-3"), 2, "the limit is"));
  EXPECT_TRUE(ends_with(grapes("run --output-every 3"), 2, "requires --output"));
}

TEST(Run, ASeriesThatIsContinuedInItsOwnFileEqualsAnUnbrokenOne) {
  const Scratch scratch;
  const std::string whole = scratch / "whole.nc", parts = scratch / "parts.nc";
  for (const std::string what :
       {"--grid 21x13x12 --solver gcr-line --tolerance 1e-4", "--case supercell --grid 17x12x20 --precision single",
        "--case density-current --grid 32x1x8"}) {
    const std::string fresh = "run " + what + " --output-every 3 --output ";
    ASSERT_EQ(grapes(fresh + whole + " --steps 11").status, 0);
    ASSERT_EQ(grapes(fresh + parts + " --steps 6").status, 0);
    ASSERT_EQ(grapes(fmt::format("run --steps 3 --restart {0} --output {0}", parts)).status, 0);
    ASSERT_EQ(grapes(fmt::format("run --steps 2 --output-every 3 --restart {0} --output {0}", parts)).status, 0);
    EXPECT_EQ(times_of(whole).size(), 5);
    EXPECT_TRUE(same_data(whole, parts)) << what;
  }
  EXPECT_EQ(scratch.files(), 2);
}

TEST(Run, ASignalLeavesARestartThatGoesOnBitForBit) {
  for (const int number : {SIGTERM, SIGINT}) {
    const Scratch scratch;
    const std::string options = " --grid 9x8x6 --dt 1 ",
                      stopped = scratch / (number == SIGTERM ? "out.nc" : "grapes-restart-1.nc");
    // The signal is sent once the run has printed its first line.
    const std::string arguments = fmt::format(
        "run --steps 100000{}{} >log & until [ -s log ]; do sleep 0.05; done; sleep 0.3; kill -{} $!; wait $!", options,
        number == SIGTERM ? "--output out.nc" : "", number);
    EXPECT_EQ(grapes(arguments, "cd " + scratch / "." + ";").status, 128 + number);
    EXPECT_TRUE(contains(read_file(scratch / "log"), "to go on: grapes run --restart"));
    const auto steps = static_cast<int>(times_of(stopped).at(0));
    ASSERT_EQ(grapes(fmt::format("run --steps 2 --restart {0} --output {0}", stopped)).status, 0);
    ASSERT_EQ(grapes(fmt::format("run --steps {}{}--output {}", steps + 2, options, scratch / "whole.nc")).status, 0);
    EXPECT_TRUE(same_data(stopped, scratch / "whole.nc"));
  }
}

TEST(Run, AnUnstableRunStopsAtOnceAndKeepsItsSeries) {
  const Scratch scratch;
  const std::string start = scratch / "start.nc", series = scratch / "series.nc";
  ASSERT_EQ(grapes("run --grid 12x12x8 --steps 0 --output " + start).status, 0);
  edit_variable(start, "restart/u", [](std::vector<double>& u) { std::fill_n(&u[6 * 13], 13, 385); });
  edit_variable(start, "restart/pi", [](std::vector<double>& pi) { pi[6 * 12 + 5] += 0.15; });
  const Outcome outcome = grapes("run --steps 50 --dt 0.5 --output-every 1 --restart " + start + " --output " + series);
  const std::size_t records = times_of(series).size();
  EXPECT_GT(records, 1);
  EXPECT_TRUE(ends_with(outcome, 1, fmt::format("step {}: the run has gone unstable: u is", records)));
  EXPECT_TRUE(contains(outcome.text, ", 6, 0) but must lie between"));
  EXPECT_EQ(grapes("run --steps 0 --restart " + series).status, 0);
  EXPECT_EQ(scratch.files(), 2);
}

TEST(Run, AFullDiskKeepsTheTimesBeforeIt) {
  const Scratch scratch;
  const Outcome outcome = grapes("run --grid 20x20x20 --steps 9 --output-every 1 --output " + scratch / "out.nc",
                                 "trap '' XFSZ; ulimit -f 8000;");
  ASSERT_TRUE(ends_with(outcome, 2, "what came before is in"));
  const std::string kept = std::filesystem::directory_iterator(scratch / ".")->path();
  EXPECT_GT(times_of(kept).size(), 1);
  EXPECT_EQ(grapes("run --steps 1 --restart " + kept).status, 0);
}

TEST(Run, AFileThatWasCutOffWhileItWasWrittenIsNoRestart) {
  const Scratch scratch;
  const std::string path = scratch / "out.nc";
  ASSERT_EQ(grapes("run --grid 4x4x4 --steps 0 --output " + path).status, 0);
  {
    const io::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)),
        group(H5Gopen2(file, "restart", H5P_DEFAULT));
    const double yes = 1;
    ASSERT_GE(H5Awrite(io::Handle(H5Aopen(group, "writing", H5P_DEFAULT)), H5T_NATIVE_DOUBLE, &yes), 0);
  }
  EXPECT_TRUE(ends_with(grapes("run --restart " + path), 2, "was cut off"));
}

}  // namespace
}  // namespace grapes::tests
