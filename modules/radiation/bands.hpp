// What absorbs in each band. One formula, in gas_optics.hpp, is instantiated over these descriptors.
#pragma once

#include <array>

#include "radiation/rrtm.hpp"

namespace grapes::radiation {

/// Two key gases A and B, whose proportion is an axis of the tables.
enum Mixture { h2o_co2, o3_co2, h2o_o3, h2o_ch4, h2o_n2o, n2o_co2, mixtures, single_gas = mixtures };

/// The state of a layer: all that the bands and the sweeps read. Amounts are in 1e20 molecules/cm2.
// clang-format off
enum Quantity : int {
  h2o, co2, o3, n2o, co, ch4, o2,     // in the order of the reference profiles
  ccl4, cfc11, cfc12, cfc22,
  dry_air,
  self_continuum, foreign_continuum,  // of water vapour
  o2_air, n2_air, n2_pair,            // for collision-induced absorption
  reference_co2, reference_n2o,       // what the reference atmosphere would hold here
  pressure, temperature, floor_temperature, ceiling_temperature,
  level,                              // j: the layer lies between reference levels j and j + 1, counted from 0,
  level_fraction,                     // and this far from j
  temperature_node,                   // two values: the place on the temperature axis at j and at j + 1
  gas_ratio = temperature_node + 2,   // two for each Mixture: the reference A/B at j and at j + 1
  cloud_cover = gas_ratio + 2 * mixtures,
  liquid_path, ice_path,              // g/m2
  liquid_node, ice_node,              // the places on the size axes
  overlap_terms,                      // six for the way down and six for the way up
  quantities = overlap_terms + 12,
  nothing = quantities
};
// clang-format on

inline constexpr int reference_levels = 59;
inline constexpr int first_upper_level = 12;  ///< layers with a `level` from here on are in the upper atmosphere

constexpr std::array<Quantity, 2> gases_of(int mixture) {
  constexpr std::array<Quantity, 2> pairs[] = {{h2o, co2}, {o3, co2}, {h2o, o3}, {h2o, ch4}, {h2o, n2o}, {n2o, co2}};
  return pairs[mixture];
}

/// Tempers an amount that is more than `limit` times its reference, where the linear term would overshoot.
struct Damping {
  double limit = 0, offset = 0, power = 0;
  double reference = 0;  ///< a mixing ratio to use in place of the reference profile
};

struct Minor {
  const char* table = nullptr;
  Quantity amount = nothing;
  int level = 0;  ///< with two key gases: the reference level, from 1, whose proportion indexes the table
  Damping damping = {};
};

struct Halocarbon {
  const char* table = nullptr;
  Quantity amount = nothing;
};

/// An empirical factor on the optical depth: constant + slope min(p, highest).
struct PressureFactor {
  double constant = 1, slope = 0, highest = 1e30;
};

/// One band in the lower or the upper atmosphere. The lower one always has both water-vapour continua.
struct Absorbers {
  Quantity key = nothing;        ///< a single key gas,
  Mixture mixture = single_gas;  ///< or two
  int planck_level = 0;
  bool upper_foreign = false;
  Minor minors[3] = {};
  Halocarbon halocarbons[2] = {};
  PressureFactor factor = {};
  const char* planck = nullptr;  ///< the table of Planck fractions, if not the usual one; "" if there is no emission
  bool frozen = false;           ///< AER's and WRF's codes always read the first two rows of this key table
  int first_tuned = 0;           ///< `tuning` multiplies the g-points from this one on
  double tuning[7] = {};
};

/// `band` counts from 0; the labels count from 1, as the literature does.
constexpr Absorbers lower_absorbers(int band) {
  constexpr Minor damped_n2o{"n2oL", n2o, 3, {1.5, 0.5, 0.65}};
  switch (band + 1) {
    case 1:
      return Absorbers{.key = h2o, .minors = {{"n2L", n2_pair}}, .factor = {1 - 0.15 * 250 / 154.4, 0.15 / 154.4, 250}};
    case 2:
      return Absorbers{.key = h2o, .factor = {1 + 0.05 * 100 / 900, -0.05 / 900}};
    case 3:
      return Absorbers{.mixture = h2o_co2, .planck_level = 9, .minors = {damped_n2o}};
    case 4:
      return Absorbers{.mixture = h2o_co2, .planck_level = 11};
    case 5:
      return Absorbers{
          .mixture = h2o_co2, .planck_level = 5, .minors = {{"o3L", o3, 7}}, .halocarbons = {{"ccl4", ccl4}}};
    case 6:
      return Absorbers{
          .key = h2o, .minors = {{"co2L", co2, 0, {3, 2, 0.77}}}, .halocarbons = {{"cfc11", cfc11}, {"cfc12", cfc12}}};
    case 7:
      return Absorbers{.mixture = h2o_o3, .planck_level = 3, .minors = {{"co2L", co2, 3, {3, 3, 0.79}}}};
    case 8:
      return Absorbers{.key = h2o,
                       .minors = {{"co2L", co2, 0, {3, 2, 0.65}}, {"o3L", o3}, {"n2oL", n2o}},
                       .halocarbons = {{"cfc12", cfc12}, {"cfc22", cfc22}}};
    case 9:
      return Absorbers{.mixture = h2o_ch4, .planck_level = 9, .minors = {damped_n2o}};
    case 10:
      return Absorbers{.key = h2o};
    case 11:
      return Absorbers{.key = h2o, .minors = {{"o2L", o2_air}}};
    case 12:
      return Absorbers{.mixture = h2o_co2, .planck_level = 10};
    case 13:
      return Absorbers{
          .mixture = h2o_n2o, .planck_level = 5, .minors = {{"co2L", co2, 1, {3, 2, 0.68, 3.55e-4}}, {"coL", co, 3}}};
    case 14:
      return Absorbers{.key = co2};
    case 15:
      return Absorbers{.mixture = n2o_co2, .planck_level = 1, .minors = {{"n2L", n2_air, 1}}};
    default:
      return Absorbers{.mixture = h2o_ch4, .planck_level = 6};
  }
}

constexpr Absorbers upper_absorbers(int band) {
  switch (band + 1) {
    case 1:
      return Absorbers{.key = h2o, .upper_foreign = true, .minors = {{"n2U", n2_pair}}, .factor = {1, -0.15 / 95.6}};
    case 2:
      return Absorbers{.key = h2o, .upper_foreign = true};
    case 3:
      return Absorbers{.mixture = h2o_co2,
                       .planck_level = 13,
                       .upper_foreign = true,
                       .minors = {{"n2oU", n2o, 13, {1.5, 0.5, 0.65}}}};
    case 4:
      return Absorbers{.mixture = o3_co2,
                       .planck_level = 13,
                       .first_tuned = 7,
                       .tuning = {0.92, 0.88, 1.07, 1.1, 0.99, 0.88, 0.943}};
    case 5:
      return Absorbers{.mixture = o3_co2, .planck_level = 43, .halocarbons = {{"ccl4", ccl4}}};
    case 6:
      return Absorbers{.halocarbons = {{"cfc11", cfc11}, {"cfc12", cfc12}}, .planck = "fL"};
    case 7:
      return Absorbers{.key = o3,
                       .minors = {{"co2U", co2, 0, {3, 2, 0.79}}},
                       .first_tuned = 5,
                       .tuning = {0.92, 0.88, 1.07, 1.1, 0.99, 0.855}};
    case 8:
      return Absorbers{.key = o3,
                       .minors = {{"co2U", co2, 0, {3, 2, 0.65}}, {"n2oU", n2o}},
                       .halocarbons = {{"cfc12", cfc12}, {"cfc22", cfc22}}};
    case 9:
      return Absorbers{.key = ch4, .minors = {{"n2oU", n2o, 0, {1.5, 0.5, 0.65}}}};
    case 10:
      return Absorbers{.key = h2o, .upper_foreign = true};
    case 11:
      return Absorbers{.key = h2o, .upper_foreign = true, .minors = {{"o2U", o2_air}}};
    case 13:
      return Absorbers{.minors = {{"o3U", o3}}};
    case 14:
      return Absorbers{.key = co2};
    case 16:
      return Absorbers{.key = ch4, .frozen = true};
    default:
      return Absorbers{.planck = ""};
  }
}

/// A descriptor, and where each of its tables starts among the rows of its band. A row has one value per g-point.
/// The upper atmosphere's rows follow the lower one's.
struct Region : Absorbers {
  static constexpr int key_temperatures = 5, self_temperatures = 10, minor_temperatures = 19;

