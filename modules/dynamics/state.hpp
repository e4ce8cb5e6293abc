// What the dynamics steps, and the thermodynamics of moist air.
#pragma once

#include "core/constants.hpp"
#include "core/fast_math.hpp"
#include "dynamics/options.hpp"
#include "helmholtz/helmholtz.hpp"

namespace grapes::dynamics {

/// Mixing ratios at cell centres: vapour first, and then the condensates.
template <class T>
using Water = Kokkos::Array<Field<T>, water_classes>;

template <class Real>
Water<const Real> read_only(const Water<Real>& water) {
  Water<const Real> result;
  for (int c = 0; c < water_classes; ++c) result[c] = water[c];
  return result;
}

template <class Real>
struct State {
  helmholtz::Variables<Real> x;
  Water<Real> water;
};

/// Where in a cell a variable lives: 1 in the direction in which it is on the faces.
struct Stagger {
  int x, y, z;

  [[nodiscard]] constexpr Extent points(Extent cells) const { return {cells.nx + x, cells.ny + y, cells.nz + z}; }
};
inline constexpr Stagger centres{0, 0, 0}, x_faces{1, 0, 0}, y_faces{0, 1, 0}, interfaces{0, 0, 1};

/// θ_m = θ (1 + this times q_v) is the potential temperature that sets the pressure.
inline constexpr double vapour_lightness = constants::r_vapour / constants::r_dry;

/// The air at cell centres, as reference and perturbation together.
template <class Real>
struct Air {
  ConstField<Real> theta_ref, exner_ref, theta_prime, pi, vapour;

  [[nodiscard]] GRAPES_INLINE Real exner(int i, int j, int k) const { return exner_ref(i, j, k) + pi(i, j, k); }
  [[nodiscard]] GRAPES_INLINE Real theta(int i, int j, int k) const {
    return theta_ref(i, j, k) + Real(0.5) * (theta_prime(i, j, k) + theta_prime(i, j, k + 1));
  }

  static GRAPES_INLINE Real pressure(Real exner) {
    static_assert(constants::cp_dry / constants::r_dry == 3.5);
    return Real(constants::reference_pressure) * exner * exner * exner * math::sqrt(exner);
  }

  /// Of the dry air alone [kg/m3].
  [[nodiscard]] GRAPES_INLINE Real density(int i, int j, int k) const {
    const Real total = exner(i, j, k), theta_m = theta(i, j, k) * (1 + Real(vapour_lightness) * vapour(i, j, k));
    return fast::quotient(pressure(total), Real(constants::r_dry) * theta_m * total);
  }
};

}  // namespace grapes::dynamics
