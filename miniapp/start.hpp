// From the options of a command to a checked initial state on the host.
#pragma once

#include "miniapp/cases.hpp"
#include "miniapp/commands.hpp"

namespace grapes::miniapp {

struct Start {
  io::Atmosphere atmosphere;
  Precision precision = Precision::double_;
  helmholtz::Options solver;
  double seconds = 0;              ///< the case's own length, if it has one
  std::string origin;              ///< the case, or the file's name and size: what tells one input from another
  std::string binary;              ///< the file that a descriptor names, which no output may replace
  std::vector<std::string> notes;  ///< what was filled in or clipped
  double build_seconds = 0;        ///< to sample the case or to interpolate the file
};

/// Refuses a grid that would not fit in memory before it builds anything. `host_fields` is the most 3-D arrays that the
/// command will hold on the host at one time. A grid that reaches a pole is refused if the model is to be `stepped`.
Start prepare(const CaseOptions& options, int host_fields, bool stepped);

/// A file's name and size.
std::string identify(const std::string& path);

/// Throws InputError unless each of `outputs` that is not empty can be written, without replacing another of them or
/// `input`.
void require_outputs(const std::vector<std::string>& outputs, const std::string& input);

}  // namespace grapes::miniapp
