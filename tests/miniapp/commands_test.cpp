// The program as users run it.
#include <fmt/format.h>

#include "io/atomic_file.hpp"
#include "perf/results.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

TEST(Commands, VerifyPassesOnTheBuiltInReferences) { EXPECT_TRUE(ends_with(grapes("verify"), 0, "checks passed")); }

TEST_F(External, VerifyPassesOnTheFullReferences) {
  EXPECT_TRUE(ends_with(grapes("verify '" + data("reference") + "'/*.h5"), 0, "checks passed"));
}

TEST(Commands, VerifyFailsOnOneWrongOrNaNExpectedValue) {
  const std::pair<Module, const char*> variables[] = {{Module::helmholtz, "column/out/w"},
                                                      {Module::helmholtz, "channel/coefficients"},
                                                      {Module::helmholtz, "column/stepped/pi"},
                                                      {Module::microphysics, "stress_shallow/out/qv"},
                                                      {Module::microphysics, "dt300_hail/out/t"},
                                                      {Module::microphysics, "dt300_hail/out_flushed/qr"},
                                                      {Module::microphysics, "dt120_hail/diag/dbz"},
                                                      {Module::radiation, "sets/L30/exact/random/heating"},
                                                      {Module::radiation, "sets/L30/detail/tau_gas"},
                                                      {Module::radiation, "sets/L34cap/exact/maxran/band_flux_up"}};
  const Scratch scratch;
  for (const auto& [module, name] : variables) {
    for (const double error : {1.0, double{NAN}}) {
      const std::string path = scratch.copy(builtin_reference(module));
      edit_variable(path, name, [&](std::vector<double>& values) { values[values.size() / 2] += error; });
      EXPECT_TRUE(ends_with(grapes("verify --precision double " + path), 1, "FAILED")) << name << " " << error;
    }
  }
}

TEST(Commands, VerifyRefusesAFileThatIsNoReference) {
  const Scratch scratch;
  const std::string path = scratch.copy(builtin_reference(Module::microphysics));
  remove_variable(path, "stress_hail/in/qv");
  EXPECT_TRUE(ends_with(grapes("verify " + path), 2, "has no variable stress_hail/in/qv"));
  const std::string solves = scratch.copy(builtin_reference(Module::helmholtz));
  remove_variable(solves, "box/terrain");
  EXPECT_TRUE(ends_with(grapes("verify " + solves), 2, "has no variable box/terrain"));
  ASSERT_EQ(grapes("run --grid 4x4x4 --steps 0 --output " + scratch / "out.nc").status, 0);
  EXPECT_TRUE(ends_with(grapes("verify " + scratch / "out.nc"), 2, "has no group"));
}

TEST(Commands, BenchTimesASolverCaseOnStoredCoefficientsAndSavesThem) {
  const Scratch scratch;
  const std::string path = scratch / "system.h5";
  ASSERT_TRUE(ends_with(grapes("bench --case globe --grid 13x7x5 --stored --save-system " + path), 0,
                        "globe, stored coefficients"));
  const io::Hdf5Reader file(path);
  EXPECT_EQ(file.number("/", "periodic_x"), 1);
  EXPECT_EQ(file.number("c16", "dk"), 1);
  double sum = 0;
  for (int s = 0; s < 19; ++s) sum += file.read(fmt::format("c{}", s), {5, 7, 13})(3, 2, 1);
  EXPECT_NEAR(sum, 1, 1e-8);
  EXPECT_TRUE(ends_with(grapes("bench --case globe --module radiation"), 2, "is for the Helmholtz module"));
  EXPECT_TRUE(ends_with(grapes("run --case globe"), 2, "--case"));
}

TEST(Commands, BenchSavesVerifiedResultsThatReportCompares) {
  const Scratch scratch;
  const std::string a = scratch / "a.json", b = scratch / "b.json";
  ASSERT_TRUE(ends_with(grapes("bench --grid 21x9x12 --json " + a), 0, "radiation verified"));
  const perf::Results saved = perf::read_results(a);
  ASSERT_EQ(saved.results.size(), 3);
  for (const perf::Result& result : saved.results) EXPECT_TRUE(result.verified);
  EXPECT_LE(saved.results[0].residual, 1.01e-6);

  ASSERT_TRUE(
      ends_with(grapes("bench --grid 21x9x12 --module helmholtz --solver gcr-ilu --precision single --json " + b), 0,
                "gcr-ilu took"));
  EXPECT_TRUE(ends_with(grapes("report " + a + " " + b), 0, "helmholtz (gcr-ilu)"));
  ASSERT_TRUE(ends_with(grapes("bench --grid 21x9x12 --module microphysics --dt 60 --json " + b), 0, "verified"));
  EXPECT_TRUE(ends_with(grapes("report " + a + " " + b), 2, "different work"));
  EXPECT_TRUE(ends_with(grapes("bench --grid 9x7x12 --module step --repeat 1"), 0, "step verified"));
}

