#include <fstream>

#include "io/atomic_file.hpp"
#include "io/output.hpp"
#include "io/wrf.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

/// A small file in WRF's layout, with one time: θ rises by 4 K a kilometre, and u is 10 m/s plus the column's number.
std::string write_wrf(const Scratch& scratch) {
  const Extent n{4, 3, 12};
  io::Hdf5Writer file(scratch / "wrfout_d01_2020-01-01_00:00:00", "wrfout");
  for (const auto& [name, size] : std::map<std::string, int>{
           {"Time", 1}, {"x", n.nx}, {"y", n.ny}, {"z", n.nz}, {"xs", n.nx + 1}, {"ys", n.ny + 1}, {"zs", n.nz + 1}}) {
    file.dimension(name, std::vector<double>(size), {});
  }
  const auto write = [&](const char* name, Extent e, const auto& value) {
    file.variable(name, {"Time", e.nz > n.nz ? "zs" : "z", e.ny > n.ny ? "ys" : "y", e.nx > n.nx ? "xs" : "x"},
                  tabulate(e, value).values, Precision::single, {});
  };
  const auto constant = [](double value) { return [=](int, int, int) { return value; }; };
  write("PHB", n.interfaces(), [](int, int, int k) { return 9.81 * (500 + 1000 * k); });
  write("PB", n, [](int, int, int k) { return 1e5 * std::exp(-(k + 1) / 7.5); });
  write("T", n, [](int, int, int k) { return 4 * (k + 1); });
  write("U", n.x_faces(), [](int i, int, int) { return 9.5 + i; });
  write("PH", n.interfaces(), constant(0)), write("P", n, constant(0)), write("V", n.y_faces(), constant(-2));
  write("W", n.interfaces(), constant(0)), write("QVAPOR", n, constant(1e-5)), write("QRAIN", n, constant(-1e-14));
  file.variable("XLAT", {"y", "x"}, Array(n.surface(), 30).values, Precision::single, {});
  file.number("/", "DX", 3000), file.number("/", "DY", 3000);
  file.close();
  return scratch / "wrfout_d01_2020-01-01_00:00:00";
}

TEST(Files, WrfIsInterpolatedInHeightAndTiledByReflection) {
  const Scratch scratch;
  const io::Hdf5Reader file(write_wrf(scratch));
  io::Gridded data = io::read_wrf(file);
  io::settle(data, file);
  const io::Gridded model = io::at_centres(io::build_atmosphere(*io::tile(data, {11, 7, 40})));
  EXPECT_NEAR(model.terrain(9, 5), 500, 1e-3);
  EXPECT_NEAR(model.coriolis[6], constants::earth_rotation, 1e-12);
  EXPECT_NEAR(model.theta(5, 2, 15), 300 + 4e-3 * model.height(5, 2, 15), 1e-3);
  EXPECT_NEAR(model.pressure(5, 2, 15) / (1e5 * std::exp(-model.height(5, 2, 15) / 7500)), 1, 0.05);
  for (const int i : {1, 6, 9}) EXPECT_NEAR(model.u(i, 4, 10), 11, 1e-6) << i;
  EXPECT_EQ(largest_magnitude(model.water[io::rain]), 0);
}

TEST(Files, BadWrfEndsWithStatus2AndNamesTheCause) {
  const Scratch scratch;
  const auto spoiled = [&](const std::string& name, double value) {
    const std::string path = write_wrf(scratch);
    edit_variable(path, name, [&](std::vector<double>& values) { values[(2 * 3 + 1) * 4 + 3] = value; });
    return grapes("run --input " + path);
  };
  EXPECT_TRUE(ends_with(spoiled("T", NAN), 2, "T is nan at (i, j, k) = (3, 1, 2)"));
  EXPECT_TRUE(ends_with(spoiled("PB", -5), 2, "pressure P + PB is -5 at (i, j, k) = (3, 1, 2)"));
  EXPECT_TRUE(ends_with(spoiled("QVAPOR", 9.96921e36), 2, "QVAPOR is 9.96921e+36"));
  EXPECT_TRUE(ends_with(spoiled("PH", 50000), 2, "height does not rise"));

  const std::string path = write_wrf(scratch);
  EXPECT_TRUE(ends_with(grapes("bench --module microphysics --input " + path), 0, "verified"));  // its name has colons
  EXPECT_TRUE(ends_with(grapes("run --input " + path + " --output " + path), 2, "would be overwritten"));
  remove_variable(path, "QVAPOR");
  EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, path + ": has no variable QVAPOR"));
  std::filesystem::resize_file(path, 3000);
  EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, "truncated"));
  std::ofstream(path) << "CDF\1";
  EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, "classic netCDF"));
  EXPECT_TRUE(ends_with(grapes("run --input " + scratch / "absent.nc"), 2, "absent.nc: cannot be opened"));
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
