#include "io/output.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/collect.hpp"
#include "core/world.hpp"
#include "grapes/error.hpp"

namespace grapes::io {

using Dimensions = std::vector<std::string>;

/// How one array is stored. The same list serves writing and reading.
struct Stored {
  std::string name;
  Dimensions dimensions;
  const char *units, *standard_name, *long_name;
  Range range = {};
  bool always_double = false;

  [[nodiscard]] Attributes attributes() const {
    Attributes all{{"units", units}, {"long_name", long_name}};
    if (*standard_name != '\0') all["standard_name"] = standard_name;
    return all;
  }
};

namespace {

Dimensions volume() { return {"time", "level", "y", "x"}; }

Dimensions surface() { return {"time", "y", "x"}; }

/// These three call `visit(stored, array)` for every array that a restart needs.
template <class W, class Visit>
void for_each_of_weather(W& w, const Visit& visit) {
  const Dimensions cells{"level", "y", "x"}, interfaces{"restart/interface", "y", "x"};
  constexpr const char* water_standard[] = {
      "humidity_mixing_ratio", "cloud_liquid_water_mixing_ratio", "cloud_ice_mixing_ratio", "", "", ""};
  constexpr const char* water_long[] = {"water vapour mixing ratio", "cloud water mixing ratio",
                                        "cloud ice mixing ratio",    "rain mixing ratio",
                                        "snow mixing ratio",         "graupel mixing ratio"};
  visit(Stored{"restart/u", {"level", "y", "restart/x_face"}, "m s-1", "", "wind through x-faces", plausible::wind},
        w.u);
  visit(Stored{"restart/v", {"level", "restart/y_face", "x"}, "m s-1", "", "wind through y-faces", plausible::wind},
        w.v);
  visit(Stored{"restart/w", interfaces, "m s-1", "", "vertical wind", plausible::wind}, w.w);
  visit(
      Stored{"restart/theta", interfaces, "K", "", "potential temperature minus the reference", plausible::theta_prime},
      w.theta);
  visit(Stored{"restart/pi", cells, "1", "", "Exner pressure minus the reference", plausible::exner_prime}, w.pi);
  for (int c = 0; c < water_classes; ++c) {
    visit(Stored{water_names[c], volume(), "kg kg-1", water_standard[c], water_long[c], plausible::water}, w.water[c]);
  }
  visit(Stored{"rainfall", surface(), "kg m-2", "precipitation_amount", "precipitation since the start"}, w.rainfall);
  visit(Stored{"olr", surface(), "W m-2", "toa_outgoing_longwave_flux",
               "upward longwave at the model top, at the last radiation call"},
        w.outgoing_longwave);
  visit(Stored{"glw", surface(), "W m-2", "surface_downwelling_longwave_flux_in_air",
               "downward longwave at the ground, at the last radiation call"},
        w.ground_longwave);
  visit(Stored{"heating", volume(), "K day-1", "tendency_of_air_temperature_due_to_longwave_heating",
               "longwave heating, at the last radiation call"},
        w.heating);
}

template <class D, class Visit>
void for_each_of_domain(D& d, const Visit& visit) {
  const Dimensions map{"y", "x"}, cells{"level", "y", "x"};
  visit(Stored{"terrain", map, "m", "surface_altitude", "height of the ground", plausible::terrain, true}, d.terrain);
  visit(
      Stored{"skin_temperature", map, "K", "surface_temperature", "temperature of the ground", plausible::temperature},
      d.skin_temperature);
  visit(Stored{"emissivity", map, "1", "surface_longwave_emissivity", "emissivity of the ground", plausible::fraction},
        d.emissivity);
  visit(Stored{"restart/theta_ref", cells, "K", "", "reference potential temperature", plausible::theta, true},
        d.theta_ref);
  visit(Stored{"restart/exner_ref", cells, "1", "", "reference Exner pressure", {1e-3, 2}, true}, d.exner_ref);
}

template <class G, class Visit>
void for_each_line(G& grid, const Visit& visit) {
  visit(Stored{"restart/dx", {"y"}, "m", "", "width of the cells of a row"}, grid.dx);
  visit(Stored{"restart/dx_face", {"restart/y_face"}, "m", "", "length of a y-face"}, grid.dx_face);
  visit(Stored{"restart/coriolis", {"y"}, "s-1", "coriolis_parameter", "Coriolis parameter"}, grid.coriolis);
}

/// Calls `visit(name, value, range)` for the attributes of the group `restart` that format 2 added.
template <class O, class Visit>
void for_each_option(O& options, const Visit& visit) {
  visit("off_centring", options.off_centring, Range{0.5, 1});
  visit("sponge_base", options.sponge_base, plausible::fraction);
  visit("horizontal_diffusion", options.horizontal_diffusion, Range{0, 1e9, "m2/s"});
  visit("vertical_diffusion", options.vertical_diffusion, Range{0, 1e9, "m2/s"});
  visit("rim_width", options.rim_width, Range{0, 1e6, "cells"});
}

Stored boundary() {
  return {"restart/boundary",
          {"restart/interface", "restart/variable", "restart/rim"},
          "1",
          "",
          "u, v, w, theta, pi and the water that the rim is relaxed to, in their own units",
          plausible::theta_prime};
}

Stored ozone() {
  return {"ozone", {"level", "y", "x"}, "kg kg-1", "mass_fraction_of_ozone_in_air", "ozone", {0, 1e-3}};
}
Stored longitude() { return {"longitude", {"x"}, "degrees_east", "longitude", "longitude", {}, true}; }
Stored latitude() { return {"latitude", {"y"}, "degrees_north", "latitude", "latitude", {}, true}; }

Stored reflectivity() {
  return {"reflectivity", volume(), "dBZ", "equivalent_reflectivity_factor", "radar reflectivity"};
}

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

Shape shape_of(const Stored& stored, Extent cells) {
  const std::map<std::string, int> sizes{{"level", cells.nz},
                                         {"y", cells.ny},
                                         {"x", cells.nx},
                                         {"restart/interface", cells.nz + 1},
                                         {"restart/y_face", cells.ny + 1},
                                         {"restart/x_face", cells.nx + 1}};
  Shape shape;
  for (const std::string& dimension : stored.dimensions) {
    if (dimension != "time") shape.push_back(sizes.at(dimension));
  }
  return shape;
}

/// `time` is the record, for a variable that has them.
std::vector<double> read_line(const Hdf5Reader& file, const Stored& stored, Extent cells, int time = 0) {
  return file.checked(stored.name, file.read_record(stored.name, shape_of(stored, cells), time), stored.range).list();
}

/// The points of `grid`, which may be a part.
Array read_field(const Hdf5Reader& file, const Stored& stored, const Grid& grid, int time) {
  const Extent whole = grid.whole().extent;
  const Shape shape = shape_of(stored, whole);
  Block own = grid.block();
  own.nx += static_cast<int>(shape.rbegin()[0]) - whole.nx, own.ny += static_cast<int>(shape.rbegin()[1]) - whole.ny;
  return file.checked(stored.name, file.read_record(stored.name, shape, time, own), stored.range, own);
}

int whole_rim(const Grid& grid, const dynamics::Options& options) {
  return static_cast<int>(dynamics::rim_columns(grid.whole(), options).size());
}

Array read_boundary(const Hdf5Reader& file, const Grid& grid, const dynamics::Options& options) {
  const std::vector<dynamics::RimColumn> rim = dynamics::rim_columns(grid, options);
  if (rim.empty()) return {};
  const Stored stored = boundary();
  const Block run{rim.front().number, 0, rim.back().number + 1 - rim.front().number, dynamics::variables};
  const Shape shape{grid.extent.nz + 1, dynamics::variables, whole_rim(grid, options)};
  const Array values = file.checked(stored.name, file.read_record(stored.name, shape, 0, run), stored.range, run);
  return tabulate({static_cast<int>(rim.size()), values.extent.ny, values.extent.nz},
                  [&](int n, int variable, int k) { return values(rim[n].number - run.i, variable, k); });
}

struct FirstFault {
  Block part;
  std::optional<std::string> fault;