TEST(Commands, BenchRepeatsAGroupAndKeepsItsLevels) {
  const std::string rrtm = "bench --grid 11x3x50 --input " + builtin_reference(Module::radiation);
  EXPECT_TRUE(ends_with(grapes(rrtm + ":sets/L30 --columns cloudy"), 0, "11x3x30"));
  EXPECT_TRUE(ends_with(grapes(rrtm + ":sets/L31"), 2, "it has sets/L30 sets/L34cap"));
  EXPECT_TRUE(ends_with(grapes(rrtm + ":sets/L30 --module microphysics"), 2, "holds columns for radiation"));
  EXPECT_TRUE(ends_with(grapes("bench --grid 40x3x9 --columns mostly-clear --input " +
                               builtin_reference(Module::microphysics) + ":dt300_hail"),
                        0, "dt 300 s"));
}

TEST(Commands, BenchFailsAndSavesNothingIfAReferenceFails) {
  const Scratch scratch;
  const std::filesystem::path prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  ASSERT_EQ(shell("mkdir " + scratch / "bin" + " && cp '" + prefix.string() + "/bin/grapes' " + scratch / "bin" +
                  " && cp -r '" + prefix.string() + "/share' " + scratch / ".")
                .status,
            0);
  edit_variable(scratch / "share/grapes/wsm6.h5", "stress_hail/out/t", [](std::vector<double>& t) { t[0] += 1; });
  EXPECT_TRUE(ends_with(
      shell(scratch / "bin/grapes" + " bench --grid 8x8x8 --module microphysics --json " + scratch / "r.json"), 1,
      "wrong answer"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "r.json"));
}

TEST(Commands, RunTakesAConfigurationAndGoesOnFromARestart) {
  const Scratch scratch;
  io::write_text(scratch / "run.ini", "# a comment\r\ngrid = 9x8x10\r\nsteps = 3\r\nprecision = \"single\"\r\n");
  EXPECT_TRUE(ends_with(grapes("run --config " + scratch / "run.ini" + " --steps 2 --output " + scratch / "a.nc" +
                               " --json " + scratch / "a.json"),
                        0, "9x8x10, 2 steps of 30 s, single"));
  EXPECT_EQ(perf::read_results(scratch / "a.json").results.size(), 4);
  EXPECT_TRUE(ends_with(grapes("run --steps 3 --restart " + scratch / "a.nc" + " --output " + scratch / "a.nc"), 0,
                        "single precision"));
  EXPECT_EQ(io::Hdf5Reader(scratch / "a.nc").read("time", {1})(0, 0), 150);
  EXPECT_TRUE(ends_with(grapes("run --grid 9x9x10 --restart " + scratch / "a.nc"), 2, "cannot change"));
  io::write_text(scratch / "run.ini", "stpes = 3\n");
  EXPECT_TRUE(ends_with(grapes("run --config " + scratch / "run.ini"), 2, "stpes"));
}

TEST(Commands, ASolverThatDoesNotConvergeEndsWithStatus1) {
  for (const std::string command : {"run", "bench --module helmholtz"}) {
    EXPECT_TRUE(ends_with(grapes(command + " --grid 20x20x10 --max-iterations 1"), 1, "did not converge"));
  }
}

TEST(Commands, ARunThatEndsWithImpossibleWindsFailsAndKeepsTheOldOutput) {
  const Scratch scratch;
  const std::string path = scratch / "a.nc";
  ASSERT_EQ(grapes("run --grid 12x12x8 --steps 0 --output " + path).status, 0);
  edit_variable(path, "restart/u", [](std::vector<double>& u) { std::fill_n(&u[6 * 13], 13, 399); });
  edit_variable(path, "restart/pi", [](std::vector<double>& pi) { pi[6 * 12 + 5] += 0.1; });
  const std::string before = read_file(path);
  EXPECT_TRUE(ends_with(grapes("run --steps 1 --dt 0.5 --restart " + path + " --output " + path), 1,
                        "step 1: the run has gone unstable: u is"));
  EXPECT_TRUE(read_file(path) == before);
}

TEST(Commands, BadUsageEndsWithStatus2) {
  const std::pair<const char*, const char*> cases[] = {{"", "Usage"},
                                                       {"fly", "no command fly"},
                                                       {"run --colour", "--colour"},
                                                       {"run --grid 10x10", "three positive sizes"},
                                                       {"run --grid 0x5x5", "three positive sizes"},
                                                       {"run --grid 8x8x3", "4 to 256 levels"},
                                                       {"run --grid 8x8x257", "4 to 256 levels"},
                                                       {"run --grid 9999999x9999999x200", "GB of memory"},
                                                       {"run --dt nan", "--dt"},
                                                       {"run --steps -1", "--steps"},
                                                       {"run --case calm", "calm"},
                                                       {"run --input ''", "needs a file name"},
                                                       {"run --output /absent/out.nc", "cannot be written"},
                                                       {"run --kokkos-colour=3", "--kokkos-colour"},
                                                       {"bench --columns cloudy", "FILE:GROUP"},
                                                       {"report", "required"},
                                                       {"report /absent.json", "cannot be opened"}};
  for (const auto& [arguments, message] : cases) EXPECT_TRUE(ends_with(grapes(arguments), 2, message)) << arguments;
  EXPECT_TRUE(ends_with(grapes("run --help"), 0, "--restart"));
}

}  // namespace
}  // namespace grapes::tests
