// The Helmholtz equation alone, for a caller that builds its own 19 coefficients and right-hand side, as GRAPES does.
#pragma once

#include <array>
#include <memory>

#include "core/field.hpp"
#include "core/grid.hpp"
#include "helmholtz/options.hpp"
#include "helmholtz/stencil.hpp"

namespace grapes::helmholtz {

/// The fields are in double whatever the working precision, and are not kept.
struct Coefficients {
  Extent cells;
  Periodic periodic;

  /// In the order of `stencil_offset`. Rows may have any scale, but no row may sum to 0. One that points beyond a
  /// closed side, the ground or the lid must be 0, and inside the two that point straight up and down must have the
  /// sign opposite to the row's sum.
  std::array<ConstField<double>, stencil_points> points;

  /// A surface field in proportion to the mass of air in each column. It steers the preconditioner, not the answer.
  ConstField<double> column_mass;
};

template <class Real>
class Equation {
 public:
  /// Copies the matrix, builds the preconditioner, and allocates all that a call needs. Throws InputError.
  explicit Equation(const Coefficients& coefficients, Options options = {});
  ~Equation();

  /// Solves Aπ = b from π = 0; `pi` needs a halo. The tolerance applies to the rows divided by their sums, which gives
  /// the residual the units of π. Throws NumericalError rather than return a π that misses it.
  Convergence solve(const ConstField<Real>& b, const Field<Real>& pi);

  /// ‖b - Aπ‖/‖b‖, computed afresh for the last solve, whose result is `pi`.
  [[nodiscard]] double true_residual(const Field<Real>& pi) const;

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace grapes::helmholtz
