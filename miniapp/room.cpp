#include "miniapp/room.hpp"

#include <fmt/format.h>

#include "core/world.hpp"
#include "grapes/error.hpp"
#include "microphysics/options.hpp"
#include "perf/platform.hpp"
#include "perf/table.hpp"
#include "radiation/options.hpp"

namespace grapes::miniapp {

void require_room(Extent whole, Split split, const Footprint& footprint, Precision precision) {
  const Block own = Partition::of(whole, {}, world::ranks(), split).own();
  const int halos = world::ranks() > 1 ? 8 : 0;
  const Extent cells{own.nx + halos, own.ny + halos, whole.nz};
  const double word = by_precision(precision, 4, 8), cell_count = 1.0 * cells.nx * cells.ny * cells.nz;
  const double points = (cells.nx + 24.0) * (cells.ny + 3.0) * (cells.nz + 2.0);  // with halos and padding
  // The scratch of the microphysics, and that of the radiation, which works in chunks.
  const double gpu_scratch = word * (6 * cell_count + 220 * std::min<double>(cell_count, radiation::layers_per_chunk));
  perf::require_memory("a grid of " + perf::format_grid(whole), cell_count * footprint.host_bytes,
                       points * (footprint.fields * word + footprint.device_bytes), gpu_scratch);
}

void require_room_to_solve(Extent cells, Split split, helmholtz::Method method, Precision precision,
                           const Footprint& rest) {
  using microphysics::fewest_levels, microphysics::most_levels;
  if (cells.nz < fewest_levels || cells.nz > most_levels)
    throw InputError(fmt::format("a grid takes {} to {} levels, not {}", fewest_levels, most_levels, cells.nz));
  constexpr Footprint solvers[] = {{5, 44, 0}, {21, 8, 0}, {21, 520, 650}};  // by helmholtz::Method
  const Footprint solver = solvers[static_cast<int>(method)];
  require_room(
      cells, split,
      {rest.fields + solver.fields, rest.device_bytes + solver.device_bytes, rest.host_bytes + solver.host_bytes},
      precision);
}

int ladder_fields(const BenchOptions& options) {
  return std::any_of(options.variants.begin(), options.variants.end(), [](Variant v) { return v != Variant::tuned; })
             ? 30
             : 0;
}

void require_solver_room(Extent cells, const BenchOptions& options, Precision precision) {
  const bool stored = options.stored || !options.system.empty();
  require_room_to_solve(cells, options.split, options.solver.method, precision,
                        stored ? Footprint{23, 8 * 21, 8 * 37} : Footprint{21 + ladder_fields(options), 24, 8 * 30});
}

}  // namespace grapes::miniapp
