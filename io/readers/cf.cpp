// Analyses on pressure levels in netCDF, as the CF conventions and the data centres write them.
#include <fmt/format.h>

#include <memory>
#include <set>

#include "io/readers/netcdf_file.hpp"
#include "io/readers/readers.hpp"
#include "io/text.hpp"

namespace grapes::io {
namespace {

enum Role { x, y, level, moment, version, other };

/// Where the dimensions of one variable are, and how to read a window of it.
struct Layout {
  std::vector<NetcdfFile::Dimension> dimensions;
  std::array<int, other> place{-1, -1, -1, -1, -1};

  [[nodiscard]] bool has(Role role) const { return place[role] >= 0; }
  [[nodiscard]] const NetcdfFile::Dimension& of(Role role) const { return dimensions[place[role]]; }

  [[nodiscard]] Array read(const NetcdfFile& file, const std::string& name, const Window& w, int record,
                           int release) const {
    const int levels = has(level) ? static_cast<int>(of(level).size) : 1;
    const std::array<int, other> starts{w.i, w.j, 0, record, release}, counts{w.nx, w.ny, levels, 1, 1};
    std::vector<std::size_t> start(dimensions.size(), 0), count(dimensions.size(), 1);
    for (int role = 0; role < other; ++role) {
      if (place[role] >= 0) start[place[role]] = starts[role], count[place[role]] = counts[role];
    }
    const auto stride = [&](Role role) {
      std::size_t values = 1;
      for (std::size_t d = place[role] + 1; d < count.size(); ++d) values *= count[d];
      return values;
    };
    Values values = file.read(name, start, count);
    if (place[x] > place[y] && place[y] > place[level]) return {{w.nx, w.ny, levels}, std::move(values)};
    return tabulate({w.nx, w.ny, levels}, [&, si = stride(x), sj = stride(y), sk = stride(level)](int i, int j, int k) {
      return values[i * si + j * sj + k * sk];
    });
  }

  /// ERA5 keeps final and preliminary data side by side, each with fill values where the other has the time.
  [[nodiscard]] Array read(const NetcdfFile& file, const std::string& name, const Window& w, int record) const {
    Array values = read(file, name, w, record, 0);
    if (has(version) && of(version).size > 1 &&
        std::count(values.values.begin(), values.values.end(), missing) == std::ssize(values.values))
      return read(file, name, w, record, 1);
    return values;
  }
};

class CfFile {
 public:
  CfFile(const std::string& path, int record) : file_(std::make_shared<NetcdfFile>(path)), record_(record) {
    catalogue_.path = path;
  }

  Catalogue open() && {
    // Standard names first, and the levels before the ground, so that the first match is the best.
    for (const bool on_levels : {true, false}) {
      for (const bool standard : {true, false}) {
        for (const std::string& name : file_->variables()) consider(name, on_levels, standard);
      }
    }
    if (catalogue_.nx == 0)
      file_->fail(
          "has no temperature (such as t) on pressure levels, latitudes and longitudes, and is not from WRF or for "
          "ecRad");
    for (const std::string& name : first_of_) catalogue_.notes.push_back("the first " + name);
    return std::move(catalogue_);
  }

 private:
  [[nodiscard]] std::string attribute(const std::string& name, const char* key) const {
    return file_->has(name) ? file_->text(name, key).value_or("") : "";
  }

  [[nodiscard]] Role role_of(const std::string& dimension) const {
    const std::string name = lower_case(dimension), units = lower_case(attribute(dimension, "units")),
                      standard = attribute(dimension, "standard_name");
    const bool degrees = units.starts_with("degree");
    if (name == "lon" || name == "longitude" || standard == "longitude" ||
        (degrees && (units.ends_with("east") || units.ends_with("_e"))))
      return x;
    if (name == "lat" || name == "latitude" || standard == "latitude" ||
        (degrees && (units.ends_with("north") || units.ends_with("_n"))))
      return y;
    if (find_conversion(units, Measure::pressure) || name.find("lev") != std::string::npos ||
        standard == "air_pressure")
      return level;
    if (name.find("time") != std::string::npos || name == "date" || name == "step" ||
        units.find(" since ") != std::string::npos)
      return moment;
    return name == "expver" ? version : other;
  }

