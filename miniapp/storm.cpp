// The default case: deep mixed-phase convection over mountains, on cells of 0.03 degrees.
#include <algorithm>
#include <optional>

#include "miniapp/cases.hpp"
#include "miniapp/noise.hpp"

namespace grapes::miniapp {
namespace {

using namespace constants;

/// A parabola that is 1 midway between `base` and `top`, and 0 outside them.
double bump(double z, double base, double top) {
  return z > base && z < top ? 4 * (z - base) * (top - z) / ((top - base) * (top - base)) : 0;
}

/// Weisman and Klemp's (1982) sounding, with a rise of θ that is quadratic so that its pressure has a closed form.
io::Level background_at(double z) {
  constexpr double tropopause = 12000, ground = 300, aloft = 343, linear = 2.4e-3;
  constexpr double quadratic = (aloft - ground - linear * tropopause) / (tropopause * tropopause);
  const auto at = [](double height) { return ground + height * (linear + quadratic * height); };
  const double depth = std::min(z, tropopause), theta = at(depth);
  const double exner =
      1 - gravity / cp_dry * depth / 6 * (1 / ground + 4 / at(depth / 2) + 1 / theta);  // Simpson's rule
  return z > tropopause ? io::isothermal({theta, exner}, z - tropopause) : io::Level{theta, exner};
}

class Storm final : public io::Source {
 public:
  Storm(Extent cells, std::optional<io::Sounding> environment) : cells_(cells), environment_(std::move(environment)) {}

  [[nodiscard]] Grid grid() const override {
    constexpr double spacing = 0.03, centre = 30, widest = 100;
    const double dlat = std::min(spacing, widest / cells_.ny);
    return Grid::regional(cells_.nx, cells_.ny, stretched_levels(cells_.nz, io::model_lid),
                          centre - dlat * cells_.ny / 2, spacing, dlat);
  }

  [[nodiscard]] double time_step() const override { return 30; }

  [[nodiscard]] io::Ground ground(int i, int j) const override {
    const double height = terrain(i, j);
    const io::Level air = background(height);
    const double moist = environment_ ? 0 : -9e-4 * std::expm1(-height / 2700);  // vapour makes the air below lighter
    return {height, air.exner + moist, air.theta * air.exner + 1.5 + noise(i, j, 1), 0.96 + 0.02 * noise(i, j, 2)};
  }

  void column(int i, int j, std::span<const double> heights, std::span<io::Air> air) const override {
    const double ground = terrain(i, j);
    // From 0 under a thin anvil to 1 in the core of a cell.
    const double cells =
        std::sin(0.21 * i + 1.5 * std::sin(0.047 * j) + 1) * std::sin(0.17 * j + 1.2 * std::sin(0.059 * i) + 1);
    const double vigour = std::clamp(0.5 + 0.45 * cells + 0.04 * noise(i, j, 3), 0.0, 1.0);
    const auto beyond = [&](double threshold) { return std::max(vigour - threshold, 0.0) / (1 - threshold); };
    const double cloud_base = ground + 900, cloud_top = std::max(cloud_base + 1500, 5000 + 4500 * vigour);
    const double gust_u = noise(i, j, 4), gust_v = noise(i, j, 5), warmth = 0.1 * noise(i, j, 6);

    for (std::size_t n = 0; n < heights.size(); ++n) {
      const double z = heights[n], core = beyond(0.5) * bump(z, cloud_base, 13000), shear = z / (std::abs(z) + 5000);
      const double boundary_layer = std::clamp(1 - (z - ground) / 1500, 0.0, 1.0);
      const io::Level background = this->background(z);
      const io::Air around = environment_ ? environment_->air(z) : io::Air{.u = 3 + 22 * shear, .v = 2 + 4 * shear};
      io::Air& here = air[n];
      here.theta =
          background.theta + 1.5 * core + boundary_layer * (warmth - 2 * beyond(0.3));  // a cold pool under the rain
      here.u = around.u + 0.5 * gust_u * boundary_layer;
      here.v = around.v + 3 * cells * (boundary_layer - core) + 0.5 * gust_v * boundary_layer;
      here.w = 3 * core;
      here.water[io::cloud_water] = 1.4e-3 * beyond(0.3) * bump(z, cloud_base, cloud_top);
      here.water[io::cloud_ice] = (3e-5 + 2e-4 * vigour) * bump(z, 6500, 12000 + 2000 * vigour);
      here.water[io::rain] = 3e-3 * beyond(0.25) * bump(z, -3000, 5500);
      here.water[io::snow] = (1e-4 + 1e-3 * vigour) * bump(z, 3200, 11500);
      here.water[io::graupel] = 3.5e-3 * beyond(0.55) * bump(z, 2500, 11000);

      const double t = here.theta * background.exner;
      const double p = reference_pressure * std::pow(background.exner, cp_dry / r_dry);
      const bool liquid = here.water[io::cloud_water] > 0, frozen = t < freezing_point;
      const double humidity =
          liquid ? 1.002
                 : (frozen && here.water[io::cloud_ice] + here.water[io::snow] > 0 ? 0.93 + 0.16 * vigour
                                                                                   : clear_humidity);
      here.water[io::vapour] = humidity * io::saturation(t, p, frozen && !liquid);
      if (environment_ && humidity == clear_humidity) here.water[io::vapour] = around.water[io::vapour];
      if (z > 14000) here.water[io::vapour] = std::min(here.water[io::vapour], 4e-6);
    }
  }

 private:
  static constexpr double clear_humidity = 0.75;

  [[nodiscard]] io::Level background(double z) const {
    return environment_ ? io::Level{environment_->air(z).theta, environment_->exner(z)} : background_at(z);
  }

  /// Ranges up to 5.5 km, cut by ridges whose slopes reach 0.5.
  static double terrain(int i, int j) {
    const double range = std::pow(0.5 + 0.5 * std::sin(0.031 * i + 0.4) * std::cos(0.023 * j - 0.9), 2);
    const double ridges = std::sin(0.93 * i + 0.35 * j + 2 * std::sin(0.11 * j)) * std::cos(0.41 * j - 0.19 * i);
    return 50 + range * (3900 + 1450 * ridges) + 40 * noise(i, j, 0);
  }

  Extent cells_;
  std::optional<io::Sounding> environment_;
};

}  // namespace

std::unique_ptr<io::Source> storm(Extent cells) { return std::make_unique<Storm>(cells, std::nullopt); }

std::unique_ptr<io::Source> storm_in(io::Sounding environment, Extent cells) {
  return std::make_unique<Storm>(cells, std::move(environment));
}

}  // namespace grapes::miniapp
