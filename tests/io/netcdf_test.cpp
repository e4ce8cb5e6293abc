// The readers of netCDF: pressure levels, WRF, met_em and ecRad.
#include "io/readers/readers.hpp"
#include "tests/io/analytic.hpp"

namespace grapes::tests {
namespace {

using constants::radians_per_degree;
using Index = Cdl::Index;

struct Style {
  std::vector<double> lon = steps_from(-20, 5, 9), lat = steps_from(50, -5, 7), levels = usual_levels();
  std::string time = "time", level = "level", level_units = "millibars";
  double level_factor = 1;
  std::vector<std::string> order{time, level, "latitude", "longitude"};
};

/// As ERA5, with nonsense under the ground.
Cdl analysis(const Style& s = {}) {
  Cdl file;
  std::vector<double> levels = s.levels;
  for (double& level : levels) level *= s.level_factor;
  file.axis("longitude", "degrees_east", s.lon), file.axis("latitude", "degrees_north", s.lat);
  file.axis(s.level, s.level_units, levels), file.axis(s.time, "hours since 1900-01-01", {0, 6});
  file.sizes["number"] = 1;
  const auto column = [&](Index& at) { return Analytic{s.lon[at["longitude"]], s.lat[at["latitude"]], at[s.time]}; };
  const auto add = [&](const char* name, const char* units, const auto& value) {
    file.add(name, s.order, units, [&](Index& at) {
      const double p = 100 * s.levels[at[s.level]];
      return value(column(at), p) * (column(at).z(p) < column(at).terrain() ? 1.3 : 1);
    });
  };
  add("t", "K", [](const Analytic& a, double) { return a.t(); });
  add("z", "m**2 s**-2", [](const Analytic& a, double p) { return 9.80665 * a.z(p); });
  add("q", "kg kg**-1", [](const Analytic& a, double p) { return a.vapour(p) / (1 + a.vapour(p)); });
  add("u", "m s**-1", [](const Analytic& a, double p) { return a.u(p); });
  add("v", "m s**-1", [](const Analytic& a, double) { return a.v(); });
  file.add("sp", {s.time, "latitude", "longitude"}, "Pa",
           [&](Index& at) { return column(at).p(column(at).terrain()); });
  return file;
}

TEST(Readers, PressureLevelsReadAlikeInEveryOrderPackingAndConvention) {
  const Scratch scratch;
  const auto reversed = [](std::vector<double> values) { return std::reverse(values.begin(), values.end()), values; };
  std::vector<Style> styles(7);
  styles[1] = {.lat = reversed(Style().lat),
               .levels = reversed(usual_levels()),
               .time = "valid_time",
               .level = "pressure_level",
               .level_units = "hPa"};
  styles[2] = {
      .lon = {340, 345, 350, 355, 0, 5, 10, 15, 20}, .level = "plev", .level_units = "Pa", .level_factor = 100};
  styles[3] = {.lon = {0, 5, 10, 15, 20, 340, 345, 350, 355},
               .order = {"number", "time", "longitude", "latitude", "level"}};
  styles[4] = {.lon = steps_from(0, 5, 72)};
  styles[5] = {.lon = steps_from(0, 5, 73)};
  styles[6] = {.lon = steps_from(355, -5, 72)};
  for (std::size_t n = 0; n < styles.size(); ++n) {
    Cdl file = analysis(styles[n]);
    if (n % 2 == 0) file.pack("t"), file.pack("z"), file.pack("q");
    const std::string path =
        file.write(scratch / fmt::format("{}.dat", n), std::array{"classic", "nc4", "nc6", "nc5"}[n % 4]);
    EXPECT_TRUE(is_analytic("--grid 13x9x40 --region -17,13,22,41 --input " + path, -17, 13, 22, 41));
    EXPECT_TRUE(is_analytic("--grid 7x8x40 --time 1 --region 350,20,20,50 --input " + path, -10, 20, 20, 50, 1));
    if (n < 4) {
      EXPECT_TRUE(is_analytic("--input " + path, -20, 20, 20, 50));
    }
  }
}

TEST(Readers, ARegionCrossesTheDateLineAndAWholeCircleIsPeriodic) {
  const Scratch scratch;
  const std::string path = analysis({.lon = steps_from(-180, 5, 72)}).write(scratch / "a.nc");
  EXPECT_TRUE(is_analytic("--grid 9x5x40 --region 160,-170,25,45 --input " + path, 160, 190, 25, 45));
  EXPECT_TRUE(is_analytic("--input " + path, -180, 175, 20, 50));
  ASSERT_EQ(grapes("run --steps 2 --grid 50x5x8 --input " + path + " --output " + scratch / "out.nc").status, 0);
  EXPECT_EQ(io::Hdf5Reader(scratch / "out.nc").number("restart", "periodic_x"), 1);
}

TEST(Readers, OtherUnitsAndQuantitiesAreConvertedAndWhatIsAbsentIsNamed) {
  const Scratch scratch;
  const Style s;
  Cdl file = analysis();
  const auto column = [&](Index& at) { return Analytic{s.lon[at["longitude"]], s.lat[at["latitude"]], at["time"]}; };
  for (const char* name : {"t", "z", "q", "sp"}) file.variables.erase(name);
  file.add("T", s.order, "degC", [&](Index& at) { return column(at).t() - 273.15; });
  file.add("heights", s.order, "km", [&](Index& at) { return column(at).z(100 * s.levels[at["level"]]) / 1000; });
  file.variables["heights"].attributes.emplace_back("standard_name = \"geopotential_height\"");
  file.add("qv", s.order, "g/kg", [&](Index& at) { return 1000 * Analytic::vapour(100 * s.levels[at["level"]]); });
  file.add("w", s.order, "Pa s-1", [](Index&) { return -1; });
  file.add("orog", {"latitude", "longitude"}, "m", [&](Index& at) { return column(at).terrain(); });
  const std::string arguments = "--input " + file.write(scratch / "a.nc");
  EXPECT_TRUE(is_analytic(arguments, -20, 20, 20, 50));
  const Analytic air{0, 35};
  EXPECT_NEAR(at_height(initial_state(arguments), "w", 4, 3, 6000), air.scale_height() / air.p(6000), 2e-3);
  EXPECT_TRUE(ends_with(grapes("run --steps 0 " + arguments), 0,
                        "ozone from a standard profile; skin temperature from the lowest level; emissivity 0.98; no "
                        "qc, qi, qr, qs, qg, so 0"));
}

TEST(Readers, ABadAnalysisEndsWithStatus2AndNamesThePlace) {
  const Scratch scratch;
  const std::string path = scratch / "a.nc";
  const auto run = [&](const std::function<void(Cdl&)>& spoil, const std::string& options = "") {
    Cdl file = analysis();
    spoil(file);
    return grapes("run --steps 0 --input " + file.write(path) + " " + options);
  };
  constexpr int cell = (5 * 7 + 2) * 9 + 3;
  const auto set = [](const char* name, int index, double value) {
    return [=](Cdl& f) { f.variables[name].values[index] = value; };
  };
  const auto nothing = [](Cdl&) {};
  EXPECT_TRUE(
      ends_with(run(set("t", cell, NAN)), 2, path + ": t is nan at (i, j, k) = (3, 2, 5), -5 E, 40 N, 500 hPa"));
  EXPECT_TRUE(ends_with(run(set("u", cell, 900)), 2, "u is 900 at (i, j, k) = (3, 2, 5)"));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.pack("q"), f.variables["q"].values[cell] = -32767; }), 2,
                        "q is a fill value at (i, j, k) = (3, 2, 5)"));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.variables["z"].attributes = {"units = \"furlong\""}; }), 2,
                        "z has the unknown units \"furlong\""));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.variables["z"].attributes = {"units = \"dam\""}; }), 2, ": z is"));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.variables["t"].attributes = {}; }), 2, "t has no units"));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.variables.erase("q"); }), 2, "has no humidity"));
  EXPECT_TRUE(ends_with(run([](Cdl& f) { f.variables.erase("v"); }), 2, "u but no v"));
  EXPECT_TRUE(ends_with(run(set("latitude", 2, 49)), 2, "latitudes are not in order"));
  EXPECT_TRUE(ends_with(run(set("level", 2, 700)), 2, "there twice"));
  EXPECT_TRUE(ends_with(run(nothing, "--region -30,0,25,45"), 2, "covers -20 to 20 E and 20 to 50 N"));
  EXPECT_TRUE(ends_with(run(nothing, "--region 10,-10,25,45"), 2, "is not all inside"));
  EXPECT_TRUE(ends_with(run(nothing, "--region 0,10,45,25"), 2, "the south below the north"));
  EXPECT_TRUE(ends_with(run(nothing, "--time 2"), 2, "has the times 0 to 1"));
  EXPECT_TRUE(ends_with(run(nothing, "--case supercell"), 2, "is no sounding"));
  // Neither another time, nor a place outside the region or under the ground, is looked at.
  EXPECT_EQ(run(set("t", cell, NAN), "--time 1").status, 0);
  EXPECT_EQ(run(set("t", cell, NAN), "--region 5,20,25,45").status, 0);
  EXPECT_EQ(run(set("t", 0, NAN)).status, 0);
}

