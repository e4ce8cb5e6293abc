#include "io/output.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/collect.hpp"
#include "core/world.hpp"
#include "grapes/error.hpp"
#include "io/restart.hpp"

namespace grapes::io {
namespace {

using namespace variables;

/// What people read of the dynamics, at cell centres.
struct Centred {
  Stored stored;
  std::function<Array(const Atmosphere&)> of;

  template <class Value>
  Centred(Stored how, Value value)
      : stored(std::move(how)), of([value](const Atmosphere& a) {
          return tabulate(a.domain.grid.extent,
                          [&](int i, int j, int k) { return value(a.domain, a.weather, i, j, k); });
        }) {}
};

std::vector<Centred> centred_fields() {
  return {{{"u", volume(), "m s-1", "x_wind", "wind along x"},
           [](const Domain&, const Weather& w, int i, int j, int k) { return (w.u(i, j, k) + w.u(i + 1, j, k)) / 2; }},
          {{"v", volume(), "m s-1", "y_wind", "wind along y"},
           [](const Domain&, const Weather& w, int i, int j, int k) { return (w.v(i, j, k) + w.v(i, j + 1, k)) / 2; }},
          {{"w", volume(), "m s-1", "upward_air_velocity", "vertical wind"},
           [](const Domain&, const Weather& w, int i, int j, int k) { return (w.w(i, j, k) + w.w(i, j, k + 1)) / 2; }},
          {{"theta", volume(), "K", "air_potential_temperature", "potential temperature"},
           [](const Domain& d, const Weather& w, int i, int j, int k) {
             return d.theta_ref(i, j, k) + (w.theta(i, j, k) + w.theta(i, j, k + 1)) / 2;
           }},
          {{"pressure", volume(), "Pa", "air_pressure", "pressure"},
           [](const Domain& d, const Weather& w, int i, int j, int k) {
             return pressure_of(d.exner_ref(i, j, k) + w.pi(i, j, k));
           }}};
}

Array heights_of(const Domain& d) {
  return tabulate(d.grid.extent, [&](int i, int j, int k) { return d.grid.centre_height(k, d.terrain(i, j)); });
}

void write(Hdf5Writer& file, const Stored& stored, std::span<const double> values, Precision precision,
           int first_level = 0) {
  file.variable(stored.name, stored.dimensions, values, stored.always_double ? Precision::double_ : precision,
                stored.attributes(), first_level);
}

std::vector<double> spaced(int count, double first, double spacing) {
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n) values[n] = (first + n) * spacing;
  return values;
}

double mean_dx(const Grid& grid) { return std::reduce(grid.dx.begin(), grid.dx.end()) / grid.extent.ny; }

void write_dimensions(Hdf5Writer& file, const Grid& grid) {
  const auto [nx, ny, nz] = grid.extent;
  std::vector<double> levels(nz);
  for (int k = 0; k < nz; ++k) levels[k] = grid.centre_height(k, 0);
  file.dimension("time", {},
                 {{"units", "s"}, {"standard_name", "forecast_period"}, {"long_name", "time since the start"}});
  file.dimension("level", levels,
                 {{"units", "m"},
                  {"axis", "Z"},
                  {"positive", "up"},
                  {"long_name", "height of the level over ground at sea level"}});
  file.dimension("y", spaced(ny, 0.5, grid.dy),
                 {{"units", "m"}, {"axis", "Y"}, {"standard_name", "projection_y_coordinate"}});
  file.dimension("x", spaced(nx, 0.5, mean_dx(grid)),
                 {{"units", "m"}, {"axis", "X"}, {"standard_name", "projection_x_coordinate"}});
  file.group("restart");
  file.dimension("restart/interface", grid.zeta, {{"units", "m"}});
  file.dimension("restart/y_face", spaced(ny + 1, 0, grid.dy), {{"units", "m"}});
  file.dimension("restart/x_face", spaced(nx + 1, 0, mean_dx(grid)), {{"units", "m"}});
}

}  // namespace

OutputFile::OutputFile(const std::string& path, const Atmosphere& atmosphere, const Provenance& provenance)
    : grid_(atmosphere.domain.grid), precision_(provenance.precision) {
  const Domain& d = atmosphere.domain;
  if (world::is_root()) {
    open_.emplace(path);
    write_header(atmosphere, provenance);
  }
  write_field({"height", {"level", "y", "x"}, "m", "altitude", "height above sea level"}, heights_of(d));
  for_each_of_domain(d, [&](const Stored& stored, const Array& array) { write_field(stored, array); });
  if (!d.ozone.values.empty()) write_field(ozone(), d.ozone);
  write_boundary(atmosphere);
}

