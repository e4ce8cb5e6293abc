// WSM6 cloud microphysics on a caller's arrays, in SI units. Every call throws InputError for what it cannot use.
#pragma once

#include "grapes/arrays.hpp"

namespace grapes {

struct Wsm6Options {
  bool hail = false;              ///< the third precipitating class is hail rather than graupel
  bool check_every_cell = false;  ///< and not only the lowest and highest of each column; costs a pass over the input
};

struct Wsm6Arrays {
  /// Updated: temperature, and the mixing ratios of vapour, cloud water, cloud ice, rain, snow and graupel.
  ArrayOut t, qv, qc, qi, qr, qs, qg;
  ArrayIn rho, p, dz;  ///< the density of the air, its pressure, and the thickness of each cell

  /// Optional, at the surface. What landed in this call [kg/m2]: everything, snow with cloud ice, and graupel; and the
  /// frozen share.
  ArrayOut precip{}, snow{}, graupel{}, frozen_fraction{};
  /// Optional: effective radii and radar reflectivity [dBZ] of the new state.
  ArrayOut re_cloud{}, re_ice{}, re_snow{}, dbz{};
};

class Wsm6 {
 public:
  /// For 4 to 256 levels.
  explicit Wsm6(const Patch& patch, const Wsm6Options& options = {});

  /// Advances the state by `dt` seconds. A call that is refused changes nothing.
  void run(const Wsm6Arrays& arrays, double dt);

 private:
  detail::Handle instance_;
};

}  // namespace grapes
