// The one description that every reader of gridded data makes of its file. It reads no values until they are asked for.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/units.hpp"

namespace grapes::io {

/// What a reader puts in place of a fill value.
inline constexpr double missing = -HUGE_VAL;

/// A file that claims more is refused before anything is allocated.
inline constexpr std::int64_t most_points = 100'000, most_columns = 200'000'000, most_levels = 1000;

enum class Quantity {
  // On levels.
  temperature,
  theta,
  height,
  pressure,
  exner,
  mixing_ratio,
  specific_humidity,
  relative_humidity,
  cloud_water,
  cloud_ice,
  rain,
  snow,
  graupel,
  ozone,
  u,
  v,
  w,
  // On the ground.
  surface_pressure,
  terrain,
  skin_temperature,
  screen_temperature,
  emissivity,
  longitude,
  latitude,
  coriolis,
  map_factor,
};

inline constexpr Quantity condensates[] = {Quantity::cloud_water, Quantity::cloud_ice, Quantity::rain, Quantity::snow,
                                           Quantity::graupel};

/// The quantity that data centres call `name`, on levels or on the ground. It may be a CF standard name.
std::optional<Quantity> quantity_named(std::string_view name, bool on_levels);

Measure measure_of(Quantity quantity);

/// Columns of a file, from (i, j). Only on a full circle of longitudes may i + nx pass the file's last column.
using Window = Block;

/// What one rank reads of a file.
struct Reading {
  Window window, whole = window;  ///< its own, and what all ranks read together
  int i = 0, j = 0;               ///< the column in the root's window that decides for all, where one column does
};

struct Variable {
  std::string name, units;
  std::function<Array(const Window&)> read;  ///< every level, in the file's order, at cell centres
  std::vector<double> pressures;             ///< Pa, for pressure levels; empty for a model's own
  double offset = 0;                         ///< added after the conversion to SI units
  int first_level = 0;                       ///< the file's number for the first level that `read` gives
};

/// One time of a file.
struct Catalogue {
  std::string path;
  std::string binary;          ///< the file with the values, if that is another
  int nx = 0, ny = 0, nz = 0;  ///< nz: the most levels that a variable has
  int times = 1;
  std::vector<double> longitudes, latitudes;  ///< degrees, in the file's order, if it has such axes
  double dx = 0, dy = 0;                      ///< metres, if it lies on a plane
  std::map<Quantity, Variable> variables;
  double frozen_below = 0;        ///< K. Colder cloud water and rain stand for ice and snow
  bool humidity_over_ice = true;  ///< whether relative humidity turns to that over ice between 0 and -23 C
  std::vector<std::string> notes;

  [[nodiscard]] bool has(Quantity quantity) const { return variables.contains(quantity); }

  /// Takes the sizes, or refuses them.
  void set_size(std::int64_t points_x, std::int64_t points_y, std::int64_t levels);

  /// The variable in SI units, not yet checked.
  [[nodiscard]] Array read(Quantity quantity, const Window& window) const;

  /// Throws, naming the place in the file, if a value of `values` is missing or impossible where it is `needed`.
  void check(Quantity quantity, const Array& values, const Window& window,
             const std::function<bool(int i, int j, int k)>& needed = {}) const;

  [[nodiscard]] Array checked(Quantity quantity, const Window& window) const;

  [[noreturn]] void fail(const std::string& cause) const;
};

/// Throws InputError unless `time`, counted from 0, is one of `times`.
void require_time(const std::string& path, int time, std::int64_t times);

}  // namespace grapes::io
