// The stages of the V-cycle, at one cell. `X` is how they read a field's neighbours: a field with a halo, or anything
// that looks like one.
#pragma once

#include "helmholtz/coarsening.hpp"

namespace grapes::helmholtz {

/// The damping of the second sweep. The first has none, so all later stages can do without r.
inline constexpr float omega = 2.0F / 3;

/// Reads a field without its halo, by testing each index as the equations do.
struct Bounded {
  ConstField<float> field;
  Periodic periodic;

  GRAPES_INLINE float operator()(int i, int j, int k) const {
    const Extent& n = field.layout().cells;
    if (k < 0 || k >= n.nz) return 0;
    if (i < 0 || i >= n.nx) {
      if (!periodic.x) return 0;
      i = i < 0 ? n.nx - 1 : 0;
    }
    if (j < 0 || j >= n.ny) {
      if (!periodic.y) return 0;
      j = j < 0 ? n.ny - 1 : 0;
    }
    return field(i, j, k);
  }

  [[nodiscard]] GRAPES_INLINE float beside(int di, int i, int j, int k) const { return (*this)(i + di, j, k); }
};

/// x = U⁻¹ r, where `Source` gives r at a cell.
template <class Source>
struct FirstSweep {
  Lines lines;
  Source r;
  Field<float> x;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const { return lines.row(i, j, k, r(i, j, k)); }
  GRAPES_INLINE void store(int i, int j, int k, float solution) const { x(i, j, k) = solution; }
};

/// The finest level's r, from the Krylov method's residual.
template <class Real>
struct Weighed {
  Lines lines;
  ConstField<Real> residual;
  Real scale;

  GRAPES_INLINE float operator()(int i, int j, int k) const {
    return lines.mass(i, j, k) * static_cast<float>(scale * residual(i, j, k));
  }
};

/// result = x + ω (U⁻¹(r + Ox) - x), where U⁻¹r is what the first sweep found.
template <class X>
struct SecondSweep {
  Lines lines;
  ConstField<float> first;
  X x;
  Field<float> result;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const {
    return lines.row(i, j, k, lines.neighbours(x, i, j, k));
  }
  GRAPES_INLINE void store(int i, int j, int k, float solution) const {
    result(i, j, k) = omega * (first(i, j, k) + solution) + (1 - omega) * x(i, j, k);
  }
};

/// What the first sweep leaves of r.
template <class X>
struct Residual {
  Lines lines;
  X x;

  GRAPES_INLINE float operator()(int i, int j, int k) const { return lines.neighbours(x, i, j, k); }
};

/// Sums `fine(i, j, k)` over each coarse cell of `Columns` fine columns.
template <int Columns, class Fine>
struct Restrict {
  Fine fine;
  Merging rows;
  Field<float> coarse;

  [[nodiscard]] GRAPES_INLINE float sum_rows(int i, int j, int k) const {
    const int south = rows.first(j), north = rows.first(j + 1) - 1;
    return fine(i, south, k) + static_cast<float>(north - south) * fine(i, north, k);
  }

  [[nodiscard]] GRAPES_INLINE float load(int i, int j, int k) const {
    return Columns == 1 ? sum_rows(i, j, k) : sum_rows(2 * i, j, k) + sum_rows(2 * i + 1, j, k);
  }
  GRAPES_INLINE void store(int i, int j, int k, float sum) const { coarse(i, j, k) = sum; }
};

/// Adds the fine column that pairs leave over to the last coarse one.
template <class Fine>
struct RestrictOdd : Restrict<2, Fine> {
  KOKKOS_FUNCTION void operator()(int /*unused*/, int j, int k) const {
    const int last = this->coarse.layout().cells.nx - 1;
    this->coarse(last, j, k) += this->sum_rows(2 * last + 2, j, k);
  }
};

/// The restriction at one coarse cell, for a first sweep that forms its own r.
template <class Fine>
struct Restricted {
  Restrict<1, Fine> down;
  Merging columns;

  GRAPES_INLINE float operator()(int i, int j, int k) const {
    float sum = 0;
    for (int n = columns.first(i); n < columns.first(i + 1); ++n) sum += down.sum_rows(n, j, k);
    return sum;
  }
};

/// x = `first` + the coarse solution, interpolated linearly.
template <class X>
struct Prolong {
  Merging columns, rows;
  X coarse;
  ConstField<float> first;
  Field<float> x;

  /// For fine cell i, which lies between the coarse cells `west` and `west` + 1.
  [[nodiscard]] GRAPES_INLINE float corrected(int i, int j, int k, int west) const {
    const auto between = [](float low, float high, float weight) { return low + weight * (high - low); };
    const auto along_y = [&](int di) {
      return between(coarse.beside(di, west, rows.below(j), k), coarse.beside(di, west, rows.below(j) + 1, k),
                     rows.weight(j));
    };
    return first(i, j, k) + between(along_y(0), along_y(1), columns.weight(i));
  }

  [[nodiscard]] GRAPES_INLINE float load(int i, int j, int k) const { return corrected(i, j, k, columns.below(i)); }
  GRAPES_INLINE void store(int i, int j, int k, float value) const { x(i, j, k) = value; }

  /// The two cells beside coarse face n, when columns merge in pairs: a CPU then needs no gather. The end faces write
  /// into the halo.
  GRAPES_INLINE void operator()(int n, int j, int k) const {
    const float left = corrected(2 * n - 1, j, k, n - 1), right = corrected(2 * n, j, k, n - 1);
    x(2 * n - 1, j, k) = left, x(2 * n, j, k) = right;
  }
};

/// A rank's columns of a level that it holds whole.
struct OwnPart {
  ConstField<float> whole;
  Block own;
  Field<float> part;

  GRAPES_INLINE void operator()(int i, int j, int k) const { part(i, j, k) = whole(own.i + i, own.j + j, k); }
};

}  // namespace grapes::helmholtz
