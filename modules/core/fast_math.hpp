// The approximate functions of the physics, chosen by name. Nothing is compiled with a fast-math flag.
//
//   relative error      float    double
//   divide, inverse     3e-7     3e-16
//   sqrt                3e-7     3e-16
//   exp2                3e-7     1e-14     for -126 < x < 126; smaller x give less than 2e-38
//   log2                4e-7     2e-15     of max(|log2 x|, 1), for positive normal x
//
// Outside those ranges the results mean nothing, but no function traps or slows down. tests/core holds them to this.
#pragma once

#include <cstdint>
#include <limits>
#include <numbers>

#include "core/pack.hpp"

namespace grapes::fast {
namespace detail {

/// The IEEE format of a pack's lanes.
template <class V>
struct Format {
  static constexpr bool single = sizeof(typename V::Real) == 4;
  using Word = std::conditional_t<single, std::uint32_t, std::uint64_t>;
  using Bits = typename grapes::detail::Register<Word, V::width>::type;
  static constexpr int mantissa = single ? 23 : 52;
  static constexpr int bias = single ? 127 : 1023;
  static constexpr double whole = static_cast<double>(Word{1} << mantissa);  // from here up, numbers are integers

  static GRAPES_INLINE Bits bits(V x) { return grapes::bit_cast<Bits>(x.raw); }
  static GRAPES_INLINE V number(Bits b) { return V::of(grapes::bit_cast<typename V::Raw>(b)); }
};

/// Every other term from `First` to `Last` of the series with the coefficients `Series::coefficient(n)`, over x^First.
template <class Series, int First, int Last, class V>
GRAPES_INLINE V horner(V x_squared) {
  constexpr double coefficient = Series::coefficient(First);
  if constexpr (First + 2 > Last) {
    return coefficient;
  } else {
    return coefficient + x_squared * horner<Series, First + 2, Last>(x_squared);
  }
}

/// The even and the odd terms are summed side by side, which halves the chain of instructions that wait for each other.
template <class Series, int Degree, class V>
GRAPES_INLINE V polynomial(V x) {
  constexpr double constant = Series::coefficient(0);
  return constant + x * (horner<Series, 1, Degree>(x * x) + x * horner<Series, 2, Degree>(x * x));
}

struct Exp2Series {
  static constexpr double coefficient(int n) { return n == 0 ? 1 : coefficient(n - 1) * std::numbers::ln2 / n; }
};

/// log2 m = s times this series in s^2, with s = (m - 1)/(m + 1).
struct Log2Series {
  static constexpr double coefficient(int n) { return 2 * std::numbers::log2e / (2 * n + 1); }
};

}  // namespace detail

template <class V>
GRAPES_INLINE V divide(V a, V b) {
  // A GPU's exact division takes a slow detour whenever the numerator is 0.
  return on_gpu ? a * V::of(V(1).raw / b.raw) : V::of(a.raw / b.raw);
}

template <class V>
GRAPES_INLINE V sqrt(V x) {
  using math::sqrt;
  return V::of(sqrt(x.raw));
}

#ifdef __CUDA_ARCH__
// In float, each of these is one or two instructions of the GPU's special-function unit.
GRAPES_INLINE Scalar<float> divide(Scalar<float> a, Scalar<float> b) { return __fdividef(a.raw, b.raw); }
GRAPES_INLINE Scalar<float> sqrt(Scalar<float> x) { return __fdividef(1.0F, rsqrtf(x.raw)); }
GRAPES_INLINE Scalar<float> exp2(Scalar<float> x) { return exp2f(x.raw); }
GRAPES_INLINE Scalar<float> log2(Scalar<float> x) { return __log2f(x.raw); }
#endif

template <class V>
GRAPES_INLINE V inverse(V x) {
  return divide(V(1), x);
}

template <class V>
GRAPES_INLINE V exp2(V x) {
  using F = detail::Format<V>;
  x = max(x, -126);
  // Adding a large constant rounds x to an integer n and leaves n + bias in the lowest bits.
  constexpr double magic = 1.5 * F::whole + F::bias;
  const V shifted = x + magic;
  const V fraction = x - (shifted - magic);
  constexpr int degree = F::single ? 6 : 11;
  return detail::polynomial<detail::Exp2Series, degree>(fraction) * F::number(F::bits(shifted) << F::mantissa);
}

template <class V>
GRAPES_INLINE V log2(V x) {
  using F = detail::Format<V>;
  // x = m 2^e, with m between 0.707 and 1.414.
  const auto one = F::bits(1);
  const auto biased = (F::bits(x) + (one - F::bits(std::numbers::sqrt2 / 2))) >> F::mantissa;
  const V e = F::number(biased | F::bits(F::whole)) - (F::whole + F::bias);
  const V m = F::number(F::bits(x) + one - (biased << F::mantissa));
  const V s = divide(m - 1, m + 1);
  constexpr int degree = F::single ? 3 : 8;
  return e + s * detail::polynomial<detail::Log2Series, degree>(s * s);
}

/// e^(rate x). The constant is folded into the change of base.
template <class V>
GRAPES_INLINE V exp(double rate, V x) {
  return exp2(rate * std::numbers::log2e * x);
}

template <class V>
GRAPES_INLINE V pow(V x, double power) {
  return exp2(power * log2(x));
}

// For stencils, which work on plain numbers.
template <class Real>
GRAPES_INLINE Real quotient(Real a, Real b) {
  return divide(Scalar<Real>(a), Scalar<Real>(b)).raw;
}

template <class Real>
GRAPES_INLINE Real root(Real x) {
  return sqrt(Scalar<Real>(x)).raw;
}

}  // namespace grapes::fast
