// The multigrid solver as it stands on the lower rungs of the ladder. The method and its stages are those of `tuned`.
#pragma once

#include "helmholtz/operator.hpp"
#include "helmholtz/solver.hpp"

namespace grapes::helmholtz {

template <class Real>
std::unique_ptr<Solver<Real>> make_untuned_solver(const Operator<Real>& a, const Options& options);

}  // namespace grapes::helmholtz
