// Where an initial state comes from. A case or a reader only describes columns of air; the reference state, the
// staggering and the balance are made once, here, for all of them.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/atmosphere.hpp"

namespace grapes::io {

inline constexpr double model_lid = 20000;
inline constexpr int default_levels = 50;

struct Air {
  double theta = 0, u = 0, v = 0, w = 0;
  std::array<double, water_classes> water{};
  double ozone = 0;
};

struct Ground {
  double height, exner, temperature, emissivity;
};

/// A function of the height above sea level.
using Profile = std::function<Level(double z)>;

/// Columns are asked for from several threads at once.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual Grid grid() const = 0;
  [[nodiscard]] virtual double time_step() const = 0;
  [[nodiscard]] virtual Ground ground(int i, int j) const = 0;

  /// The air at rising `heights` above sea level. Below the ground, θ must go on at a plausible lapse rate.
  virtual void column(int i, int j, std::span<const double> heights, std::span<Air> air) const = 0;

  /// θ to add to that of `column`. It is sampled where the model holds θ, so a bubble is not smoothed.
  [[nodiscard]] virtual double warmth(int /*i*/, int /*j*/, double /*z*/) const { return 0; }

  /// The reference state. If it is left empty, it is the mean of the columns.
  [[nodiscard]] virtual Profile reference() const { return {}; }
  [[nodiscard]] virtual Treatment treatment() const { return {}; }
  [[nodiscard]] virtual Coordinates coordinates() const { return {}; }
  [[nodiscard]] virtual bool has_ozone() const { return false; }
};

/// The source on the model's grid, in hydrostatic balance, with no net flow through its sides, and with its own state
/// as the boundary data. A rank asks only for its own columns, and gets the very numbers that a single process has
/// there.
Atmosphere build_atmosphere(const Source& source, Split split = {});

}  // namespace grapes::io
