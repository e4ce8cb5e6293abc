// The model's state on the device, and the kernels that translate it for the physics and bring their heating back.
#pragma once

#include "core/constants.hpp"
#include "core/launch.hpp"
#include "helmholtz/helmholtz.hpp"
#include "io/atmosphere.hpp"
#include "microphysics/wsm6.hpp"

namespace grapes::miniapp {

template <class Real>
struct State {
  Extent cells;
  helmholtz::Variables<Real> dynamics;
  microphysics::State<Real> moist;  ///< its temperature is derived from the dynamics in each step
  Field<Real> heating, rainfall;    ///< K/day from radiation; kg/m2 since the start
  ConstField<Real> theta_ref, exner_ref, dz;

  [[nodiscard]] GRAPES_INLINE Real exner(int i, int j, int k) const {
    return exner_ref(i, j, k) + dynamics.pi(i, j, k);
  }
  [[nodiscard]] GRAPES_INLINE Real theta(int i, int j, int k) const {
    return theta_ref(i, j, k) + Real(0.5) * (dynamics.theta(i, j, k) + dynamics.theta(i, j, k + 1));
  }
};

template <class Real>
GRAPES_INLINE Real pressure_of(Real exner) {
  static_assert(constants::cp_dry / constants::r_dry == 3.5);
  return Real(constants::reference_pressure) * exner * exner * exner * math::sqrt(exner);
}

/// The air as the physics sees it, at cell centres.
template <class Real>
struct PhysicsAir {
  Field<Real> rho, p;
  Field<Real> t_before;  ///< the temperature before the microphysics changes it

  explicit PhysicsAir(const Layout& volume)
      : rho("model::rho", volume), p("model::p", volume), t_before("model::t_before", volume) {}
};

template <class Real>
void derive_air(const State<Real>& s, const PhysicsAir<Real>& air) {
  for_each_cell(
      "model::derive_air", s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Real exner = s.exner(i, j, k), t = s.theta(i, j, k) * exner, p = pressure_of(exner);
        air.rho(i, j, k) =
            p / (t * (Real(constants::r_dry) + Real(constants::r_vapour) * s.moist.qv(i, j, k)));  // of dry air
        air.p(i, j, k) = p;
        air.t_before(i, j, k) = s.moist.t(i, j, k) = t;
      });
}

/// The inputs of the radiation that the state does not hold, in that scheme's units.
template <class Real>
struct Sky {
  Field<Real> p_lay, p_lev, t_lev, h2o, cloud_fraction, lwp, iwp, r_liq, d_ice;
  Field<Real> re_snow;

  explicit Sky(const Layout& volume)
      : p_lay("model::p_lay", volume),
        p_lev("model::p_lev", volume),
        t_lev("model::t_lev", volume),
        h2o("model::h2o", volume),
        cloud_fraction("model::cloud_fraction", volume),
        lwp("model::lwp", volume),
        iwp("model::iwp", volume),
        r_liq("model::r_liq", volume),
        d_ice("model::d_ice", volume),
        re_snow("model::re_snow", volume) {}

  /// Where the microphysics is to put its radii [m]. `describe_sky` converts them in place.
  [[nodiscard]] microphysics::Diagnostics<Real> radii() const { return {r_liq, d_ice, re_snow, {}}; }
};

