// The solvers of Aπ = b.
#pragma once

#include <functional>
#include <memory>

#include "core/field.hpp"
#include "core/grid.hpp"
#include "helmholtz/options.hpp"

namespace grapes::helmholtz {

template <class Real>
class Solver {
 public:
  virtual ~Solver() = default;

  /// Starts from π = 0. Throws NumericalError if the tolerance is not reached.
  /// In float, `rest` takes what rounding takes from π.
  virtual Convergence solve(const Field<Real>& b, const Field<Real>& pi, const Field<Real>& rest) = 0;
};

/// GCR on a sparse matrix, preconditioned by its ILU(0) factors. `coefficients(s)` gives stencil point s of every row.
template <class Real>
std::unique_ptr<Solver<Real>> make_ilu_solver(const std::function<Array(int)>& coefficients, Extent cells,
                                              Periodic periodic, const Options& options);

}  // namespace grapes::helmholtz
