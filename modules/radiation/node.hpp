// The one interpolation rule of the scheme.
#pragma once

#include "core/fast_math.hpp"

namespace grapes::radiation {

/// The place of x on an axis with nodes 0 to `nodes` - 1. The end cells extrapolate, and the index is in range even
/// if x is not finite.
template <class V>
struct Node {
  V index, fraction;

  GRAPES_INLINE Node(V x, int nodes) : index(floor(safe_index(x, nodes - 2))), fraction(x - index) {}
};

}  // namespace grapes::radiation
