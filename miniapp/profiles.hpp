// Formulas that the built-in cases share.
#pragma once

#include <cmath>

#include "io/source.hpp"

namespace grapes::miniapp {

/// Tetens's mixing ratio at saturation, over water or over ice.
inline double saturation(double t, double p, bool ice = false) {
  using namespace constants;
  const double e = 610.78 * std::exp((ice ? 21.875 : 17.27) * (t - freezing_point) / (t - (ice ? 7.66 : 35.86)));
  return r_dry / r_vapour * e / (p - e);
}

/// The air `depth` above `base`, if temperature does not change.
inline io::Level isothermal(const io::Level& base, double depth) {
  const double growth = std::exp(constants::gravity * depth / (constants::cp_dry * base.theta * base.exner));
  return {base.theta * growth, base.exner / growth};
}

/// Falls as cos² from 1 at the centre of a bubble to 0 at a `radius` of 1.
inline double bubble(double radius) { return radius < 1 ? (1 + std::cos(constants::pi * radius)) / 2 : 0; }

}  // namespace grapes::miniapp
