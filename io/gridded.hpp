// Another model's state as a Source: interpolated in height, continued above its top, and tiled to any size.
#pragma once

#include <memory>

#include "io/hdf5_reader.hpp"
#include "io/source.hpp"

namespace grapes::io {

/// What a reader makes of a file. Everything is at cell centres, with level 0 lowest, in SI units.
struct Gridded {
  double dx = 0, dy = 0;
  std::vector<double> coriolis;  ///< by row
  Array terrain, skin_temperature, emissivity;
  Array height, pressure, theta, u, v, w;
  std::array<Array, water_classes> water;
  std::vector<std::string> notes;  ///< what was filled in or clipped, for the user
};

/// What an atmosphere can hold. The limits catch fill values and wrong units, not rare weather.
namespace plausible {
inline constexpr Range terrain{-1000, 10000, "m"}, height{-1000, 150000, "m"};
inline constexpr Range pressure{1e-3, 120000, "Pa"}, theta{150, 50000, "K"}, temperature{100, 400, "K"};
inline constexpr Range wind{-400, 400, "m/s"}, water{-1e-3, 0.2, "kg/kg"}, fraction{0, 1};
inline constexpr Range theta_prime{-500, 500, "K"}, exner_prime{-0.5, 0.5};
inline constexpr Range spacing{1e-2, 1e7, "m"}, coriolis{-1e-2, 1e-2, "1/s"};
}  // namespace plausible

/// Checks what a reader cannot check value by value, and clips negative water. Errors name `file`.
void settle(Gridded& data, const Hdf5Reader& file);

/// `data` reflected about its edges until it covers `cells`, or cropped to that. The winds keep their direction in a
/// reflected tile, so that they do not collide at the seams.
std::unique_ptr<Source> tile(Gridded data, Extent cells);

}  // namespace grapes::io
