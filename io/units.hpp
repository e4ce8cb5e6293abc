// The units that files state, as factors to SI.
#pragma once

#include <optional>
#include <string>

#include "core/array.hpp"

namespace grapes::io {

/// A height may be a geopotential. An ascent is in m/s or, as `omega`, in Pa/s. Angles are in degrees.
enum class Measure { temperature, pressure, height, ratio, speed, ascent, omega, rate, angle };

struct Conversion {
  double factor = 1, offset = 0;
  double operator()(double value) const { return factor * value + offset; }
};

std::optional<Conversion> find_conversion(const std::string& units, Measure measure);

/// Throws InputError, naming the file and the variable, if the units are not those of the measure.
Conversion conversion(const std::string& path, const std::string& variable, const std::string& units, Measure measure);

}  // namespace grapes::io
