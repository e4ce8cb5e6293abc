// Forward semi-Lagrangian sedimentation (Juang and Hong 2010), with no limit on the Courant number.
//
// Each face is moved down by the distance fallen in a sub-step, and the displaced cells are then shared out among the
// fixed ones. Every stage needs only a few neighbouring levels, so one sweep from the top carries them all in
// registers, each stage a little behind the one before it. Distances are measured from the cell at hand and never from
// the ground, where a float would resolve only millimetres.
#pragma once

#include "microphysics/properties.hpp"

namespace grapes::microphysics {

/// One variable along a column, or along a pack of columns.
template <class V, class Pointer = typename V::Real*>
struct Profile {
  Pointer ground;
  int stride;

  GRAPES_INLINE V operator()(int k) const { return V::load(ground + k * stride); }
  GRAPES_INLINE void set(int k, V value) const { value.store(ground + k * stride); }
};

/// The air through which things fall.
template <class V>
struct Shaft {
  Profile<V, const typename V::Real*> t, rho, dz;
  int levels;
  int top;  ///< no cell above this one holds condensate
  V h;      ///< the length of the sub-step
};

/// Turns the distances that cells fall into the distances that their faces fall, from the top down.
template <class V>
class FaceSweep {
 public:
  /// Takes the fall of cell k - 2, or anything below the ground, and moves face k, the floor of cell k.
  GRAPES_INLINE void advance(int k, V fall, const Shaft<V>& shaft) {
    const V above = cell_, cell = below_, below = second_below_;
    cell_ = cell;
    below_ = below;
    second_below_ = fall;
    ceiling_ = floor_;
    const int n = shaft.levels;
    if (k > n || k > shaft.top + 1 || k < 0) return;
    if (k == n) {
      floor_ = below;
      return;
    }
    V face = cell;
    if (k > 0) {
      face = k == 1 || k == n - 1 ? 0.5 * (below + cell) : 0.5625 * (below + cell) - 0.0625 * (fall + above);
      face = select(cell == 0, below, face);  // the top of a shaft falls with its top cell
    }
    floor_ = max(face, ceiling_ - 0.05 * shaft.dz(k));  // no cell shrinks by more than 5 %
  }

  /// For the cell k of the last call: its own fall, those of its two faces, and how much thicker it has become.
  [[nodiscard]] GRAPES_INLINE V fall() const { return cell_; }
  [[nodiscard]] GRAPES_INLINE V floor() const { return floor_; }
  [[nodiscard]] GRAPES_INLINE V ceiling() const { return ceiling_; }
  [[nodiscard]] GRAPES_INLINE V stretch() const { return floor_ - ceiling_; }

