// The processes that act side by side: each amount is worked out from the same state.
#pragma once

#include "microphysics/phase_change.hpp"

namespace grapes::microphysics {

/// Mass moved in one sub-step, per unit mass of air. The names are the Fortran's without their "p": `racw` is rain
/// accreting cloud water, `saut` autoconversion to snow, `idep` deposition on ice.
template <class V>
struct Amounts {
  V raut = 0, racw = 0, saut = 0, gaut = 0;
  V rimed = 0, shed = 0;  ///< aacw, the cloud water that snow and graupel collect: it freezes, or above 0 °C runs off
  V raci = 0, saci = 0, gaci = 0, iacr = 0, racs = 0, sacr = 0, gacr = 0;
  V seml = 0, geml = 0;            ///< melting by collected water; not positive
  V revp = 0, sevp = 0, gevp = 0;  ///< from vapour to rain, melting snow and melting graupel
  V idep = 0, sdep = 0, gdep = 0, igen = 0;
};

/// The hydrometeors of one cell, and the rates at which they interact.
template <class V>
class Processes {
  using Real = typename V::Real;
  using Mask = typename V::Mask;

 public:
  GRAPES_INLINE Processes(const Cell<V>& cell, const Environment<V>& air, const Hydrometeors<Real>& species)
      : q_(cell), air_(air), species_(species), supercooling_(freezing_point - cell.t) {
    if (any(q_.qr > 0)) rain_ = Spectrum<V>(species.rain, q_.qr, air.rho);
    if (any(q_.qs > 0)) snow_ = snow_spectrum(species.snow, q_.qs, air.rho, supercooling_);
    if (any(q_.qg > 0)) graupel_ = Spectrum<V>(species.graupel, q_.qg, air.rho);
    rain_speed_ = rain_.speed(species.rain, air.delta);
    mixed_speed_ =
        mixture_mean(q_.qs, snow_.speed(species.snow, air.delta), q_.qg, graupel_.speed(species.graupel, air.delta));
    if (any(cold() && q_.qi > 0)) {
      const Crystals<V> crystals(air.rho * q_.qi);
      ice_number_ = crystals.number();
      ice_diameter_ = crystals.diameter();
      ice_speed_ = crystals.speed();
    }
  }

  /// `water` and `ice` are the humidities from the start of the sub-step.
  [[nodiscard]] GRAPES_INLINE Amounts<V> amounts(const Humidity<V>& water, const Humidity<V>& ice) const {
    Amounts<V> a;
    autoconvert(a);
    collect_cloud_water(a);
    collect_cloud_ice(a);
    collide_with_rain(a);
    melt_by_collected_water(a);
    exchange_vapour(a, water, ice);
    return a;
  }

 private:
  [[nodiscard]] GRAPES_INLINE Mask cold() const { return supercooling_ > 0; }
  [[nodiscard]] GRAPES_INLINE Mask has_rain() const { return q_.qr > q_min; }
  [[nodiscard]] GRAPES_INLINE Mask has_snow() const { return q_.qs > q_min; }
  [[nodiscard]] GRAPES_INLINE Mask has_graupel() const { return q_.qg > q_min; }

  /// W: a collector that is scarcer than its prey is less efficient, which lets freezing rain survive.
  static GRAPES_INLINE V efficiency(V collector, V prey) { return square(min(fast::divide(collector, prey), 1)); }

  /// Cloud water turns to rain, ice to snow and snow to graupel, each beyond a threshold.
  GRAPES_INLINE void autoconvert(Amounts<V>& a) const {
    constexpr double cloud_threshold =
        4 * pi / 3 * water_density * 8e-6 * 8e-6 * 8e-6 * droplet_number / sea_level_density;
    constexpr double cloud_rate = 6.773895402122533;  // Tripoli and Cotton (1980), for this droplet number
    if (const Mask dense = q_.qc > cloud_threshold; any(dense)) {
      a.raut = where(dense, min(cloud_rate * air_.h * fast::pow(q_.qc, 7.0 / 3), q_.qc));
    }
    a.saut = where(cold(), max(q_.qi - 8.125e-5 * air_.inverse_rho, 0));
    if (const Mask dense = cold() && q_.qs > 6e-4; any(dense)) {
      a.gaut = where(dense, min(1e-3 * fast::exp(-0.09, supercooling_) * (q_.qs - 6e-4) * air_.h, q_.qs));
    }
  }

