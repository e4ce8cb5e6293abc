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
};

/// Refuses a grid that would not fit in memory before it builds anything. `host_fields` is the most 3-D arrays that the
/// command will hold on the host at one time. A grid that reaches a pole is refused if the model is to be `stepped`.
Start prepare(const CaseOptions& options, int host_fields, bool stepped);

/// Memory for each cell.
struct Footprint {
  int fields;  ///< on the device, in the working precision
  int device_bytes, host_bytes;
};

/// Throws InputError unless that fits on each rank's part of `whole`.
void require_room(Extent whole, Split split, const Footprint& footprint, Precision precision);

/// The most fields that the lower rungs of the ladder add to a module.
int ladder_fields(const BenchOptions& options);

/// The same for a benchmark of the Helmholtz module.
void require_solver_room(Extent cells, const BenchOptions& options, Precision precision);

/// A file's name and size.
std::string identify(const std::string& path);

/// Throws InputError unless each of `outputs` that is not empty can be written, without replacing another of them or
/// `input`.
void require_outputs(const std::vector<std::string>& outputs, const std::string& input);

}  // namespace grapes::miniapp
