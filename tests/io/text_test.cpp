// The readers of text: soundings, GrADS descriptors with their binaries, and configurations.
#include <bit>
#include <fstream>
#include <random>
#include <regex>

#include "io/gridded.hpp"
#include "io/placement.hpp"
#include "io/readers/grads_descriptor.hpp"
#include "io/readers/readers.hpp"
#include "miniapp/config.hpp"
#include "tests/io/analytic.hpp"

namespace grapes::tests {
namespace {

constexpr const char* wyoming = R"(12345 Somewhere Observations at 12Z 01 Jun 2020

-----------------------------------------------------------------------------
   PRES   HGHT   TEMP   DWPT   RELH   MIXR   DRCT   SKNT   THTA   THTE   THTV
    hPa     m      C      C      %    g/kg    deg   knot     K      K      K
-----------------------------------------------------------------------------
 1000.0     90
  960.0    450   25.0   18.0     65  13.70    180     10  301.6  342.5  304.1
  850.0   1500   17.0   12.0     72  10.50    225     20  303.9  335.7  305.9
  700.0   3130    6.0   -2.0     56   4.70                309.1  324.1  310.0
  500.0   5800  -11.0  -25.0     31   1.00    270     40  319.6  323.1  319.8
  300.0   9500  -39.0                         270     60  330.3         330.3
  200.0  12150  -56.0                         270     70  343.9         343.9
  100.0  16500  -62.0                         270     20  407.7         407.7
   90.0                                       280     15

Station information and sounding indices
                         Station identifier: ABCD
              1000 hPa to 500 hPa thickness: 5710.00
)";

constexpr const char* input_sounding = R"(  980.0  300.0  14.0
  100.0  300.5  13.5  -5.0  2.0
 3000.0  3.1D2   6.0   5.0  4.0
12000.0  343.0   0.05 25.0  0.0
21000.0  520.0   0.0  25.0  0.0
)";

std::string descriptor(const std::string& options, bool modelvar) {
  return fmt::format(
      "dset ^data.bin\noptions {}\ntitle a test\nundef -9.99E+33\nxdef 9 linear 100 2.5\nydef 7 levels 20 25 30\n35 40 "
      "45 50\n{}\n"
      "tdef 2 linear 00z12FEB2018 60mn\n{}endvars\n",
      options, modelvar ? "zdef 22 linear 1 1" : fmt::format("zdef 15 levels\n{}", fmt::join(usual_levels(), "\n")),
      modelvar ? "vars 7\npi 22 0 Exner\npip 22 0 its perturbation\nu 20 0\nv 20 0\nth 21 0\nqv 21 0\nzz 21 0 height\n"
               : "vars 8\nu 15 0 u_wind\nv 15 0 v_wind\nt 15 0\nh 15 0\nQv 15 0 Q vapor\ntslb 4 0\nps 0 0\nzs 0 0 "
                 "terrain\n");
}

double grads_value(const std::string& name, const Analytic& a, int k, const io::GradsDescriptor& d, int levels) {
  const bool modelvar = d.z[0] == 1;
  const double p = modelvar ? a.p(a.terrain() + 900 * (k + 0.5 * (21 - levels))) : 100 * d.z[k];
  if (!modelvar && levels > 4 && a.z(p) < a.terrain()) return *d.undefined;
  if (name == "u" || name == "v") return name == "u" ? a.u(p) : a.v();
  if (name == "t" || name == "ts" || name == "th") return a.t() / (name == "th" ? io::exner_of(p) : 1);
  if (name == "ps" || name == "zs") return name == "zs" ? a.terrain() : a.p(a.terrain()) / 100;
  return name == "h" || name == "zz" ? a.z(p) : (name == "pi" ? io::exner_of(p) : (name == "qv" ? a.vapour(p) : 0));
}