TEST(Readers, ATruncatedFileOrOneThatClaimsTooMuchIsRefused) {
  const Scratch scratch;
  for (const char* kind : {"classic", "nc6", "nc5", "nc4"}) {
    const std::string path = analysis().write(scratch / "a.nc", kind);
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 1);
    EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, "truncated")) << kind;
  }
  std::string claims = read_file(analysis().write(scratch / "a.nc"));
  claims[12] = '\x7F';  // two thousand million dimensions
  io::write_text(scratch / "a.nc", claims);
  EXPECT_TRUE(ends_with(grapes("run --input " + scratch / "a.nc"), 2, "header is truncated or damaged"));
  Cdl huge = analysis();
  for (auto& [name, variable] : huge.variables) variable.values.clear();
  huge.sizes["longitude"] = 2'000'000;
  EXPECT_TRUE(
      ends_with(grapes("run --input " + huge.write(scratch / "a.nc", "nc4")), 2, "claims a grid of 2000000x7x"));
}

/// A map whose x points 30 degrees north of east, with cells of a fifth of a degree, about 180 E, 10 N.
Analytic turned_map(double i, double j, int time) {
  const double c = std::cos(30 * radians_per_degree), s = std::sin(30 * radians_per_degree), x = 0.2 * (i - 7),
               y = 0.2 * (j - 6);
  return {std::remainder(180 + (x * c - y * s) / std::cos(10 * radians_per_degree), 360), 10 + x * s + y * c, time};
}

