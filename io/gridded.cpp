#include "io/gridded.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace grapes::io {
namespace {

using constants::cp_dry;
using constants::gravity;

int reflect(int index, int size) {
  const int folded = index % (2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

/// θ at height z above a level that has `theta` and `exner` at `base`. Temperature falls by 6.5 K/km to a tropopause at
/// 205 K or 16 km, and is constant from there.
double theta_aloft(double z, double base, double theta, double exner) {
  constexpr double lapse = 6.5e-3;
  const double t_base = theta * exner;
  const double cooling_depth = std::max(std::min({z - base, (t_base - 205) / lapse, 16000 - base}), 0.0);
  const double t = t_base - lapse * cooling_depth;
  const double isothermal_depth = z - base - cooling_depth;
  return t / (exner * std::pow(t / t_base, gravity / (cp_dry * lapse)) *
              std::exp(-gravity * isothermal_depth / (cp_dry * t)));
}

class Tiled final : public Source {
 public:
  Tiled(Gridded data, Extent cells) : data_(std::move(data)), own_(data_.height.extent), cells_(cells) {}

  [[nodiscard]] Grid grid() const override {
    Grid grid = Grid::cartesian(cells_.nx, cells_.ny, stretched_levels(cells_.nz, model_lid), data_.dx, data_.dy, 0);
    for (int j = 0; j < cells_.ny; ++j) grid.coriolis[j] = data_.coriolis[reflect(j, own_.ny)];
    return grid;
  }

  /// Six seconds a kilometre, as WRF advises, but no more than one sub-step of the microphysics.
  [[nodiscard]] double time_step() const override {
    const double step = std::min(6e-3 * std::min(data_.dx, data_.dy), 120.0);
    return step > 10 ? std::round(step / 5) * 5 : step;
  }

  [[nodiscard]] Ground ground(int column, int row) const override {
    const int i = reflect(column, own_.nx), j = reflect(row, own_.ny);
    const double depth = data_.height(i, j, 0) - data_.terrain(i, j);
    const double exner = exner_of(data_.pressure(i, j, 0)) + gravity * depth / (cp_dry * data_.theta(i, j, 0));
    return {data_.terrain(i, j), exner, data_.skin_temperature(i, j), data_.emissivity(i, j)};
  }

  void column(int column, int row, std::span<const double> heights, std::span<Air> air) const override {
    const int i = reflect(column, own_.nx), j = reflect(row, own_.ny), top = own_.nz - 1;
    int k = 0;
    for (std::size_t n = 0; n < heights.size(); ++n) {
      const double z = heights[n];
      while (k + 1 < top && data_.height(i, j, k + 1) < z) ++k;
      const double low = data_.height(i, j, k), high = data_.height(i, j, k + 1);
      const double weight = std::clamp((z - low) / (high - low), 0.0, 1.0);
      const auto at = [&](const Array& field) { return std::lerp(field(i, j, k), field(i, j, k + 1), weight); };
      Air& here = air[n] = {at(data_.theta), at(data_.u), at(data_.v), at(data_.w)};
      for (int c = 0; c < water_classes; ++c) here.water[c] = at(data_.water[c]);

      if (z < low) here.theta -= 3.3e-3 * (low - z);
      if (z > high) {
        here.theta = theta_aloft(z, high, here.theta, exner_of(data_.pressure(i, j, top)));
        const double decay = std::exp((high - z) / 1500), moisture = here.water[vapour];
        here.w *= decay;
        here.water = {std::max(moisture * decay, std::min(moisture, 3e-6))};
      }
    }
  }

 private:
  Gridded data_;
  Extent own_, cells_;
};

}  // namespace

void settle(Gridded& data, const Hdf5Reader& file) {
  const Extent n = data.height.extent;
  if (n.nz < 2) file.fail("has fewer than two levels");
  for (int k = 1; k < n.nz; ++k) {
    for (int j = 0; j < n.ny; ++j) {
      for (int i = 0; i < n.nx; ++i) {
        if (data.height(i, j, k) <= data.height(i, j, k - 1)) {
          file.fail(fmt::format("height does not rise from the level below at (i, j, k) = ({}, {}, {})", i, j, k));
        }
      }
    }
  }

  int clipped = 0;
  for (Array& water : data.water) {
    for (double& q : water.values) {
      if (q < 0) q = 0, ++clipped;
    }
  }
  if (clipped > 0) data.notes.push_back(fmt::format("{} negative mixing ratios set to 0", clipped));
  if (const double top = data.height(0, 0, n.nz - 1); top < 0.9 * model_lid) {
    data.notes.push_back(fmt::format("a standard atmosphere added above {:.1f} km", top / 1000));
  }
}

std::unique_ptr<Source> tile(Gridded data, Extent cells) { return std::make_unique<Tiled>(std::move(data), cells); }

}  // namespace grapes::io
