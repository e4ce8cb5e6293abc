// The stages of a sub-step on a pack of columns, wherever those are stored. The drivers only compose these.
#pragma once

#include "microphysics/budget.hpp"
#include "microphysics/fall_speeds.hpp"
#include "microphysics/sedimentation.hpp"

namespace grapes::microphysics {

/// The variables of a call, in the order in which the drivers keep them.
enum Variable { temperature, vapour, cloud, ice, rain, snow, graupel, density, pressure, thickness };
inline constexpr int updated_variables = graupel + 1, variables = thickness + 1;

/// What a sub-step passes from stage to stage: the mass per area of each class after its fall, and the heat
/// coefficients of the first sub-step.
enum Scratch { fallen_ice, fallen_rain, fallen_snow, fallen_graupel, kept_inverse_cp, kept_vaporisation };
inline constexpr int scratch_profiles = kept_vaporisation + 1;

/// The three falls, which do not depend on each other.
enum class Fall { snow_and_graupel, rain, ice };
inline constexpr int falls = 3;

template <class Real>
struct SubStep {
  Hydrometeors<Real> species;
  Real seconds;
  int levels;
  int number, count;  ///< this is sub-step `number` of `count`
  bool rain_flush;
};

/// What has reached the ground [kg/m2].
template <class V>
struct Landed {
  V ice = 0, rain = 0, snow = 0, graupel = 0;
};

/// `Storage` has `variable(Variable)` and `scratch(Scratch)`, which give Profiles of V.
template <class V, class Storage>
struct Column {
  using Real = typename V::Real;
  Storage storage;
  int top;  ///< the cells above this one need no work

  /// Returns the cells that the fall has changed.
  GRAPES_INLINE Span fall(Fall what, const SubStep<Real>& step, Landed<V>& landed) const {
    const auto read_only = [&](Variable v) {
      const Profile<V> profile = storage.variable(v);
      return Profile<V, const Real*>{profile.ground, profile.stride};
    };
    const Shaft<V> shaft{
        read_only(temperature), read_only(density), read_only(thickness), step.levels, top, step.seconds};
    Span span{};
    if (what == Fall::snow_and_graupel) {
      const auto speed = [&](const Level<V, 2>& at) {
        return snow_and_graupel_speed(step.species, at.q[0], at.q[1], at.rho, at.t);
      };
      V ground[2] = {landed.snow, landed.graupel};
      span = sediment<true>(shaft, {storage.variable(snow), storage.variable(graupel)}, speed,
                            {storage.scratch(fallen_snow), storage.scratch(fallen_graupel)}, ground);
      landed.snow = ground[0];
      landed.graupel = ground[1];
    } else if (what == Fall::rain) {
      const auto speed = [&](const Level<V, 1>& at) { return rain_speed(step.species.rain, at.q[0], at.rho); };
      V ground[1] = {landed.rain};
      span = sediment<true>(shaft, {storage.variable(rain)}, speed, {storage.scratch(fallen_rain)}, ground);
      landed.rain = ground[0];
    } else {
      const auto speed = [&](const Level<V, 1>& at) { return ice_speed(at.q[0], at.rho); };
      V ground[1] = {landed.ice};
      span = sediment<false>(shaft, {storage.variable(ice)}, speed, {storage.scratch(fallen_ice)}, ground);
      landed.ice = ground[0];
    }
    return span;
  }

  /// Cell k, once all three falls have given their `spans`.
  [[nodiscard]] GRAPES_INLINE Cell<V> after_fall(int k, const Span (&spans)[falls]) const {
    const bool mixed_fell = fell(Fall::snow_and_graupel, k, spans), rain_fell = fell(Fall::rain, k, spans),
               ice_fell = fell(Fall::ice, k, spans);
    const auto get = [&](Variable v) { return storage.variable(v)(k); };
    const auto mass = [&](bool present, Scratch s) { return present ? storage.scratch(s)(k) : V(0); };
    Cell<V> cell{get(temperature),
                 get(vapour),
                 max(get(cloud), 0),
                 mass(ice_fell, fallen_ice),
                 mass(rain_fell, fallen_rain),
                 mass(mixed_fell, fallen_snow),
                 mass(mixed_fell, fallen_graupel)};
    if (mixed_fell || rain_fell || ice_fell) {
      const V inverse_air_mass = fast::inverse(get(density) * get(thickness));
      const auto to_ratio = [&](V& q) { q = max(q * inverse_air_mass, 0); };
      to_ratio(cell.qi), to_ratio(cell.qr), to_ratio(cell.qs), to_ratio(cell.qg);
    }
    return cell;
  }

  static GRAPES_INLINE bool fell(Fall what, int k, const Span (&spans)[falls]) {
    return spans[static_cast<int>(what)].holds(k);
  }

  [[nodiscard]] GRAPES_INLINE Heat<V> kept_heat(int k) const {
    return {storage.scratch(kept_inverse_cp)(k), storage.scratch(kept_vaporisation)(k)};
  }

  GRAPES_INLINE void keep_heat(int k, const Heat<V>& heat) const {
    storage.scratch(kept_inverse_cp).set(k, heat.inverse_cp);
    storage.scratch(kept_vaporisation).set(k, heat.vaporisation);
  }

  /// All the stages that follow the falls, for cell k.
  GRAPES_INLINE void update(int k, const SubStep<Real>& step, const Span (&spans)[falls]) const {
    const auto get = [&](Variable v) { return storage.variable(v)(k); };
    const auto set = [&](Variable v, V value) { storage.variable(v).set(k, value); };
    const bool mixed_fell = fell(Fall::snow_and_graupel, k, spans), rain_fell = fell(Fall::rain, k, spans),
               ice_fell = fell(Fall::ice, k, spans);
    const V rho = get(density), p = get(pressure), cloud_before = get(cloud);
    Cell<V> cell = after_fall(k, spans);
    const Heat<V> heat = step.number == 0 ? Heat<V>::of(cell.t, cell.qv) : kept_heat(k);
    if (step.number == 0 && step.count > 1) keep_heat(k, heat);

    if (update_cell(cell, rho, p, heat, V(step.seconds), step.species, step.rain_flush)) {
      set(temperature, cell.t);
      set(vapour, cell.qv);
    }
    // Most cells lack most classes, and a store to a lone column costs a whole cache line.
    if (!all(cell.qc == cloud_before)) set(cloud, cell.qc);
    if (ice_fell || any(cell.qi > 0)) set(ice, cell.qi);
    if (rain_fell || any(cell.qr > 0)) set(rain, cell.qr);
    if (mixed_fell || any(cell.qs > 0)) set(snow, cell.qs);
    if (mixed_fell || any(cell.qg > 0)) set(graupel, cell.qg);
  }
};

}  // namespace grapes::microphysics
