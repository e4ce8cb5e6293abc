// The geometry and the reference state as kernels see them, and the small operators built on them.
// Only three 3-D fields are stored; face areas and masses are formed where they are used.
#pragma once

#include "core/constants.hpp"
#include "helmholtz/helmholtz.hpp"

namespace grapes::helmholtz {

/// Each function takes the indices of the face, interface or centre where its result lives.
template <class Real>
struct Metrics {
  static constexpr Real cp = constants::cp_dry, gravity = constants::gravity, half = 0.5, quarter = 0.25;

  Extent cells;
  Periodic periodic;
  Real tau, dy;

  Line<Real> dx, coriolis, n_u;  // by row; n = (1 + τ²f²)^-½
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
    return math::sqrt(flux_u(i, j, k) * dx(j) / theta_u(i, j, k));
  }
  [[nodiscard]] GRAPES_INLINE Real root_mass_v(int i, int j, int k) const {
    return math::sqrt(flux_v(i, j, k) * dy / theta_v(i, j, k));
  }

  /// χ: what the sponge and buoyancy leave of a vertical acceleration.
  [[nodiscard]] GRAPES_INLINE Real chi(int i, int j, int k) const {
    const Real t = theta_w(i, j, k);
    return t / (t + tau * (sponge(k) * t + tau * gravity * stability(i, j, k)));
  }

  /// q(π) = ∂π/∂z on an interface; 0 at the ground and the lid.
  template <class Pi>
  GRAPES_INLINE Real vertical_gradient(const Pi& pi, int i, int j, int k) const {
    return inverse_dzeta_w(k) * inverse_stretch(i, j) * (pi(i, j, k) - pi(i, j, k - 1));
  }

  /// β q(π), summed over the two interfaces of a cell. T_x(q) is `rise_u`/4 times its sum over the two cells of a face.
  template <class Pi>
  GRAPES_INLINE Real tilted_gradient(const Pi& pi, int i, int j, int k) const {
    return inverse_stretch(i, j) *
           (tilt(k) * (pi(i, j, k) - pi(i, j, k - 1)) + tilt(k + 1) * (pi(i, j, k + 1) - pi(i, j, k)));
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

  /// The fluxes through the four sides of a cell, each times the rise of the terrain across it.
  template <class X, class Y>
  GRAPES_INLINE Real climb(const X& x, const Y& y, int i, int j, int k) const {
    return rise_u(i, j) * x(i, j, k) + rise_u(i + 1, j) * x(i + 1, j, k) + rise_v(i, j) * y(i, j, k) +
           rise_v(i, j + 1) * y(i, j + 1, k);
  }

  /// [B(X, Y)]: the vertical flux that follows from horizontal fluxes along a sloping interface.
  template <class X, class Y>
  GRAPES_INLINE Real slope_flux(const X& x, const Y& y, int i, int j, int k) const {
    return quarter * tilt(k) * inverse_stretch(i, j) * (climb(x, y, i, j, k - 1) + climb(x, y, i, j, k));
  }

  /// D(X, Y, Z)
  template <class X, class Y, class Z>
  static GRAPES_INLINE Real divergence(const X& x, const Y& y, const Z& z, int i, int j, int k) {
    return (x(i + 1, j, k) - x(i, j, k)) + (y(i, j + 1, k) - y(i, j, k)) + (z(i, j, k + 1) - z(i, j, k));
  }

  /// D(S_u u, S_v v, [S_w w - B(S_u u, S_v v)]): the outflow of ρθ from a cell.
  template <class W>
  GRAPES_INLINE Real outflow(const ConstField<Real>& u, const ConstField<Real>& v, const W& w, int i, int j,
                             int k) const {
    const auto x = [&](int a, int b, int c) { return flux_u(a, b, c) * u(a, b, c); };
    const auto y = [&](int a, int b, int c) { return flux_v(a, b, c) * v(a, b, c); };
    const auto z = [&](int a, int b, int c) {
      return inside(c) * flux_w(a, b, c) * w(a, b, c) - slope_flux(x, y, a, b, c);
    };
    return divergence(x, y, z, i, j, k);
  }

  /// w₀(u, v): the wind at the ground follows the terrain.
  [[nodiscard]] GRAPES_INLINE Real ground_wind(const ConstField<Real>& u, const ConstField<Real>& v, int i,
                                               int j) const {
    const auto x = [&](int a, int b, int c) { return flux_u(a, b, c) * u(a, b, c); };
    const auto y = [&](int a, int b, int c) { return flux_v(a, b, c) * v(a, b, c); };
    return quarter * inverse_dzeta_ground * inverse_stretch(i, j) * climb(x, y, i, j, 0) / flux_w(i, j, 0);
  }
};

}  // namespace grapes::helmholtz
