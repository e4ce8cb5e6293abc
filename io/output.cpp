#include "io/output.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/error.hpp"
#include "io/atomic_file.hpp"

namespace grapes::io {
namespace {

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

Dimensions volume() { return {"time", "level", "y", "x"}; }

/// Calls `visit(stored, array)` for every array of the state.
template <class State, class Visit>
void for_each_stored(State& atmosphere, const Visit& visit) {
  auto& d = atmosphere.domain;
  auto& w = atmosphere.weather;
  const Dimensions map{"y", "x"}, surface{"time", "y", "x"}, cells{"level", "y", "x"},
      interfaces{"restart/interface", "y", "x"};
  constexpr const char* water_standard[] = {
      "humidity_mixing_ratio", "cloud_liquid_water_mixing_ratio", "cloud_ice_mixing_ratio", "", "", ""};
  constexpr const char* water_long[] = {"water vapour mixing ratio", "cloud water mixing ratio",
                                        "cloud ice mixing ratio",    "rain mixing ratio",
                                        "snow mixing ratio",         "graupel mixing ratio"};
  for (int c = 0; c < water_classes; ++c) {
    visit({water_names[c], volume(), "kg kg-1", water_standard[c], water_long[c], plausible::water}, w.water[c]);
  }
  visit({"rainfall", surface, "kg m-2", "precipitation_amount", "precipitation since the start"}, w.rainfall);
  visit({"olr", surface, "W m-2", "toa_outgoing_longwave_flux",
         "upward longwave at the model top, at the last radiation call"},
        w.outgoing_longwave);
  visit({"glw", surface, "W m-2", "surface_downwelling_longwave_flux_in_air",
         "downward longwave at the ground, at the last radiation call"},
        w.ground_longwave);
  visit({"heating", volume(), "K day-1", "tendency_of_air_temperature_due_to_longwave_heating",
         "longwave heating, at the last radiation call"},
        w.heating);
  visit({"terrain", map, "m", "surface_altitude", "height of the ground", plausible::terrain, true}, d.terrain);
  visit({"skin_temperature", map, "K", "surface_temperature", "temperature of the ground", plausible::temperature},
        d.skin_temperature);
  visit({"emissivity", map, "1", "surface_longwave_emissivity", "emissivity of the ground", plausible::fraction},
        d.emissivity);
  visit({"restart/theta_ref", cells, "K", "", "reference potential temperature", plausible::theta, true}, d.theta_ref);
  visit({"restart/exner_ref", cells, "1", "", "reference Exner pressure", {1e-3, 2}, true}, d.exner_ref);
  visit({"restart/u", {"level", "y", "restart/x_face"}, "m s-1", "", "wind through x-faces", plausible::wind}, w.u);
  visit({"restart/v", {"level", "restart/y_face", "x"}, "m s-1", "", "wind through y-faces", plausible::wind}, w.v);
  visit({"restart/w", interfaces, "m s-1", "", "vertical wind", plausible::wind}, w.w);
  visit({"restart/theta", interfaces, "K", "", "potential temperature minus the reference", {-500, 500, "K"}}, w.theta);
  visit({"restart/pi", cells, "1", "", "Exner pressure minus the reference", {-0.5, 0.5}}, w.pi);
}

template <class G, class Visit>
void for_each_line(G& grid, const Visit& visit) {
  visit({"restart/dx", {"y"}, "m", "", "width of the cells of a row"}, grid.dx);
  visit({"restart/dx_face", {"restart/y_face"}, "m", "", "length of a y-face"}, grid.dx_face);
  visit({"restart/coriolis", {"y"}, "s-1", "coriolis_parameter", "Coriolis parameter"}, grid.coriolis);
}

std::vector<double> spaced(int count, double first, double spacing) {
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n) values[n] = (first + n) * spacing;
  return values;
}

double mean_dx(const Grid& grid) { return std::reduce(grid.dx.begin(), grid.dx.end()) / grid.extent.ny; }

void write_dimensions(Hdf5Writer& file, const Grid& grid, double seconds) {
  const auto [nx, ny, nz] = grid.extent;
  std::vector<double> levels(nz);
  for (int k = 0; k < nz; ++k) levels[k] = grid.centre_height(k, 0);
  file.dimension("time", {seconds},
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

Gridded at_centres(const Atmosphere& atmosphere) {
  const Domain& d = atmosphere.domain;
  const Weather& w = atmosphere.weather;
  const Extent n = d.grid.extent;
  return {
      .dx = mean_dx(d.grid),
      .dy = d.grid.dy,
      .coriolis = d.grid.coriolis,
      .terrain = d.terrain,
      .skin_temperature = d.skin_temperature,
      .emissivity = d.emissivity,
      .height = tabulate(n, [&](int i, int j, int k) { return d.grid.centre_height(k, d.terrain(i, j)); }),
      .pressure = tabulate(n, [&](int i, int j, int k) { return pressure_of(d.exner_ref(i, j, k) + w.pi(i, j, k)); }),
      .theta = tabulate(
          n, [&](int i, int j, int k) { return d.theta_ref(i, j, k) + (w.theta(i, j, k) + w.theta(i, j, k + 1)) / 2; }),
      .u = tabulate(n, [&](int i, int j, int k) { return (w.u(i, j, k) + w.u(i + 1, j, k)) / 2; }),
      .v = tabulate(n, [&](int i, int j, int k) { return (w.v(i, j, k) + w.v(i, j + 1, k)) / 2; }),
      .w = tabulate(n, [&](int i, int j, int k) { return (w.w(i, j, k) + w.w(i, j, k + 1)) / 2; }),
      .water = w.water};
}

void write_output(const std::string& path, const Atmosphere& atmosphere, Precision precision,
                  const Attributes& provenance) {
  const Grid& grid = atmosphere.domain.grid;
  write_atomically(path, [&](const std::string& temporary) {
    Hdf5Writer file(temporary, path);
    file.number("/", "grapes_format", output_format);
    file.describe("/", {{"Conventions", "CF-1.8"}, {"precision", name_of(precision)}});
    file.describe("/", provenance);
    file.number("/", "dt", atmosphere.dt);
    file.number("/", "steps", static_cast<double>(atmosphere.weather.steps));
    write_dimensions(file, grid, atmosphere.weather.seconds);
    file.number("restart", "dy", grid.dy);
    file.number("restart", "periodic_x", grid.periodic.x ? 1 : 0);
    file.number("restart", "periodic_y", grid.periodic.y ? 1 : 0);

    const auto write = [&](const Stored& stored, const Array& array) {
      file.variable(stored.name, stored.dimensions, array.values, stored.always_double ? Precision::double_ : precision,
                    stored.attributes());
    };
    const Gridded centres = at_centres(atmosphere);
    write({"u", volume(), "m s-1", "x_wind", "wind along x"}, centres.u);
    write({"v", volume(), "m s-1", "y_wind", "wind along y"}, centres.v);
    write({"w", volume(), "m s-1", "upward_air_velocity", "vertical wind"}, centres.w);
    write({"theta", volume(), "K", "air_potential_temperature", "potential temperature"}, centres.theta);
    write({"pressure", volume(), "Pa", "air_pressure", "pressure"}, centres.pressure);
    write({"height", {"level", "y", "x"}, "m", "altitude", "height above sea level"}, centres.height);
    for_each_stored(atmosphere, write);
    for_each_line(grid, [&](const Stored& stored, const std::vector<double>& line) {
      file.variable(stored.name, stored.dimensions, line, Precision::double_, stored.attributes());
    });
    file.close();
  });
}

std::optional<std::string> find_implausible(const Atmosphere& atmosphere) {
  std::optional<std::string> fault;
  for_each_stored(atmosphere, [&](const Stored& stored, const Array& array) {
    if (!fault) fault = find_outside(stored.name.substr(stored.name.rfind('/') + 1), array, stored.range);
  });
  return fault;
}

bool is_output(const Hdf5Reader& file) { return file.has_attribute("/", "grapes_format"); }

Extent output_extent(const Hdf5Reader& file) {
  if (!is_output(file)) file.fail("is not an output of grapes");
  if (const double format = file.number("/", "grapes_format"); format != output_format) {
    file.fail(fmt::format("has format {}, but this grapes reads format {}", format, output_format));
  }
  const Shape shape = file.shape("restart/pi", 3);
  return {static_cast<int>(shape[2]), static_cast<int>(shape[1]), static_cast<int>(shape[0])};
}

Precision output_precision(const Hdf5Reader& file) {
  return file.text("/", "precision") == name_of(Precision::single) ? Precision::single : Precision::double_;
}

Atmosphere read_output(const Hdf5Reader& file) {
  Atmosphere atmosphere;
  Grid& grid = atmosphere.domain.grid;
  const auto [nx, ny, nz] = grid.extent = output_extent(file);
  const std::map<std::string, int> sizes{{"time", 1},
                                         {"level", nz},
                                         {"y", ny},
                                         {"x", nx},
                                         {"restart/interface", nz + 1},
                                         {"restart/y_face", ny + 1},
                                         {"restart/x_face", nx + 1}};
  const auto read = [&](const Stored& stored) {
    Shape shape;
    for (const std::string& dimension : stored.dimensions) shape.push_back(sizes.at(dimension));
    return file.checked(stored.name, file.read(stored.name, shape), stored.range);
  };

  grid.dy = file.number("restart", "dy");
  grid.periodic = {file.number("restart", "periodic_x") != 0, file.number("restart", "periodic_y") != 0};
  grid.zeta = file.read("restart/interface", {nz + 1}).values;
  for_each_line(grid, [&](const Stored& stored, std::vector<double>& line) { line = read(stored).values; });
  try {
    grid.check();
  } catch (const InputError& error) {
    file.fail(error.what());
  }
  for_each_stored(atmosphere, [&](const Stored& stored, Array& array) { array = read(stored); });
  atmosphere.dt = file.number("/", "dt", {1e-6, constants::seconds_per_day, "s"});
  atmosphere.weather.steps = static_cast<std::int64_t>(file.number("/", "steps", {0, 1e15}));
  atmosphere.weather.seconds = read({"time", {"time"}}).values[0];
  return atmosphere;
}

}  // namespace grapes::io