/// Writes the first `rows` of each record, and leaves the rest of the file a hole.
void write_binary(const std::string& path, int rows, bool sequential, std::endian order, bool from_north = false) {
  const io::GradsDescriptor d{io::Text(path)};
  std::ofstream file(d.binary, std::ios::binary);
  const auto put = [&](std::uint32_t word) {
    if (order != std::endian::native) word = __builtin_bswap32(word);
    file.write(reinterpret_cast<const char*>(&word), 4);
  };
  const auto nx = std::ssize(d.x), ny = std::ssize(d.y);
  for (int time = 0; time < d.times; ++time) {
    for (const auto& variable : d.variables) {
      const std::string name = io::lower_case(variable.name);
      for (int k = 0; k < std::max(variable.levels, 1); ++k) {
        if (sequential) put(4 * nx * ny);
        for (int n = 0; n < rows * nx; ++n)
          put(std::bit_cast<std::uint32_t>(static_cast<float>(grads_value(
              name, {d.x[n % nx], d.y[from_north ? ny - 1 - n / nx : n / nx], time}, k, d, variable.levels))));
        file.seekp(4 * nx * (ny - rows), std::ios::cur);
        if (sequential) put(4 * nx * ny);
      }
    }
  }
}

/// The same text as editors and people leave it.
std::vector<std::string> variants_of(const std::string& text) {
  const auto replaced = [&](const char* pattern, const char* by) {
    return std::regex_replace(text, std::regex(pattern), by);
  };
  std::string upper = text;
  std::transform(upper.begin(), upper.end(), upper.begin(), [](unsigned char c) { return std::toupper(c); });
  const Scratch scratch;
  io::write_text(scratch / "a", text);
  return {replaced("\n", "\r\n"),
          replaced("\n", "\r"),
          "\xEF\xBB\xBF" + text,
          replaced("^|\n", " \n\t\n"),
          "My title, of 3 June 2020\n" + text,
          upper,
          io::lower_case(text),
          text.substr(0, text.size() - 1),
          shell("unexpand -a " + scratch / "a").text};
}

void expect_read_alike(const Scratch& scratch, const std::string& text, std::vector<std::string> more,
                       const std::string& options) {
  const auto state = [&](const std::string& content) {
    io::write_text(scratch / "input", content);
    return initial_state(options + " " + scratch / "input");
  };
  const Arrays clean = state(text);
  for (std::string& variant : variants_of(text)) more.push_back(std::move(variant));
  for (const std::string& variant : more) EXPECT_TRUE(identical(state(variant), clean)) << variant;
}

std::string with_tabs(const std::string& text) { return std::regex_replace(text, std::regex(" +"), "\t"); }

TEST(Readers, ASoundingIsTheEnvironmentOfTheStorms) {
  const Scratch scratch;
  io::write_text(scratch / "a", wyoming), io::write_text(scratch / "b", input_sounding);
  const Arrays sonde = initial_state("--grid 42x3x100 --input " + scratch / "a");
  EXPECT_EQ(sonde.at("terrain")(0, 0), 450);
  EXPECT_NEAR(at_height(sonde, "pressure", 0, 0, 5800), 50000, 150);
  EXPECT_NEAR(at_height(sonde, "theta", 0, 0, 5800), 319.6, 0.15);
  EXPECT_NEAR(at_height(sonde, "u", 0, 0, 9500), 60 * 1852 / 3600.0, 0.1);
  EXPECT_NEAR(at_height(sonde, "v", 0, 0, 1500), 20 * 1852 / 3600.0 / std::sqrt(2), 0.15);
  EXPECT_LT(at_height(sonde, "qv", 0, 0, 9500), 2e-4);
  for (const std::string name : {"supercell", "storm"}) {
    const Arrays cm1 = initial_state("--grid 42x9x60 --case " + name + " --input " + scratch / "b");
    EXPECT_NEAR(at_height(cm1, "u", 2, 4, 10200), 21, 0.3) << name;
    EXPECT_NEAR(at_height(cm1, "theta", 2, 4, 16500), 431.5, 0.1) << name;
  }
  EXPECT_TRUE(ends_with(grapes("run --case rest --input " + scratch / "b"), 2, "takes no sounding"));
  io::write_text(scratch / "a", wyoming + std::regex_replace(wyoming, std::regex("   450"), "   470"));
  EXPECT_EQ(initial_state("--grid 4x4x9 --time 1 --input " + scratch / "a").at("terrain")(0, 0), 470);
}

