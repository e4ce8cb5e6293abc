// How sedimentation sees a column: its profiles, and a window that slides down them.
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

/// The cells from `bottom` to `top`; none if `top` is the lower.
struct Span {
  int bottom, top;

  [[nodiscard]] GRAPES_INLINE bool holds(int k) const { return k >= bottom && k <= top; }
};

/// One cell before its fall, with the mixing ratios of N classes.
template <class V, int N>
struct Level {
  V q[N] = {};
  V t = freezing_point, rho = 1, dz = 1;
};

/// The cell at hand and the `Depth` cells below it, during a sweep from the top. Cells outside `span` are empty.
/// A GPU keeps them in registers, and loads each a turn early to hide the wait. A CPU has them in its cache anyway.
template <class V, int N, int Depth>
class Window {
 public:
  GRAPES_INLINE Window(const Shaft<V>& shaft, const Profile<V> (&q)[N], Span span)
      : shaft_(shaft), q_(q), span_(span) {}

  /// Must be called for every k from the top of the span plus `Depth` + 1 downward.
  GRAPES_INLINE void move_to(int k) {
    k_ = k;
    if constexpr (on_gpu) {
      GRAPES_UNROLL(8)
      for (int m = 0; m <= Depth; ++m) kept_[m] = kept_[m + 1];
      kept_[Depth + 1] = load(k - Depth - 1);
    }
  }

  /// The cell `m` below the one at hand, with negative mixing ratios as 0.
  GRAPES_INLINE Level<V, N> operator[](int m) const {
    Level<V, N> level = on_gpu ? kept_[m] : load(k_ - m);
    for (V& ratio : level.q) ratio = max(ratio, 0);
    return level;
  }

 private:
  [[nodiscard]] GRAPES_INLINE Level<V, N> load(int k) const {
    Level<V, N> level;
    if (!span_.holds(k)) return level;
    for (int n = 0; n < N; ++n) level.q[n] = q_[n](k);
    level.t = shaft_.t(k), level.rho = shaft_.rho(k), level.dz = shaft_.dz(k);
    return level;
  }

  const Shaft<V>& shaft_;
  const Profile<V> (&q_)[N];
  Span span_;
  int k_ = 0;
  Level<V, N> kept_[Depth + 2];
};

}  // namespace grapes::microphysics
