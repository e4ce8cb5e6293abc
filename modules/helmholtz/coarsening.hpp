// How one level of the multigrid maps to the next. Only horizontal neighbours merge.
#pragma once

#include <vector>

#include "helmholtz/lines.hpp"

namespace grapes::helmholtz {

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
  Edges edges;      ///< of the coarse level

  /// In place of all that: the next level is this one, whole on every rank.
  bool gathers = false;
};

/// The maps from `finest` down to a level that line relaxation can solve alone.
///
/// A direction is coarsened only where it is coupled at least half as strongly as the other. Rows near a pole thus wait
/// until x has caught up, and every level stays a rectangular array.
///
/// Cells merge only within a rank. Once the parts are too small for that, or to be worth their messages, every rank
/// takes the whole level and goes on alone.
std::vector<Coarsening> plan_coarsening(const Lines& finest);

Lines coarsen(const Lines& fine, const Coarsening& map);

}  // namespace grapes::helmholtz