/// With `met_em` on pressure levels, after one for the ground; otherwise on WRF's own.
Cdl wrf_file(bool met_em) {
  Cdl file{{{"Time", 2}, {"x", 15}, {"xs", 16}, {"y", 13}, {"ys", 14}, {"k", 16}, {"ks", 17}},
           {},
           ":DX = 22000.; :DY = 22000.;\n"};
  const auto add = [&](const char* name, const char* units, const std::string& staggered, const auto& value) {
    const std::string x = staggered == "x" ? "xs" : "x", y = staggered == "y" ? "ys" : "y",
                      k = staggered == "k" ? "ks" : "k";
    file.add(name, {"Time", k, y, x}, units, [&](Index& at) {
      const Analytic a = turned_map(at[x] - (x == "xs" ? 0.5 : 0), at[y] - (y == "ys" ? 0.5 : 0), at["Time"]);
      const double own = a.p(a.terrain() + 1000 * (at[k] + (k == "ks" ? 0 : 0.5)));
      return value(a, met_em && at[k] > 0 ? 100 * usual_levels()[at[k] - 1] : own);
    });
  };
  const double c = std::cos(30 * radians_per_degree), s = std::sin(30 * radians_per_degree);
  add(met_em ? "UU" : "U", "m s-1", "x", [&](const Analytic& a, double p) { return a.u(p) * c + a.v() * s; });
  add(met_em ? "VV" : "V", "m s-1", "y", [&](const Analytic& a, double p) { return a.v() * c - a.u(p) * s; });
  const auto map = [&](const char* name, const char* units, const auto& value) {
    file.add(name, {"y", "x"}, units, [&](Index& at) { return value(turned_map(at["x"], at["y"], 0)); });
  };
  map(met_em ? "XLONG_M" : "XLONG", "degrees longitude", [](const Analytic& a) { return a.lon; });
  map(met_em ? "XLAT_M" : "XLAT", "degree_north", [](const Analytic& a) { return a.lat; });
  if (met_em) {
    add("PRES", "", "", [](const Analytic&, double p) { return p; });
    add("TT", "K", "", [](const Analytic& a, double) { return a.t(); });
    add("GHT", "m", "", [](const Analytic& a, double p) { return a.z(p); });
    add("RH", "%", "", [](const Analytic& a, double p) { return 100 * a.vapour(p) / io::saturation(a.t(), p); });
    map("HGT_M", "meters MSL", [](const Analytic& a) { return a.terrain(); });
    return file;
  }
  add("PB", "Pa", "", [](const Analytic&, double p) { return p - 100; });
  add("P", "Pa", "", [](const Analytic&, double) { return 100; });
  add("PHB", "m2 s-2", "k", [](const Analytic& a, double p) { return 9.81 * a.z(p) - 50; });
  add("PH", "m2 s-2", "k", [](const Analytic&, double) { return 50; });
  add("T", "K", "", [](const Analytic& a, double p) { return a.t() / io::exner_of(p) - 300; });
  add("QVAPOR", "kg kg-1", "", [](const Analytic& a, double p) { return a.vapour(p); });
  add("QRAIN", "kg kg-1", "", [](const Analytic&, double) { return -1e-14; });
  return file;
}