TEST(Readers, TextReadsTheSameHoweverItWasSaved) {
  const Scratch scratch;
  std::string spreadsheet;  // with a tab between each two cells, also empty ones
  for (const std::string& line : io::split(wyoming, "\n")) {
    for (std::size_t at = 0; at < 77; at += 7)
      spreadsheet += fmt::format("{}{}", fmt::join(io::split(line.substr(std::min(at, line.size()), 7)), " "),
                                 at < 70 ? '\t' : '\n');
  }
  expect_read_alike(scratch, wyoming, {spreadsheet}, "--grid 3x3x20 --input");
  expect_read_alike(scratch, input_sounding, {with_tabs(input_sounding)}, "--grid 3x3x20 --input");
  const std::string ctl = descriptor("sequential big_endian", false),
                    config = "grid = 5x4x6\ncase = supercell\nprecision = single\n";
  io::write_text(scratch / "input", ctl);
  write_binary(scratch / "input", 7, true, std::endian::big);
  expect_read_alike(scratch, ctl, {with_tabs(ctl)}, "--grid 5x5x9 --input");
  expect_read_alike(scratch, config, {with_tabs(config)}, "--config");
}

TEST(Readers, BadTextEndsWithStatus2AndNamesTheLine) {
  const Scratch scratch;
  const auto run = [&](const std::string& text, const char* pattern, const char* by) {
    io::write_text(scratch / "a", std::regex_replace(text, std::regex(pattern), by));
    return grapes("run --steps 0 --grid 4x4x8 --input " + scratch / "a");
  };
  EXPECT_TRUE(ends_with(run(wyoming, " +", " "), 2, "line 7: some values are missing"));
  EXPECT_TRUE(ends_with(run(wyoming, "  17.0", "  1x.0"), 2, "line 9: TEMP is 1x.0"));
  EXPECT_TRUE(ends_with(run(wyoming, "  17.0", "   nan"), 2, "line 9: TEMP is nan"));
  EXPECT_TRUE(ends_with(run(wyoming, "3130", "1130"), 2, "line 10: PRES must fall and HGHT rise"));
  EXPECT_TRUE(ends_with(run(wyoming, "knot", "yard"), 2, "SKNT has the unknown units"));
  EXPECT_TRUE(ends_with(run(input_sounding, "   5.0  4.0", ""), 2, "line 3: needs five numbers"));
  EXPECT_TRUE(ends_with(run(input_sounding, "980.0", "98000"), 2, "line 1: the pressure at the ground is"));
  EXPECT_TRUE(ends_with(run(input_sounding, "12000", "2000"), 2, "line 4: the height does not rise"));
  EXPECT_TRUE(ends_with(run("some words\n", "^$", ""), 2, "is not netCDF, GRIB, a GrADS descriptor or a sounding"));
  EXPECT_TRUE(ends_with(run(std::string("\xFF\xFE") + '1' + '\0', "^$", ""), 2, "UTF-16"));

  const std::string ctl = descriptor("sequential big_endian", false);
  io::write_text(scratch / "a", ctl);
  write_binary(scratch / "a", 7, true, std::endian::big);
  EXPECT_TRUE(ends_with(grapes("run --input " + scratch / "a" + " --output " + scratch / "data.bin"), 2,
                        "would be overwritten"));
  EXPECT_TRUE(ends_with(run(ctl, "big_", "little_"), 2, "needs `options sequential big_endian`"));
  EXPECT_TRUE(ends_with(run(ctl, "sequential", ""), 2, "needs `options sequential big_endian`"));
  EXPECT_TRUE(ends_with(run(ctl, "xdef 9", "xdef 8"), 2, "does not fit the descriptor"));
  EXPECT_TRUE(ends_with(run(ctl, "xdef 9", "xdef 2000000000"), 2, "line 5: xdef claims 2e+09, but the limits are"));
  EXPECT_TRUE(ends_with(run(ctl, "vars 8", "vars 9"), 2, "vars claims 9"));
  EXPECT_TRUE(ends_with(run(ctl, "data.bin", "other.bin"), 2, "other.bin: cannot be opened"));
  EXPECT_TRUE(ends_with(run(ctl, "\nps 0 0\nzs", "\nx 0 0\ny"), 2,
                        "h is a fill value at (i, j, k) = (0, 0, 0), 100 E, 20 N, 1000 hPa"));
  std::filesystem::resize_file(scratch / "data.bin", 20000);
  EXPECT_TRUE(ends_with(run(ctl, "^$", ""), 2, "is truncated"));
}

