// The solvers of Aπ = b.
#pragma once

#include <memory>

#include "helmholtz/operator.hpp"

namespace grapes::helmholtz {

template <class Real>
class Solver {
 public:
  virtual ~Solver() = default;

  /// Starts from π = 0. Throws NumericalError if the tolerance is not reached.
  virtual Convergence solve(const Field<Real>& b, const Field<Real>& pi) = 0;
};

/// GCR on the matrix-free operator, preconditioned by multigrid or by line solves.
template <class Real>
std::unique_ptr<Solver<Real>> make_matrix_free_solver(const Operator<Real>& a, const Options& options);

/// GCR on a stored matrix, preconditioned by its ILU(0) factors.
template <class Real>
std::unique_ptr<Solver<Real>> make_ilu_solver(const Operator<Real>& a, const Options& options);

}  // namespace grapes::helmholtz
