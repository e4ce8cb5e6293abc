// WRF's output and input files, and the met_em files of its preprocessor.
#include <fmt/ranges.h>

#include <memory>

#include "io/readers/netcdf_file.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {
namespace {

using Q = Quantity;

/// Their attributes may describe a larger run, so sizes come from the arrays. Any variable may lack the dimension Time.
class WrfFile {
 public:
  /// `sample` is a variable at cell centres. The first `skipped` levels are left out.
  WrfFile(const std::string& path, const char* sample, int time, int skipped)
      : file_(std::make_shared<NetcdfFile>(path)), time_(time), skipped_(skipped) {
    const auto shape = file_->dimensions(sample);
    if (shape.size() != 3 && shape.size() != 4)
      file_->fail(fmt::format("{} needs the dimensions (Time, level, south_north, west_east)", sample));
    catalogue.path = path;
    catalogue.set_size(shape.rbegin()[0].size, shape.rbegin()[1].size, shape.rbegin()[2].size - skipped);
    const std::int64_t times = shape.size() == 4 ? shape[0].size : 1;
    require_time(path, time, times);
    catalogue.times = static_cast<int>(std::min<std::int64_t>(times, INT32_MAX));
    catalogue.dx = spacing("DX"), catalogue.dy = spacing("DY");
  }

  /// One that is on the faces in the direction (di, dj, dk) is averaged to the centres.
  [[nodiscard]] Variable volume(const std::string& name, const char* units, int di = 0, int dj = 0, int dk = 0) const {
    const auto staggered = box(name, {catalogue.nz + skipped_ + dk, catalogue.ny + dj, catalogue.nx + di});
    const auto read = [=, first = skipped_, levels = catalogue.nz](const Window& w) {
      Array faces = staggered({w.i, w.j, w.nx + di, w.ny + dj}, first, levels + dk);
      if (di + dj + dk == 0) return faces;
      return tabulate({w.nx, w.ny, levels},
                      [&](int i, int j, int k) { return (faces(i, j, k) + faces(i + di, j + dj, k + dk)) / 2; });
    };
    return {.name = name, .units = file_->text(name, "units").value_or(units), .read = read, .first_level = skipped_};
  }

  [[nodiscard]] Variable lowest_interface(const std::string& name, const char* units) const {
    const auto all = box(name, {catalogue.nz + 1, catalogue.ny, catalogue.nx});
    return {name, file_->text(name, "units").value_or(units), [=](const Window& w) { return all(w, 0, 1); }};
  }

  /// A perturbation plus its base state, in SI units. WRF's geopotential is its own g times the height.
  [[nodiscard]] Variable sum(const std::string& name, const Variable& a, const Variable& b, Measure measure) const {
    const auto factor = [&](const Variable& v) {
      const double to_si = conversion(file_->path(), v.name, v.units, measure).factor;
      return measure == Measure::height && to_si < 1 ? 1 / constants::gravity : to_si;
    };
    return {name, measure == Measure::height ? "m" : "Pa",
            [a, b, for_a = factor(a), for_b = factor(b)](const Window& w) {
              const Array first = a.read(w), second = b.read(w);
              return tabulate(first.extent,
                              [&](int i, int j, int k) { return for_a * first(i, j, k) + for_b * second(i, j, k); });
            }};
  }

  void add_if_there(Quantity quantity, const std::string& name, const char* units) {
    if (!file_->has(name)) return;
    if (quantity < Q::surface_pressure) {
      catalogue.variables[quantity] = volume(name, units);
    } else {
      const auto map = box(name, {catalogue.ny, catalogue.nx});
      const std::string stated = file_->text(name, "units").value_or("");
      catalogue.variables[quantity] = {name, stated.empty() ? units : stated,
                                       [=](const Window& w) { return map(w, 0, 1); }};
    }
  }

  [[nodiscard]] const NetcdfFile& file() const { return *file_; }

  Catalogue catalogue;

 private:
  using Box = std::function<Array(const Window&, int first_level, int levels)>;

  [[nodiscard]] Box box(const std::string& name, const std::vector<std::int64_t>& expected) const {
    std::vector<std::int64_t> shape;
    for (const NetcdfFile::Dimension& dimension : file_->dimensions(name)) shape.push_back(dimension.size);
    const bool timed = shape.size() == expected.size() + 1 && shape[0] > time_;
    if (!std::equal(shape.begin() + (timed ? 1 : 0), shape.end(), expected.begin(), expected.end()))
      file_->fail(
          fmt::format("{} has the shape ({}) but needs ({})", name, fmt::join(shape, ", "), fmt::join(expected, ", ")));
    return [file = file_, time = time_, name, timed, deep = expected.size() == 3](const Window& w, int first_level,
                                                                                  int levels) {
      std::vector<std::size_t> start, count;
      const auto take = [&](int from, int size) { start.push_back(from), count.push_back(size); };
      if (timed) take(time, 1);
      if (deep) take(first_level, levels);
      take(w.j, w.ny), take(w.i, w.nx);
      return Array({w.nx, w.ny, levels}, file->read(name, start, count));
    };
  }

