// The model's state on the device, and the kernels that translate it for the physics and bring their heating back.
#pragma once

#include "core/constants.hpp"
#include "core/launch.hpp"
#include "core/sums.hpp"
#include "dynamics/state.hpp"
#include "io/atmosphere.hpp"
#include "microphysics/wsm6.hpp"

namespace grapes::miniapp {

template <class Real>
struct State : dynamics::State<Real> {
  Extent cells;
  Field<Real> heating, rainfall;  ///< K/day from radiation; kg/m2 since the start
  ConstField<Real> dz;
  dynamics::Air<Real> air;

  // What the physics sees, at cell centres. It follows from the rest, at the end of each step.
  Field<Real> rho, p, t;
  Field<Real> t_before;  ///< a copy of t that the microphysics leaves alone

  [[nodiscard]] microphysics::State<Real> moist() const {
    const auto& q = this->water;
    return {t, q[io::vapour], q[io::cloud_water], q[io::cloud_ice], q[io::rain], q[io::snow], q[io::graupel]};
  }
  [[nodiscard]] microphysics::Air<Real> physics_air() const { return {rho, p, dz}; }
};

inline constexpr io::Range plausible_density{1e-9, 100, "kg/m3"};

/// Sets p and t, and counts the cells whose state no atmosphere has.
template <class Real>
struct DeriveAir {
  State<Real> s;
  Sums faults;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    struct Cell {
      Real exner, theta, faults;
    };
    const auto outside = [](Real value, double low, double high) {
      return value >= Real(low) && value <= Real(high) ? Real(0) : Real(1);
    };
    constexpr io::Range wind = io::plausible::wind, theta = io::plausible::theta_prime, pi = io::plausible::exner_prime,
                        water = io::plausible::water, density = plausible_density;
    const int j = strip.j;
    Real count[Strip::max_width];
    strip.each([&](int i) { count[i - strip.first] = 0; });
    strip.ascend(
        s.cells.nz,
        [&](int i, int k) {
          Real n = outside(s.x.u(i, j, k), wind.low, wind.high) + outside(s.x.v(i, j, k), wind.low, wind.high) +
                   outside(s.x.w(i, j, k), wind.low, wind.high) + outside(s.x.pi(i, j, k), pi.low, pi.high) +
                   outside(s.x.theta(i, j, k), theta.low, theta.high) +
                   outside(s.x.theta(i, j, k + 1), theta.low, theta.high) +
                   outside(s.rho(i, j, k), density.low, density.high);
          GRAPES_UNROLL(6)
          for (int c = 0; c < io::water_classes; ++c) n += outside(s.water[c](i, j, k), water.low, water.high);
          return Cell{s.air.exner(i, j, k), s.air.theta(i, j, k), n};
        },
        [&](int i, int k, const Cell& cell) {
          s.p(i, j, k) = s.air.pressure(cell.exner);
          s.t_before(i, j, k) = s.t(i, j, k) = cell.theta * cell.exner;
          count[i - strip.first] += cell.faults;
        });
    faults(strip, 0) = strip.sum([&](int i) { return count[i - strip.first]; });
  }
};

/// The inputs of the radiation that the state does not hold, in that scheme's units.
template <class Real>
struct Sky {
  Field<Real> p_lay, p_lev, t_lev, h2o, cloud_fraction, lwp, iwp, r_liq, d_ice;
  Field<Real> re_snow;
  Field<Real> up, down;  ///< its fluxes

  explicit Sky(const std::vector<Field<Real>>& scratch) {
    int next = 0;
    for (Field<Real>* field :
         {&p_lay, &p_lev, &t_lev, &h2o, &cloud_fraction, &lwp, &iwp, &r_liq, &d_ice, &re_snow, &up, &down})
      *field = scratch.at(next++);
  }

  /// Where the microphysics is to put its radii [m]. `describe_sky` converts them in place.
  [[nodiscard]] microphysics::Diagnostics<Real> radii() const { return {r_liq, d_ice, re_snow, {}}; }
};

