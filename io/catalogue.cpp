#include "io/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "grapes/error.hpp"
#include "io/atmosphere.hpp"
#include "io/text.hpp"

namespace grapes::io {
namespace {

struct Facts {
  Quantity quantity;
  Measure measure;
  Range range;
  std::string_view names;  // ECMWF's, NCEP's, CMIP's, GRAPES's and CF's
};

using Q = Quantity;
using M = Measure;
constexpr Range percent{-0.2, 2.5, "(as a fraction)"}, ozone_range{-1e-6, 1e-4, "kg/kg"};
constexpr Facts facts[] = {
    {Q::temperature, M::temperature, plausible::temperature,
     "t ta air tmp temp temperature air_temperature temperature_isobaric"},
    {Q::theta, M::temperature, plausible::theta, "th theta air_potential_temperature"},
    {Q::height, M::height, plausible::height,
     "z gh h hgt zg zz geopotential geopotential_height geopotential_height_isobaric"},
    {Q::pressure, M::pressure, plausible::pressure, ""},
    {Q::exner, M::ratio, {1e-3, 1.1}, "pi"},
    {Q::mixing_ratio, M::ratio, plausible::water, "qv humidity_mixing_ratio"},
    {Q::specific_humidity, M::ratio, plausible::water, "q hus shum spfh specific_humidity specific_humidity_isobaric"},
    {Q::relative_humidity, M::ratio, percent, "r rh hur rhum relative_humidity relative_humidity_isobaric"},
    {Q::cloud_water, M::ratio, plausible::water,
     "qc ql clwc clwmr clmr clw mass_fraction_of_cloud_liquid_water_in_air"},
    {Q::cloud_ice, M::ratio, plausible::water, "qi ciwc icmr cli mass_fraction_of_cloud_ice_in_air"},
    {Q::rain, M::ratio, plausible::water, "qr crwc rwmr"},
    {Q::snow, M::ratio, plausible::water, "qs cswc snmr"},
    {Q::graupel, M::ratio, plausible::water, "qg grle"},
    {Q::ozone, M::ratio, ozone_range, "o3 o3mr mass_fraction_of_ozone_in_air"},
    {Q::u, M::speed, plausible::wind, "u ua uwnd ugrd eastward_wind u-component_of_wind_isobaric"},
    {Q::v, M::speed, plausible::wind, "v va vwnd vgrd northward_wind v-component_of_wind_isobaric"},
    {Q::w,
     M::ascent,
     {-400, 400, "m/s or Pa/s"},
     "w wap omega vvel upward_air_velocity lagrangian_tendency_of_air_pressure"},
    {Q::surface_pressure, M::pressure, {2e4, 1.2e5, "Pa"}, "sp ps psfc surface_air_pressure pressure_surface"},
    {Q::terrain, M::height, plausible::terrain,
     "orog zs z gh h phis geopotential surface_altitude surface_geopotential geopotential_height_surface"},
    {Q::skin_temperature, M::temperature, plausible::temperature, "skt ts tsk surface_temperature temperature_surface"},
    {Q::screen_temperature, M::temperature, plausible::temperature, "t2m 2t tas"},
    {Q::emissivity, M::ratio, plausible::fraction, "surface_longwave_emissivity"},
    {Q::longitude, M::angle, {-360, 360, "degrees"}, ""},
    {Q::latitude, M::angle, {-90, 90, "degrees"}, ""},
    {Q::coriolis, M::rate, plausible::coriolis, ""},
    {Q::map_factor, M::ratio, {0.01, 100}, ""},
};

const Facts& facts_of(Quantity quantity) {
  return *std::find_if(std::begin(facts), std::end(facts), [&](const Facts& f) { return f.quantity == quantity; });
}

}  // namespace

std::optional<Quantity> quantity_named(std::string_view name, bool on_levels) {
  const std::string wanted = lower_case(name);
  for (const Facts& f : facts) {
    const std::vector<std::string> names = split(f.names);
    if ((f.quantity < Q::surface_pressure) == on_levels && std::count(names.begin(), names.end(), wanted) > 0)
      return f.quantity;
  }
  return std::nullopt;
}

Measure measure_of(Quantity quantity) { return facts_of(quantity).measure; }

void require_time(const std::string& path, int time, std::int64_t times) {
  if (times < 1) throw InputError(path + ": holds no time at all");
  if (time >= times)
    throw InputError(fmt::format("{}: has the times 0 to {}, and not --time {}", path, times - 1, time));
}

void Catalogue::fail(const std::string& cause) const { throw InputError(fmt::format("{}: {}", path, cause)); }

void Catalogue::set_size(std::int64_t points_x, std::int64_t points_y, std::int64_t levels) {
  if (std::min({points_x, points_y, levels}) < 1 || std::max(points_x, points_y) > most_points ||
      points_x * points_y > most_columns || levels > most_levels) {
    fail(fmt::format("claims a grid of {}x{}x{}, but the limits are 1 to {} points a side, {} columns and {} levels",
                     points_x, points_y, levels, most_points, most_columns, most_levels));
  }
  nx = static_cast<int>(points_x), ny = static_cast<int>(points_y), nz = std::max(nz, static_cast<int>(levels));
}

Array Catalogue::read(Quantity quantity, const Window& window) const {
  const Variable& variable = variables.at(quantity);
  const Conversion to_si = conversion(path, variable.name, variable.units, measure_of(quantity));
  Array values;
  for (int done = 0; done < window.nx;) {  // in pieces that do not pass the last column
    const int i = (window.i + done) % nx, count = std::min(window.nx - done, nx - i);
    Array piece = variable.read({i, window.j, count, window.ny});
    if (count == window.nx) {
      values = std::move(piece);
    } else {
      if (done == 0) values = Array({window.nx, window.ny, piece.extent.nz});
      for (std::int64_t row = 0; row < std::int64_t{window.ny} * piece.extent.nz; ++row)
        std::copy_n(&piece.values[row * count], count, &values.values[row * window.nx + done]);
    }
    done += count;
  }
  const Conversion whole{to_si.factor, to_si.offset + variable.offset};
  if (whole.factor != 1 || whole.offset != 0)
    for_each_value(values.values, [whole](double& value) { value = whole(value); });
  return values;
}

void Catalogue::check(Quantity quantity, const Array& values, const Window& window,
                      const std::function<bool(int, int, int)>& needed) const {
  const Variable& variable = variables.at(quantity);
  const Range& range = facts_of(quantity).range;
  for_each_host_row(values.extent.nz, [&](int k) {
    for (int j = 0; j < window.ny; ++j) {
      if (range.holds(row_of(values, j, k))) continue;
      for (int i = 0; i < window.nx; ++i) {
        const double value = values(i, j, k);
        if (range.holds(value) || (needed && !needed(i, j, k))) continue;
        const int file_i = (window.i + i) % nx, file_j = window.j + j;
        std::string place = fmt::format("(i, j, k) = ({}, {}, {})", file_i, file_j, k + variable.first_level);
        if (!longitudes.empty()) place += fmt::format(", {:g} E, {:g} N", longitudes[file_i], latitudes[file_j]);
        if (!variable.pressures.empty()) place += fmt::format(", {:g} hPa", variable.pressures[k] / 100);
        fail(fmt::format("{} is {} at {}, but must {}", variable.name,
                         value == missing ? "a fill value" : fmt::format("{:g}", value), place, range.rule()));
      }
    }
  });
}

Array Catalogue::checked(Quantity quantity, const Window& window) const {
  Array values = read(quantity, window);
  check(quantity, values, window);
  return values;
}

}  // namespace grapes::io
