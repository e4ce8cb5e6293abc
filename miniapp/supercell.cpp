// A warm bubble in Weisman and Klemp's (1982) environment, with cells of 1 km on a periodic plane.
#include <algorithm>

#include "miniapp/cases.hpp"
#include "miniapp/profiles.hpp"

namespace grapes::miniapp {
namespace {

using namespace constants;

constexpr double spacing = 1000, tropopause = 12000;

double rise(double z) { return std::pow(std::clamp(z / tropopause, 0.0, 1.0), 1.25); }

double theta_at(double z) {
  return (300 + 43 * rise(z)) * std::exp(gravity * std::max(z - tropopause, 0.0) / (cp_dry * 213));
}

double vapour_at(double z, double exner) {
  return std::min((1 - 0.75 * rise(z)) * saturation(theta_at(z) * exner, io::pressure_of(exner)), 14e-3);
}

class Supercell final : public io::Source {
 public:
  /// The humidity needs the pressure, and the pressure the humidity, so they are found together from the ground up.
  explicit Supercell(Extent cells) : cells_(cells) {
    double exner = 1;
    for (int n = 0; n * step <= io::model_lid + step; ++n) {
      const double q = vapour_.emplace_back(vapour_at(n * step, exner));
      exner -= gravity * step * (1 + q) / (cp_dry * theta_at((n + 0.5) * step) * (1 + r_vapour / r_dry * q));
    }
  }

  [[nodiscard]] Grid grid() const override {
    return Grid::cartesian(cells_.nx, cells_.ny, even_levels(cells_.nz, io::model_lid), spacing, spacing, 0,
                           {true, true});
  }

  [[nodiscard]] double time_step() const override { return 12; }
  [[nodiscard]] io::Ground ground(int /*i*/, int /*j*/) const override { return {0, 1, 300, 0.98}; }

  void column(int /*i*/, int /*j*/, std::span<const double> heights, std::span<io::Air> air) const override {
    for (std::size_t n = 0; n < heights.size(); ++n) {
      const double z = std::clamp(heights[n], 0.0, io::model_lid);
      const auto below = static_cast<std::size_t>(z / step);
      air[n] = {.theta = theta_at(heights[n]), .u = 30 * std::tanh(z / 3000)};
      air[n].water[io::vapour] = std::lerp(vapour_[below], vapour_[below + 1], z / step - static_cast<double>(below));
    }
  }

  /// The storms drift east, so the bubble starts in the west.
  [[nodiscard]] double warmth(int i, int j, double z) const override {
    const double x = spacing * (i + 0.5 - std::min(cells_.nx / 2.0, 20.0)), y = spacing * (j + 0.5 - cells_.ny / 2.0);
    return 2 * bubble(std::hypot(x / 10e3, y / 10e3, z / 1400 - 1));
  }

  /// Vertical diffusion would wear away the shear that the storms live on.
  [[nodiscard]] io::Treatment treatment() const override { return {{.horizontal_diffusion = 500}}; }

 private:
  static constexpr double step = 10;
  Extent cells_;
  std::vector<double> vapour_;
};

}  // namespace

std::unique_ptr<io::Source> supercell(Extent cells) { return std::make_unique<Supercell>(cells); }

}  // namespace grapes::miniapp
