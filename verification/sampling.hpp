// Checks a large physics call for which there is no reference, by running some of its columns again alone.
#pragma once

#include "verification/finding.hpp"
#include "verification/trial.hpp"

namespace grapes::verification {

/// For each field of `results`, the largest difference from the lone runs, relative to the largest value in the column.
/// A value anywhere that is not finite fails.
template <class Problem>
Findings rerun_columns(const Problem& problem, const Arrays& results, Precision precision);

}  // namespace grapes::verification
