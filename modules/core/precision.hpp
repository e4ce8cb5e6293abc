// The working precision, as a choice made at run time.
#pragma once

#include <memory>
#include <utility>

#include "grapes/arrays.hpp"

namespace grapes {

template <class Real>
inline constexpr Precision precision_of = sizeof(Real) == 4 ? Precision::single : Precision::double_;

constexpr const char* name_of(Precision precision) { return precision == Precision::single ? "single" : "double"; }

template <class T>
constexpr T by_precision(Precision precision, T in_single, T in_double) {
  return precision == Precision::single ? in_single : in_double;
}

/// A `Derived<float>` or a `Derived<double>`.
template <class Base, template <class> class Derived, class... Arguments>
std::unique_ptr<Base> make_in(Precision precision, Arguments&&... arguments) {
  if (precision == Precision::single) return std::make_unique<Derived<float>>(std::forward<Arguments>(arguments)...);
  return std::make_unique<Derived<double>>(std::forward<Arguments>(arguments)...);
}

}  // namespace grapes