  int nodes;  ///< on the mixture axis
  int key_levels, foreign_temperatures;
  int planck_row, key_row, self_row, foreign_row, minor_row, halocarbon_row, end_row;
  int minor_count = 0, halocarbon_count = 0;

  constexpr Region(int band, bool upper) : Absorbers(upper ? upper_absorbers(band) : lower_absorbers(band)) {
    for (const Minor& minor : minors) minor_count += minor.amount != nothing ? 1 : 0;
    for (const Halocarbon& gas : halocarbons) halocarbon_count += gas.amount != nothing ? 1 : 0;
    nodes = mixture == single_gas ? 1 : (upper ? 5 : 9);
    key_levels = key == nothing && mixture == single_gas
                     ? 0
                     : (upper ? reference_levels - first_upper_level : first_upper_level + 1);
    foreign_temperatures = upper ? (upper_foreign ? 2 : 0) : 3;
    planck_row = upper ? Region(band, false).end_row : 0;
    key_row = planck_row + nodes;
    self_row = key_row + key_levels * key_temperatures * nodes;
    foreign_row = self_row + (upper ? 0 : self_temperatures);
    minor_row = foreign_row + foreign_temperatures;
    halocarbon_row = minor_row + minor_count * minor_temperatures * nodes;
    end_row = halocarbon_row + halocarbon_count;
  }
};

constexpr int g_points_in(int band) { return first_g_point[band + 1] - first_g_point[band]; }
constexpr int rows_in(int band) { return Region(band, true).end_row; }

}  // namespace grapes::radiation
