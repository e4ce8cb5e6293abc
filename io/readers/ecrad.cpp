// Columns in the layout of ecRad's input: (column, level) from the top down, with pressure and temperature on
// interfaces.
#include <fmt/ranges.h>

#include "io/readers/netcdf_file.hpp"
#include "io/readers/readers.hpp"

namespace grapes::io {
namespace {

using constants::gravity;

constexpr double air_weight = 28.9660;  // g/mol

Extent extent_of(const NetcdfFile& file) {
  const auto shape = file.dimensions("pressure_hl");
  if (shape.size() != 2 || shape[0].size < 1 || shape[0].size > most_columns || shape[1].size < 5 ||
      shape[1].size > 257)
    file.fail(
        fmt::format("pressure_hl needs the dimensions (column, half_level), with 1 to {} columns and 4 to 256 layers",
                    most_columns));
  return {static_cast<int>(shape[0].size), 1, static_cast<int>(shape[1].size) - 1};
}

class EcradFile {
 public:
  EcradFile(const std::string& path, int columns)
      : file_(path), stored_(extent_of(file_)), cells_{columns, 1, stored_.nz} {}

  PhysicsColumns read() && {
    read_air();
    read_gases();
    read_clouds();
    read_ground();
    if (!absent_.empty()) out_.notes.push_back(fmt::format("stand-ins for {}", fmt::join(absent_, ", ")));
    return std::move(out_);
  }

 private:
  /// In SI units and the file's order. A variable may have one value for all columns, or one for all their levels.
  [[nodiscard]] Array table(const std::string& name, int levels, Measure measure, const Range& range) const {
    const auto shape = file_.dimensions(name);
    const bool by_column =
        !shape.empty() && shape[0].size == stored_.nx && (shape.size() == 2 || levels == 1 || stored_.nx != levels);
    const bool by_level = shape.size() == (by_column ? 2 : 1) && shape.back().size == levels;
    if (std::ssize(shape) != int{by_column} + int{by_level})
      file_.fail(fmt::format("{} needs {} columns of {} values", name, stored_.nx, levels));
    std::vector<std::size_t> count;
    if (by_column) count.push_back(cells_.nx);
    if (by_level) count.push_back(levels);
    const Values values = file_.read(name, std::vector<std::size_t>(count.size()), count);
    constexpr const char* usual[] = {"K", "Pa", "m", "1"};
    const Conversion to_si =
        conversion(file_.path(), name, file_.text(name, "units").value_or(usual[static_cast<int>(measure)]), measure);

    Array result({cells_.nx, 1, levels});
    for (int i = 0; i < cells_.nx; ++i) {
      for (int k = 0; k < levels; ++k) {
        const double value = result(i, 0, k) =
            to_si(values[(by_column ? i : 0) * std::size_t(by_level ? levels : 1) + (by_level ? k : 0)]);
        if (!range.holds(value))
          file_.fail(fmt::format("{} is {} in column {}, level {}, but must {}", name,
                                 value == missing ? "a fill value" : fmt::format("{:g}", value), i, k, range.rule()));
      }
    }
    return result;
  }

  /// From the ground up.
  [[nodiscard]] Array profile(const std::string& name, int levels, Measure measure, const Range& range) const {
    const Array stored = table(name, levels, measure, range);
    return tabulate(stored.extent, [&](int i, int, int k) { return stored(i, 0, from_the_top_ ? levels - 1 - k : k); });
  }

  Array layers_or(const std::string& name, Measure measure, const Range& range, double stand_in) {
    if (file_.has(name)) return profile(name, cells_.nz, measure, range);
    absent_.push_back(name);
    return Array(cells_, stand_in);
  }

  void read_air() {
    const Range pressures{0, plausible::pressure.high, "Pa"};
    const Array stored = table("pressure_hl", cells_.nz + 1, Measure::pressure, pressures);
    from_the_top_ = stored(0, 0, 0) < stored(0, 0, cells_.nz);
    const Array p = profile("pressure_hl", cells_.nz + 1, Measure::pressure, pressures);
    const Array t = profile("temperature_hl", cells_.nz + 1, Measure::temperature, plausible::temperature);
    mass_ = tabulate(cells_, [&](int i, int, int k) { return (p(i, 0, k) - p(i, 0, k + 1)) / gravity; });
    if (const auto fault = find_outside("the mass between two levels of pressure_hl", mass_, {1e-9, 1e5, "kg/m2"}))
      file_.fail(*fault);

    const auto mean = [&](const Array& a, double factor) {
      return tabulate(cells_, [&](int i, int, int k) { return factor * (a(i, 0, k) + a(i, 0, k + 1)) / 2; });
    };
    out_.radiation = {{"p_lay", mean(p, 0.01)},
                      {"t_lay", mean(t, 1)},
                      {"t_lev", t},
                      {"p_lev", tabulate(p.extent, [&](int i, int, int k) { return 0.01 * p(i, 0, k); })}};
    out_.microphysics = {{"p", mean(p, 1)}, {"t", mean(t, 1)}};
  }

  /// Moles per mole, if the file has the gas.
  [[nodiscard]] std::optional<Array> gas(const std::string& name, double weight) const {
    const bool by_mass = !file_.has(name + "_vmr");
    if (by_mass && !file_.has(name + "_mmr")) return std::nullopt;
    const Array given = profile(name + (by_mass ? "_mmr" : "_vmr"), cells_.nz, Measure::ratio, {-1e-6, 0.5});
    return tabulate(
        cells_, [&](int i, int, int k) { return std::max(given(i, 0, k), 0.0) * (by_mass ? air_weight / weight : 1); });
  }

