// Forward semi-Lagrangian sedimentation (Juang and Hong 2010), with no limit on the Courant number.
//
// Each face is moved down by the distance fallen in a sub-step, and the displaced cells are then shared out among the
// fixed ones. Every stage needs only a few neighbouring levels, so one sweep from the top carries them all in
// registers, each stage a little behind the one before it. Distances are measured from the cell at hand and never from
// the ground, where a float would resolve only millimetres.
#pragma once

#include "microphysics/shaft.hpp"

namespace grapes::microphysics {

/// Turns the distances that cells fall into the distances that their faces fall, from the top down.
template <class V>
class FaceSweep {
 public:
  /// Moves face k of `levels`, the floor of a cell of thickness `dz`. Takes the fall of cell k - 2.
  GRAPES_INLINE void advance(int k, int levels, V dz, V fall) {
    const V above = cell_, cell = below_, below = second_below_;
    cell_ = cell;
    below_ = below;
    second_below_ = fall;
    ceiling_ = floor_;
    V face = k == 1 || k == levels - 1 ? 0.5 * (below + cell) : 0.5625 * (below + cell) - 0.0625 * (fall + above);
    face = k == 0 ? cell : select(cell == 0, below, face);  // the top of a shaft falls with its top cell
    floor_ = max(face, ceiling_ - 0.05 * dz);               // no cell shrinks by more than 5 %
  }

  /// For the cell k of the last call: its own fall, those of its two faces, and how much thicker it has become.
  [[nodiscard]] GRAPES_INLINE V fall() const { return cell_; }
  [[nodiscard]] GRAPES_INLINE V floor() const { return floor_; }
  [[nodiscard]] GRAPES_INLINE V ceiling() const { return ceiling_; }
  [[nodiscard]] GRAPES_INLINE V stretch() const { return floor_ - ceiling_; }

 private:
  V cell_ = 0, below_ = 0, second_below_ = 0, floor_ = 0, ceiling_ = 0;
};

/// A cell after its fall, with the mean density [kg/m3] of each class.
template <class V, int N>
struct DisplacedCell {
  V floor = 0, ceiling = 0;  ///< how far its faces have fallen
  V thickness = 1;
  V density[N] = {};
  V gradient[N] = {};  ///< of density, between this cell and the one above, halved
};

/// Collects mass per area in the fixed cells, from the top down. It remembers the lowest cell that it has reached,
/// which for a single column is the only one that is added to again: a GPU never waits to read its own store.
template <class V, int N>
class Pile {
 public:
  GRAPES_INLINE Pile(const Profile<V> (&mass)[N], int top) : mass_(mass), lowest_(top + 1) {}

  /// Replaces the mass of each class n in cell k by `amount(n, mass)`.
  template <class Amount>
  GRAPES_INLINE void add(int k, const Amount& amount) {
    if (k > lowest_) {
      for (int n = 0; n < N; ++n) mass_[n].set(k, amount(n, mass_[n](k)));
      return;
    }
    reach(k + 1);
    for (int n = 0; n < N; ++n) mass_[n].set(k, last_[n] = amount(n, k == lowest_ ? last_[n] : 0));
    lowest_ = k;
  }

  /// Makes sure that the cells down to k have been set.
  GRAPES_INLINE void reach(int k) {
    GRAPES_UNROLL(1)
    for (; lowest_ > k; --lowest_) {
      for (int n = 0; n < N; ++n) mass_[n].set(lowest_ - 1, last_[n] = 0);
    }
  }

  [[nodiscard]] GRAPES_INLINE int lowest() const { return lowest_; }

