// What radiation and a radar see of the hydrometeors.
#pragma once

#include "core/launch.hpp"
#include "microphysics/properties.hpp"
#include "microphysics/wsm6.hpp"

namespace grapes::microphysics {

/// Less condensate than this [kg/m3] has a background radius.
inline constexpr double least_visible_content = 1e-12;

template <class V>
GRAPES_INLINE V cloud_radius(V content) {
  const V radius = 1.5 * fast::pow(6 / (water_density * pi * droplet_number) * content, 1.0 / 3);
  return select(content > least_visible_content, clamp(radius, 2.51e-6, 50e-6), 2.49e-6);
}

template <class V>
GRAPES_INLINE V ice_radius(V content) {
  const V radius = 0.75 * 0.163 * Crystals<V>(content).unlimited_diameter();
  return select(content > least_visible_content, clamp(radius, 10.01e-6, 125e-6), 4.99e-6);
}

template <class V>
GRAPES_INLINE V snow_radius(const Species<typename V::Real>& snow, V content, V t) {
  const V radius =
      0.5 * fast::sqrt(fast::sqrt(fast::divide(content * snow.inverse_mass, snow_crowding(freezing_point - t))));
  return select(content > least_visible_content, clamp(radius, 25e-6, 999e-6), 9.99e-6);
}

/// Rayleigh reflectivity [dBZ], without a bright band.
template <class V>
GRAPES_INLINE V reflectivity(const Hydrometeors<typename V::Real>& species, const Cell<V>& cell, V p) {
  const V rho = fast::divide(0.622 * p, r_dry * cell.t * (0.622 + max(cell.qv, 1e-10)));
  // Z in mm6/m3
  const auto echo = [&](const Species<typename V::Real>& x, V q, V crowding, V dielectric) {
    const V l4 = size4(x, q, fast::divide(rho, crowding)), l2 = fast::sqrt(l4);
    return select(q > q_min, 720e18 * dielectric * (x.intercept * crowding * l4) * l2 * fast::sqrt(l2), 1e-4);
  };
  const auto of_ice = [](const Species<typename V::Real>& x) {
    return 0.176 / 0.93 / (900 * 900) * square(V(x.density));
  };
  const V z = echo(species.rain, cell.qr, 1, 1) +
              echo(species.snow, cell.qs, snow_crowding(max(freezing_point - cell.t, 0.001)), of_ice(species.snow)) +
              echo(species.graupel, cell.qg, 1, of_ice(species.graupel));
  return max(10 * std::numbers::ln2 * std::numbers::log10e * fast::log2(z), -35);
}

template <class Real>
struct Diagnose {
  using V = Pack<Real>;
  State<Real> state;
  Air<Real> air;
  Diagnostics<Real> out;
  Hydrometeors<Real> species;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    for (int k = 0; k < state.t.layout().cells.nz; ++k) {
      for (int i = strip.first; i < strip.last; i += V::width) {
        const auto get = [&](const auto& field) { return V::load(field.address(i, strip.j, k), strip.last - i); };
        const auto set = [&](const Field<Real>& field, V value) {
          value.store(field.address(i, strip.j, k), strip.last - i);
        };
        if (out.re_cloud.present()) set(out.re_cloud, cloud_radius(get(air.rho) * get(state.qc)));
        if (out.re_ice.present()) set(out.re_ice, ice_radius(get(air.rho) * get(state.qi)));
        if (out.re_snow.present())
          set(out.re_snow, snow_radius(species.snow, get(air.rho) * get(state.qs), get(state.t)));
        if (out.dbz.present()) {
          const Cell<V> cell{get(state.t), get(state.qv), 0, 0, get(state.qr), get(state.qs), get(state.qg)};
          set(out.dbz, reflectivity(species, cell, get(air.p)));
        }
      }
    }
  }
};

}  // namespace grapes::microphysics