  void read_gases() {
    constexpr double water_weight = 18.0160;
    const std::tuple<const char*, const char*, double> gases[] = {
        {"o3", "o3", 47.9982},       {"co2", "co2", 44.011},     {"n2o", "n2o", 44.013},    {"co", "co", 28.011},
        {"ch4", "ch4", 16.043},      {"o2", "o2", 31.9988},      {"ccl4", "ccl4", 153.823}, {"cfc11", "cfc11", 137.369},
        {"cfc12", "cfc12", 120.914}, {"cfc22", "hcfc22", 86.469}};
    for (const auto& [ours, theirs, weight] : gases) {
      if (std::optional<Array> field = gas(theirs, weight)) {
        out_.radiation[ours] = std::move(*field);
      } else {
        absent_.emplace_back(theirs);
      }
    }

    const std::optional<Array> molar = file_.has("q") ? std::nullopt : gas("h2o", water_weight);
    const Array q = molar ? Array() : profile("q", cells_.nz, Measure::ratio, plausible::water);
    const Array vapour = tabulate(cells_, [&](int i, int, int k) {
      return molar ? (*molar)(i, 0, k) * water_weight / air_weight : std::max(q(i, 0, k), 0.0) / (1 - q(i, 0, k));
    });
    auto& wsm6 = out_.microphysics;
    const Array &p = wsm6["p"], &t = wsm6["t"];
    const Array& rho = wsm6["rho"] = tabulate(cells_, [&](int i, int, int k) {
      return p(i, 0, k) / (t(i, 0, k) * (constants::r_dry + constants::r_vapour * vapour(i, 0, k)));
    });
    wsm6["dz"] =
        tabulate(cells_, [&](int i, int, int k) { return mass_(i, 0, k) / (rho(i, 0, k) * (1 + vapour(i, 0, k))); });
    wsm6["qv"] = vapour;
    out_.radiation["h2o"] =
        tabulate(cells_, [&](int i, int, int k) { return vapour(i, 0, k) * air_weight / water_weight; });
  }

  void read_clouds() {
    constexpr double trace = 1e-15, microns = 1e6, size_per_radius = 1.5396;  // of hexagonal columns (Fu 1996)
    const auto condensate = [&](const char* name) {
      const Array q = layers_or(name, Measure::ratio, plausible::water, 0);
      return tabulate(cells_, [&](int i, int, int k) { return q(i, 0, k) > trace ? q(i, 0, k) : 0; });
    };
    const Array liquid = condensate("q_liquid"), ice = condensate("q_ice"),
                given = layers_or("cloud_fraction", Measure::ratio, {-1e-3, 1.001}, 1);
    const Array fraction = tabulate(cells_, [&](int i, int, int k) {
      return liquid(i, 0, k) + ice(i, 0, k) > 0 && given(i, 0, k) > 1e-6 ? std::min(given(i, 0, k), 1.0) : 0;
    });
    const auto path = [&](const Array& q) {  // g/m2 in the cloudy part
      return tabulate(cells_, [&](int i, int, int k) {
        return fraction(i, 0, k) > 0 ? 1000 * q(i, 0, k) * mass_(i, 0, k) / fraction(i, 0, k) : 0;
      });
    };
    const auto size = [&](const char* name, double stand_in, double factor) {
      const Array radius = layers_or(name, Measure::height, {0, 1e-2, "m"}, stand_in);
      return tabulate(cells_, [&](int i, int, int k) { return factor * radius(i, 0, k); });
    };
    out_.radiation.insert({{"cloud_fraction", fraction},
                           {"lwp", path(liquid)},
                           {"iwp", path(ice)},
                           {"r_liq", size("re_liquid", 10e-6, microns)},
                           {"d_ice", size("re_ice", 40e-6, microns * size_per_radius)}});
    out_.microphysics.insert(
        {{"qc", liquid}, {"qi", ice}, {"qr", Array(cells_)}, {"qs", Array(cells_)}, {"qg", Array(cells_)}});
  }

  /// With two emissivities, the second is for the window from 8 to 13 µm, which RRTM's bands 6 to 8 fill.
  void read_ground() {
    constexpr int bands = 16;
    if (file_.has("skin_temperature")) {
      out_.radiation["t_sfc"] = table("skin_temperature", 1, Measure::temperature, plausible::temperature);
    } else {
      out_.radiation["t_sfc"] = tabulate(cells_.surface(), out_.radiation["t_lev"]);
      absent_.emplace_back("skin_temperature");
    }
    const std::string name = "lw_emissivity";
    if (!file_.has(name)) absent_.push_back(name);
    const std::int64_t count =
        file_.has(name) && file_.dimensions(name).size() == 2 ? file_.dimensions(name)[1].size : 1;
    if (count != 1 && count != 2 && count != bands)
      file_.fail(fmt::format("{} has {} bands, but needs 1, 2 or {}", name, count, bands));
    const Array given = file_.has(name) ? table(name, static_cast<int>(count), Measure::ratio, plausible::fraction)
                                        : Array(cells_.surface(), 0.98);
    out_.radiation["emissivity"] = tabulate({cells_.nx, 1, bands}, [&](int i, int, int band) {
      return given(i, 0, count == bands ? band : int{count == 2 && band >= 5 && band < 8});
    });
  }

  NetcdfFile file_;
  Extent stored_, cells_;
  bool from_the_top_ = true;
  Array mass_;  // of each layer, kg/m2
  std::vector<std::string> absent_;
  PhysicsColumns out_;
};

}  // namespace

Extent ecrad_extent(const std::string& path) { return extent_of(NetcdfFile(path)); }

PhysicsColumns read_ecrad(const std::string& path, int columns) { return EcradFile(path, columns).read(); }

}  // namespace grapes::io