  [[nodiscard]] double spacing(const char* attribute) const {
    const double value = file_->number("", attribute).value_or(0);
    if (!plausible::spacing.holds(value))
      file_->fail(fmt::format("needs the attribute {}, which must {}", attribute, plausible::spacing.rule()));
    return value;
  }

  std::shared_ptr<const NetcdfFile> file_;
  int time_, skipped_;
};

void add_water(WrfFile& wrf, const std::array<const char*, 5>& names) {
  for (std::size_t c = 0; c < names.size(); ++c) wrf.add_if_there(condensates[c], names[c], "kg kg-1");
  wrf.add_if_there(Q::coriolis, "F", "s-1");
  wrf.add_if_there(Q::map_factor, "MAPFAC_M", "1");
}

}  // namespace

Catalogue open_wrf(const std::string& path, int time) {
  WrfFile wrf(path, "T", time, 0);
  auto& variables = wrf.catalogue.variables;
  const char* geopotential = "m2 s-2";
  variables[Q::theta] = wrf.volume("T", "K");
  variables[Q::theta].name = "T + 300", variables[Q::theta].offset = 300;
  variables[Q::pressure] =
      wrf.sum("the pressure P + PB", wrf.volume("P", "Pa"), wrf.volume("PB", "Pa"), Measure::pressure);
  variables[Q::height] = wrf.sum("(PH + PHB)/g", wrf.volume("PH", geopotential, 0, 0, 1),
                                 wrf.volume("PHB", geopotential, 0, 0, 1), Measure::height);
  variables[Q::terrain] = wrf.sum("(PH + PHB)/g at the ground", wrf.lowest_interface("PH", geopotential),
                                  wrf.lowest_interface("PHB", geopotential), Measure::height);
  variables[Q::mixing_ratio] = wrf.volume("QVAPOR", "kg kg-1");
  variables[Q::u] = wrf.volume("U", "m s-1", 1, 0, 0);
  variables[Q::v] = wrf.volume("V", "m s-1", 0, 1, 0);
  if (wrf.file().has("W")) variables[Q::w] = wrf.volume("W", "m s-1", 0, 0, 1);
  add_water(wrf, {"QCLOUD", "QICE", "QRAIN", "QSNOW", "QGRAUP"});
  wrf.add_if_there(Q::skin_temperature, "TSK", "K");
  wrf.add_if_there(Q::screen_temperature, "T2", "K");
  wrf.add_if_there(Q::emissivity, "EMISS", "1");
  wrf.add_if_there(Q::longitude, "XLONG", "degrees");
  wrf.add_if_there(Q::latitude, "XLAT", "degrees");
  constexpr double wsm3 = 3;
  if (wrf.file().number("", "MP_PHYSICS") == wsm3) wrf.catalogue.frozen_below = constants::freezing_point;
  return wrf.catalogue;
}

/// The first level is the ground of the analysis, which is not that of the grid.
Catalogue open_met_em(const std::string& path, int time) {
  WrfFile wrf(path, "TT", time, 1);
  auto& variables = wrf.catalogue.variables;
  variables[Q::temperature] = wrf.volume("TT", "K");
  variables[Q::height] = wrf.volume("GHT", "m");
  variables[Q::pressure] = wrf.volume("PRES", "Pa");
  if (variables[Q::pressure].units.empty()) variables[Q::pressure].units = "Pa";  // as metgrid writes it
  if (wrf.file().has("SPECHUMD")) {
    variables[Q::specific_humidity] = wrf.volume("SPECHUMD", "kg kg-1");
  } else {
    variables[Q::relative_humidity] = wrf.volume("RH", "%");
  }
  wrf.catalogue.humidity_over_ice = false;
  if (wrf.file().has("UU")) variables[Q::u] = wrf.volume("UU", "m s-1", 1, 0, 0);
  if (wrf.file().has("VV")) variables[Q::v] = wrf.volume("VV", "m s-1", 0, 1, 0);
  add_water(wrf, {"QC", "QI", "QR", "QS", "QG"});
  wrf.add_if_there(Q::terrain, "SOILHGT", "m");
  wrf.add_if_there(Q::terrain, "HGT_M", "m");
  wrf.add_if_there(Q::skin_temperature, "SKINTEMP", "K");
  wrf.add_if_there(Q::longitude, "XLONG_M", "degrees");
  wrf.add_if_there(Q::latitude, "XLAT_M", "degrees");
  return wrf.catalogue;
}

}  // namespace grapes::io
