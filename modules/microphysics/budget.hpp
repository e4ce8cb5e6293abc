// Turns process amounts into a new state without overdrawing any class, and composes the work of one cell.
#pragma once

#include "microphysics/processes.hpp"

namespace grapes::microphysics {

/// The net gain of each class. An amount that does not act at the cell's temperature is 0, so one set of formulas
/// serves both sides of 0 °C. Collected cloud water counts twice, once for snow and once for graupel.
template <class V>
class Budget {
 public:
  GRAPES_INLINE Budget(const Amounts<V>& amounts, const Cell<V>& cell)
      : a_(amounts), light_rain_(cell.qr < 1e-4), light_rain_and_snow_(light_rain_ && cell.qs < 1e-4) {}

  /// Where a class would lose more than it holds, shrinks every amount in its budget, gains included.
  GRAPES_INLINE void limit(const Cell<V>& cell) {
    const auto warm = cell.t > freezing_point;
    const V stock_floor = select(warm, V(q_min), V(tiny));
    shrink(cloud(), max(cell.qc, tiny), a_.raut, a_.racw, a_.rimed, a_.shed);
    shrink(ice(), max(cell.qi, tiny), a_.igen, a_.idep, a_.saut, a_.raci, a_.saci, a_.gaci);
    shrink(where(!warm, rain()), max(cell.qr, tiny), a_.raut, a_.racw, a_.revp, a_.iacr, a_.sacr, a_.gacr);
    shrink(snow(), max(cell.qs, stock_floor), a_.sdep, a_.saut, a_.saci, a_.rimed, a_.gaut, a_.iacr, a_.raci, a_.sacr,
           a_.racs, a_.sevp, a_.seml);
    shrink(where(warm, graupel()), max(cell.qg, q_min), a_.gevp, a_.geml);
  }

  GRAPES_INLINE void apply(Cell<V>& cell, const Heat<V>& heat) const {
    const V deposited = a_.igen + a_.idep + a_.sdep + a_.gdep;
    const V condensed = a_.revp + a_.sevp + a_.gevp;
    const V frozen = a_.iacr + a_.sacr + a_.gacr + 2 * a_.rimed + a_.seml + a_.geml;
    cell.qc = max(cell.qc + cloud(), 0);
    cell.qi = max(cell.qi + ice(), 0);
    cell.qr = max(cell.qr + rain(), 0);
    cell.qs = max(cell.qs + snow(), 0);
    cell.qg = max(cell.qg + graupel(), 0);
    cell.qv -= deposited + condensed;
    cell.t +=
        (latent_sublimation * deposited + heat.vaporisation * condensed + heat.fusion() * frozen) * heat.inverse_cp;
  }

 private:
  [[nodiscard]] GRAPES_INLINE V cloud() const { return -(a_.raut + a_.racw + 2 * (a_.rimed + a_.shed)); }
  [[nodiscard]] GRAPES_INLINE V ice() const { return a_.igen + a_.idep - a_.saut - a_.raci - a_.saci - a_.gaci; }
  [[nodiscard]] GRAPES_INLINE V rain() const {
    return a_.raut + a_.racw + a_.revp + 2 * a_.shed - a_.iacr - a_.sacr - a_.gacr - a_.seml - a_.geml;
  }
  // Frozen rain becomes snow where there is little of it, and graupel elsewhere.
  [[nodiscard]] GRAPES_INLINE V snow() const {
    return a_.sdep + a_.saut + a_.saci + a_.rimed - a_.gaut + where(light_rain_, a_.iacr + a_.raci) +
           select(light_rain_and_snow_, a_.sacr, -a_.racs) + a_.sevp + a_.seml;
  }
  [[nodiscard]] GRAPES_INLINE V graupel() const {
    return a_.gdep + a_.gaut + a_.gaci + a_.rimed + a_.gacr + where(!light_rain_, a_.iacr + a_.raci) +
           where(!light_rain_and_snow_, a_.sacr + a_.racs) + a_.gevp + a_.geml;
  }

  template <class... Amount>
  static GRAPES_INLINE void shrink(V gain, V stock, Amount&... amounts) {
    if (const auto overdrawn = -gain > stock; any(overdrawn)) {
      const V factor = fast::divide(stock, -gain);
      ((amounts = select(overdrawn, amounts * factor, amounts)), ...);
    }
  }

  Amounts<V> a_;
  typename V::Mask light_rain_, light_rain_and_snow_;
};

/// The humidities stay as they are after sedimentation until the saturation adjustment, although melting changes the
/// temperature.
template <class V>
struct Humidities {
  Humidity<V> water, ice;

  /// Returns false, having set only `ice`, if every lane is clear and subsaturated.
  GRAPES_INLINE bool find(const Cell<V>& cell, V p) {
    const SaturationCurve<V> curve(cell.t, p);
    ice = Humidity<V>::of(cell.qv, curve.over_ice());
    if (all(cell.qc + cell.qi + cell.qr + cell.qs + cell.qg == 0 && ice.excess <= 0)) return false;
    water = Humidity<V>::of(cell.qv, curve.over_water());
    return true;
  }
};

template <class V>
GRAPES_INLINE void melt_and_freeze(Cell<V>& cell, const Environment<V>& air,
                                   const Hydrometeors<typename V::Real>& species) {
  const V fallen_rain = cell.qr;
  melt_precipitation(cell, air, species);
  freeze_and_thaw(cell, fallen_rain, air, species.rain);
}

template <class V>
GRAPES_INLINE void apply_amounts(const Amounts<V>& amounts, Cell<V>& cell, const Heat<V>& heat) {
  Budget<V> budget(amounts, cell);
  budget.limit(cell);
  budget.apply(cell, heat);
}

template <class V>
GRAPES_INLINE void condense(Cell<V>& cell, const Environment<V>& air, bool rain_flush) {
  adjust_to_saturation(cell, air);
  cell.qc = where(cell.qc > tiny, cell.qc);
  cell.qi = where(cell.qi > tiny, cell.qi);
  if (rain_flush) cell.qr = where(cell.qr > tiny, cell.qr);
}

/// Everything that happens within a cell in one sub-step, after sedimentation. Returns false, having changed nothing,
/// if every lane is clear and subsaturated.
template <class V>
GRAPES_INLINE bool update_cell(Cell<V>& cell, V rho, V p, const Heat<V>& heat, V h,
                               const Hydrometeors<typename V::Real>& species, bool rain_flush) {
  Humidities<V> humidity;
  if (!humidity.find(cell, p)) return false;
  const Environment<V> air(rho, p, heat, h);
  melt_and_freeze(cell, air, species);
  apply_amounts(Processes<V>(cell, air, species).amounts(humidity.water, humidity.ice), cell, heat);
  condense(cell, air, rain_flush);
  return true;
}

/// False only where a call is sure to leave a cell alone, unless something falls into it.
template <class V>
GRAPES_INLINE typename V::Mask needs_work(const Cell<V>& cell, V p) {
  const auto clear = abs(cell.qc) + abs(cell.qi) + abs(cell.qr) + abs(cell.qs) + abs(cell.qg) == 0;
  if (!any(clear)) return !clear;
  constexpr double margin = 1 - 1e-4;  // covers any difference in rounding from update_cell
  return !(clear && cell.qv <= margin * SaturationCurve<V>(cell.t, p).over_ice());
}

}  // namespace grapes::microphysics
