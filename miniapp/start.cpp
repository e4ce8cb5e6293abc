#include "miniapp/start.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "core/error.hpp"
#include "io/atomic_file.hpp"
#include "io/output.hpp"
#include "io/wrf.hpp"
#include "perf/platform.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

namespace fs = std::filesystem;

/// Adds what the solver itself takes to `rest`.
void require_room_to_solve(Extent cells, helmholtz::Method method, Precision precision, const Footprint& rest) {
  if (cells.nz < 4 || cells.nz > 256) throw InputError(fmt::format("a grid takes 4 to 256 levels, not {}", cells.nz));
  constexpr Footprint solvers[] = {{5, 44, 0}, {21, 8, 0}, {21, 520, 650}};  // by helmholtz::Method
  const Footprint solver = solvers[static_cast<int>(method)];
  require_room(
      cells,
      {rest.fields + solver.fields, rest.device_bytes + solver.device_bytes, rest.host_bytes + solver.host_bytes},
      precision);
}

void require_model_room(Extent cells, const Start& start, int host_fields) {
  require_room_to_solve(cells, start.solver.method, start.precision, {52, 24, 8 * host_fields});
}

void start_from_file(const CaseOptions& options, int host_fields, Start& start) {
  const bool resuming = !options.restart.empty();
  const io::Hdf5Reader file(resuming ? options.restart : options.input);
  start.origin = identify(file.path());
  const bool own = resuming || io::is_output(file);
  const Extent stored = own ? io::output_extent(file) : io::wrf_extent(file);
  const Extent cells = options.grid.value_or(own ? stored : Extent{stored.nx, stored.ny, io::default_levels});
  if (resuming && cells != stored)
    file.fail(fmt::format("has a grid of {}, which a restart cannot change", perf::format_grid(stored)));
  if (resuming) {
    const io::Provenance before = io::output_provenance(file);
    if (!options.precision) start.precision = before.precision;
    if (!options.method_given) start.solver.method = before.solver.method;
    if (!options.tolerance_given) start.solver.tolerance = before.solver.tolerance;
  }
  perf::require_memory("reading " + file.path(), 28.0 * sizeof(double) * stored.nx * stored.ny * stored.nz);
  require_model_room(cells, start, host_fields);

  if (own && cells == stored) {
    start.atmosphere = io::read_output(file);
    if (!resuming) {
      io::Weather& weather = start.atmosphere.weather;
      weather.steps = 0, weather.seconds = 0, weather.rainfall = Array(cells.surface());
      io::hold_boundary(start.atmosphere);
    }
    return;
  }
  io::Gridded data = own ? io::at_centres(io::read_output(file)) : io::read_wrf(file);
  io::settle(data, file);
  start.notes = data.notes;
  start.atmosphere = io::build_atmosphere(*io::tile(std::move(data), cells));
}

/// The largest τNs at the ground, for buoyancy frequency N and slope s. The step is stable while it is below 1.
double ground_stability_number(const io::Atmosphere& atmosphere) {
  const io::Domain& d = atmosphere.domain;
  double largest = 0;
  for (int j = 0; j < d.grid.extent.ny; ++j) {
    for (int i = 0; i < d.grid.extent.nx; ++i) {
      const double h = d.terrain(i, j), dz = d.grid.centre_height(1, h) - d.grid.centre_height(0, h);
      const double slope = std::hypot((h - d.terrain(std::max(i - 1, 0), j)) / d.grid.dx[j],
                                      (h - d.terrain(i, std::max(j - 1, 0))) / d.grid.dy);
      const double n2 = constants::gravity * (d.theta_ref(i, j, 1) / d.theta_ref(i, j, 0) - 1) / dz;
      largest = std::max(largest, slope * std::sqrt(std::max(n2, 0.0)));
    }
  }
  return atmosphere.treatment.dynamics.off_centring * atmosphere.dt * largest;
}

}  // namespace

std::string identify(const std::string& path) {
  return fmt::format("{} ({} bytes)", fs::path(path).filename().string(), fs::file_size(path));
}

void require_room(Extent cells, const Footprint& footprint, Precision precision) {
  const double word = by_precision(precision, 4, 8), cell_count = 1.0 * cells.nx * cells.ny * cells.nz;
  const double points = (cells.nx + 24.0) * (cells.ny + 3.0) * (cells.nz + 2.0);  // with halos and padding
  // The scratch of the microphysics, and that of the radiation, which works in chunks.
  const double gpu_scratch = word * (6 * cell_count + 220 * std::min(cell_count, 1.5e6));
  perf::require_memory("a grid of " + perf::format_grid(cells), cell_count * footprint.host_bytes,
                       points * (footprint.fields * word + footprint.device_bytes), gpu_scratch);
}

int ladder_fields(const BenchOptions& options) {
  return std::any_of(options.variants.begin(), options.variants.end(), [](Variant v) { return v != Variant::tuned; })
             ? 30
             : 0;
}

void require_solver_room(Extent cells, const BenchOptions& options, Precision precision) {
  const bool stored = options.stored || !options.system.empty();
  require_room_to_solve(cells, options.solver.method, precision,
                        stored ? Footprint{23, 8 * 21, 8 * 37} : Footprint{21 + ladder_fields(options), 24, 8 * 30});
}

void require_outputs(const std::vector<std::string>& outputs, const std::string& input) {
  std::set<fs::path> taken;
  if (!input.empty()) taken.insert(fs::weakly_canonical(fs::absolute(input)));
  for (const std::string& path : outputs) {
    if (path.empty()) continue;
    io::require_writable(path);
    if (!taken.insert(fs::weakly_canonical(fs::absolute(path))).second) {
      throw InputError(path + ": is also the input or another output, and would be overwritten");
    }
  }
}

Start prepare(const CaseOptions& options, int host_fields) {
  Start start{
      .precision = options.precision.value_or(Precision::double_), .solver = options.solver, .origin = options.name};
  if (options.input.empty() && options.restart.empty()) {
    const Case& chosen = find_case(options.name);
    const Extent cells = options.grid.value_or(chosen.grid);
    require_model_room(cells, start, host_fields);
    start.atmosphere = io::build_atmosphere(*chosen.source(cells));
    start.seconds = chosen.seconds;
  } else {
    start_from_file(options, host_fields, start);
  }
  start.atmosphere.dt = options.dt.value_or(start.atmosphere.dt);
  if (const double number = ground_stability_number(start.atmosphere); number > 1) {
    start.notes.push_back(
        fmt::format("warning: over this terrain a step above {:.0f} s may be unstable", start.atmosphere.dt / number));
  }
  return start;
}

}  // namespace grapes::miniapp
