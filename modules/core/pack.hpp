// The value type of the physics: one number on a GPU, a SIMD register's worth on a CPU.
//
// Science is written once on Pack. A branch becomes `select(mask, a, b)`, and `if (any(mask))` skips work that no lane
// needs, which at width 1 is the ordinary branch. Literals take the pack's precision, so `0.5 * x` stays in float.
#pragma once

#include <type_traits>

#include "core/backend.hpp"

#if !GRAPES_GPU
#include <xsimd/xsimd.hpp>
#endif

namespace grapes {
namespace detail {

template <class T, int Width>
struct Register {
#if !GRAPES_GPU
  using type = xsimd::make_sized_batch_t<T, Width>;
#endif
};

template <class T>
struct Register<T, 1> {
  using type = T;
};

}  // namespace detail

#if GRAPES_GPU
template <class Real>
inline constexpr int native_width = 1;
#else
template <class Real>
inline constexpr int native_width = xsimd::batch<Real>::size;
#endif

// The masks of wider packs find xsimd's own, by their namespace.
GRAPES_INLINE bool all(bool mask) { return mask; }
GRAPES_INLINE bool any(bool mask) { return mask; }

/// There is no operator /: see `fast::divide`.
template <class T, int Width = native_width<T>>
struct Pack {
  using Real = T;
  using Raw = typename detail::Register<T, Width>::type;
  using Mask = decltype(Raw() < Raw());
  static constexpr int width = Width;

  Raw raw;

  Pack() = default;
  /// The same number in every lane.
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  GRAPES_INLINE Pack(Number value) : raw(static_cast<T>(value)) {}  // NOLINT(*-explicit-*)

  static GRAPES_INLINE Pack of(Raw raw) {
    Pack pack;
    pack.raw = raw;
    return pack;
  }

  static GRAPES_INLINE Pack load(const T* from) {
    if constexpr (Width == 1) {
      return *from;
    } else {
      return of(Raw::load_unaligned(from));
    }
  }

  /// Loads the first `count` lanes, or all if there are fewer. The others repeat the last of those.
  static GRAPES_INLINE Pack load(const T* from, [[maybe_unused]] int count) {
    if constexpr (Width > 1) {
      if (count < Width) {
        T lanes[Width];
        for (int lane = 0; lane < Width; ++lane) lanes[lane] = from[lane < count ? lane : count - 1];
        return load(lanes);
      }
    }
    return load(from);
  }

  GRAPES_INLINE void store(T* to) const {
    if constexpr (Width == 1) {
      *to = raw;
    } else {
      raw.store_unaligned(to);
    }
  }

  /// Stores the first `count` lanes, or all if there are fewer.
  GRAPES_INLINE void store(T* to, int count) const {
    if (Width == 1 || count >= Width) return store(to);
    T lanes[Width];
    store(lanes);
    for (int lane = 0; lane < count; ++lane) to[lane] = lanes[lane];
  }

  /// 0, 1, 2, ...
  static GRAPES_INLINE Pack lane_numbers() {
    T lanes[Width];
    GRAPES_UNROLL(16)
    for (int lane = 0; lane < Width; ++lane) lanes[lane] = static_cast<T>(lane);
    return load(lanes);
  }

  /// Combines the lanes with `join`, which takes two packs of any one width.
  template <class Join>
  [[nodiscard]] GRAPES_INLINE T fold(const Join& join) const {
    T lanes[Width];
    store(lanes);
    if constexpr (sizeof(Raw) > 16) {
      using Half = Pack<T, Width / 2>;
      return join(Half::load(lanes), Half::load(lanes + Width / 2)).fold(join);
    } else {
      Pack<T, 1> total = lanes[0];
      for (int lane = 1; lane < Width; ++lane) total = join(total, Pack<T, 1>(lanes[lane]));
      return total.raw;
    }
  }

  [[nodiscard]] GRAPES_INLINE T sum() const {
    return fold([](auto a, auto b) { return a + b; });
  }
  [[nodiscard]] GRAPES_INLINE T least() const {
    return fold([](auto a, auto b) { return min(a, b); });
  }

  friend GRAPES_INLINE Pack operator+(Pack a, Pack b) { return of(a.raw + b.raw); }
  friend GRAPES_INLINE Pack operator-(Pack a, Pack b) { return of(a.raw - b.raw); }
  friend GRAPES_INLINE Pack operator*(Pack a, Pack b) { return of(a.raw * b.raw); }
  friend GRAPES_INLINE Pack operator-(Pack a) { return of(-a.raw); }
  GRAPES_INLINE Pack& operator+=(Pack b) { return *this = *this + b; }
  GRAPES_INLINE Pack& operator-=(Pack b) { return *this = *this - b; }
  GRAPES_INLINE Pack& operator*=(Pack b) { return *this = *this * b; }

  friend GRAPES_INLINE Mask operator<(Pack a, Pack b) { return a.raw < b.raw; }
  friend GRAPES_INLINE Mask operator<=(Pack a, Pack b) { return a.raw <= b.raw; }
  friend GRAPES_INLINE Mask operator>(Pack a, Pack b) { return a.raw > b.raw; }
  friend GRAPES_INLINE Mask operator>=(Pack a, Pack b) { return a.raw >= b.raw; }
  friend GRAPES_INLINE Mask operator==(Pack a, Pack b) { return a.raw == b.raw; }

  friend GRAPES_INLINE Pack select(Mask mask, Pack yes, Pack no) {
    if constexpr (Width == 1) {
      return mask ? yes : no;
    } else {
      return of(select(mask, yes.raw, no.raw));
    }
  }

  /// `value` in the lanes of `mask` and 0 in the others, even if `value` is not finite there.
  friend GRAPES_INLINE Pack where(Mask mask, Pack value) { return select(mask, value, 0); }

  friend GRAPES_INLINE Pack min(Pack a, Pack b) {
    if constexpr (Width > 1) {
      return of(min(a.raw, b.raw));
    } else {
      return on_gpu ? of(math::fmin(a.raw, b.raw)) : select(a < b, a, b);
    }
  }

  friend GRAPES_INLINE Pack max(Pack a, Pack b) {
    if constexpr (Width > 1) {
      return of(max(a.raw, b.raw));
    } else {
      return on_gpu ? of(math::fmax(a.raw, b.raw)) : select(a > b, a, b);
    }
  }

  friend GRAPES_INLINE Pack clamp(Pack x, Pack low, Pack high) { return min(max(x, low), high); }

  /// `x` limited to [0, high], and 0 for a NaN: safe to use as an index.
  friend GRAPES_INLINE Pack safe_index(Pack x, Pack high) { return min(on_gpu ? max(x, 0) : where(x > 0, x), high); }

  friend GRAPES_INLINE Pack abs(Pack x) {
    using math::fabs;
    return of(fabs(x.raw));
  }

  friend GRAPES_INLINE Pack floor(Pack x) {
    using math::floor;
    return of(floor(x.raw));
  }
};

/// A pack of one lane on every backend.
template <class Real>
using Scalar = Pack<Real, 1>;

template <class V>
GRAPES_INLINE V square(V x) {
  return x * x;
}

}  // namespace grapes
