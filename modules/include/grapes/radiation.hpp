// RRTM longwave radiation on a caller's arrays. Every call throws InputError for what it cannot use.
#pragma once

#include "grapes/arrays.hpp"

namespace grapes {
namespace radiation {

/// How the clouds of a column's layers lie over each other.
enum class Overlap { random, maximum_random };

}  // namespace radiation

/// Moles per mole of dry air. The defaults are those of about 2020.
struct WellMixedGases {
  double co2 = 415e-6, n2o = 333e-9, co = 0, ch4 = 1.88e-6, o2 = 0.2095;
  double ccl4 = 78e-12, cfc11 = 224e-12, cfc12 = 497e-12, cfc22 = 248e-12;
};

struct RrtmOptions {
  radiation::Overlap overlap = radiation::Overlap::maximum_random;
  bool cap = true;               ///< add four clear layers above the top; they are empty if that is at 0 hPa
  bool reference_ozone = false;  ///< use the scheme's mid-latitude summer profile in place of an array
  WellMixedGases gases{};        ///< for those that a call has no array of
};

/// Arrays on interfaces have nz + 1 levels.
struct RrtmArrays {
  ArrayIn p_lay, p_lev;  ///< hPa, in layers and on interfaces
  ArrayIn t_lay, t_lev;  ///< K
  ArrayIn t_sfc;         ///< K, at the surface
  /// One of the two: at the surface, or with the 16 bands in place of the levels, in their own order and with no halo.
  ArrayIn emissivity{}, band_emissivity{};
  ArrayIn h2o, o3{};                                                           ///< moles per mole of dry air
  ArrayIn co2{}, n2o{}, co{}, ch4{}, o2{}, ccl4{}, cfc11{}, cfc12{}, cfc22{};  ///< optional, likewise

  /// All five, or none for a clear sky. Water paths [g/m2] are those of the cloudy part of a layer. The sizes [µm] are
  /// the droplets' effective radius and the crystals' generalised effective size.
  ArrayIn cloud_fraction{}, lwp{}, iwp{}, r_liq{}, d_ice{};
  ArrayIn col_dry{};  ///< optional, molecules/cm2: replaces the hydrostatic amount of dry air

  /// Optional: fluxes [W/m2] on interfaces and heating [K/day] in layers, with the clouds and without them.
  ArrayOut flux_up{}, flux_dn{}, heating{}, clear_flux_up{}, clear_flux_dn{}, clear_heating{};
};

class Rrtm {
 public:
  /// For 1 to 256 layers.
  explicit Rrtm(const Patch& patch, const RrtmOptions& options = {});

  /// A call that is refused for a value may have written some of its outputs.
  void run(const RrtmArrays& arrays);

 private:
  detail::Handle instance_;
};

}  // namespace grapes
