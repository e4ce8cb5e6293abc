// The reader of GRIB, on files that ecCodes' grib_filter writes.
#include "tests/io/analytic.hpp"

namespace grapes::tests {
namespace {

/// Two times, the later one first, from 20 W to 20 E and 20 to 50 N.
std::string write_grib(const Scratch& scratch, int edition, bool northward) {
  std::string rules = fmt::format(
      "set Ni=9; set Nj=7; set longitudeOfFirstGridPointInDegrees={}; set longitudeOfLastGridPointInDegrees=20;"
      "set iDirectionIncrementInDegrees=5; set jDirectionIncrementInDegrees=5; set jScansPositively={};"
      "set latitudeOfFirstGridPointInDegrees={}; set latitudeOfLastGridPointInDegrees={}; set bitsPerValue=24;\n",
      edition == 1 ? -20 : 340, northward ? 1 : 0, northward ? 20 : 50, northward ? 50 : 20);
  std::string path = scratch / "analysis";
  for (const int time : {1, 0}) {
    const auto add = [&](const char* name, double level, const auto& value) {
      std::vector<double> values(63);
      for (int n = 0; n < 63; ++n) {
        const int row = northward ? n / 9 : 6 - n / 9;
        values[n] = value(Analytic{-20.0 + 5 * (n % 9), 20.0 + 5 * row, time});
      }
      rules += fmt::format(
          "set dataTime={}; set typeOfLevel=\"{}\"; set level={}; set shortName=\"{}\"; set values={{{:.8f}}}; write "
          "\"{}\";\n",
          600 * time, level > 0 ? "isobaricInhPa" : "surface", level, name, fmt::join(values, ","), path);
    };
    for (const double level : usual_levels()) {
      add("t", level, [&](const Analytic& a) { return a.t(); });
      add("z", level, [&](const Analytic& a) { return 9.80665 * a.z(100 * level); });
      add("u", level, [&](const Analytic& a) { return a.u(100 * level); });
      add("v", level, [&](const Analytic& a) { return a.v(); });
      if (level >= 300) add("q", level, [&](const Analytic& a) { return a.vapour(100 * level); });
    }
    add("sp", 0, [](const Analytic& a) { return a.p(a.terrain()); });
  }
  io::write_text(scratch / "rules", rules);
  const Outcome made =
      shell(fmt::format("grib_filter {} \"$(codes_info -s)\"/regular_ll_pl_grib{}.tmpl", scratch / "rules", edition));
  EXPECT_EQ(made.status, 0) << made.text;
  return path;
}

TEST(Readers, BothEditionsOfGribAreReadInEitherDirection) {
  for (const int edition : {1, 2}) {
    const Scratch scratch;
    const std::string path = write_grib(scratch, edition, edition == 2);
    EXPECT_TRUE(is_analytic("--input " + path, -20, 20, 20, 50));
    EXPECT_TRUE(is_analytic("--time 1 --region 345,12,22,41 --grid 11x6x40 --input " + path, -15, 12, 22, 41, 1));
    const auto edited = [&](const std::string& tool) {
      return grapes("run --input " + scratch / "edited", fmt::format("{} {} {};", tool, path, scratch / "edited"));
    };
    EXPECT_TRUE(ends_with(edited("grib_copy -w shortName!=z"), 2, "has no geopotential or height"));
    EXPECT_TRUE(ends_with(edited("grib_set -w shortName=u,level=500 -d 900"), 2, "u is 900 at (i, j, k) = (0, 0, 5)"));
    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 150);
    EXPECT_TRUE(ends_with(grapes("run --input " + path), 2, "is truncated"));
  }
}

TEST(Readers, ADamagedGribMessageNeitherCrashesNorHangs) {
  const Scratch scratch;
  const std::string path = write_grib(scratch, 2, true), whole = read_file(path);
  for (std::size_t at = 8; at < 200; at += 7) {
    std::string damaged = whole;
    damaged[at] = '\x7F';
    io::write_text(path, damaged);
    const Outcome outcome = grapes("run --steps 0 --grid 3x3x8 --input " + path);
    EXPECT_TRUE(outcome.status == 0 || ends_with(outcome, 2, path)) << at << outcome.text;
  }
}

}  // namespace
}  // namespace grapes::tests
