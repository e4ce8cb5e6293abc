#include "miniapp/start.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "core/timer.hpp"
#include "core/world.hpp"
#include "grapes/error.hpp"
#include "io/atomic_file.hpp"
#include "io/damage_guard.hpp"
#include "io/interpolated.hpp"
#include "io/readers/readers.hpp"
#include "io/restart.hpp"
#include "miniapp/room.hpp"
#include "perf/platform.hpp"
#include "perf/table.hpp"

namespace grapes::miniapp {
namespace {

namespace fs = std::filesystem;

/// Each way of starting checks the memory before it builds anything.
class Starter {
 public:
  Starter(const CaseOptions& options, int host_fields, bool stepped)
      : options_(options),
        host_fields_(host_fields),
        stepped_(stepped),
        start_{.precision = options.precision.value_or(Precision::double_), .solver = options.solver} {}

  Start start() && {
    if (!options_.restart.empty()) {
      resume();
    } else if (!options_.input.empty()) {
      from_file();
    } else {
      const Case& chosen = choose_case("storm");
      build(*chosen.source(fitting(chosen.grid)));
    }
    return std::move(start_);
  }

 private:
  /// The grid that was asked for, or else `own`, if there is room for it.
  [[nodiscard]] Extent fitting(Extent own) const {
    const Extent cells = options_.grid.value_or(own);
    require_room_to_solve(cells, options_.split, start_.solver.method, start_.precision, {52, 0, 8 * host_fields_});
    return cells;
  }

  void build(const io::Source& source) {
    start_.build_seconds = timed([&] { start_.atmosphere = io::build_atmosphere(source, options_.split); });
  }

  const Case& choose_case(const char* otherwise) {
    const Case& chosen = find_case(options_.name.empty() ? otherwise : options_.name);
    start_.origin = chosen.name, start_.seconds = chosen.seconds;
    return chosen;
  }

  void resume() {
    const io::DamageGuard guard(options_.restart);
    const io::Hdf5Reader file(options_.restart);
    const Extent stored = io::output_extent(file);
    const io::Provenance before = io::output_provenance(file);
    if (!options_.precision) start_.precision = before.precision;
    if (!options_.method_given) start_.solver.method = before.solver.method;
    if (!options_.tolerance_given) start_.solver.tolerance = before.solver.tolerance;
    if (fitting(stored) != stored)
      file.fail(fmt::format("has a grid of {}, which a restart cannot change", perf::format_grid(stored)));
    start_.origin = identify(file.path());
    start_.atmosphere = io::read_output(file, options_.split);
  }

  void from_file() {
    const std::string& path = options_.input;
    std::optional<io::DamageGuard> guard(path);
    const io::Kind kind = io::recognise(path);
    const int time = options_.time.value_or(0);
    std::unique_ptr<io::Source> source;
    if (kind == io::Kind::ecrad)
      throw InputError(path + ": holds columns without winds, for grapes bench of the microphysics or the radiation");
    if (kind == io::Kind::wyoming || kind == io::Kind::input_sounding) {
      source =
          in_sounding(kind == io::Kind::wyoming ? io::read_wyoming(path, time) : io::read_input_sounding(path, time));
    } else if (!options_.name.empty()) {
      throw InputError(path + ": is no sounding, so it cannot go with --case");
    } else if (kind == io::Kind::output) {
      source = from_output();
    } else {
      source = from_grid(io::open_catalogue(path, kind, time), time, io::default_levels);
    }
    guard.reset();
    if (!source) return;
    build(*source);
    if (const auto fault = io::find_implausible(start_.atmosphere))
      throw InputError(fmt::format("{}: gives a state in which {}", path, *fault));
  }

  std::unique_ptr<io::Source> in_sounding(io::Sounding sounding) {
    const Case& chosen = choose_case("supercell");
    if (chosen.in_sounding == nullptr)
      throw InputError(fmt::format("--case {} takes no sounding; storm and supercell do", chosen.name));
    if (options_.region) throw InputError(options_.input + ": is a sounding, which has no --region");
    start_.origin += " in " + identify(options_.input);
    start_.notes = sounding.notes;
    return chosen.in_sounding(std::move(sounding), fitting(chosen.grid));
  }

  /// The last time on the file's own grid is taken as it is, and needs no source.
  std::unique_ptr<io::Source> from_output() {
    const io::Hdf5Reader file(options_.input);
    const Extent stored = io::output_extent(file);
    const int last = io::output_times(file) - 1, time = options_.time.value_or(last);
    if (time != last || options_.region || fitting(stored) != stored) {
      return from_grid(io::open_output(file.path(), time), time, stored.nz);
    }
    start_.origin = identify(file.path());
    start_.atmosphere = io::read_output(file, options_.split);
    io::Weather& weather = start_.atmosphere.weather;
    weather.steps = 0, weather.seconds = 0, weather.rainfall = Array(weather.rainfall.extent);
    io::hold_boundary(start_.atmosphere);
    return nullptr;
  }

  std::unique_ptr<io::Source> from_grid(const io::Catalogue& file, int time, int levels) {
    const Extent own = io::own_columns(file, options_.region), cells = fitting({own.nx, own.ny, levels});
    constexpr double whole_levels = 3 * sizeof(double);  // a map's coordinates, or a packed level
    perf::require_memory("reading " + file.path, whole_levels * file.nx * file.ny);
    io::Placement placement = io::place(file, options_.region, cells);
    if (stepped_ && placement.grid.reaches_a_pole())
      file.fail(
          "a global run is not possible, as the transport does not cross the poles; choose a --region away from them");
    const io::Reading reading = io::narrow(placement, placement.grid.part(options_.split).block());
    const io::Window& window = reading.window;
    perf::require_memory("reading " + file.path,
                         1.0 * sizeof(double) * io::gathered_fields * window.nx * window.ny * file.nz);
    io::Gridded data = io::gather(file, reading);

    start_.origin = identify(file.path), start_.binary = file.binary;
    if (time > 0) start_.origin += fmt::format(" at time {}", time);
    if (const auto& r = options_.region)
      start_.origin += fmt::format(" over {:g},{:g},{:g},{:g}", r->west, r->east, r->south, r->north);
    if (file.times > 1) start_.notes.push_back(fmt::format("time {} of 0 to {}", time, file.times - 1));
    start_.notes.insert(start_.notes.end(), data.notes.begin(), data.notes.end());
    return io::interpolated(std::move(data), std::move(placement));
  }

  const CaseOptions& options_;
  int host_fields_;
  bool stepped_;
  Start start_;
};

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
  return atmosphere.treatment.dynamics.off_centring * atmosphere.dt * world::max(largest);
}

}  // namespace

std::string identify(const std::string& path) {
  return fmt::format("{} ({} bytes)", fs::path(path).filename().string(), fs::file_size(path));
}

void require_outputs(const std::vector<std::string>& outputs, const std::string& input) {
  if (!world::is_root()) return;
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

Start prepare(const CaseOptions& options, int host_fields, bool stepped) {
  Start start = Starter(options, host_fields, stepped).start();
  start.atmosphere.dt = options.dt.value_or(start.atmosphere.dt);
  start.atmosphere.treatment.dynamics.halo = options.halo;
  if (const double number = ground_stability_number(start.atmosphere); number > 1) {
    start.notes.push_back(
        fmt::format("warning: over this terrain a step above {:.0f} s may be unstable", start.atmosphere.dt / number));
  }
  return start;
}

}  // namespace grapes::miniapp
