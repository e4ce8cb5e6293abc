// Melting, freezing and condensation: the processes that act one after another, each on the state the last one left.
#pragma once

#include "microphysics/properties.hpp"

namespace grapes::microphysics {

/// What stays the same in one cell during a sub-step.
template <class V>
struct Environment {
  V rho, inverse_rho, delta, p;
  Heat<V> heat;
  V h;  ///< the length of the sub-step

  GRAPES_INLINE Environment(V density, V pressure, Heat<V> heats, V seconds)
      : rho(density),
        inverse_rho(fast::inverse(density)),
        delta(density_factor(inverse_rho)),
        p(pressure),
        heat(heats),
        h(seconds) {}
};

/// Moves `amount` from one class to another, and warms the air by `warming` for each unit of it.
template <class V>
GRAPES_INLINE void convert(V amount, V& from, V& to, V& t, V warming) {
  from -= amount;
  to += amount;
  t += warming * amount;
}

/// Snow and graupel melt to rain above 0 °C (psmlt, pgmlt).
template <class V>
GRAPES_INLINE void melt_precipitation(Cell<V>& cell, const Environment<V>& air,
                                      const Hydrometeors<typename V::Real>& species) {
  const auto warm = cell.t > freezing_point;
  const auto snow = warm && cell.qs > 0, graupel = warm && cell.qg > 0;
  if (!any(snow || graupel)) return;

  const Transport<V> transport(cell.t, air.p, air.rho, air.delta);
  const V per_watt = 1 / latent_fusion * air.h * air.inverse_rho;
  const V cooling = -latent_fusion * air.heat.inverse_cp;
  if (any(snow)) {
    const V surface = Spectrum<V>(species.snow, cell.qs, air.rho).surface(species.snow, transport);
    const V amount = pi / 2 * transport.kappa * (cell.t - freezing_point) * surface * per_watt;
    convert(where(snow, min(amount, cell.qs)), cell.qs, cell.qr, cell.t, cooling);
  }
  if (any(graupel)) {
    const V surface = Spectrum<V>(species.graupel, cell.qg, air.rho).surface(species.graupel, transport);
    const V amount = conductivity(cell.t) * (cell.t - freezing_point) * surface * per_watt;
    convert(where(graupel, clamp(amount, 0, cell.qg)), cell.qg, cell.qr, cell.t, cooling);
  }
}

/// Cloud ice melts at once above 0 °C (pimlt). Below it, cloud water and rain freeze by Bigg's law (pihtf, pgfrz), and
/// cloud water entirely below -40 °C (pihmf). The size of the drops is that of `fallen_rain`, before any melting.
template <class V>
GRAPES_INLINE void freeze_and_thaw(Cell<V>& cell, V fallen_rain, const Environment<V>& air,
                                   const Species<typename V::Real>& rain) {
  const V supercooling = freezing_point - cell.t;
  const V warming = air.heat.fusion() * air.heat.inverse_cp;
  convert(where(supercooling < 0, cell.qi), cell.qi, cell.qc, cell.t, -latent_fusion * air.heat.inverse_cp);
  convert(where(supercooling > 40, cell.qc), cell.qc, cell.qi, cell.t, warming);

  const auto droplets = supercooling > 0 && cell.qc > tiny, drops = supercooling > 0 && cell.qr > 0;
  if (!any(droplets || drops)) return;
  const V bigg = 100 * (fast::exp(0.66, min(supercooling, 50)) - 1) * air.h;
  const V frozen_cloud = 1 / (water_density * droplet_number) * bigg * air.rho * cell.qc * cell.qc;
  convert(where(droplets, min(frozen_cloud, cell.qc)), cell.qc, cell.qi, cell.t, warming);
  if (any(drops)) {
    const V l4 = size4(rain, fallen_rain, air.rho), l2 = fast::sqrt(l4);
    const V frozen_rain =
        20 * pi * pi * water_density * bigg * air.inverse_rho * (rain.intercept * l4) * l2 * fast::sqrt(l2);
    convert(where(drops, min(frozen_rain, cell.qr)), cell.qr, cell.qg, cell.t, warming);
  }
}

/// One linearised step towards saturation over water, at any temperature (pcond).
template <class V>
GRAPES_INLINE void adjust_to_saturation(Cell<V>& cell, const Environment<V>& air) {
  const V saturated = SaturationCurve<V>(cell.t, air.p).over_water();
  const V warming = air.heat.vaporisation * air.heat.inverse_cp;
  const V scale = r_vapour * cell.t * cell.t;
  const V wanted =
      fast::divide((max(cell.qv, tiny) - saturated) * scale, scale + warming * air.heat.vaporisation * saturated);
  convert(clamp(wanted, -cell.qc, max(cell.qv, 0)), cell.qv, cell.qc, cell.t, warming);
}

}  // namespace grapes::microphysics