 private:
  const Profile<V> (&mass_)[N];
  int lowest_;
  V last_[N] = {};
};

/// Shares displaced cell k out among the fixed cells that it overlaps, and the ground.
/// Its density is `density` + `tilt` (2ξ - 1), with ξ from 0 at its floor to 1 at its ceiling.
template <class V, int N>
GRAPES_INLINE void deposit(const DisplacedCell<V, N>& cell, const V (&tilt)[N], int k, const Shaft<V>& shaft,
                           Pile<V, N>& pile, V (&ground)[N]) {
  V total = cell.density[0];
  for (int n = 1; n < N; ++n) total += cell.density[n];
  const auto loaded = total > 0;
  const V inverse_thickness = fast::inverse(cell.thickness);
  const auto position = [&](V height) { return clamp(height * inverse_thickness, 0, 1); };
  const auto share = [&](int target, V from, V to) {
    const V length = (to - from) * cell.thickness, centre = from + to - 1;
    pile.add(target, [&](int n, V mass) { return mass + length * (cell.density[n] + tilt[n] * centre); });
  };

  // `height` is that of a fixed face above the displaced floor.
  V upper = 1;
  if (any(loaded && cell.ceiling < 0)) {  // the interpolation can lift a face
    const auto below_ceiling = [&](V height) { return select(cell.ceiling < 0, position(height), 1); };
    V height = cell.floor + shaft.dz(k);
    upper = below_ceiling(height);
    V lower = upper;
    for (int target = k + 1; target <= shaft.top && any(loaded && lower < 1); ++target) {
      height += shaft.dz(target);
      share(target, lower, below_ceiling(height));
      lower = below_ceiling(height);
    }
  }
  V height = cell.floor;
  for (int target = k;; height -= shaft.dz(--target)) {
    const V lower = position(height);
    if (any(loaded && lower < upper)) share(target, lower, upper);
    upper = lower;
    if (!any(loaded && height > 0)) return;
    if (target == 0) break;
  }
  // The scheme leaves the tilt out here, so it does not conserve water exactly.
  for (int n = 0; n < N; ++n) ground[n] += cell.density[n] * clamp(height, 0, cell.thickness);
}

/// The cells up to `top` in which any of the classes is not 0.
template <class V, int N>
GRAPES_INLINE Span occupied(const Profile<V> (&q)[N], int top) {
  Span span{top + 1, -1};
  GRAPES_UNROLL(8)
  for (int k = 0; k <= top; ++k) {
    V amount = abs(q[0](k));
    for (int n = 1; n < N; ++n) amount += abs(q[n](k));
    if (!all(amount == 0)) span = {k < span.bottom ? k : span.bottom, k};
  }
  return span;
}

/// The slope of each class within a cell: none at an extremum, or where it would make the density negative.
template <class V, int N>
GRAPES_INLINE void limit_tilt(const DisplacedCell<V, N>& cell, const DisplacedCell<V, N>& below, V (&tilt)[N]) {
  for (int n = 0; n < N; ++n) {
    const V lower = below.gradient[n], upper = cell.gradient[n], slope = 0.5 * (lower + upper) * cell.thickness;
    tilt[n] = where((min(lower, upper) > 0 || max(lower, upper) < 0) && abs(slope) <= cell.density[n], slope);
  }
}

/// Lets the N classes `q` fall together, at `speed(level)`. With `Refined`, that is averaged with their speed after a
/// trial fall. Adds what lands to `ground`. Returns the cells that held these classes or hold them now, and sets their
/// `mass` [kg/m2] there.
template <bool Refined, class V, int N, class Speed>
GRAPES_INLINE Span sediment(Shaft<V> shaft, const Profile<V> (&q)[N], const Speed& speed, const Profile<V> (&mass)[N],
                            V (&ground)[N]) {
  const int levels = shaft.levels;
  const Span span = occupied(q, shaft.top);
  if (span.top < 0) return span;
  shaft.top = span.top;

  constexpr int lag = Refined ? 4 : 2;
  // The slopes at the ends of the span depend on the thickness of one more cell.
  Window<V, N, lag> window(shaft, q,
                           {span.bottom > 0 ? span.bottom - 1 : 0, span.top + 1 < levels ? span.top + 1 : span.top});
  FaceSweep<V> trial, faces;
  DisplacedCell<V, N> above;
  Pile<V, N> pile(mass, span.top);
  V top_fall = 0;  // of the floor of the column's top cell
  // Every thread counts from the lid, so that neighbours on a GPU stay at one level and share their cache lines.
  for (int k = levels + lag; k >= -1; --k) {
    if (k > span.top + lag + 2 || k < span.bottom - 1) continue;
    window.move_to(k);
    V fall = speed(window[lag]) * shaft.h;
    if constexpr (Refined) {
      Level<V, N> spread = window[2];
      trial.advance(k - 2, levels, spread.dz, fall);
      const V dilution = fast::divide(spread.dz, spread.dz + trial.stretch());
      for (V& ratio : spread.q) ratio *= dilution;
      fall = 0.5 * (trial.fall() + speed(spread) * shaft.h);
    }
    const Level<V, N> here = window[0];
    faces.advance(k, levels, here.dz, fall);
    if (k == levels - 1) top_fall = faces.floor();
    if (k > span.top + 1) continue;

    DisplacedCell<V, N> cell{faces.floor(), faces.ceiling(), here.dz + faces.stretch()};
    const V compression = here.rho * fast::divide(here.dz, cell.thickness);
    const V inverse_span = k < 0 || k >= levels - 1 ? 0 : fast::inverse(cell.thickness + above.thickness);
    V load = 0;
    for (int n = 0; n < N; ++n) {
      cell.density[n] = here.q[n] * compression;
      cell.gradient[n] = (above.density[n] - cell.density[n]) * inverse_span;
      load += above.density[n];
    }
    if (any(load > 0)) {
      V tilt[N];
      limit_tilt(above, cell, tilt);
      deposit(above, tilt, k + 1, shaft, pile, ground);
    }
    above = cell;
  }
  pile.reach(span.bottom);

  // The scheme empties every cell that reaches above the displaced floor of the top cell, and that water is lost.
  V depth = 0;
  for (int k = levels - 2; k >= pile.lowest() && any(depth < top_fall); depth += shaft.dz(k--)) {
    for (int n = 0; n < N; ++n) mass[n].set(k, where(depth >= top_fall, mass[n](k)));
  }
  if (span.top == levels - 1) {
    for (int n = 0; n < N; ++n) mass[n].set(levels - 1, 0);
  }
  return {pile.lowest(), span.top};
}

}  // namespace grapes::microphysics
