// Other people's files, against figures that netCDF4-python and ecCodes' grib_get read from them.
#include <fmt/format.h>

#include "io/gridded.hpp"
#include "io/readers/readers.hpp"
#include "tests/support.hpp"

namespace grapes::tests {
namespace {

struct Reading {
  const char* name;
  double value, tolerance;
};

void expect_at(const Arrays& state, int i, int j, double z, std::initializer_list<Reading> readings) {
  for (const Reading& r : readings)
    EXPECT_NEAR(at_height(state, r.name, i, j, z), r.value, r.tolerance) << r.name << " at " << z;
}

/// The model's faces take the mean of two columns, so the winds are compared as they were read.
void expect_wind(const std::string& path, int time, int i, int j, int k, double u, double v) {
  const io::Gridded column = io::gather(io::open_catalogue(path, io::recognise(path), time), {{i, j, 1, 1}});
  EXPECT_NEAR(column.u(0, 0, k), u, 1e-4);
  EXPECT_NEAR(column.v(0, 0, k), v, 1e-4);
}

double theta_of(double t, double p) { return t / io::exner_of(p); }

TEST_F(External, WrfHasItsValuesAtTheTimeAskedFor) {
  expect_wind(data("real/wrfout_tibet_30km.nc"), 3, 2, 5, 10, 8.301242, 4.135875);
  expect_wind(data("real/wrfout_katrina_10km.nc"), 2, 20, 30, 6, 14.70787, -16.90235);
  expect_at(initial_state("--time 3 --grid 10x8x200 --input " + data("real/wrfout_tibet_30km.nc")), 2, 5, 7671.25,
            {{"terrain", 5177.91, 0.01},
             {"theta", 338.126, 0.1},
             {"pressure", 39754, 60},

             {"qv", 1.8105e-3, 3e-5}});
  expect_at(initial_state("--time 2 --grid 48x48x100 --input " + data("real/wrfout_katrina_10km.nc")), 20, 30, 946.3,
            {{"theta", 305.819, 0.1},
             {"pressure", 89382, 30},

             {"qv", 16.354e-3, 1e-4}});
  expect_at(initial_state("--time 2 --grid 3x3x100 --region -90.76401,-90.56401,24.922436,25.122436 --input " +
                          data("real/wrfout_katrina_10km.nc")),
            1, 1, 946.3, {{"theta", 305.819, 0.1}, {"pressure", 89382, 30}, {"qv", 16.354e-3, 1e-4}});
}

TEST_F(External, Era5HasItsValuesAndRuns) {
  const std::string input = " --input " + data("real/era5_mexico_pressure_levels.nc");
  expect_at(initial_state("--grid 67x24x150" + input), 10, 20, 57472.14 / 9.80665,
            {{"theta", theta_of(265.9645, 5e4), 0.15}, {"pressure", 5e4, 60}, {"qv", 2.039e-4, 3e-5}, {"u", 0, 0}});
  EXPECT_TRUE(ends_with(grapes("run --steps 5" + input), 0, "flat ground at the lowest level"));
}

TEST_F(External, GfsHasItsValuesAlsoAcrossGreenwichAndRuns) {
  const std::string path = data("real/gfs_global_2p5deg.grib2"), input = " --input " + path;
  expect_wind(path, 0, 48, 24, 12, 36.24, -7.16);
  expect_wind(path, 0, 140, 18, 12, 26.93, 17.13);
  const Arrays china = initial_state("--region 70,145,15,65 --grid 31x21x150" + input);
  const double vapour = 0.23 * 0.622 * 127 / 5e4;  // 127 Pa saturates at 254.7 K, mostly over ice
  expect_at(china, 20, 6, 5585.63,
            {{"terrain", 129.83, 0.01},
             {"skin_temperature", 269.6, 0.01},
             {"theta", theta_of(254.7, 5e4), 0.2},
             {"pressure", 5e4, 60},

             {"w", -0.2899 * 287 * 254.7 / (9.81 * 5e4), 2e-3},
             {"qv", vapour, 3e-5}});
  expect_at(china, 8, 7, 4877.12, {{"terrain", 4877.12, 0.01}, {"pressure", 54988, 150}});
  expect_at(initial_state("--region -20,30,30,60 --grid 21x13x150" + input), 4, 6, 5698.48,
            {{"skin_temperature", 286, 0.01}, {"theta", theta_of(256, 5e4), 0.2}});
  EXPECT_TRUE(ends_with(grapes("run --hours 1 --region 70,145,15,65" + input), 0, "water budget"));
  EXPECT_TRUE(ends_with(grapes("run" + input), 2, "choose a --region"));
  EXPECT_TRUE(ends_with(grapes("bench --module helmholtz --repeat 1 --grid 36x18x20" + input), 0, "verified"));

  const Scratch scratch;  // with ozone in the state, and with a level of fill values in the file
  ASSERT_EQ(
      grapes("run --steps 7 --precision single --region 100,120,20,40 --output " + scratch / "whole.nc" + input).status,
      0);
  ASSERT_EQ(
      grapes("run --steps 2 --precision single --region 100,120,20,40 --output " + scratch / "a.nc" + input).status, 0);
  ASSERT_EQ(grapes("run --steps 5 --restart " + scratch / "a.nc" + " --output " + scratch / "a.nc").status, 0);
  EXPECT_TRUE(identical(read_state(scratch / "a.nc"), read_state(scratch / "whole.nc")));
  const double z = read_state(scratch / "a.nc").at("height")(8, 4, 49), share = (z - 18392.64) / (20400.51 - 18392.64);
  EXPECT_NEAR(io::Hdf5Reader(scratch / "a.nc").read("ozone", {50, 9, 9})(8, 4, 49),
              std::lerp(1.182e-06, 3.6003e-6, share), 1e-10);
  ASSERT_EQ(shell(fmt::format("cd {}; grib_copy -w typeOfLevel=isobaricInhPa,shortName=t/r/gh/u/v '{}' a.grib && "
                              "grib_to_netcdf -D NC_FLOAT -o b.nc a.grib",
                              scratch / ".", path))
                .status,
            0);
  expect_at(initial_state("--region 110,130,25,35 --grid 9x5x150 --input " + scratch / "b.nc"), 4, 2, 5585.63,
            {{"theta", theta_of(254.7, 5e4), 0.2}, {"qv", vapour, 3e-5}});
}

TEST_F(External, TheIfsColumnsHaveTheirValuesAndDriveBothSchemes) {
  const std::string path = data("real/ifs_meridian_135e.nc");
  const io::PhysicsColumns columns = io::read_ecrad(path, 32);
  const auto at = [&](const char* name) { return columns.radiation.at(name)(16, 0, 136 - 101); };
  EXPECT_NEAR(at("p_lev"), 632.16, 1e-3);
  EXPECT_NEAR(at("t_lay"), (277.2067 + 278.7394) / 2, 1e-3);
  EXPECT_NEAR(at("h2o"), 7.107129e-3 / (1 - 7.107129e-3) / 0.622, 1e-6);
  EXPECT_NEAR(at("o3"), 5.013496e-8 * 28.97 / 48, 1e-11);
  EXPECT_NEAR(at("lwp"), 1000 * 8.791685e-7 * (63216 - 61180.42) / 9.81 / 0.0078125, 1e-3);
  EXPECT_NEAR(at("r_liq"), 8.69635, 1e-4);
  EXPECT_NEAR(columns.radiation.at("t_sfc")(16, 0), 301.7415, 1e-3);
  const Outcome outcome = grapes("bench --repeat 1 --precision all --grid 50x3x50 --input " + path);
  EXPECT_TRUE(ends_with(outcome, 0, "radiation verified") && contains(outcome.text, "microphysics verified") &&
              contains(outcome.text, "50x3x137"));
}

TEST_F(External, BothSoundingsHaveTheirValuesAndRun) {
  const std::string brisbane = " --input " + data("real/wyoming_brisbane.txt"),
                    vortex = " --input " + data("real/input_sounding_vortex2");
  const Arrays sonde = initial_state("--grid 42x1x250" + brisbane);
  expect_at(sonde, 0, 0, 5820,
            {{"pressure", 5e4, 60}, {"theta", 322.4, 0.15}, {"qv", 3.57e-3, 1e-4}, {"u", 8.67, 0.2}, {"v", 7.27, 0.2}});
  expect_at(sonde, 0, 0, 14478, {{"pressure", 13900, 60}, {"theta", 361, 0.4}, {"qv", 3e-6, 2e-6}, {"u", 34.96, 0.5}});
  expect_at(initial_state("--grid 42x1x250" + vortex), 0, 0, 4037.88,
            {{"theta", 316.4935, 0.02}, {"qv", 2.0044e-3, 1e-5}, {"u", -8.952, 0.05}, {"v", 12.809, 0.05}});
  for (const std::string& input : {brisbane, vortex})
    EXPECT_TRUE(ends_with(grapes("run --grid 20x20x20 --steps 20" + input), 0, "supercell in"));
}

}  // namespace
}  // namespace grapes::tests
