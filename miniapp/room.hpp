// Refuses a grid that would not fit in memory, before anything is built.
#pragma once

#include "miniapp/commands.hpp"

namespace grapes::miniapp {

/// Memory for each cell.
struct Footprint {
  int fields;  ///< on the device, in the working precision
  int device_bytes, host_bytes;
};

/// Throws InputError unless that fits on each rank's part of `whole`.
void require_room(Extent whole, Split split, const Footprint& footprint, Precision precision);

/// The same, with what the solver itself takes added to `rest`. Refuses levels that the model cannot have.
void require_room_to_solve(Extent cells, Split split, helmholtz::Method method, Precision precision,
                           const Footprint& rest);

/// The most fields that the lower rungs of the ladder add to a module.
int ladder_fields(const BenchOptions& options);

/// For a benchmark of the Helmholtz module.
void require_solver_room(Extent cells, const BenchOptions& options, Precision precision);

}  // namespace grapes::miniapp
