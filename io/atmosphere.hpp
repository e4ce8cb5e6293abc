// The model's whole state on the host: what a case or a file gives, and what an output takes.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/constants.hpp"
#include "core/grid.hpp"
#include "dynamics/options.hpp"

namespace grapes::io {

enum Water { vapour, cloud_water, cloud_ice, rain, snow, graupel };
using dynamics::water_classes;
inline constexpr std::array<const char*, water_classes> water_names = {"qv", "qc", "qi", "qr", "qs", "qg"};

/// What does not change during a run.
struct Domain {
  Grid grid;
  Array terrain, skin_temperature, emissivity;
  Array theta_ref, exner_ref;  ///< at cell centres
  Array boundary;              ///< what the rim is relaxed to, in the order of dynamics/options.hpp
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

inline double exner_of(double pressure) {
  return std::pow(pressure / constants::reference_pressure, constants::r_dry / constants::cp_dry);
}

inline double pressure_of(double exner) {
  return constants::reference_pressure * std::pow(exner, constants::cp_dry / constants::r_dry);
}

}  // namespace grapes::io
