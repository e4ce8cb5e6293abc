// The model's own files: fields at cell centres for people, at one time or several, and a group `restart` with the last
// state as the model holds it. The lists here serve both writing and reading. docs/files.md describes the format.
#pragma once

#include "helmholtz/options.hpp"
#include "io/atmosphere.hpp"
#include "io/hdf5_writer.hpp"

namespace grapes::io {

inline constexpr int output_format = 2;

/// How a state was computed.
struct Provenance {
  Precision precision = Precision::double_;
  helmholtz::Options solver;
  Attributes text;  ///< becomes global attributes
};

using Dimensions = std::vector<std::string>;

/// How one array is stored.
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

namespace variables {

inline Dimensions volume() { return {"time", "level", "y", "x"}; }

inline Dimensions surface() { return {"time", "y", "x"}; }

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

inline Stored boundary() {
  return {"restart/boundary",
          {"restart/interface", "restart/variable", "restart/rim"},
          "1",
          "",
          "u, v, w, theta, pi and the water that the rim is relaxed to, in their own units",
          plausible::theta_prime};
}

inline Stored ozone() {
  return {"ozone", {"level", "y", "x"}, "kg kg-1", "mass_fraction_of_ozone_in_air", "ozone", {0, 1e-3}};
}
inline Stored longitude() { return {"longitude", {"x"}, "degrees_east", "longitude", "longitude", {}, true}; }
inline Stored latitude() { return {"latitude", {"y"}, "degrees_north", "latitude", "latitude", {}, true}; }

inline Stored reflectivity() {
  return {"reflectivity", volume(), "dBZ", "equivalent_reflectivity_factor", "radar reflectivity"};
}

/// The columns of the boundary data.
inline int whole_rim(const Grid& grid, const dynamics::Options& options) {
  return static_cast<int>(dynamics::rim_columns(grid.whole(), options).size());
}

}  // namespace variables
}  // namespace grapes::io
