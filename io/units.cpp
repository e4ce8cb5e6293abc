#include "io/units.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "grapes/error.hpp"
#include "io/text.hpp"

namespace grapes::io {
namespace {

struct Unit {
  Measure measure;
  std::string_view spellings;  // in lower case, without the characters that `bare` removes
  Conversion to_si;
};

using M = Measure;
constexpr Unit known[] = {
    {M::temperature, "k kelvin degk degreek degreesk", {}},
    {M::temperature, "c °c degc degreec degreesc celsius degreecelsius degreescelsius", {1, constants::freezing_point}},
    {M::pressure, "pa pascal pascals", {}},
    {M::pressure, "hpa mb mbar millibar millibars hectopascal hectopascals", {100}},
    {M::pressure, "kpa", {1000}},
    {M::height, "m gpm meter meters metre metres metersmsl", {}},
    {M::height, "km", {1000}},
    {M::height, "dam gpdm", {10}},
    {M::height, "m2s-2 m2/s2 m+2s-2 jkg-1 j/kg", {1 / 9.80665}},  // the g that defines the geopotential metre
    {M::ratio, "1 - none 0-1 fraction proportion dimensionless kgkg-1 kg/kg gg-1 g/g", {}},
    {M::ratio, "gkg-1 g/kg", {1e-3}},
    {M::ratio, "% percent", {1e-2}},
    {M::speed, "ms-1 m/s m/sec meters/second", {}},
    {M::speed, "cms-1 cm/s", {1e-2}},
    {M::speed, "kmh-1 km/h", {1 / 3.6}},
    {M::speed, "kt kts knot knots", {1852.0 / 3600}},
    {M::omega, "pas-1 pa/s pascal/s", {}},
    {M::omega, "hpas-1 hpa/s", {100}},
    {M::rate, "s-1 1/s -", {}},
    {M::angle,
     "deg degree degrees degreee degreeeast degreese degreeseast degreen degreenorth degreesn degreesnorth "
     "degreeslongitude degreeslatitude",
     {}},
};

std::string bare(const std::string& units) {
  std::string text = lower_case(units);
  std::erase_if(text, [](char c) { return std::string_view(" \t*^._()").find(c) != std::string_view::npos; });
  return text.empty() ? "-" : text;
}

}  // namespace

std::optional<Conversion> find_conversion(const std::string& units, Measure measure) {
  const std::string wanted = bare(units);
  for (const Unit& unit : known) {
    const bool fits =
        unit.measure == measure || (measure == M::ascent && (unit.measure == M::speed || unit.measure == M::omega));
    const std::vector<std::string> spellings = split(unit.spellings);
    if (fits && std::count(spellings.begin(), spellings.end(), wanted) > 0) return unit.to_si;
  }
  return std::nullopt;
}

Conversion conversion(const std::string& path, const std::string& variable, const std::string& units, Measure measure) {
  if (const auto found = find_conversion(units, measure)) return *found;
  constexpr const char* usual[] = {"K",      "Pa",  "m or m2 s-2", "kg kg-1 or %", "m s-1", "m s-1 or Pa s-1",
                                   "Pa s-1", "s-1", "degrees"};
  throw InputError(fmt::format("{}: {} has {}, but needs some such as {}", path, variable,
                               units.empty() ? "no units" : fmt::format("the unknown units \"{}\"", units),
                               usual[static_cast<int>(measure)]));
}

}  // namespace grapes::io
