// The geometry and the reference state as kernels see them, and the small operators built on them.
// Only three 3-D fields are stored; face areas and masses are formed where they are used.
#pragma once

#include "core/constants.hpp"
#include "core/fast_math.hpp"
#include "helmholtz/helmholtz.hpp"

namespace grapes::helmholtz {

/// One value for each vertical side of a cell.
template <class Real>
struct Sides {
  Real west, east, south, north;

  /// What leaves the cell, if these are fluxes.
  [[nodiscard]] GRAPES_INLINE Real outflow() const { return (east - west) + (north - south); }

  friend GRAPES_INLINE Sides operator*(const Sides& a, const Sides& b) {
    return {a.west * b.west, a.east * b.east, a.south * b.south, a.north * b.north};
  }
};

/// The values of an x-face and a y-face quantity on the sides of a cell.
template <class X, class Y>
GRAPES_INLINE auto on_sides(const X& x, const Y& y, int i, int j, int k) {
  return Sides<std::decay_t<decltype(x(i, j, k))>>{x(i, j, k), x(i + 1, j, k), y(i, j, k), y(i, j + 1, k)};
}

/// Each function takes the indices of the face, interface or centre where its result lives.
template <class Real>
struct Metrics {
  static constexpr Real cp = constants::cp_dry, gravity = constants::gravity, half = 0.5, quarter = 0.25;

  Extent cells;
  Periodic periodic;
  Real tau, dy, inverse_dy;

  Line<Real> dx, inverse_dx, coriolis, n_u;  // by row; n = (1 + τ²f²)^-½
  Line<Real> dx_face, n_v;       // by y-face
  Line<Real> dzeta;              // by level
  Line<Real> inverse_dzeta_w;    // by interface; 0 at the ground and the lid, as is the next
  Line<Real> tilt;               // β/δζ: how much of the terrain's slope an interface keeps, over its thickness
  Line<Real> sponge;
  Real inverse_dzeta_ground;

  ConstField<Real> stretch, inverse_stretch;  // Δz/δζ = 1 - h/H
  ConstField<Real> rise_u, rise_v;            // δh across a face

  ConstField<Real> rho_theta, theta;  // P and θ̄ at centres, repeated beyond the domain
  ConstField<Real> stability;         // Γ on interfaces

  /// Checks `setup`, and throws InputError.
  explicit Metrics(const Setup& setup);

  // Masks, which are 1 or 0.
  [[nodiscard]] GRAPES_INLINE Real open_u(int i) const {
    return between(i, periodic.x ? -1 : 0, periodic.x ? cells.nx + 1 : cells.nx);
  }
  [[nodiscard]] GRAPES_INLINE Real open_v(int j) const {
    return between(j, periodic.y ? -1 : 0, periodic.y ? cells.ny + 1 : cells.ny);
  }
  [[nodiscard]] GRAPES_INLINE Real inside(int k) const { return between(k, 0, cells.nz); }
  static GRAPES_INLINE Real between(int n, int low, int high) {
    return static_cast<Real>(int{n > low} & int{n < high});
  }

  [[nodiscard]] GRAPES_INLINE Real theta_u(int i, int j, int k) const {
    return half * (theta(i - 1, j, k) + theta(i, j, k));
  }
  [[nodiscard]] GRAPES_INLINE Real theta_v(int i, int j, int k) const {
    return half * (theta(i, j - 1, k) + theta(i, j, k));
  }
  [[nodiscard]] GRAPES_INLINE Real theta_w(int i, int j, int k) const {
    return half * (theta(i, j, k - 1) + theta(i, j, k));
  }

  // S: the flux of ρθ through a face for a unit wind.
  [[nodiscard]] GRAPES_INLINE Real flux_u(int i, int j, int k) const {
    return quarter * dy * dzeta(k) * (rho_theta(i - 1, j, k) + rho_theta(i, j, k)) *
           (stretch(i - 1, j) + stretch(i, j));
  }
  [[nodiscard]] GRAPES_INLINE Real flux_v(int i, int j, int k) const {
    return quarter * dx_face(j) * dzeta(k) * (rho_theta(i, j - 1, k) + rho_theta(i, j, k)) *
           (stretch(i, j - 1) + stretch(i, j));
  }
  [[nodiscard]] GRAPES_INLINE Real flux_w(int i, int j, int k) const {
    return half * dx(j) * dy * (rho_theta(i, j, k - 1) + rho_theta(i, j, k));
  }

