// A warm bubble on a periodic plane with cells of 1 km, in Weisman and Klemp's (1982) environment or another.
#include <algorithm>

#include "miniapp/bubble.hpp"
#include "miniapp/cases.hpp"

namespace grapes::miniapp {
namespace {

io::Air weisman_klemp(double z, double exner) {
  constexpr double tropopause = 12000;
  const double rise = std::pow(std::min(z / tropopause, 1.0), 1.25);
  const double theta =
      (300 + 43 * rise) * std::exp(constants::gravity * std::max(z - tropopause, 0.0) / (constants::cp_dry * 213));
  const double vapour = (1 - 0.75 * rise) * io::saturation(theta * exner, io::pressure_of(exner));
  return {.theta = theta, .u = 30 * std::tanh(z / 3000), .water = {std::min(vapour, 14e-3)}};
}

class Supercell final : public io::Source {
 public:
  Supercell(io::Sounding environment, Extent cells) : environment_(std::move(environment)), cells_(cells) {}

  [[nodiscard]] Grid grid() const override {
    return Grid::cartesian(cells_.nx, cells_.ny, even_levels(cells_.nz, io::model_lid), spacing, spacing, 0,
                           {true, true});
  }

  [[nodiscard]] double time_step() const override { return 12; }

  [[nodiscard]] io::Ground ground(int /*i*/, int /*j*/) const override {
    const double height = environment_.ground(), exner = environment_.exner(height);
    return {height, exner, environment_.air(height).theta * exner, 0.98};
  }

  void column(int /*i*/, int /*j*/, std::span<const double> heights, std::span<io::Air> air) const override {
    std::transform(heights.begin(), heights.end(), air.begin(), [&](double z) { return environment_.air(z); });
  }

  /// Storms mostly drift east, so the bubble starts in the west.
  [[nodiscard]] double warmth(int i, int j, double z) const override {
    const double x = spacing * (i + 0.5 - std::min(cells_.nx / 2.0, 20.0)), y = spacing * (j + 0.5 - cells_.ny / 2.0);
    return 2 * bubble(std::hypot(x / 10e3, y / 10e3, (z - environment_.ground()) / 1400 - 1));
  }

  /// Vertical diffusion would wear away the shear that the storms live on.
  [[nodiscard]] io::Treatment treatment() const override { return {{.horizontal_diffusion = 500}}; }

 private:
  static constexpr double spacing = 1000;
  io::Sounding environment_;
  Extent cells_;
};

}  // namespace

std::unique_ptr<io::Source> supercell_in(io::Sounding environment, Extent cells) {
  return std::make_unique<Supercell>(std::move(environment), cells);
}

std::unique_ptr<io::Source> supercell(Extent cells) {
  return supercell_in({0, constants::reference_pressure, weisman_klemp}, cells);
}

}  // namespace grapes::miniapp
