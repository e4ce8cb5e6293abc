// The 19 points of the Helmholtz operator.
#pragma once

namespace grapes::helmholtz {

inline constexpr int stencil_points = 19, stencil_centre = 9;

struct Offset {
  int di, dj, dk;
};

/// Point s of the stencil. The order is that of a 3x3x3 cube with di fastest, without its corners.
constexpr Offset stencil_offset(int s) {
  constexpr int in_cube[stencil_points] = {1, 3, 4, 5, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 21, 22, 23, 25};
  return {in_cube[s] % 3 - 1, in_cube[s] / 3 % 3 - 1, in_cube[s] / 9 - 1};
}

}  // namespace grapes::helmholtz