  void operator()(const Stored& stored, const Array& array) {
    if (!fault) fault = find_outside(stored.name.substr(stored.name.rfind('/') + 1), array, stored.range, part);
  }
};

int format_of(const Hdf5Reader& file) {
  if (!is_output(file)) file.fail("is not an output of grapes");
  const double format = file.number("/", "grapes_format");
  if (format != 1 && format != output_format)
    file.fail(fmt::format("has format {}, but this grapes reads formats 1 to {}", format, output_format));
  return static_cast<int>(format);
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

std::optional<std::string> find_implausible(const Weather& weather, Block part) {
  FirstFault first{part};
  for_each_of_weather(weather, std::ref(first));
  return first.fault;
}

std::optional<std::string> find_implausible(const Atmosphere& atmosphere) {
  FirstFault first{atmosphere.domain.grid.block()};
  for_each_of_domain(atmosphere.domain, std::ref(first));
  return first.fault ? first.fault : find_implausible(atmosphere.weather, first.part);
}

bool is_output(const Hdf5Reader& file) { return file.has_attribute("/", "grapes_format"); }

Extent output_extent(const Hdf5Reader& file) {
  if (format_of(file) > 1 && file.number("restart", "writing") != 0)
    file.fail("was cut off while its last time was written, and holds no whole state to start from");
  const Shape shape = file.shape("restart/pi", 3);
  return {static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[0])};
}

int output_times(const Hdf5Reader& file) { return static_cast<int>(file.shape("time", 1)[0]); }

Provenance output_provenance(const Hdf5Reader& file) {
  Provenance provenance{file.text("/", "precision") == name_of(Precision::single) ? Precision::single
                                                                                  : Precision::double_};
  if (format_of(file) > 1) {
    const double method = file.number("restart", "solver", {0, helmholtz::method_names.size() - 1});
    provenance.solver.method = static_cast<helmholtz::Method>(method);
    provenance.solver.tolerance = file.number("restart", "tolerance", {1e-30, 0.1});
  }
  return provenance;
}

Atmosphere read_output(const Hdf5Reader& file, Split split) {
  Atmosphere atmosphere;
  Grid& grid = atmosphere.domain.grid;
  const Extent cells = grid.extent = output_extent(file);
  const int last = output_times(file) - 1;

  grid.dy = file.number("restart", "dy");
  grid.periodic = {file.number("restart", "periodic_x") != 0, file.number("restart", "periodic_y") != 0};
  grid.zeta = file.read("restart/interface", {cells.nz + 1}).list();
  for_each_line(grid, [&](const Stored& stored, std::vector<double>& line) { line = read_line(file, stored, cells); });
  try {
    grid.check();
  } catch (const InputError& error) {
    file.fail(error.what());
  }
  grid = grid.part(split);
  const auto take = [&](const Stored& stored, Array& array) { array = read_field(file, stored, grid, last); };
  for_each_of_domain(atmosphere.domain, take);
  for_each_of_weather(atmosphere.weather, take);
  if (file.has(ozone().name)) take(ozone(), atmosphere.domain.ozone);
  if (file.has(longitude().name))
    atmosphere.domain.coordinates = {read_line(file, longitude(), cells), read_line(file, latitude(), cells)};
  atmosphere.dt = file.number("/", "dt", {1e-6, constants::seconds_per_day, "s"});
  atmosphere.weather.steps = static_cast<std::int64_t>(file.number("/", "steps", {0, 1e15}));
  atmosphere.weather.seconds = read_line(file, {"time", {"time"}}, cells, last)[0];

  if (format_of(file) == 1) {  // it has the default treatment, and no boundary data
    hold_boundary(atmosphere);
    return atmosphere;
  }
  Treatment& treatment = atmosphere.treatment;
  treatment.physics = file.number("restart", "physics") != 0;
  for_each_option(treatment.dynamics, [&](const char* name, double& value, const Range& range) {
    value = file.number("restart", name, range);
  });
  atmosphere.domain.boundary = read_boundary(file, grid, treatment.dynamics);
  return atmosphere;
}

}  // namespace grapes::io
