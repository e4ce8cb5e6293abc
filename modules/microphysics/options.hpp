// The options of the microphysics. Needs no Kokkos.
#pragma once

#include "core/variant.hpp"

namespace grapes::microphysics {

inline constexpr int fewest_levels = 4, most_levels = 256;

struct Options {
  bool hail = false;       ///< the third precipitating class is hail rather than graupel
  bool rain_flush = true;  ///< zero the rounding residues of used-up rain, which the next step would amplify
  Variant variant = Variant::tuned;
};

}  // namespace grapes::microphysics
