// The model's state on the host, or one rank's part of it: what a case or a file gives, and what an output takes.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/constants.hpp"
#include "core/grid.hpp"
#include "dynamics/options.hpp"
#include "io/air.hpp"
#include "io/range.hpp"

namespace grapes::io {

enum Water { vapour, cloud_water, cloud_ice, rain, snow, graupel };
using dynamics::water_classes;
inline constexpr std::array<const char*, water_classes> water_names = {"qv", "qc", "qi", "qr", "qs", "qg"};

/// Degrees of each column and row of the whole grid. Both are empty if the grid has no place on the Earth.
struct Coordinates {
  std::vector<double> longitudes, latitudes;
};

/// What does not change during a run.
struct Domain {
  Grid grid;
  Array terrain, skin_temperature, emissivity;
  Array theta_ref, exner_ref;  ///< at cell centres
  Array boundary;              ///< what the rim is relaxed to, in the order of dynamics/options.hpp
  Array ozone;                 ///< kg/kg; empty for the radiation's own profile
  Coordinates coordinates;
};

/// How a case is to be run.
struct Treatment {
  dynamics::Options dynamics;
  bool physics = true;  ///< microphysics and radiation
};

/// What does. Units are SI, except where named.
struct Weather {
  Array u, v, w;                                      ///< on the faces and interfaces normal to them
  Array theta;                                        ///< θ′, on interfaces
  Array pi;                                           ///< π′, at centres
  std::array<Array, water_classes> water;             ///< mixing ratios, at centres
  Array rainfall;                                     ///< since the start [kg/m2]
  Array heating, outgoing_longwave, ground_longwave;  ///< of the last radiation call: K/day, W/m2, W/m2
  Array reflectivity;                                 ///< dBZ; only for output
  std::int64_t steps = 0;
  double seconds = 0;
};

struct Atmosphere {
  Domain domain;
  Weather weather;
  double dt = 0;  ///< the step that suits it
  Treatment treatment;
};

/// Makes the present state the boundary data.
void hold_boundary(Atmosphere& atmosphere);

/// What an atmosphere can hold. The limits catch fill values and wrong units, not rare weather.
namespace plausible {
inline constexpr Range terrain{-1000, 10000, "m"}, height{-1500, 150000, "m"};
inline constexpr Range pressure{1e-3, 120000, "Pa"}, theta{150, 50000, "K"}, temperature{100, 400, "K"};
inline constexpr Range wind{-400, 400, "m/s"}, water{-1e-3, 0.2, "kg/kg"}, fraction{0, 1};
inline constexpr Range theta_prime{-500, 500, "K"}, exner_prime{-0.5, 0.5};
inline constexpr Range spacing{1e-2, 1e7, "m"}, coriolis{-1e-2, 1e-2, "1/s"};
}  // namespace plausible

}  // namespace grapes::io
