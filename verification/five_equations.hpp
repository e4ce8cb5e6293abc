// Checks a solution against the five equations that define a Helmholtz call.
#pragma once

#include "core/precision.hpp"
#include "verification/finding.hpp"
#include "verification/problems.hpp"

namespace grapes::verification {

/// The largest residual of each equation over the whole grid: (1) to (4) in m/s or K, and (5) over max|b|.
///
/// This is a deliberate second statement of docs/helmholtz.md, in double on the host, that shares no code with the
/// module. Equation (5) is the one that is solved iteratively, so its bound follows the problem's tolerance.
Findings check_equations(const HelmholtzProblem& problem, const Arrays& x, Precision precision);

}  // namespace grapes::verification