  GRAPES_INLINE void collect_cloud_water(Amounts<V>& a) const {
    const Mask cloud = q_.qc > tiny;
    if (!any(cloud)) return;
    const auto swept = [&](const Species<Real>& species, const Spectrum<V>& x) {
      return species.sweep * x.n * x.size * x.size * x.size * x.size_b * (air_.delta * air_.h * q_.qc);
    };
    a.racw = where(cloud && has_rain(), min(swept(species_.rain, rain_), q_.qc));
    if (!any(cloud && (has_snow() || has_graupel()))) return;
    const V sacw = where(has_snow(), min(swept(species_.snow, snow_) * efficiency(q_.qs, q_.qc), q_.qc));
    const V gacw = where(has_graupel(), min(swept(species_.graupel, graupel_) * efficiency(q_.qg, q_.qc), q_.qc));
    const V aacw = where(cloud, mixture_mean(q_.qs, sacw, q_.qg, gacw));
    a.rimed = where(supercooling_ >= 0, aacw);
    a.shed = where(supercooling_ < 0, aacw);
  }

  GRAPES_INLINE void collect_cloud_ice(Amounts<V>& a) const {
    const Mask ice = cold() && q_.qi > tiny;
    const auto swept = [&](const Spectrum<V>& x, V speed) {
      const V area = 2 * x.size * (x.size + ice_diameter_) + square(ice_diameter_);
      return x.n * x.size * area * abs(speed - ice_speed_) * (pi / 4 * air_.h * q_.qi);
    };
    if (any(ice && (has_snow() || has_graupel()))) {
      const V sticking = fast::exp(-0.07, supercooling_);
      a.saci = where(ice && has_snow(), min(sticking * swept(snow_, mixed_speed_), q_.qi));
      a.gaci = where(ice && has_graupel(), min(sticking * swept(graupel_, mixed_speed_), q_.qi));
    }
    if (const Mask both = ice && has_rain(); any(both)) {
      a.raci = where(both, min(swept(rain_, rain_speed_) * efficiency(q_.qr, q_.qi), q_.qi));
      constexpr double rate = pi * pi / 24 * 841.9 * 495.4595673713813 * water_density;  // a_r and G(6.8)
      const V l3 = rain_.size * rain_.size * rain_.size;
      const V frozen =
          rate * (rain_.n * l3) * (ice_number_ * l3) * rain_.size_b * air_.inverse_rho * air_.delta * air_.h;
      a.iacr = where(both, min(frozen * efficiency(q_.qi, q_.qr), q_.qr));
    }
  }

  GRAPES_INLINE void collide_with_rain(Amounts<V>& a) const {
    const V encounters = pi * pi * air_.inverse_rho * abs(rain_speed_ - mixed_speed_) * air_.h;
    // The mass of x that y collects. The products are ordered to stay within the range of a float.
    const auto collected = [&](const Species<Real>& of_x, const Spectrum<V>& x, V qx, const Spectrum<V>& y, V qy) {
      const V x2 = x.size * x.size;
      const V area = 5 * x2 + y.size * (2 * x.size + 0.5 * y.size);
      return min((of_x.density * x.n * x2 * x2) * (y.n * y.size * area) * encounters * efficiency(qy, qx), qx);
    };
    if (const Mask both = has_rain() && has_snow(); any(both)) {
      a.racs = where(both && cold(), collected(species_.snow, snow_, q_.qs, rain_, q_.qr));
      a.sacr = where(both, collected(species_.rain, rain_, q_.qr, snow_, q_.qs));
    }
    if (const Mask both = has_rain() && has_graupel(); any(both)) {
      a.gacr = where(both, collected(species_.rain, rain_, q_.qr, graupel_, q_.qg));
    }
  }