  // √μ: winds weighted by these have the kinetic energy as their sum of squares, which the Coriolis terms conserve.
  [[nodiscard]] GRAPES_INLINE Real root_mass_u(int i, int j, int k) const {
    return fast::root(fast::quotient(flux_u(i, j, k) * dx(j), theta_u(i, j, k)));
  }
  [[nodiscard]] GRAPES_INLINE Real root_mass_v(int i, int j, int k) const {
    return fast::root(fast::quotient(flux_v(i, j, k) * dy, theta_v(i, j, k)));
  }

  /// χ: what the sponge and buoyancy leave of a vertical acceleration.
  [[nodiscard]] GRAPES_INLINE Real chi(int i, int j, int k) const {
    const Real t = theta_w(i, j, k);
    return fast::quotient(t, t + tau * (sponge(k) * t + tau * gravity * stability(i, j, k)));
  }

  /// q(π) = ∂π/∂z on an interface; 0 at the ground and the lid.
  [[nodiscard]] GRAPES_INLINE Real vertical_gradient(Real below, Real above, int i, int j, int k) const {
    return inverse_dzeta_w(k) * inverse_stretch(i, j) * (above - below);
  }

  /// β q(π), summed over the two interfaces of a cell. T_x(q) is `rise_u`/4 times its sum over the two cells of a face.
  [[nodiscard]] GRAPES_INLINE Real tilted_gradient(Real below, Real here, Real above, int i, int j, int k) const {
    return inverse_stretch(i, j) * (tilt(k) * (here - below) + tilt(k + 1) * (above - here));
  }

  /// f times a y-face quantity, averaged to an x-face.
  template <class Y>
  GRAPES_INLINE Real turned_to_u(const Y& y, int i, int j, int k) const {
    return quarter * coriolis(j) * ((y(i - 1, j, k) + y(i - 1, j + 1, k)) + (y(i, j, k) + y(i, j + 1, k)));
  }

  /// -f times an x-face quantity, averaged to a y-face.
  template <class X>
  GRAPES_INLINE Real turned_to_v(const X& x, int i, int j, int k) const {
    return -quarter *
           (coriolis(j - 1) * (x(i, j - 1, k) + x(i + 1, j - 1, k)) + coriolis(j) * (x(i, j, k) + x(i + 1, j, k)));
  }

  [[nodiscard]] GRAPES_INLINE Sides<Real> rise(int i, int j) const { return on_sides(rise_u, rise_v, i, j, 0); }

  /// The sum of the fluxes through the sides of a cell, each times the rise of the terrain across it.
  [[nodiscard]] GRAPES_INLINE Real climb(const Sides<Real>& flux, int i, int j) const {
    const Sides<Real> lifted = rise(i, j) * flux;
    return lifted.west + lifted.east + lifted.south + lifted.north;
  }

  /// [B(X, Y)]: the vertical flux that follows a sloping interface, from the climbs of the cells on either side of it.
  [[nodiscard]] GRAPES_INLINE Real slope_flux(Real below, Real above, int i, int j, int k) const {
    return quarter * tilt(k) * inverse_stretch(i, j) * (below + above);
  }

  /// What the winds carry at one level.
  struct Transport {
    Real sideways;  ///< out of the cell
    Real climb;
    Real upward;  ///< [S_w w], through its floor
  };

  [[nodiscard]] GRAPES_INLINE Transport transport(const ConstField<Real>& u, const ConstField<Real>& v, Real w, int i,
                                                  int j, int k) const {
    const Sides<Real> area{flux_u(i, j, k), flux_u(i + 1, j, k), flux_v(i, j, k), flux_v(i, j + 1, k)};
    const Sides<Real> flux = area * on_sides(u, v, i, j, k);
    return {flux.outflow(), climb(flux, i, j), inside(k) * flux_w(i, j, k) * w};
  }

  /// D(S_u u, S_v v, [S_w w - B(S_u u, S_v v)]): the outflow of ρθ from a cell.
  [[nodiscard]] GRAPES_INLINE Real outflow(const Transport& below, const Transport& here, const Transport& above, int i,
                                           int j, int k) const {
    return here.sideways + ((above.upward - slope_flux(here.climb, above.climb, i, j, k + 1)) -
                            (here.upward - slope_flux(below.climb, here.climb, i, j, k)));
  }

  /// w₀(u, v): the wind at the ground follows the terrain.
  [[nodiscard]] GRAPES_INLINE Real ground_wind(const ConstField<Real>& u, const ConstField<Real>& v, int i,
                                               int j) const {
    return quarter * inverse_dzeta_ground * inverse_stretch(i, j) * transport(u, v, 0, i, j, 0).climb / flux_w(i, j, 0);
  }
};

}  // namespace grapes::helmholtz
