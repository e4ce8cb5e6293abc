// How one level of the multigrid maps to the next. Only horizontal neighbours merge.
#pragma once

#include <optional>
#include <vector>

#include "helmholtz/lines.hpp"

namespace grapes::helmholtz {

/// The widths of a level's columns and rows, in cells of the finest level.
struct Widths {
  std::vector<int> x, y;
};

/// The map along one direction.
struct Merging {
  int coarse_cells;
  Line<int> first;    ///< by coarse cell: its first fine cell; one more entry ends the last
  Line<float> ratio;  ///< by coarse face: the distance between the fine centres across it, over that of the coarse ones
  Line<int> below;    ///< by fine cell: it is interpolated between this coarse cell and the next,
  Line<float> weight;  ///< and lies this far towards the next
};

struct Coarsening {
  Merging x, y;
  bool pairs_in_x;  ///< columns merge in pairs, and the last three if there is an odd one; otherwise none do
  Widths widths;    ///< of the coarse level
};

/// Chooses what merges, or nothing if the level is coarse enough for line relaxation alone.
///
/// A direction is coarsened only where it is coupled at least half as strongly as the other. Rows near a pole thus wait
/// until x has caught up, and every level stays a rectangular array.
std::optional<Coarsening> choose_coarsening(const Conductances<float>& fine, const Widths& widths, Periodic periodic);

Conductances<float> coarsen(const Conductances<float>& fine, const Coarsening& map, Periodic periodic);

}  // namespace grapes::helmholtz