/// The cells are small enough to be all cloud or all clear. Snow counts as ice of its own size; rain and graupel, whose
/// drops are few and large, are left out.
template <class Real>
void describe_sky(const State<Real>& s, const PhysicsAir<Real>& air, const Sky<Real>& sky) {
  for_each_cell(
      "model::interfaces", s.cells.interfaces(), KOKKOS_LAMBDA(int i, int j, int k) {
        const int below = k > 0 ? k - 1 : 0, above = k < s.cells.nz ? k : k - 1;
        const Real weight = s.dz(i, j, below) / (s.dz(i, j, below) + s.dz(i, j, above));
        const Real theta = s.theta(i, j, below) + weight * (s.theta(i, j, above) - s.theta(i, j, below));
        // Beyond the end cells, half a layer of hydrostatic balance.
        const Real beyond = Real(int{k == 0} - int{k == s.cells.nz}) *
                            Real(constants::gravity / constants::cp_dry / 2) * s.dz(i, j, above) / theta;
        const Real exner = s.exner(i, j, below) + weight * (s.exner(i, j, above) - s.exner(i, j, below)) + beyond;
        sky.p_lev(i, j, k) = Real(0.01) * pressure_of(exner);
        sky.t_lev(i, j, k) = theta * exner;
      });
  for_each_cell(
      "model::clouds", s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real least_visible = 1e-9, microns = 1e6, size_per_radius = 1.0315 * 1e6,
                       largest_size = 140;  // Fu (1996)
        const Real qc = s.moist.qc(i, j, k), qi = s.moist.qi(i, j, k), qs = s.moist.qs(i, j, k);
        const Real grams = 1000 * air.rho(i, j, k) * s.dz(i, j, k);
        // Absorption goes with mass over size, so that is what is kept when the two are mixed, or the size is limited.
        const Real area = (qi / sky.d_ice(i, j, k) + qs / sky.re_snow(i, j, k)) / size_per_radius;
        const Real mean_size = (qi + qs) / (area + Real(1e-30)),
                   size = mean_size < largest_size ? mean_size : largest_size;
        sky.p_lay(i, j, k) = Real(0.01) * air.p(i, j, k);
        sky.h2o(i, j, k) = Real(1.607793) * s.moist.qv(i, j, k);
        sky.cloud_fraction(i, j, k) = Real(qc + qi + qs > least_visible);
        sky.lwp(i, j, k) = grams * qc;
        sky.iwp(i, j, k) = grams * area * size;
        sky.r_liq(i, j, k) *= microns;
        sky.d_ice(i, j, k) = size;
      });
}

/// Adds the step's heating to R. At constant density, warming raises the pressure as well as θ.
template <class Real>
void add_heating(const State<Real>& s, const PhysicsAir<Real>& air, Real dt, const helmholtz::Variables<Real>& r) {
  const Field<Real> warming = air.t_before;
  for_each_cell(
      "model::warming", s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Real radiative = dt / Real(constants::seconds_per_day) * s.heating(i, j, k);
        warming(i, j, k) = (s.moist.t(i, j, k) - air.t_before(i, j, k) + radiative) / s.exner(i, j, k);
      });
  for_each_cell(
      "model::add_heating", s.cells.interfaces(), KOKKOS_LAMBDA(int i, int j, int k) {
        const int top = s.cells.nz - 1, here = k < top ? k : top;
        const Real floor = Real(0.5) * (warming(i, j, k > 0 ? k - 1 : 0) + warming(i, j, here));
        const Real ceiling = Real(0.5) * (warming(i, j, here) + warming(i, j, k < top ? k + 1 : top));
        r.theta(i, j, k) += floor;
        r.pi(i, j, k) += Real(k <= top) * Real(constants::r_dry / constants::cv_dry / 2) * s.exner_ref(i, j, here) *
                         (floor + ceiling) / s.theta_ref(i, j, here);
      });
}

template <class Real>
void accumulate_rain(const State<Real>& s, const Field<Real>& fallen) {
  for_each_cell(
      "model::accumulate_rain", s.cells.surface(),
      KOKKOS_LAMBDA(int i, int j, int) { s.rainfall(i, j) += fallen(i, j); });
}

/// Copies level k of a field to a surface.
template <class Real>
void take_level(const Field<Real>& from, int k, const Field<Real>& to) {
  for_each_cell(
      "model::take_level", to.layout().cells, KOKKOS_LAMBDA(int i, int j, int) { to(i, j) = from(i, j, k); });
}

}  // namespace grapes::miniapp
