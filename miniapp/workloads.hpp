// Benchmark workloads made by repeating the columns of a reference group or of an ecRad file.
#pragma once

#include <variant>

#include "miniapp/commands.hpp"
#include "verification/problems.hpp"

namespace grapes::miniapp {

struct Workload {
  std::variant<verification::MicrophysicsProblem, verification::RadiationProblem> problem;
  std::string description;
  Partition partition;
};

/// Whether --input has the form FILE:GROUP. A file whose own name has a colon, as WRF's do, does not.
bool names_a_group(const std::string& input);

/// The FILE of --input FILE[:GROUP].
std::string file_of(const std::string& input);

/// Whether --input holds loose columns: a group, or a file in ecRad's layout.
bool holds_columns(const std::string& input);

/// The columns of an ecRad file, for each physics module that is asked for. By default there are as many as it has.
std::vector<Workload> repeat_ecrad(const BenchOptions& options, Precision precision);

/// The group's columns, in order, across the grid. They keep their levels and their time step.
Workload repeat_group(const BenchOptions& options, Precision precision);

}  // namespace grapes::miniapp
