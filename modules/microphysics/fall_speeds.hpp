// The speeds at which rain, snow with graupel, and cloud ice fall.
#pragma once

#include "microphysics/properties.hpp"

namespace grapes::microphysics {

/// The mass-weighted fall speed of rain, snow or graupel, without the density factor.
template <class V>
GRAPES_INLINE V sea_level_speed(const Species<typename V::Real>& species, V q, V rho) {
  return species.speed * fast::exp2(species.quarter_b * fast::log2(size4(species, q, rho)));
}

template <class V>
GRAPES_INLINE V rain_speed(const Species<typename V::Real>& rain, V qr, V rho) {
  if (!any(qr > 0)) return 0;
  return where(qr > 0, sea_level_speed(rain, qr, rho) * density_factor(fast::inverse(rho)));
}

template <class V>
GRAPES_INLINE V snow_and_graupel_speed(const Hydrometeors<typename V::Real>& species, V qs, V qg, V rho, V t) {
  if (!any(qs + qg > tiny)) return 0;
  V snow = 0, graupel = 0;
  if (any(qs > 0)) snow = sea_level_speed(species.snow, qs, fast::divide(rho, snow_crowding(freezing_point - t)));
  if (any(qg > 0)) graupel = sea_level_speed(species.graupel, qg, rho);
  return mixture_mean(qs, snow, qg, graupel) * density_factor(fast::inverse(rho));
}

template <class V>
GRAPES_INLINE V ice_speed(V qi, V rho) {
  if (!any(qi > 0)) return 0;
  return where(qi > 0, Crystals<V>(rho * qi).speed());
}

}  // namespace grapes::microphysics
