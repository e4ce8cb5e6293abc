// A Helmholtz equation as 19 stored coefficients: how to get one, check a solution of it, and hand it to another
// solver.
#pragma once

#include "core/precision.hpp"
#include "verification/finding.hpp"
#include "verification/problems.hpp"

namespace grapes::verification {

/// The A and b that the module forms for `problem`, in double.
EquationProblem stored_system(const HelmholtzProblem& problem);

/// Σ P Δx Δy Δz/π̄ in each column, up to a constant.
Array column_mass(const HelmholtzProblem& problem);

/// ‖b - Aπ‖/‖b‖ for the rows divided by their sums, in double on the host.
Finding check_residual(const EquationProblem& problem, const Array& pi, Precision precision);

/// Writes the file that docs/files.md describes.
void write_system(const std::string& path, const EquationProblem& problem);

}  // namespace grapes::verification
