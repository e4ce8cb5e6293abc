// A window of a file as whole, checked columns: whatever the format, and whatever it lacked.
#pragma once

#include "io/atmosphere.hpp"
#include "io/catalogue.hpp"

namespace grapes::io {

/// Everything is at cell centres, with level 0 lowest, in SI units. Levels under the ground continue the air above
/// them.
struct Gridded {
  Array terrain, skin_temperature, emissivity;
  Array height, pressure, theta, u, v, w;
  std::array<Array, water_classes> water;
  Array ozone;  ///< kg/kg; empty if the file has none
  /// The level whose pressure the balanced state keeps. For a model's own state, with θ, it is the lowest. In an
  /// analysis it is in mid-troposphere, as the lowest heights and temperatures need not fit each other.
  int anchor = 0;
  std::vector<std::string> notes;  ///< what was filled in or clipped, for the user
};

/// The most 3-D arrays that `gather` holds at one time.
inline constexpr int gathered_fields = 18;

/// Throws InputError for a variable that is absent and has no safe stand-in, or for a bad value above the ground.
/// Every rank must call it.
Gridded gather(const Catalogue& file, const Reading& reading);

}  // namespace grapes::io