 private:
  V cell_ = 0, below_ = 0, second_below_ = 0, floor_ = 0, ceiling_ = 0;
};

/// A cell after its fall, with the mean density [kg/m3] of each of N classes.
template <class V, int N>
struct DisplacedCell {
  V floor = 0, ceiling = 0;  ///< how far its faces have fallen
  V thickness = 1;
  V density[N] = {};
  V gradient[N] = {};  ///< of density, between this cell and the one above, halved
};

/// Shares displaced cell k out among the fixed cells that it overlaps, adding mass per area to `mass` and `ground`.
/// Its density is `density` + `tilt` (2ξ - 1), with ξ from 0 at its floor to 1 at its ceiling.
template <class V, int N>
GRAPES_INLINE void deposit(const DisplacedCell<V, N>& cell, const V (&tilt)[N], int k, const Shaft<V>& shaft,
                           const Profile<V> (&mass)[N], V (&ground)[N]) {
  V total = 0;
  for (int n = 0; n < N; ++n) total += cell.density[n];
  const auto loaded = total > 0;
  const V inverse_thickness = fast::inverse(cell.thickness);
  const auto position = [&](V height) { return clamp(height * inverse_thickness, 0, 1); };
  const auto share = [&](int target, V from, V to) {
    const V length = (to - from) * cell.thickness, centre = from + to - 1;
    for (int n = 0; n < N; ++n) mass[n].set(target, mass[n](target) + length * (cell.density[n] + tilt[n] * centre));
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

/// Lets the N classes `q` fall together. `speed(k, q)` is their speed in cell k if it holds those mixing ratios. With
/// `Refined`, the mean of the speeds before and after a trial fall is used.
/// Sets `mass` [kg/m2] in the cells up to `shaft.top`, and adds what lands to `ground`.
template <bool Refined, class V, int N, class Speed>
GRAPES_INLINE void sediment(Shaft<V> shaft, const Profile<V> (&q)[N], const Speed& speed, const Profile<V> (&mass)[N],
                            V (&ground)[N]) {
  const int n = shaft.levels;
  int bottom = n, top = -1;  // of the cells that hold these classes
  GRAPES_UNROLL(4)
  for (int k = 0; k <= shaft.top; ++k) {
    V most = q[0](k);
    for (int c = 1; c < N; ++c) most = max(most, q[c](k));
    if (any(most > 0)) bottom = k < bottom ? k : bottom, top = k;
  }
  for (int k = 0; k <= shaft.top; ++k) {
    for (int c = 0; c < N; ++c) mass[c].set(k, 0);
  }
  if (top < 0) return;
  shaft.top = top;

  const auto inside = [&](int k) { return k >= bottom && k <= top; };
  const auto distance = [&](int k, V dilution) {
    V ratios[N];
    for (int c = 0; c < N; ++c) ratios[c] = max(q[c](k), 0) * dilution;
    return speed(k, ratios) * shaft.h;
  };

  FaceSweep<V> trial, faces;
  DisplacedCell<V, N> above;
  V top_fall = 0;  // of the floor of the column's top cell
  constexpr int lag = Refined ? 4 : 2;
  // Every thread counts from the lid, so that neighbours on a GPU stay at one level and share their cache lines.
  for (int k = n - 1 + lag; k >= -1; --k) {
    if (k > top + lag || k < bottom - 1) continue;
    V fall = inside(k - lag) ? distance(k - lag, 1) : 0;
    if constexpr (Refined) {
      trial.advance(k - 2, fall, shaft);
      fall = trial.fall();
      if (inside(k - 2)) {
        const V dz = shaft.dz(k - 2);
        fall = 0.5 * (fall + distance(k - 2, fast::divide(dz, dz + trial.stretch())));
      }
    }
    faces.advance(k, fall, shaft);
    if (k == n - 1) top_fall = faces.floor();
    if (k > shaft.top + 1 || k >= n) continue;

    DisplacedCell<V, N> cell;
    V load = 0;
    if (k >= 0) {
      const V dz = shaft.dz(k);
      cell.floor = faces.floor();
      cell.ceiling = faces.ceiling();
      cell.thickness = dz + faces.stretch();
      const V compression = shaft.rho(k) * fast::divide(dz, cell.thickness);
      const V inverse_span = fast::inverse(cell.thickness + above.thickness);
      for (int c = 0; c < N; ++c) {
        cell.density[c] = max(q[c](k), 0) * compression;
        cell.gradient[c] = k == n - 1 ? 0 : (above.density[c] - cell.density[c]) * inverse_span;
      }
    }
    for (int c = 0; c < N; ++c) load += above.density[c];
    if (any(load > 0)) {
      V tilt[N];
      for (int c = 0; c < N; ++c) {
        const V lower = cell.gradient[c], upper = above.gradient[c];
        const V slope = 0.5 * (lower + upper) * above.thickness;
        const auto monotone = min(lower, upper) > 0 || max(lower, upper) < 0;
        tilt[c] = where(monotone && abs(slope) <= above.density[c], slope);
      }
      deposit(above, tilt, k + 1, shaft, mass, ground);
    }
    above = cell;
  }

  // The scheme empties every cell that reaches above the displaced floor of the top cell, and that water is lost.
  V depth = 0;
  for (int k = n - 2; k >= 0 && any(depth < top_fall); depth += shaft.dz(k--)) {
    for (int c = 0; c < N; ++c) mass[c].set(k, where(depth >= top_fall, mass[c](k)));
  }
  if (shaft.top == n - 1) {
    for (int c = 0; c < N; ++c) mass[c].set(n - 1, 0);
  }
}

/// The mass-weighted fall speed of rain, snow or graupel, without the density factor.
template <class V>
GRAPES_INLINE V sea_level_speed(const Species<typename V::Real>& species, V q, V rho) {
  return species.speed * fast::exp2(species.quarter_b * fast::log2(size4(species, q, rho)));
}

template <class V>
GRAPES_INLINE V rain_speed(const Species<typename V::Real>& rain, V qr, V rho) {
  if (!any(qr > 0)) return 0;
  return where(qr > 0, sea_level_speed(rain, qr, rho) * density_factor(fast::inverse(rho)));
}

template <class V>
GRAPES_INLINE V snow_and_graupel_speed(const Hydrometeors<typename V::Real>& species, V qs, V qg, V rho, V t) {
  if (!any(qs + qg > tiny)) return 0;
  V snow = 0, graupel = 0;
  if (any(qs > 0)) snow = sea_level_speed(species.snow, qs, fast::divide(rho, snow_crowding(freezing_point - t)));
  if (any(qg > 0)) graupel = sea_level_speed(species.graupel, qg, rho);
  return mixture_mean(qs, snow, qg, graupel) * density_factor(fast::inverse(rho));
}

template <class V>
GRAPES_INLINE V ice_speed(V qi, V rho) {
  if (!any(qi > 0)) return 0;
  return where(qi > 0, Crystals<V>(rho * qi).speed());
}

}  // namespace grapes::microphysics
