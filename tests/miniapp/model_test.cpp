#include "miniapp/model.hpp"

#include <numeric>
#include <set>

#include "io/output.hpp"
#include "io/restart.hpp"
#include "tests/miniapp/forecast.hpp"

namespace grapes::tests {
namespace {

io::Atmosphere storm(Extent cells) { return start_of("storm", cells); }

Arrays arrays_of(const io::Weather& w) {
  Arrays arrays{{"u", w.u},
                {"v", w.v},
                {"w", w.w},
                {"theta", w.theta},
                {"pi", w.pi},
                {"rainfall", w.rainfall},
                {"heating", w.heating}};
  for (int c = 0; c < io::water_classes; ++c) arrays[io::water_names[c]] = w.water[c];
  return arrays;
}

TEST(Model, TheStormIsCloudyOnAnyGridAndNoTwoColumnsAreAlike) {
  for (const Extent cells : {Extent{1, 1, 50}, Extent{8, 8, 4}, Extent{3, 40, 256}, Extent{193, 151, 20}}) {
    const io::Weather weather = storm(cells).weather;
    int cloudy = 0;
    for (int n = 0; n < cells.cells(); ++n) {
      cloudy +=
          std::any_of(weather.water.begin() + 1, weather.water.end(), [&](const Array& q) { return q.values[n] > 0; })
              ? 1
              : 0;
    }
    EXPECT_GE(3 * cloudy, cells.cells()) << cells.nx;
    for (const Array& q : weather.water) EXPECT_GT(largest_magnitude(q), 1e-5) << cells.nx;
    const auto lowest = weather.water[io::vapour].values.begin();
    EXPECT_EQ(std::set(lowest, lowest + cells.columns()).size(), cells.columns());
  }
}

TEST(Model, TheStormsSlopesReachAboutAHalf) {
  const io::Domain d = storm({193, 151, 4}).domain;
  const double steepest = largest_magnitude(tabulate(
      {192, 151, 1}, [&](int i, int j, int) { return (d.terrain(i + 1, j) - d.terrain(i, j)) / d.grid.dx[j]; }));
  EXPECT_NEAR(steepest, 0.5, 0.05);
}

TEST(Model, ARestartGoesOnBitForBit) {
  const Scratch scratch;
  for (const Precision precision : precisions) {
    const io::Atmosphere start = storm({19, 13, 22});
    io::OutputFile half(scratch / "half.nc", start, {precision});
    half.append(advance(start, 9, precision));
    half.commit();
    const io::Atmosphere resumed = advance(io::read_output(io::Hdf5Reader(scratch / "half.nc")), 14, precision);
    EXPECT_TRUE(identical(arrays_of(resumed.weather), arrays_of(advance(start, 23, precision).weather)));
    EXPECT_EQ(resumed.weather.seconds, 23 * 30);
  }
}

// One step only: from the second on, WSM6 amplifies the rounding residues that rain leaves in float.
TEST(Model, SinglePrecisionFollowsDouble) {
  const io::Atmosphere start = storm({24, 17, 30});
  const Arrays single = arrays_of(advance(start, 1, Precision::single).weather),
               reference = arrays_of(advance(start, 1, Precision::double_).weather);
  for (const char* name : {"u", "v", "w", "theta", "pi", "qv", "heating"})
    EXPECT_LT(relative_difference(single.at(name), reference.at(name)), 2e-4) << name;
}

TEST(Model, RadiationSeesTheCloudsAndCondensationHeatsTheAir) {
  io::Atmosphere cloudy = storm({4, 4, 40});
  cloudy.dt = 1;  // too short for the air to move
  io::Atmosphere clear = cloudy;
  for (int c = io::cloud_water; c <= io::graupel; ++c) clear.weather.water[c] = Array({4, 4, 40});
  io::Atmosphere humid = clear;
  constexpr int k = 12;
  for (int n = 0; n < 16; ++n) humid.weather.water[io::vapour](n % 4, n / 4, k) += 5e-3;
  const auto step = [](const io::Atmosphere& start) { return advance(start, 1, Precision::double_).weather; };
  const io::Weather base = step(clear), wet = step(humid);
  EXPECT_LT(step(cloudy).outgoing_longwave(1, 1), base.outgoing_longwave(1, 1) - 30);
  // The latent heat is shared by the cell's two interfaces.
  const double condensed = wet.water[io::cloud_water](1, 1, k) - base.water[io::cloud_water](1, 1, k);
  const double expected = 2.48e6 / 1020 * condensed / clear.domain.exner_ref(1, 1, k);
  EXPECT_GT(condensed, 1e-4);
  EXPECT_NEAR((wet.theta(1, 1, k) + wet.theta(1, 1, k + 1) - base.theta(1, 1, k) - base.theta(1, 1, k + 1)) / expected,
              1, 0.05);
}

// Over uneven ground, an unbalanced wind through the sides raised the pressure by 17 hPa in these ten minutes.
TEST(Model, TheMeanPressureDoesNotDrift) {
  const io::Atmosphere start = storm({40, 40, 12});
  const auto mean = [](const Array& pi) {
    return std::reduce(pi.values.begin(), pi.values.end()) / static_cast<double>(pi.values.size());
  };
  EXPECT_NEAR(mean(advance(start, 20, Precision::single).weather.pi), mean(start.weather.pi), 5e-4);
}

TEST(Model, AStateThatIsNotFiniteFailsItsStep) {
  io::Atmosphere start = storm({6, 5, 10});
  start.weather.theta(2, 2, 4) = NAN;
  EXPECT_TRUE(fails_with<NumericalError>("step 1: the run has gone unstable: theta is nan at (i, j, k) = (2, 2",
                                         [&] { advance(start, 1, Precision::single); }));
}

}  // namespace
}  // namespace grapes::tests
