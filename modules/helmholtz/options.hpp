// How the Helmholtz equation is to be solved, and how that went. Needs no Kokkos.
#pragma once

#include <array>
#include <string_view>

#include "core/variant.hpp"
#include "grapes/helmholtz.hpp"

namespace grapes::helmholtz {

inline constexpr std::array<std::string_view, 3> method_names = {"multigrid", "gcr-line", "gcr-ilu"};
constexpr std::string_view name_of(Method method) { return method_names[static_cast<int>(method)]; }

struct Options {
  Method method = SolverOptions().method;
  double tolerance = SolverOptions().tolerance;  ///< on ‖r‖/‖b‖
  int max_iterations = SolverOptions().max_iterations;
  Variant variant = Variant::tuned;  ///< the others are for `multigrid`, to be measured
};

/// Returns `options`, or throws InputError.
inline Options checked(const Options& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1) || options.max_iterations < 1) {
    throw InputError("helmholtz: the tolerance must lie between 0 and 1, and the iteration limit be positive");
  }
  return options;
}

}  // namespace grapes::helmholtz