  [[nodiscard]] std::vector<double> axis(const NetcdfFile::Dimension& dimension, Measure measure) const {
    const std::string& name = dimension.name;
    if (!file_->has(name) || file_->dimensions(name).size() != 1)
      file_->fail("has no coordinate for the dimension " + name);
    const std::string units = attribute(name, "units");
    const Conversion to_si =
        units.empty() && measure == Measure::angle ? Conversion() : conversion(file_->path(), name, units, measure);
    const Values stored = file_->read(name, {0}, {static_cast<std::size_t>(dimension.size)});
    std::vector values(stored.begin(), stored.end());
    for (double& value : values) {
      if (!std::isfinite(value = to_si(value))) file_->fail(name + " holds a fill value or NaN");
    }
    return values;
  }

  void consider(const std::string& name, bool on_levels, bool standard) {
    Layout layout{file_->dimensions(name)};
    std::vector<std::string> unused;
    for (int d = 0; d < std::ssize(layout.dimensions); ++d) {
      const Role role = role_of(layout.dimensions[d].name);
      if (role != other && (!layout.has(role) || layout.of(role).size == 1)) {
        layout.place[role] = d;
      } else if (layout.dimensions[d].size > 1) {
        unused.push_back(layout.dimensions[d].name);
      }
    }
    // A temperature on no level is not the ground's, and a height on one is not the terrain.
    const std::optional<Quantity> quantity =
        quantity_named(standard ? attribute(name, "standard_name") : name, on_levels);
    if (!quantity || catalogue_.has(*quantity) || !layout.has(x) || !layout.has(y) || layout.has(level) != on_levels)
      return;
    if (on_levels && layout.of(level).size < 2) return;

    if (catalogue_.nx == 0) {
      if (!on_levels) return;
      catalogue_.set_size(layout.of(x).size, layout.of(y).size, 1);
      catalogue_.longitudes = axis(layout.of(x), Measure::angle),
      catalogue_.latitudes = axis(layout.of(y), Measure::angle);
      grid_ = layout;
    }
    if (layout.of(x).name != grid_.of(x).name || layout.of(y).name != grid_.of(y).name)
      file_->fail(name + " is on another grid than the other variables");
    const std::int64_t times = layout.has(moment) ? layout.of(moment).size : 1;
    const bool constant = !on_levels && times == 1;
    if (!constant) require_time(file_->path(), record_, times);
    catalogue_.times = static_cast<int>(std::clamp<std::int64_t>(times, catalogue_.times, INT32_MAX));

    Variable& variable = catalogue_.variables[*quantity] = {name, attribute(name, "units")};
    variable.read = [file = file_, name, layout, record = constant ? 0 : record_](const Window& w) {
      return layout.read(*file, name, w, record);
    };
    if (on_levels) {
      catalogue_.set_size(catalogue_.nx, catalogue_.ny, layout.of(level).size);
      variable.pressures = axis(layout.of(level), Measure::pressure);
    }
    first_of_.insert(unused.begin(), unused.end());
  }

  std::shared_ptr<const NetcdfFile> file_;
  int record_;
  Catalogue catalogue_;
  Layout grid_;
  std::set<std::string> first_of_;  // dimensions, such as an ensemble's, of which one index is taken
};

}  // namespace

Kind recognise_netcdf(const std::string& path) {
  const NetcdfFile file(path);
  const auto has_any = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(), [&](const char* name) { return file.has(name); });
  };
  if (has_any({"PH", "PHB", "PB", "QVAPOR"})) return Kind::wrf;
  if (has_any({"TT", "GHT", "XLAT_M"})) return Kind::met_em;
  return has_any({"pressure_hl", "temperature_hl"}) ? Kind::ecrad : Kind::cf;
}

Catalogue open_cf(const std::string& path, int time) { return CfFile(path, time).open(); }

}  // namespace grapes::io
