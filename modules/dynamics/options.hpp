// The choices of the time step that belong to a case. Needs no Kokkos.
#pragma once

#include <vector>

#include "core/grid.hpp"

namespace grapes::dynamics {

/// Departure points are found, and the implicit system is solved, this often in a step.
inline constexpr int passes = 2;

struct Options {
  double off_centring = 0.55;  ///< α; rotation over terrain needs 0.55 or more
  double sponge_base = 0.75;   ///< w is damped above this share of the lid's height; 1 for no sponge
  double horizontal_diffusion = 0, vertical_diffusion = 0;  ///< m2/s, along and across the levels
  double rim_width = 8;  ///< cells beside a closed side that are relaxed to the boundary data; 0 makes it a wall
  int halo = 0;          ///< the cells that a rank holds of its neighbours; 0 for what winds of 150 m/s need
};

/// 1 on a whole grid, where departure points wrap or stop at the sides, however far they lie.
int halo_width(const Grid& grid, double dt, const Options& options);

/// The rate [1/s] at which w is damped on each interface, so that waves do not come back from the lid.
std::vector<double> sponge_rates(const Grid& grid, const Options& options);

/// A column in which some variable is relaxed, and by what share of the difference in a step. It may lie on the last
/// faces, where i = nx or j = ny.
struct RimColumn {
  int i, j;
  double u, v, centre;
  int number;  ///< in the rim of the whole grid
  bool owned;  ///< false on the last faces of a part, if the next rank has them too
};

/// Row by row. The weights fall as cos² from 1 at a side. On a small grid the rim takes a quarter from each side.
std::vector<RimColumn> rim_columns(const Grid& grid, const Options& options);

/// Boundary data is indexed (rim column, variable, k). The variables are u, v, w, θ′, π′ and the classes of water.
inline constexpr int water_classes = 6, variables = 5 + water_classes;

}  // namespace grapes::dynamics
