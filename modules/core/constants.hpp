// Physical constants of the model, in SI units. A scheme that fixes its own value keeps it in its own folder.
#pragma once

#include <numbers>

namespace grapes::constants {

inline constexpr double pi = std::numbers::pi;
inline constexpr double radians_per_degree = pi / 180;
inline constexpr double seconds_per_day = 86400;

inline constexpr double gravity = 9.81;
inline constexpr double earth_radius = 6371000;
inline constexpr double earth_rotation = 7.292e-5;

inline constexpr double r_dry = 287;
inline constexpr double r_vapour = 461.6;
inline constexpr double cp_dry = 1004.5;
inline constexpr double cv_dry = cp_dry - r_dry;
inline constexpr double reference_pressure = 1e5;
inline constexpr double freezing_point = 273.15;

}  // namespace grapes::constants
