// The stages of a sub-step on a pack of columns, wherever those are stored. The drivers only compose these.
#pragma once

#include "microphysics/budget.hpp"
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

  GRAPES_INLINE void fall(Fall what, const SubStep<Real>& step, Landed<V>& landed) const {
    const auto read_only = [&](Variable v) {
      const Profile<V> profile = storage.variable(v);
      return Profile<V, const Real*>{profile.ground, profile.stride};
    };
    const Shaft<V> shaft{
        read_only(temperature), read_only(density), read_only(thickness), step.levels, top, step.seconds};
    if (what == Fall::snow_and_graupel) {
      const auto speed = [&](int k, const V* q) {
        return snow_and_graupel_speed(step.species, q[0], q[1], shaft.rho(k), shaft.t(k));
      };
      V ground[2] = {landed.snow, landed.graupel};
      sediment<true>(shaft, {storage.variable(snow), storage.variable(graupel)}, speed,
                     {storage.scratch(fallen_snow), storage.scratch(fallen_graupel)}, ground);
      landed.snow = ground[0];
      landed.graupel = ground[1];
    } else if (what == Fall::rain) {
      const auto speed = [&](int k, const V* q) { return rain_speed(step.species.rain, q[0], shaft.rho(k)); };
      V ground[1] = {landed.rain};
      sediment<true>(shaft, {storage.variable(rain)}, speed, {storage.scratch(fallen_rain)}, ground);
      landed.rain = ground[0];
    } else {
      const auto speed = [&](int k, const V* q) { return ice_speed(q[0], shaft.rho(k)); };
      V ground[1] = {landed.ice};
      sediment<false>(shaft, {storage.variable(ice)}, speed, {storage.scratch(fallen_ice)}, ground);
      landed.ice = ground[0];
    }
  }

  /// Updates cell k, once all three falls are done.
  GRAPES_INLINE void update(int k, const SubStep<Real>& step) const {
    const auto get = [&](Variable v) { return storage.variable(v)(k); };
    const auto set = [&](Variable v, V value) { storage.variable(v).set(k, value); };
    const V rho = get(density), inverse_air_mass = fast::inverse(rho * get(thickness));
    const auto fallen = [&](Scratch s) { return max(storage.scratch(s)(k) * inverse_air_mass, 0); };
    Cell<V> cell{get(temperature),    get(vapour),         max(get(cloud), 0),    fallen(fallen_ice),
                 fallen(fallen_rain), fallen(fallen_snow), fallen(fallen_graupel)};

    const Profile<V> inverse_cp = storage.scratch(kept_inverse_cp), vaporisation = storage.scratch(kept_vaporisation);
    const Heat<V> heat = step.number == 0 ? Heat<V>::of(cell.t, cell.qv) : Heat<V>{inverse_cp(k), vaporisation(k)};
    if (step.number == 0 && step.count > 1) {
      inverse_cp.set(k, heat.inverse_cp);
      vaporisation.set(k, heat.vaporisation);
    }

    if (update_cell(cell, rho, get(pressure), heat, V(step.seconds), step.species, step.rain_flush)) {
      set(temperature, cell.t);
      set(vapour, cell.qv);
    }
    // Most cells lack most classes, and a store to one column costs a whole cache line.
    const V before[] = {get(cloud), get(ice), get(rain), get(snow), get(graupel)};
    const V after[] = {cell.qc, cell.qi, cell.qr, cell.qs, cell.qg};
    GRAPES_UNROLL(5)
    for (int n = 0; n < 5; ++n) {
      if (!all(after[n] == before[n])) set(static_cast<Variable>(cloud + n), after[n]);
    }
  }
};

}  // namespace grapes::microphysics