void OutputFile::write_header(const Atmosphere& atmosphere, const Provenance& provenance) {
  Hdf5Writer& file = open_->file;
  const Grid& grid = grid_.whole();
  file.number("/", "grapes_format", output_format);
  file.describe("/", {{"Conventions", "CF-1.8"}, {"precision", name_of(precision_)}});
  file.describe("/", provenance.text);
  file.number("/", "dt", atmosphere.dt);
  write_dimensions(file, grid);

  const auto option = [&](const char* name, double value, const Range& = {}) { file.number("restart", name, value); };
  option("dy", grid.dy);
  option("periodic_x", grid.periodic.x ? 1 : 0);
  option("periodic_y", grid.periodic.y ? 1 : 0);
  option("physics", atmosphere.treatment.physics ? 1 : 0);
  option("solver", static_cast<int>(provenance.solver.method));
  option("tolerance", provenance.solver.tolerance);
  for_each_option(atmosphere.treatment.dynamics, option);

  for_each_line(grid, [&](const Stored& stored, const std::vector<double>& line) {
    write(file, stored, line, Precision::double_);
  });
  if (const Coordinates& degrees = atmosphere.domain.coordinates; !degrees.longitudes.empty()) {
    write(file, longitude(), degrees.longitudes, precision_);
    write(file, latitude(), degrees.latitudes, precision_);
  }
}

void OutputFile::write_field(const Stored& stored, const Array& own) {
  if (!grid_.is_part()) return write(open_->file, stored, own.values, precision_);
  const int nz = own.extent.nz, at_once = std::max(nz / world::ranks(), 1);
  for (int k = 0; k < nz; k += at_once) {
    const Array levels = collect_on_root(own, grid_, k, std::min(at_once, nz - k));
    if (open_) write(open_->file, stored, levels.values, precision_, k);
  }
}

void OutputFile::write_boundary(const Atmosphere& atmosphere) {
  const dynamics::Options& options = atmosphere.treatment.dynamics;
  const int count = whole_rim(grid_, options);
  if (count == 0) return;
  if (open_) {
    open_->file.dimension("restart/variable", spaced(dynamics::variables, 0, 1), {});
    open_->file.dimension("restart/rim", spaced(count, 0, 1), {});
  }
  const std::vector<dynamics::RimColumn> rim = dynamics::rim_columns(grid_, options);
  for (int k = 0; k <= grid_.extent.nz; ++k) {
    Array level({count, dynamics::variables, 1});
    for (int v = 0; v < dynamics::variables; ++v) {
      for (int n = 0; n < std::ssize(rim); ++n) {
        if (rim[n].owned) level(rim[n].number, v) = atmosphere.domain.boundary(n, v, k);
      }
    }
    world::reduce(level.values, world::Join::sum);
    if (open_) write(open_->file, boundary(), level.values, precision_, k);
  }
}

void OutputFile::copy_earlier_times(const Hdf5Reader& older) {
  const int times = output_times(older);
  const Array seconds = older.read("time", {times});
  for (int time = 0; time + 1 < times; ++time) {
    if (open_) open_->file.extend("time", seconds.values[time]);
    const auto copy = [&](const Stored& stored, const Array& = {}) {
      if (stored.dimensions.front() == "time") write_field(stored, read_field(older, stored, grid_, time));
    };
    for (const Centred& field : centred_fields()) copy(field.stored);
    const Weather names;
    for_each_of_weather(names, copy);
    copy(reflectivity());
  }
}

void OutputFile::append(const Atmosphere& atmosphere) {
  start_hdf5();  // each thread has its own way with errors
  const Weather& weather = atmosphere.weather;
  const auto mark = [&](const char* object, const char* name, double value) {
    if (open_) open_->file.number(object, name, value), open_->file.flush();
  };
  try {
    if (open_ && appended_ > 0) {  // HDF5 cannot open a file again in which a write has failed
      constexpr double fields = 14, index = 3e5;
      const auto cells = static_cast<double>(grid_.whole().extent.cells());
      open_->pending.require_room(fields * by_precision(precision_, 4, 8) * cells + index);
    }
    mark("restart", "writing", 1);  // so that a restart cannot take half of one state and half of another
    if (open_) open_->file.extend("time", weather.seconds);
    for (const Centred& field : centred_fields()) write_field(field.stored, field.of(atmosphere));
    for_each_of_weather(weather, [&](const Stored& stored, const Array& array) { write_field(stored, array); });
    write_field(reflectivity(), weather.reflectivity);
    mark("/", "steps", static_cast<double>(weather.steps));
    mark("restart", "writing", 0);
  } catch (const InputError& error) {
    if (!open_ || appended_ == 0) throw;
    throw InputError(fmt::format("{}; what came before is in {}", error.what(), open_->pending.name()));
  }
  ++appended_;
  if (open_) open_->pending.keep();
}

void OutputFile::commit() {
  if (open_) open_->file.close(), open_->pending.commit();
}

}  // namespace grapes::io
