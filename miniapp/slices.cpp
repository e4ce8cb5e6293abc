// The dry test cases, which do not vary along y.
#include <algorithm>
#include <utility>

#include "miniapp/bubble.hpp"
#include "miniapp/cases.hpp"

namespace grapes::miniapp {
namespace {

using namespace constants;

struct Slice {
  double length, lid;
  bool periodic = true;  ///< or between walls
  double wind = 0;
  io::Profile air, reference = air;
  std::function<double(double x)> terrain = [](double) { return 0; };
  std::function<double(double x, double z)> warmth = [](double, double) { return 0; };
  dynamics::Options options;
  /// The step that suits cells of this size. Finer ones get a shorter one, which still divides `seconds`.
  double dt, dx, dz, seconds;
};

class SliceSource final : public io::Source {
 public:
  SliceSource(Slice slice, Extent cells) : slice_(std::move(slice)), cells_(cells), dx_(slice_.length / cells.nx) {}

  [[nodiscard]] Grid grid() const override {
    return Grid::cartesian(cells_.nx, cells_.ny, even_levels(cells_.nz, slice_.lid), dx_, dx_, 0,
                           {slice_.periodic, true});
  }

  [[nodiscard]] double time_step() const override {
    const double scale = std::min({dx_ / slice_.dx, slice_.lid / cells_.nz / slice_.dz, 2.0});
    return slice_.seconds / std::round(slice_.seconds / (scale * slice_.dt));
  }

  [[nodiscard]] io::Ground ground(int i, int /*j*/) const override {
    const double height = slice_.terrain((i + 0.5) * dx_);
    const io::Level air = slice_.air(height);
    return {height, air.exner, air.theta * air.exner, 1};
  }

  void column(int /*i*/, int /*j*/, std::span<const double> heights, std::span<io::Air> air) const override {
    // θ′ is a mean over the layer, so that the kink of a tropopause looks the same wherever in a layer it falls.
    constexpr int samples = 8;
    const double depth = slice_.lid / cells_.nz;
    for (std::size_t n = 0; n < heights.size(); ++n) {
      air[n] = {.theta = slice_.reference(heights[n]).theta, .u = slice_.wind};
      for (int m = 0; m < samples; ++m) {
        const double z = heights[n] + depth * ((m + 0.5) / samples - 0.5);
        air[n].theta += (slice_.air(z).theta - slice_.reference(z).theta) / samples;
      }
    }
  }

  [[nodiscard]] double warmth(int i, int /*j*/, double z) const override { return slice_.warmth((i + 0.5) * dx_, z); }
  [[nodiscard]] io::Profile reference() const override { return slice_.reference; }
  [[nodiscard]] io::Treatment treatment() const override { return {slice_.options, false}; }

 private:
  Slice slice_;
  Extent cells_;
  double dx_;
};

std::unique_ptr<io::Source> make(Slice slice, Extent cells) {
  return std::make_unique<SliceSource>(std::move(slice), cells);
}

/// A buoyancy frequency of 0.01/s.
io::Profile stratified(double ground_theta) {
  return [=](double z) {
    constexpr double scale_height = gravity / 1e-4;
    return io::Level{ground_theta * std::exp(z / scale_height),
                     1 + gravity * scale_height / (cp_dry * ground_theta) * std::expm1(-z / scale_height)};
  };
}

/// 300 K at sea level, less 6.5 K/km up to 12 km.
io::Level standard(double z) {
  constexpr double lapse = 6.5e-3, tropopause = 12000;
  const double t = 300 - lapse * std::min(z, tropopause), exner = std::pow(t / 300, gravity / (cp_dry * lapse));
  return io::isothermal({t / exner, exner}, std::max(z - tropopause, 0.0));
}

std::unique_ptr<io::Source> rest_about(const io::Profile& reference, Extent cells) {
  return make({.length = 192e3,
               .lid = 18e3,
               .air = standard,
               .reference = reference,
               .terrain = [](double x) { return 3000 * std::exp(-std::pow((x - 96e3) / 12e3, 2)); },
               .dt = 30,
               .dx = 3000,
               .dz = 450,
               .seconds = 3600},
              cells);
}

}  // namespace

std::unique_ptr<io::Source> rest(Extent cells) { return rest_about(standard, cells); }

std::unique_ptr<io::Source> rest_isothermal(Extent cells) {
  return rest_about([](double z) { return io::isothermal({300, 1}, z); }, cells);
}

std::unique_ptr<io::Source> gravity_wave(Extent cells) {
  return make({.length = 300e3,
               .lid = 10e3,
               .wind = 20,
               .air = stratified(300),
               .warmth = [](double x,
                            double z) { return 0.01 * std::sin(pi * z / 10e3) / (1 + std::pow((x - 100e3) / 5e3, 2)); },
               .options = {.off_centring = 0.5, .sponge_base = 1},
               .dt = 6,
               .dx = 500,
               .dz = 500,
               .seconds = 3000},
              cells);
}

std::unique_ptr<io::Source> density_current(Extent cells) {
  const auto neutral = [](double z) { return io::Level{300, 1 - gravity * z / (cp_dry * 300)}; };
  return make(
      {.length = 25600,
       .lid = 6400,
       .periodic = false,
       .air = neutral,
       .warmth = [=](double x,
                     double z) { return -15 * bubble(std::hypot(x / 4000, (z - 3000) / 2000)) / neutral(z).exner; },
       .options = {.sponge_base = 1, .horizontal_diffusion = 75, .vertical_diffusion = 75, .rim_width = 0},
       .dt = 2,
       .dx = 100,
       .dz = 100,
       .seconds = 900},
      cells);
}

std::unique_ptr<io::Source> mountain_wave(Extent cells) {
  const auto ridges = [](double x) {
    return 250 * std::exp(-std::pow((x - 100e3) / 5e3, 2)) * std::pow(std::cos(pi * (x - 100e3) / 4e3), 2);
  };
  return make({.length = 200e3,
               .lid = 21e3,
               .wind = 10,
               .air = stratified(280),
               .terrain = ridges,
               .options = {.sponge_base = 12.0 / 21},
               .dt = 40,
               .dx = 500,
               .dz = 300,
               .seconds = 3600},
              cells);
}

}  // namespace grapes::miniapp