  /// Above 0 °C collected water stays liquid, and its warmth melts the collector.
  GRAPES_INLINE void melt_by_collected_water(Amounts<V>& a) const {
    const Mask warm = supercooling_ < 0;
    const V melted_per_unit = c_liquid / latent_fusion * supercooling_;
    a.seml = where(warm, max(melted_per_unit * (a.shed + a.sacr), -q_.qs));
    a.geml = where(warm, max(melted_per_unit * (a.shed + a.gacr), -q_.qg));
    a.sacr = where(!warm, a.sacr);
    a.gacr = where(!warm, a.gacr);
  }

  /// Evaporation, deposition and nucleation. The ice classes draw on the vapour in turn until it is used up.
  GRAPES_INLINE void exchange_vapour(Amounts<V>& a, const Humidity<V>& water, const Humidity<V>& ice) const {
    Mask open = cold();
    V used = 0;
    if (any(q_.qr > 0 || q_.qs > 0 || q_.qg > 0 || q_.qi > 0)) {
      const Transport<V> transport(q_.t, air_.p, air_.rho, air_.delta);
      const V snow_surface = snow_.surface(species_.snow, transport);
      const V graupel_surface = graupel_.surface(species_.graupel, transport);

      if (any(q_.qr > 0 || supercooling_ < 0)) {
        const V growth = transport.growth(water, air_.heat.vaporisation, q_.t, air_.rho) * air_.h;
        a.revp = where(q_.qr > 0, limited(growth * rain_.surface(species_.rain, transport), q_.qr, 0.5 * water.excess,
                                          0.5 * water.excess));
        const Mask drying = supercooling_ < 0 && growth < 0;
        a.sevp = where(drying, max(growth * snow_surface, -q_.qs));
        a.gevp = where(drying, max(growth * graupel_surface, -q_.qg));
        used = a.revp;
      }
      if (any(open)) {
        const V growth = transport.growth(ice, latent_sublimation, q_.t, air_.rho) * air_.h;
        const auto grant = [&](V surface, V q) {
          const Mask takes = open && q > 0;
          const V amount = where(takes, limited(growth * surface, q, 0.5 * ice.excess, ice.excess - used));
          used += amount;
          open = open && !(takes && abs(used) >= abs(ice.excess));
          return amount;
        };
        a.idep = grant(4 * ice_diameter_ * ice_number_, q_.qi);
        a.sdep = grant(snow_surface, q_.qs);
        a.gdep = grant(graupel_surface, q_.qg);
      }
    }
    if (const Mask nucleates = open && ice.excess > 0; any(nucleates)) {
      constexpr double content_at_freezing = 4.808007127102591e-07;  // 4.92e-11 (1e3)^1.33
      const V wanted = content_at_freezing * fast::exp(0.1 * 1.33, supercooling_) * air_.inverse_rho - q_.qi;
      a.igen = where(nucleates, min(max(wanted, 0), min(ice.excess, ice.excess - used)));
    }
  }

  /// A `demand` for vapour, kept within two bounds and, if it is a loss, within the `stock`.
  static GRAPES_INLINE V limited(V demand, V stock, V bound, V other_bound) {
    return select(demand < 0, max(max(demand, -stock), max(bound, other_bound)), min(demand, min(bound, other_bound)));
  }

  const Cell<V>& q_;
  const Environment<V>& air_;
  const Hydrometeors<Real>& species_;
  V supercooling_;  // θ
  Spectrum<V> rain_, snow_, graupel_;
  V rain_speed_, mixed_speed_;
  V ice_number_ = 0, ice_diameter_ = 0, ice_speed_ = 0;
};

}  // namespace grapes::microphysics
