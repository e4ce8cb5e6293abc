// Benchmark workloads made by repeating the columns of a reference group.
#pragma once

#include <variant>

#include "miniapp/commands.hpp"
#include "verification/problems.hpp"

namespace grapes::miniapp {

struct Workload {
  std::variant<verification::MicrophysicsProblem, verification::RadiationProblem> problem;
  std::string description;
};

/// Whether --input has the form FILE:GROUP. A file whose own name has a colon, as WRF's do, does not.
bool names_a_group(const std::string& input);

/// The FILE of --input FILE[:GROUP].
std::string file_of(const std::string& input);

/// The group's columns, in order, across the grid. They keep their levels and their time step.
Workload repeat_group(const BenchOptions& options, Precision precision);

}  // namespace grapes::miniapp
