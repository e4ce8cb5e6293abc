#include "io/interpolated.hpp"

#include <utility>

namespace grapes::io {
namespace {

/// The bilinear blend of the four columns around one place.
class Blend {
 public:
  Blend(const Placement& p, int i, int j)
      : i_(static_cast<int>(p.x(i, j))), j_(static_cast<int>(p.y(i, j))), s_(p.x(i, j) - i_), t_(p.y(i, j) - j_) {}

  double operator()(const Array& field, int k = 0) const {
    const auto row = [&](int j) { return s_ > 0 ? mix(field(i_, j, k), field(i_ + 1, j, k), s_) : field(i_, j, k); };
    return t_ > 0 ? mix(row(j_), row(j_ + 1), t_) : row(j_);
  }

 private:
  int i_, j_;
  double s_, t_;
};

class Interpolated final : public Source {
 public:
  Interpolated(Gridded data, Placement placement)
      : data_(std::move(data)), placement_(std::move(placement)), top_(data_.height.extent.nz - 1) {}

  [[nodiscard]] Grid grid() const override { return placement_.grid; }
  [[nodiscard]] Coordinates coordinates() const override { return {placement_.longitudes, placement_.latitudes}; }
  [[nodiscard]] bool has_ozone() const override { return !data_.ozone.values.empty(); }

  /// Six seconds a kilometre, as WRF advises, but no more than one sub-step of the microphysics.
  [[nodiscard]] double time_step() const override {
    const Grid& grid = placement_.grid;
    const double step = std::min(6e-3 * std::min(grid.dx[grid.extent.ny / 2], grid.dy), 120.0);
    return step > 10 ? std::round(step / 5) * 5 : step;
  }

  /// The pressure comes down from the anchor, through the air that the model will have.
  [[nodiscard]] Ground ground(int i, int j) const override {
    const Blend blend(placement_, i, j);
    const auto theta = [&](int k) {
      double condensate = 0;
      for (int c = cloud_water; c < water_classes; ++c) condensate += blend(data_.water[c], k);
      return density_temperature(blend(data_.theta, k), blend(data_.water[vapour], k), condensate);
    };
    const double height = blend(data_.terrain);
    int k = data_.anchor;
    while (k < top_ && blend(data_.height, k) < height) ++k;
    double exner = exner_of(blend(data_.pressure, k)), z = blend(data_.height, k), above = theta(k);
    for (; z > height; --k) {
      const double level = k > 0 ? blend(data_.height, k - 1) : height, next = std::max(level, height);
      const double below = k > 0 ? mix(above, theta(k - 1), (z - next) / (z - level)) : above;
      exner += 2 * constants::gravity * (z - next) / (constants::cp_dry * (above + below));
      z = next, above = below;
    }
    return {height, exner, blend(data_.skin_temperature), blend(data_.emissivity)};
  }

  void column(int i, int j, std::span<const double> heights, std::span<Air> air) const override {
    const Blend blend(placement_, i, j);
    const double turn = placement_.turn.values.empty() ? 0 : placement_.turn(i, j), cos = std::cos(turn),
                 sin = std::sin(turn);
    const auto level = [&](int k) {
      const double u = blend(data_.u, k), v = blend(data_.v, k);
      Air here{blend(data_.theta, k), u * cos - v * sin, u * sin + v * cos, blend(data_.w, k)};
      for (int c = 0; c < water_classes; ++c) here.water[c] = blend(data_.water[c], k);
      if (has_ozone()) here.ozone = blend(data_.ozone, k);
      return here;
    };
    int k = 0;
    Air below = level(0), above = level(1);
    double low = blend(data_.height, 0), high = blend(data_.height, 1);
    for (std::size_t n = 0; n < heights.size(); ++n) {
      const double z = heights[n];
      for (; k + 1 < top_ && high < z; ++k)
        below = std::exchange(above, level(k + 2)), low = std::exchange(high, blend(data_.height, k + 2));
      const double weight = std::clamp((z - low) / (high - low), 0.0, 1.0);
      const auto at = [&](double Air::*field) { return mix(below.*field, above.*field, weight); };
      Air& here = air[n] = {at(&Air::theta), at(&Air::u), at(&Air::v), at(&Air::w), {}, at(&Air::ozone)};
      for (int c = 0; c < water_classes; ++c)
        here.water[c] = std::max(mix(below.water[c], above.water[c], weight), 0.0);

      if (z < low) here.theta -= underground_stability * (low - z);
      if (z > high) {
        here.theta = continued_aloft(z, high, {here.theta, exner_of(blend(data_.pressure, top_))}).theta;
        here.w *= std::exp((high - z) / 1500);
        here.water = {vapour_aloft(here.water[vapour], z - high)};
      }
    }
  }

 private:
  Gridded data_;
  Placement placement_;
  int top_;
};

}  // namespace

std::unique_ptr<Source> interpolated(Gridded data, Placement placement) {
  return std::make_unique<Interpolated>(std::move(data), std::move(placement));
}

}  // namespace grapes::io
