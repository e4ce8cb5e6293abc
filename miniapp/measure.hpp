// Times the modules on one grid in one precision, and checks the answers of the very calls that it times.
#pragma once

#include "miniapp/commands.hpp"
#include "perf/results.hpp"

namespace grapes::miniapp {

/// One result for each module and variant. Throws NumericalError for a wrong answer.
std::vector<perf::Result> measure(const BenchOptions& options, Precision precision);

}  // namespace grapes::miniapp