TEST(Readers, PostvarAndModelvarAreReadInEveryFraming) {
  const Scratch scratch;
  const std::string path = scratch / "a.ctl";
  for (int style = 0; style < 8; ++style) {
    const bool modelvar = (style & 1) != 0, sequential = (style & 2) != 0, big = (style & 4) != 0,
               from_north = style % 3 == 0;
    io::write_text(path, descriptor(fmt::format("{} {}_endian {}", sequential ? "sequential" : "",
                                                big ? "big" : "little", from_north ? "yrev" : ""),
                                    modelvar));
    write_binary(path, 7, sequential, big ? std::endian::big : std::endian::little, from_north);
    EXPECT_TRUE(is_analytic("--input " + path, 100, 120, 20, 50)) << style;
    EXPECT_TRUE(is_analytic("--time 1 --region 103,111,31,44 --grid 6x8x40 --input " + path, 103, 111, 31, 44, 1))
        << style;
  }
}

TEST_F(External, TheOperationalPostvarDescriptorIsRead) {
  const Scratch scratch;
  const std::string path = scratch.copy(data("real/grapes_meso_postvar.ctl"));
  write_binary(path, 12, true, std::endian::big);
  EXPECT_TRUE(is_analytic("--region 140,145,15,16 --input " + path, 140, 145, 15, 16));
  EXPECT_TRUE(ends_with(grapes("run --steps 2 --region 140,145,15,16 --input " + path), 0, "51x11x50"));
}

/// A few seeded slips: a changed byte, a lost or doubled stretch, or an awkward word.
std::string mutated(std::string text, std::mt19937& random) {
  constexpr std::array words = {"\n",    "\t",      " ", "-",     "nan",    "inf",
                                "1e308", "-1",      "0", "99999", "1e-320", "levels",
                                "vars",  "endvars", "=", "[",     "%",      "   PRES   HGHT\n"};
  for (unsigned slips = 1 + random() % 4; slips > 0 && !text.empty(); --slips) {
    const std::size_t at = random() % text.size(), length = random() % (random() % 8 == 0 ? 400 : 8);
    const unsigned kind = random() % 4;
    if (kind == 0) text[at] = static_cast<char>(random());
    if (kind == 1) text.erase(at, length);
    if (kind == 2) text.insert(at, text.substr(at, length));
    if (kind == 3) text.replace(at, length % 6, words[random() % words.size()]);
  }
  return text;
}

TEST(Readers, FuzzedTextIsReadOrRefused) {
  const Scratch scratch;
  const std::string path = scratch / "a";
  std::mt19937 random(20270104);  // NOLINT(cert-msc*)
  const char* asked = std::getenv("GRAPES_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 600;
  for (const std::string& seed :
       {std::string(wyoming), std::string(input_sounding), descriptor("sequential", false), descriptor("", true)}) {
    io::write_text(path, seed);
    if (io::recognise(path) == io::Kind::grads)
      write_binary(path, 7, seed.find("sequential") != std::string::npos, std::endian::native);
    int read = 0;
    for (int round = 0; round < rounds; ++round) {
      std::ofstream(path, std::ios::binary) << mutated(seed, random);
      try {
        miniapp::tidy_config(io::Text(path), [](const std::string& name) { return name == "undef"; });
        if (const io::Kind kind = io::recognise(path); kind == io::Kind::grads) {
          const io::Catalogue file = io::open_grads(path, 0);
          ASSERT_TRUE(
              std::isfinite(largest_magnitude(io::gather(file, {io::place(file, {}, {3, 3, 4}).window}).theta)));
        } else {
          const io::Sounding sounding =
              kind == io::Kind::wyoming ? io::read_wyoming(path, 0) : io::read_input_sounding(path, 0);
          ASSERT_TRUE(std::isfinite(sounding.air(15000).theta + sounding.air(15000).water[0] + sounding.exner(15000)))
              << read_file(path);
        }
        ++read;
      } catch (const InputError& error) {
        ASSERT_TRUE(std::string(error.what()).starts_with(path)) << error.what();
      }
    }
    EXPECT_GT(read, rounds / 50);
    EXPECT_LT(read, rounds);
  }
}

}  // namespace
}  // namespace grapes::tests
