// How the Helmholtz equation is to be solved, and how that went. Needs no Kokkos.
#pragma once

#include <array>
#include <string_view>

#include "core/error.hpp"
#include "core/variant.hpp"

namespace grapes::helmholtz {

/// The preconditioner of GCR.
enum class Method {
  multigrid,  ///< a V-cycle of vertical line relaxation; its iterations do not grow with the grid
  gcr_line,   ///< vertical line solves alone; can stall near a pole
  gcr_ilu,    ///< ILU(0) of the stored matrix, as in GRAPES
};

inline constexpr std::array<std::string_view, 3> method_names = {"multigrid", "gcr-line", "gcr-ilu"};
constexpr std::string_view name_of(Method method) { return method_names[static_cast<int>(method)]; }

struct Options {
  Method method = Method::multigrid;
  double tolerance = 1e-6;  ///< on ‖r‖/‖b‖
  int max_iterations = 2000;
  Variant variant = Variant::tuned;  ///< the others are for `multigrid`, to be measured
};

/// Returns `options`, or throws InputError.
inline Options checked(const Options& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1) || options.max_iterations < 1) {
    throw InputError("helmholtz: the tolerance must lie between 0 and 1, and the iteration limit be positive");
  }
  return options;
}

struct Convergence {
  int iterations = 0;
  double residual = 0;  ///< ‖r‖/‖b‖, for r as the iteration updated it
};

}  // namespace grapes::helmholtz
