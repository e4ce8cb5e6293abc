#include "io/restart.hpp"

#include <fmt/format.h>

#include "grapes/error.hpp"

namespace grapes::io {
namespace {

using namespace variables;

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

}  // namespace

Array read_field(const Hdf5Reader& file, const Stored& stored, const Grid& grid, int time) {
  const Extent whole = grid.whole().extent;
  const Shape shape = shape_of(stored, whole);
  Block own = grid.block();
  own.nx += static_cast<int>(shape.rbegin()[0]) - whole.nx, own.ny += static_cast<int>(shape.rbegin()[1]) - whole.ny;
  return file.checked(stored.name, file.read_record(stored.name, shape, time, own), stored.range, own);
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
