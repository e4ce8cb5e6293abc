// Formulas for air on the host, which the cases and the readers share.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/constants.hpp"

namespace grapes::io {

/// std::lerp, without its branches.
inline double mix(double a, double b, double share) { return a + share * (b - a); }

inline double exner_of(double pressure) {
  return std::pow(pressure / constants::reference_pressure, constants::r_dry / constants::cp_dry);
}

inline double pressure_of(double exner) {
  return constants::reference_pressure * std::pow(exner, constants::cp_dry / constants::r_dry);
}

/// Tetens's vapour pressure at saturation, over water or over ice.
inline double saturation_pressure(double t, bool ice = false) {
  return 610.78 * std::exp((ice ? 21.875 : 17.27) * (t - constants::freezing_point) / (t - (ice ? 7.66 : 35.86)));
}

/// Of vapour whose own pressure is `e`, which counts for half of `p` at most.
inline double mixing_ratio_of(double e, double p) {
  return constants::r_dry / constants::r_vapour * e / std::max(p - e, e);
}

inline double saturation(double t, double p, bool ice = false) {
  return mixing_ratio_of(saturation_pressure(t, ice), p);
}

/// The temperature, or θ, of dry air that is as dense as air with this vapour and condensate.
inline double density_temperature(double t, double vapour, double condensate = 0) {
  return t * (1 + constants::r_vapour / constants::r_dry * vapour) / (1 + vapour + condensate);
}

/// Dry air in hydrostatic balance.
struct Level {
  double theta, exner;
};

/// The air `depth` above `base`, if temperature does not change.
inline Level isothermal(const Level& base, double depth) {
  const double growth = std::exp(constants::gravity * depth / (constants::cp_dry * base.theta * base.exner));
  return {base.theta * growth, base.exner / growth};
}

/// The air at height z over data that ends with `top` at `base`. Temperature falls by 6.5 K/km to a tropopause at 205 K
/// or 16 km, and is constant from there.
inline Level continued_aloft(double z, double base, const Level& top) {
  constexpr double lapse = 6.5e-3;
  const double t_base = top.theta * top.exner;
  const double cooling_depth = std::max(std::min({z - base, (t_base - 205) / lapse, 16000 - base}), 0.0);
  const double t = t_base - lapse * cooling_depth;
  const double exner = top.exner * std::pow(t / t_base, constants::gravity / (constants::cp_dry * lapse));
  return isothermal({t / exner, exner}, z - base - cooling_depth);
}

/// Vapour `depth` above the last that is known: it decays to the stratosphere's.
inline double vapour_aloft(double last, double depth) {
  return std::max(last * std::exp(-depth / 1500), std::min(last, 3e-6));
}

/// K/m by which θ falls on the way down, where there is no air.
inline constexpr double underground_stability = 3.3e-3;

}  // namespace grapes::io
