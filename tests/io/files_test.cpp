#include "io/atomic_file.hpp"
#include "io/output.hpp"
#include "io/restart.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

TEST(Files, AnOutputIsAnInputAtAnyOfItsTimes) {
  const Scratch scratch;
  const std::string path = scratch / "series.nc";
  ASSERT_EQ(grapes("run --grid 9x8x30 --steps 8 --output-every 8 --output " + path).status, 0);
  const Arrays first = initial_state("--grid 9x8x30"), last = read_state(path);
  EXPECT_TRUE(identical(initial_state("--input " + path), last));
  EXPECT_LT(relative_difference(initial_state("--time 0 --input " + path).at("qr"), first.at("qr")), 1e-9);
  EXPECT_GT(relative_difference(last.at("qr"), first.at("qr")), 0.1);
  EXPECT_TRUE(ends_with(grapes("run --region 0,1,0,1 --input " + path), 2, "has no longitudes and latitudes"));
}

TEST(Files, NetcdfToolsSeeTheNamesDimensionsAndUnits) {
  const Scratch scratch;
  ASSERT_TRUE(ends_with(grapes("run --grid 5x4x6 --steps 0 --output " + scratch / "out.nc"), 0, "wrote"));
  const Outcome header = shell("ncdump -h " + scratch / "out.nc");
  for (const std::string name : {"u", "v", "w", "qv", "qc", "qi", "qr", "qs", "qg", "theta", "pressure"}) {
    EXPECT_TRUE(ends_with(header, 0, "double " + name + "(time, level, y, x)"));
  }
  EXPECT_TRUE(contains(header.text, "pressure:units = \"Pa\""));
  EXPECT_TRUE(contains(header.text, "history = \"grapes run --grid 5x4x6"));
}

TEST(Files, AFullDiskLeavesTheOldOutputAndNothingElse) {
  const Scratch scratch;
  io::write_text(scratch / "out.nc", "old");
  EXPECT_TRUE(
      ends_with(grapes("run --grid 20x20x20 --steps 0 --output " + scratch / "out.nc", "trap '' XFSZ; ulimit -f 200;"),
                2, "out.nc: cannot write"));
  EXPECT_EQ(read_file(scratch / "out.nc"), "old");
  EXPECT_EQ(scratch.files(), 1);
}

TEST(Files, WritingFollowsALinkAndRefusesAFolder) {
  const Scratch scratch;
  io::write_text(scratch / "target", "old");
  std::filesystem::create_symlink(scratch / "target", scratch / "link");
  io::write_text(scratch / "link", "new");
  EXPECT_EQ(read_file(scratch / "target"), "new");
  EXPECT_TRUE(fails_with("not a regular file", [&] { io::require_writable(scratch / "."); }));
  EXPECT_TRUE(fails_with("No such file", [&] { io::require_writable(scratch / "absent/out.nc"); }));
}

// These files were written by releases. Every later one must still open them.
TEST(Files, ReleasedFormatsStillOpen) {
  const std::string folder = GRAPES_TEST_SOURCE "/data/";
  const io::Atmosphere stored = io::read_output(io::Hdf5Reader(folder + "output_format1.nc"));
  EXPECT_EQ(stored.domain.grid.extent, (Extent{3, 2, 4}));
  EXPECT_EQ(stored.weather.seconds, 60);
  EXPECT_TRUE(ends_with(grapes("run --steps 1 --restart '" + folder + "output_format1.nc'"), 0, "single precision"));
  const io::Atmosphere series = io::read_output(io::Hdf5Reader(folder + "output_format2.nc"));
  EXPECT_EQ(series.weather.seconds, 60);
  EXPECT_EQ(series.domain.boundary.extent, (Extent{25, 11, 5}));
  EXPECT_TRUE(ends_with(grapes("run --steps 1 --restart '" + folder + "output_format2.nc'"), 0, "single precision"));
  EXPECT_TRUE(ends_with(grapes("report '" + folder + "results_format1.json'"), 0, "1.00x"));
}

TEST_F(External, TibetFluxesAreCloseToThoseOfWrf) {
  const Scratch scratch;
  const std::string path = data("real/wrfout_tibet_30km.nc");
  ASSERT_TRUE(ends_with(grapes("run --steps 1 --input " + path + " --output " + scratch / "out.nc"), 0, "wrote"));
  const io::Hdf5Reader ours(scratch / "out.nc"), theirs(path);
  for (const auto& [our_name, their_name] : {std::pair{"olr", "OLR"}, std::pair{"glw", "GLW"}}) {
    const Array a = ours.read_record(our_name, {8, 10}, 0), b = theirs.read_record(their_name, {8, 10}, 0);
    double bias = 0, spread = 0;
    for (int n = 0; n < 80; ++n)
      bias += (a.values[n] - b.values[n]) / 80, spread += std::abs(a.values[n] - b.values[n]) / 80;
    EXPECT_LT(std::abs(bias), 10) << our_name;
    EXPECT_LT(spread, 15) << our_name;
  }
}

TEST_F(External, BothWrfFilesRunSixHoursAndTheirOutputsAreInputs) {
  const Scratch scratch;
  for (const char* name : {"real/wrfout_tibet_30km.nc", "real/wrfout_katrina_10km.nc"}) {
    EXPECT_TRUE(
        ends_with(grapes("run --hours 6 --precision single --input " + data(name) + " --output " + scratch / "out.nc"),
                  0, "outgoing longwave"));
    EXPECT_TRUE(ends_with(grapes("run --steps 2 --precision single --grid 53x21x31 --input " + scratch / "out.nc"), 0,
                          "53x21x31"));
  }
}

}  // namespace
}  // namespace grapes::tests
