// The spectral grid of the radiation scheme, and its options. Needs no Kokkos.
#pragma once

#include <array>

#include "core/variant.hpp"
#include "grapes/radiation.hpp"

namespace grapes::radiation {

inline constexpr int bands = 16, g_points = 140;

/// The g-points of band b run from first_g_point[b] to first_g_point[b + 1]. Both count from 0.
inline constexpr std::array<int, bands + 1> first_g_point = {0,   10,  22,  38,  52,  68,  76,  88, 96,
                                                             108, 114, 122, 130, 134, 136, 138, 140};

/// What a GPU works on at once, so that its scratch does not grow with the grid.
inline constexpr int layers_per_chunk = 1'100'000;

struct Options {
  Overlap overlap = Overlap::maximum_random;
  bool cap = false;              ///< add four clear layers above a model top that is not at 0 hPa
  bool reference_ozone = false;  ///< ignore `Inputs::o3` and use the scheme's mid-latitude summer profile
  Variant variant = Variant::tuned;
};

}  // namespace grapes::radiation
