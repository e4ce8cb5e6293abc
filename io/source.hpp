// Where an initial state comes from. A case or a reader only describes columns of air; the reference state, the
// staggering and the balance are made once, here, for all of them.
#pragma once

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
};

struct Ground {
  double height, exner, temperature, emissivity;
};

/// Columns are asked for from several threads at once.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual Grid grid() const = 0;
  [[nodiscard]] virtual double time_step() const = 0;
  [[nodiscard]] virtual Ground ground(int i, int j) const = 0;

  /// The air at rising `heights` above sea level. Below the ground, θ must go on at a plausible lapse rate.
  virtual void column(int i, int j, std::span<const double> heights, std::span<Air> air) const = 0;
};

/// The source on the model's grid, in hydrostatic balance about the mean of its columns, and with no net flow through
/// its sides, which are closed.
Atmosphere build_atmosphere(const Source& source);

}  // namespace grapes::io
