// Moves the parts of host arrays between ranks, for files and checks. Every rank must make the same calls.
#pragma once

#include "core/grid.hpp"

namespace grapes {

/// On the root, `levels` levels of the whole array from `first` on; elsewhere nothing. `own` may be staggered.
Array collect_on_root(const Array& own, const Grid& grid, int first, int levels);

/// This rank's columns and up to `margin` of the others' around them, counted from its own first one.
Block surroundings(const Grid& grid, int margin);

/// `own` on those.
Array with_surroundings(const Array& own, const Grid& grid, int margin);

}  // namespace grapes