/// The cells are small enough to be all cloud or all clear. Snow counts as ice of its own size; rain and graupel, whose
/// drops are few and large, are left out.
template <class Real>
void describe_sky(const State<Real>& s, const Sky<Real>& sky) {
  for_each_cell(
      "model::interfaces", s.cells.interfaces(), KOKKOS_LAMBDA(int i, int j, int k) {
        const int below = k > 0 ? k - 1 : 0, above = k < s.cells.nz ? k : k - 1;
        const Real weight = s.dz(i, j, below) / (s.dz(i, j, below) + s.dz(i, j, above));
        const Real theta = s.air.theta(i, j, below) + weight * (s.air.theta(i, j, above) - s.air.theta(i, j, below));
        // Beyond the end cells, half a layer of hydrostatic balance.
        const Real beyond = Real(int{k == 0} - int{k == s.cells.nz}) *
                            Real(constants::gravity / constants::cp_dry / 2) * s.dz(i, j, above) / theta;
        const Real exner =
            s.air.exner(i, j, below) + weight * (s.air.exner(i, j, above) - s.air.exner(i, j, below)) + beyond;
        sky.p_lev(i, j, k) = Real(0.01) * s.air.pressure(exner);
        sky.t_lev(i, j, k) = theta * exner;
      });
  for_each_cell(
      "model::clouds", s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real least_visible = 1e-9, microns = 1e6, size_per_radius = 1.0315 * 1e6,
                       largest_size = 140;  // Fu (1996)
        const Real qc = s.water[io::cloud_water](i, j, k), qi = s.water[io::cloud_ice](i, j, k),
                   qs = s.water[io::snow](i, j, k);
        const Real grams = 1000 * s.rho(i, j, k) * s.dz(i, j, k);
        // Absorption goes with mass over size, so that is what is kept when the two are mixed, or the size is limited.
        const Real area = (qi / sky.d_ice(i, j, k) + qs / sky.re_snow(i, j, k)) / size_per_radius;
        const Real mean_size = (qi + qs) / (area + Real(1e-30)),
                   size = mean_size < largest_size ? mean_size : largest_size;
        sky.p_lay(i, j, k) = Real(0.01) * s.p(i, j, k);
        sky.h2o(i, j, k) = Real(1.607793) * s.water[io::vapour](i, j, k);
        sky.cloud_fraction(i, j, k) = Real(qc + qi + qs > least_visible);
        sky.lwp(i, j, k) = grams * qc;
        sky.iwp(i, j, k) = grams * area * size;
        sky.r_liq(i, j, k) *= microns;
        sky.d_ice(i, j, k) = size;
      });
}

/// Takes up what the physics did to t, and the radiation's heating. θ′ changes at once. The rise of π that keeps the
/// density as it was is left in `compression`, for the dynamics.
template <class Real>
void apply_heating(const State<Real>& s, Real dt, const Field<Real>& warming, const Field<Real>& compression) {
  for_each_cell(
      {"model::warming", 6 * sizeof(Real)}, s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Real radiative = dt / Real(constants::seconds_per_day) * s.heating(i, j, k);
        warming(i, j, k) = fast::quotient((s.t(i, j, k) - s.t_before(i, j, k)) + radiative, s.air.exner(i, j, k));
      });
  for_each_cell(
      {"model::heat", 3 * sizeof(Real)}, s.cells.interfaces(), KOKKOS_LAMBDA(int i, int j, int k) {
        const int top = s.cells.nz - 1;
        s.x.theta(i, j, k) += Real(0.5) * (warming(i, j, k > 0 ? k - 1 : 0) + warming(i, j, k < top ? k : top));
      });
  for_each_cell(
      {"model::compression", 7 * sizeof(Real)}, s.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Real expanded = s.air.density(i, j, k);
        compression(i, j, k) = Real(constants::r_dry / constants::cv_dry) * s.air.exner(i, j, k) *
                               fast::quotient(s.rho(i, j, k) - expanded, expanded);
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
