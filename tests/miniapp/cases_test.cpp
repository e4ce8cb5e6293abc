// The built-in cases, against published and analytic answers.
#include <complex>

#include "tests/miniapp/forecast.hpp"

namespace grapes::tests {
namespace {

using namespace constants;

TEST(Cases, AirAtRestStaysExactlySoAboutItsOwnReference) {
  for (const Precision precision : precisions) {
    const io::Weather end = after(start_of("rest"), 1800, precision);
    for (const Array* field : {&end.u, &end.v, &end.w, &end.theta, &end.pi}) EXPECT_EQ(largest_magnitude(*field), 0);
  }
}

TEST(Cases, AirAtRestBarelyStirsAboutAnIsothermalReference) {
  const io::Atmosphere start = start_of("rest-isothermal");
  EXPECT_GT(largest_magnitude(start.weather.theta), 50);
  const auto model = miniapp::make_model(start, {}, Precision::double_);
  double fastest = 0;
  for (int step = 0; step * start.dt < 6 * 3600; ++step) {
    model->step();
    fastest = std::max(fastest, largest_magnitude(model->weather().u));
  }
  EXPECT_LT(fastest, 0.6);
}

TEST(Cases, TheGravityWaveIsSymmetricAndHasThePublishedExtremes) {
  for (const Precision precision : precisions) {
    const Array theta = after(start_of("gravity-wave", Extent{300, 1, 10}), 3000, precision).theta;
    EXPECT_NEAR(least(theta) / -1.5e-3, 1, 0.05);
    EXPECT_NEAR(greatest(theta) / 2.8e-3, 1, 0.05);
    const Array mirrored = tabulate(theta.extent, [&](int i, int j, int k) { return theta((319 - i) % 300, j, k); });
    EXPECT_LT(relative_difference(mirrored, theta), 0.03);  // about 160 km
  }
}

/// Where θ′ at the ground rises through -1 K.
double front_of(const Array& theta, double dx) {
  int i = theta.extent.nx - 2;
  while (i > 0 && theta(i, 0, 0) > -1) --i;
  return dx * (i + 0.5 + (-1 - theta(i, 0, 0)) / (theta(i + 1, 0, 0) - theta(i, 0, 0)));
}

TEST(Cases, TheDensityCurrentReachesThePublishedFrontAlsoAtACourantNumberOfThree) {
  io::Atmosphere start = start_of("density-current");
  for (const auto& [dt, precision] : {std::pair{start.dt, Precision::single}, std::pair{9.0, Precision::double_}}) {
    start.dt = dt;
    const io::Weather end = after(start, 900, precision);
    EXPECT_NEAR(front_of(end.theta, 100) / 15537, 1, 0.03) << dt;
    EXPECT_NEAR(least(end.theta), -9.77, 0.3) << dt;
    EXPECT_GT(greatest(end.u), 32) << dt;
  }
}

/// The steady w of a wind of 10 m/s over the periodic `terrain`, by Fourier modes, for N = 0.01/s.
Array linear_mountain_wave(const io::Domain& d) {
  using Complex = std::complex<double>;
  const int nx = d.grid.extent.nx;
  constexpr double wind = 10, n = 0.01;
  const auto density = [](double z) {
    const double growth = std::exp(n * n * z / gravity);
    return std::pow(1 - gravity * gravity * (1 - 1 / growth) / (cp_dry * 280 * n * n), cv_dry / r_dry) / growth;
  };
  std::vector<Complex> modes(nx / 2);
  for (int m = 0; m < nx / 2; ++m) {
    for (int i = 0; i < nx; ++i) modes[m] += std::polar(2 * d.terrain(i, 0) / nx, -2 * pi * m * i / nx);
  }
  return tabulate(d.grid.extent, [&](int i, int, int level) {
    const double z = d.grid.centre_height(level, d.terrain(i, 0));
    Complex w;
    for (int m = 0; m < nx / 2; ++m) {
      const double k = 2 * pi * m / (nx * d.grid.dx[0]);
      const Complex phase = 2 * pi * m * i / nx + z * std::sqrt(Complex(n * n / (wind * wind) - k * k));
      w += Complex(0, k * wind) * modes[m] * std::exp(Complex(0, 1) * phase);
    }
    return w.real() / std::sqrt(density(z));
  });
}

TEST(Cases, TheMountainWaveFollowsTheLinearSolution) {
  io::Atmosphere start = start_of("mountain-wave");
  const Array exact = linear_mountain_wave(start.domain);
  const auto error = [&](double dt) {  // within 25 km of the crest, from 2 to 10 km up
    start.dt = dt;
    const Array w = after(start, 5 * 3600, Precision::single).w;
    double wrong = 0, right = 0;
    for (int k = 7; k < 33; ++k) {
      for (int i = 150; i < 250; ++i)
        wrong += std::pow((w(i, 0, k) + w(i, 0, k + 1)) / 2 - exact(i, 0, k), 2), right += std::pow(exact(i, 0, k), 2);
    }
    return std::sqrt(wrong / right);
  };
  EXPECT_LT(error(start.dt), 0.15);
  EXPECT_LT(error(150), 0.45);  // a Courant number of 3
}

TEST(Cases, TheSupercellsEnvironmentIsWeismanAndKlemps) {
  const Arrays air = initial_state("--case supercell --grid 44x24x40");
  const auto temperature = [&](int k) { return air.at("theta")(0, 0, k) * io::exner_of(air.at("pressure")(0, 0, k)); };
  EXPECT_NEAR(air.at("theta")(0, 0, 11), 300 + 43 * std::pow(5.75 / 12, 1.25), 0.02);
  EXPECT_NEAR(air.at("u")(0, 0, 5), 30 * std::tanh(2.75 / 3), 1e-9);
  EXPECT_NEAR(air.at("qv")(0, 0, 0), 14e-3, 1e-9);
  const double vapour = air.at("qv")(0, 0, 5), celsius = temperature(5) - freezing_point;
  const double humidity =
      air.at("pressure")(0, 0, 5) * vapour / (0.622 + vapour) / (611.2 * std::exp(17.67 * celsius / (celsius + 243.5)));
  EXPECT_NEAR(humidity, 1 - 0.75 * std::pow(2.75 / 12, 1.25), 0.01);
  EXPECT_NEAR(air.at("theta")(20, 12, 2) - air.at("theta")(0, 0, 2), 1.8, 0.1);
}

TEST(Cases, TheSupercellSplitsAndRains) {
  const io::Weather end = after(start_of("supercell", Extent{64, 48, 40}), 3600, Precision::single);
  const auto strongest = [&](int first_row, int rows) {
    return greatest(tabulate({64, rows, 41}, [&](int i, int j, int k) { return end.w(i, first_row + j, k); }));
  };
  EXPECT_GT(strongest(0, 20), 30);
  EXPECT_GT(strongest(28, 20), 30);
  EXPECT_LT(strongest(23, 2), 15);
  EXPECT_GT(greatest(end.rainfall), 1);
  EXPECT_GT(greatest(end.reflectivity), 50);
  EXPECT_LT(least(end.outgoing_longwave), 150);
}

}  // namespace
}  // namespace grapes::tests
