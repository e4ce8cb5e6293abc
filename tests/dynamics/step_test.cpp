// The parts of the step that the published dry slices do not reach.
#include "miniapp/bubble.hpp"
#include "tests/miniapp/forecast.hpp"

namespace grapes::tests {
namespace {

using namespace constants;

/// Air of 250 K over flat ground, without physics. `edit` changes a column's air and `exner` gives its ground's.
struct Plain final : io::Source {
  Grid shape;
  double dt;
  std::function<void(int, int, double, io::Air&)> edit = [](int, int, double, io::Air&) {};
  std::function<double(int j)> exner = [](int) { return 1; };
  dynamics::Options options;

  Plain(Grid grid, double step) : shape(std::move(grid)), dt(step) {}

  [[nodiscard]] Grid grid() const override { return shape; }
  [[nodiscard]] double time_step() const override { return dt; }
  [[nodiscard]] io::Ground ground(int /*i*/, int j) const override { return {0, exner(j), 250, 1}; }
  [[nodiscard]] io::Treatment treatment() const override { return {options, false}; }
  void column(int i, int j, std::span<const double> heights, std::span<io::Air> air) const override {
    for (std::size_t n = 0; n < heights.size(); ++n) {
      air[n] = {io::isothermal({250 / exner(j), exner(j)}, heights[n]).theta};
      edit(i, j, heights[n], air[n]);
    }
  }
};

Grid box(int nx, int ny, int nz, Periodic periodic) {
  return Grid::cartesian(nx, ny, even_levels(nz, 1e4), 1e3, 1e3, 0, periodic);
}

// Without the curvature v passes 1 m/s, and without the Coriolis force 10.
TEST(Dynamics, AZonalWindInGradientBalanceStaysSoOnTheSphereAtACourantNumberOfThree) {
  constexpr double speed = 150, south = 30, spacing = 0.5;
  Plain plain(Grid::regional(48, 48, even_levels(8, 1e4), south, spacing, spacing), 1200);
  const auto latitude = [=](int j) { return (south + (j + 0.5) * spacing) * radians_per_degree; };
  plain.edit = [=](int, int j, double, io::Air& air) { air.u = speed * std::cos(latitude(j)); };
  plain.exner = [=](int j) {
    return std::exp(speed * (speed / 2 + earth_rotation * earth_radius) * (0.45 - std::pow(std::sin(latitude(j)), 2)) /
                    (cp_dry * 250));
  };
  const io::Atmosphere start = io::build_atmosphere(plain);
  EXPECT_GT(start.weather.u(5, 5, 0) * start.dt / start.domain.grid.dx[5], 3);
  for (const Precision precision : precisions) {
    const io::Weather end = after(start, 12 * 3600, precision);
    EXPECT_LT(largest_magnitude(end.v), 0.1);
    EXPECT_LT(relative_difference(end.u, start.weather.u), 2e-3);
  }
}

TEST(Dynamics, ACurrentAlongYIsTheOneAlongXTurned) {
  io::Atmosphere along_x = start_of("density-current", Extent{37, 3, 16}), along_y = along_x;
  const auto turned = [](const Array& a) {
    return tabulate({a.extent.ny, a.extent.nx, a.extent.nz}, [&](int i, int j, int k) { return a(j, i, k); });
  };
  io::Domain& d = along_y.domain;
  io::Weather& w = along_y.weather;
  d.grid = Grid::cartesian(3, 37, d.grid.zeta, d.grid.dy, d.grid.dy, 0, {true, false});
  std::swap(w.u, w.v);
  for (Array* a : {&d.terrain, &d.skin_temperature, &d.emissivity, &d.theta_ref, &d.exner_ref, &w.u, &w.v, &w.w,
                   &w.theta, &w.pi, &w.rainfall, &w.heating, &w.outgoing_longwave, &w.ground_longwave})
    *a = turned(*a);
  for (Array& q : w.water) q = turned(q);
  const io::Weather x = after(along_x, 600), y = after(along_y, 600);
  EXPECT_GT(greatest(x.u), 15);
  EXPECT_LT(relative_difference(turned(y.v), x.u), 1e-5);
  EXPECT_LT(relative_difference(turned(y.theta), x.theta), 1e-5);
}

TEST(Dynamics, WaterGoesWithTheWindAndIsNeitherMadeNorNegative) {
  for (const Precision precision : precisions) {
    Plain plain(box(33, 21, 8, {true, true}), 100);
    plain.edit = [](int i, int j, double z, io::Air& air) {
      air.u = 33, air.v = -42;  // in ten steps, once round in x and twice in y
      air.water[io::vapour] = 1e-9 * miniapp::bubble(std::hypot(i - 16, j - 10, z / 1250 - 4) / 7);
      air.water[io::snow] = i > 5 && i < 12 && j < 6 ? 1e-9 : 0;
    };
    const io::Atmosphere start = io::build_atmosphere(plain);
    const auto model = miniapp::make_model(start, {}, precision);
    for (int step = 0; step < 10; ++step) model->step();
    const io::Weather end = model->weather();
    EXPECT_LT(relative_difference(end.water[io::vapour], start.weather.water[io::vapour]), 0.07);
    EXPECT_GE(least(end.water[io::snow]), 0);
    EXPECT_NEAR(greatest(end.water[io::snow]) / 1e-9, 1, 0.1);
    EXPECT_EQ(largest_magnitude(end.water[io::rain]), 0);
    const miniapp::WaterBudget budget = model->water_budget();
    EXPECT_GT(std::abs(budget.fixed) / budget.start, 1e-3);
    EXPECT_NEAR(budget.now / budget.start, 1, by_precision(precision, 1e-6, 1e-10));
  }
}

TEST(Dynamics, MoistAirRisesAsDryAirOfTheSameDensityDoesAlsoInAWind) {
  const auto rise = [](bool moist) {
    Plain plain(box(48, 1, 20, {true, true}), 40);
    plain.edit = [=](int i, int, double z, io::Air& air) {
      const double q = 1e-2 * miniapp::bubble(std::hypot((i - 12) / 8.0, (z - 4000) / 3000));
      air.u = 40;
      if (moist) {
        air.water[io::vapour] = q, air.water[io::cloud_water] = q / 4;
      } else {
        air.theta *= (1 + r_vapour / r_dry * q) / (1 + q + q / 4);
      }
    };
    return after(io::build_atmosphere(plain), 240).w;
  };
  EXPECT_GT(largest_magnitude(rise(false)), 0.1);
  EXPECT_LT(relative_difference(rise(true), rise(false)), 0.05);
}

TEST(Dynamics, OpenSidesLetADisturbanceOutAndTheBoundarysWaterIn) {
  Plain plain(box(40, 36, 6, {}), 60);
  plain.edit = [](int, int, double, io::Air& air) { air.u = 20, air.v = 10, air.water[io::vapour] = 1e-6; };
  io::Atmosphere start = io::build_atmosphere(plain);
  for (int n = 0; n < 20 * 18; ++n) {
    const int i = 10 + n % 20, j = 9 + n / 20;
    start.weather.theta(i, j, 3) += miniapp::bubble(std::hypot(i - 20, j - 18) / 8);
    start.weather.water[io::vapour](i, j, 2) = 0;
  }
  const auto model = miniapp::make_model(start, {}, Precision::double_);
  for (int step = 0; step < 90; ++step) model->step();
  const io::Weather end = model->weather();
  EXPECT_LT(largest_magnitude(end.w), 0.01);
  EXPECT_LT(relative_difference(end.water[io::vapour], Array({40, 36, 6}, 1e-6)), 0.01);
  const miniapp::WaterBudget budget = model->water_budget();
  EXPECT_GT(budget.inflow, 0.03 * budget.start);
  EXPECT_NEAR(budget.start + budget.inflow, budget.now, 1e-8 * budget.start);
}

TEST(Dynamics, DiffusionDampsAShearWaveAtItsRate) {
  Plain plain(box(4, 32, 16, {true, true}), 50);
  plain.options = {.sponge_base = 1, .horizontal_diffusion = 2000, .vertical_diffusion = 600};
  plain.edit = [](int, int j, double z, io::Air& air) { air.u = std::sin(pi * j / 16) * std::cos(pi * z / 1e4); };
  const io::Atmosphere start = io::build_atmosphere(plain);
  const double rate = 2000 * std::pow(pi / 16e3, 2) + 600 * std::pow(pi / 1e4, 2);
  EXPECT_NEAR(std::log(greatest(after(start, 2000).u) / greatest(start.weather.u)) / (-2000 * rate), 1, 0.01);
}

TEST(Dynamics, APoleAndAStepTooLongForTheDiffusionAreRefused) {
  const io::Atmosphere globe = io::build_atmosphere(Plain(Grid::global(12, 6, even_levels(4, 1e4)), 600));
  EXPECT_TRUE(fails_with<std::runtime_error>("pole", [&] { after(globe, 600); }));
  EXPECT_TRUE(ends_with(grapes("run --case globe"), 2, "does not cross the poles"));
  EXPECT_TRUE(ends_with(grapes("run --case density-current --dt 60"), 2, "at most 33.3 s"));
}

}  // namespace
}  // namespace grapes::tests