TEST(Readers, WrfAndMetEmAreTurnedOntoARegionOrTiledByReflection) {
  const Scratch scratch;
  for (const bool met_em : {false, true}) {
    const std::string input =
        " --input " + wrf_file(met_em).write(scratch / "wrf_2020-01-01_00:00:00", met_em ? "nc4" : "classic");
    EXPECT_TRUE(
        is_analytic("--time 1 --grid 7x6x40 --region 179.4,-179.4,9.5,10.5" + input, 179.4, 180.6, 9.5, 10.5, 1));
    EXPECT_TRUE(ends_with(grapes("run --region 175,-179.4,9.5,10.5" + input), 2, "does not cover 175 E"));
    const Arrays tiled = initial_state("--grid 37x29x40" + input);
    const Analytic air = turned_map(4, 3, 0);
    for (const auto& [i, j] : {std::pair{4, 3}, std::pair{25, 22}, std::pair{34, 3}}) {
      EXPECT_NEAR(tiled.at("terrain")(i, j), air.terrain(), 0.01);
      EXPECT_NEAR(at_height(tiled, "pressure", i, j, 6000), air.p(6000), 60);
      EXPECT_NEAR(at_height(tiled, "u", i, j, 6000),
                  air.u(air.p(6000)) * std::cos(30 * radians_per_degree) + air.v() / 2, 0.02);
    }
    EXPECT_EQ(largest_magnitude(tiled.at("qr")), 0);
    EXPECT_TRUE(
        ends_with(grapes("bench --module microphysics --grid 9x9x9" + input), 0, "verified"));  // its name has colons
  }
}

TEST(Readers, BadWrfEndsWithStatus2AndNamesTheCause) {
  const Scratch scratch;
  const std::string path = scratch / "wrfout";
  const auto spoiled = [&](const std::string& name, double value) {
    Cdl file = wrf_file(false);
    file.variables[name].values[(2 * 13 + 1) * 15 + 3] = value;
    return grapes("run --input " + file.write(path));
  };
  EXPECT_TRUE(ends_with(spoiled("T", NAN), 2, "T + 300 is nan at (i, j, k) = (3, 1, 2)"));
  EXPECT_TRUE(ends_with(spoiled("PB", -105), 2, "pressure P + PB is -5 at (i, j, k) = (3, 1, 2)"));
  EXPECT_TRUE(ends_with(spoiled("QVAPOR", 9.96920997e36), 2, "QVAPOR is a fill value"));
  EXPECT_TRUE(ends_with(spoiled("PH", 50000), 2, "height does not rise"));
  EXPECT_TRUE(ends_with(grapes("run --input " + path + " --output " + path), 2, "would be overwritten"));
  Cdl dry = wrf_file(false);
  dry.variables.erase("QVAPOR");
  EXPECT_TRUE(ends_with(grapes("run --input " + dry.write(path)), 2, path + ": has no variable QVAPOR"));
  EXPECT_TRUE(ends_with(grapes("run --input " + scratch / "absent.nc"), 2, "absent.nc: cannot be opened"));
}

TEST(Readers, EcradColumnsNeedLittleAndAreChecked) {
  const Scratch scratch;
  Cdl file{{{"column", 3}, {"half_level", 9}, {"level", 8}}};
  file.add("pressure_hl", {"column", "half_level"}, "hPa", [](Index& at) { return 125 * at["half_level"]; });
  file.add("temperature_hl", {"column", "half_level"}, "K",
           [](Index& at) { return 210 + 10 * at["half_level"] + at["column"]; });
  file.add("h2o_vmr", {"level"}, "1", [](Index& at) { return 1e-4 * at["level"]; });
  file.add("co2_vmr", {}, "1", [](Index&) { return 3e-4; });
  const std::string path = file.write(scratch / "a.nc");
  const io::PhysicsColumns columns = io::read_ecrad(path, 3);
  EXPECT_EQ(columns.radiation.at("t_sfc")(2, 0), 292);
  EXPECT_NEAR(columns.radiation.at("h2o")(1, 0, 0), 7e-4, 1e-9);
  EXPECT_NEAR(columns.radiation.at("co2")(1, 0, 4), 3e-4, 1e-9);
  EXPECT_TRUE(ends_with(grapes("bench --repeat 1 --grid 7x2x8 --input " + path), 0, "stand-ins for o3, n2o"));
  EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, "for grapes bench"));
  EXPECT_TRUE(ends_with(grapes("bench --module step --input " + path), 2, "not for step"));
  file.variables["temperature_hl"].values[9 + 4] = 15;
  EXPECT_TRUE(ends_with(grapes("bench --input " + file.write(path)), 2, "temperature_hl is 15 in column 1, level 4"));
}

}  // namespace
}  // namespace grapes::tests
