// The geometry and the reference state as kernels see them, and the small operators built on them.
// Only three 3-D fields are stored; face areas and masses are formed where they are used.
#pragma once

#include "core/constants.hpp"
#include "core/edges.hpp"
#include "core/fast_math.hpp"
#include "helmholtz/helmholtz.hpp"

namespace grapes::helmholtz {

/// One value for each vertical side of a cell, or for the cell beyond it.
template <class Real>
struct Sides {
  Real west, east, south, north;

  /// What leaves the cell, if these are fluxes.
  [[nodiscard]] GRAPES_INLINE Real outflow() const { return (east - west) + (north - south); }
  [[nodiscard]] GRAPES_INLINE Real sum() const { return west + east + south + north; }

  static GRAPES_INLINE Sides all(Real value) { return {value, value, value, value}; }

  /// From a field on x-faces and one on y-faces.
  static GRAPES_INLINE Sides of(const ConstField<Real>& x, const ConstField<Real>& y, int i, int j, int k) {
    return {x(i, j, k), x.beside(1, i, j, k), y(i, j, k), y(i, j + 1, k)};
  }

  /// From a field at centres.
  static GRAPES_INLINE Sides around(const ConstField<Real>& f, int i, int j, int k) {
    return {f.beside(-1, i, j, k), f.beside(1, i, j, k), f(i, j - 1, k), f(i, j + 1, k)};
  }

  friend GRAPES_INLINE Sides operator+(const Sides& a, const Sides& b) {
    return {a.west + b.west, a.east + b.east, a.south + b.south, a.north + b.north};
  }
  friend GRAPES_INLINE Sides operator-(const Sides& a, const Sides& b) {
    return {a.west - b.west, a.east - b.east, a.south - b.south, a.north - b.north};
  }
  friend GRAPES_INLINE Sides operator*(const Sides& a, const Sides& b) {
    return {a.west * b.west, a.east * b.east, a.south * b.south, a.north * b.north};
  }
  friend GRAPES_INLINE Sides operator*(Real a, const Sides& b) { return all(a) * b; }
};

/// What is the same on every level of a column.
template <class Real>
struct Column {
  Real area, inverse_stretch;
  Sides<Real> inverse_stretch_beyond;
  Sides<Real> rise;     ///< δh across each side
  Sides<Real> breadth;  ///< half the area of each side, for a unit of ζ
  Real f_south, f, f_north;

  /// The sum of the fluxes through the sides of a cell, each times the rise of the terrain across it.
  [[nodiscard]] GRAPES_INLINE Real climb(const Sides<Real>& flux) const { return (rise * flux).sum(); }
};

/// The reference state on an interface.
template <class Real>
struct Interface {
  Real theta_below, theta_above, stability, sponge;

  [[nodiscard]] GRAPES_INLINE Real theta() const { return Real{0.5} * (theta_below + theta_above); }

  /// χ: what the sponge and buoyancy leave of a vertical acceleration.
  [[nodiscard]] GRAPES_INLINE Real chi(Real tau) const {
    return fast::quotient(theta(), theta() + tau * (sponge * theta() + tau * Real{constants::gravity} * stability));
  }
};

/// What the flux of ρθ at one level depends on, besides w.
template <class Real>
struct Flow {
  Real rho_theta, rho_theta_below;
  Sides<Real> rho_theta_beyond, wind;
};

/// What the winds carry at one level.
template <class Real>
struct Transport {
  Real sideways;  ///< out of the cell
  Real climb;
  Real upward;  ///< [S_w w], through its floor
  Real unit;    ///< S_w
};

/// Each function takes the indices of the face, interface or centre where its result lives.
template <class Real>
struct Metrics {
  static constexpr Real cp = constants::cp_dry, gravity = constants::gravity, half = 0.5, quarter = 0.25;

  Extent cells;
  Edges edges;
  Real tau, dy, inverse_dy;

  Line<Real> dx, inverse_dx, coriolis, n_u;  // by row; n = (1 + τ²f²)^-½
  Line<Real> dx_face, n_v;                   // by y-face
  Line<Real> dzeta;                          // by level
  Line<Real> inverse_dzeta_w;                // by interface; 0 at the ground and the lid, as is the next
  Line<Real> tilt;  // β/δζ: how much of the terrain's slope an interface keeps, over its thickness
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
    return between(i, -edges.x.open(0), cells.nx + edges.x.open(1));
  }
  [[nodiscard]] GRAPES_INLINE Real open_v(int j) const {
    return between(j, -edges.y.open(0), cells.ny + edges.y.open(1));
  }
  [[nodiscard]] GRAPES_INLINE Real inside(int k) const { return between(k, 0, cells.nz); }
  static GRAPES_INLINE Real between(int n, int low, int high) {
    return static_cast<Real>(int{n > low} & int{n < high});
  }

  /// At the last faces of the grid, only the western and southern values may be used.
  [[nodiscard]] GRAPES_INLINE Column<Real> column(int i, int j) const {
    using S = Sides<Real>;
    const S length{dy, dy, dx_face(j), dx_face(j + 1)};
    return {dx(j) * dy,
            inverse_stretch(i, j),
            S::around(inverse_stretch, i, j, 0),
            S::of(rise_u, rise_v, i, j, 0),
            quarter * length * (S::around(stretch, i, j, 0) + S::all(stretch(i, j))),
            coriolis(j - 1),
            coriolis(j),
            coriolis(j + 1)};
  }

  [[nodiscard]] GRAPES_INLINE Interface<Real> interface(int i, int j, int k) const {
    return {theta(i, j, k - 1), theta(i, j, k), stability(i, j, k), sponge(k)};
  }

  /// θ_u and θ_v
  [[nodiscard]] GRAPES_INLINE Sides<Real> side_theta(int i, int j, int k) const {
    return half * (Sides<Real>::around(theta, i, j, k) + Sides<Real>::all(theta(i, j, k)));
  }

  // S: the flux of ρθ through a face for a unit wind.
  [[nodiscard]] GRAPES_INLINE Sides<Real> side_flux(const Column<Real>& c, Real here, const Sides<Real>& beyond,
                                                    int k) const {
    return dzeta(k) * c.breadth * (beyond + Sides<Real>::all(here));
  }
  [[nodiscard]] GRAPES_INLINE Sides<Real> side_flux(const Column<Real>& c, int i, int j, int k) const {
    return side_flux(c, rho_theta(i, j, k), Sides<Real>::around(rho_theta, i, j, k), k);
  }
  static GRAPES_INLINE Real floor_flux(const Column<Real>& c, Real below, Real above) {
    return half * c.area * (below + above);
  }

  /// q(π) = ∂π/∂z on an interface; 0 at the ground and the lid.
  [[nodiscard]] GRAPES_INLINE Real vertical_gradient(const Column<Real>& c, Real difference, int k) const {
    return inverse_dzeta_w(k) * c.inverse_stretch * difference;
  }

  /// β ∂π/∂ζ, summed over the two interfaces of a cell. For one cell, or for the four around it.
  template <class Pi>
  [[nodiscard]] GRAPES_INLINE Pi tilted_gradient(const Pi& below, const Pi& here, const Pi& above, int k) const {
    return tilt(k) * (here - below) + tilt(k + 1) * (above - here);
  }

  /// T_x(q) and T_y(q), from the tilted gradients of a cell and of those around it.
  static GRAPES_INLINE Sides<Real> hidden_gradient(const Column<Real>& c, Real own, const Sides<Real>& beyond) {
    return quarter * c.rise * (c.inverse_stretch_beyond * beyond + Sides<Real>::all(c.inverse_stretch * own));
  }

  /// f times a y-face quantity, averaged to the x-face at offset `di`. `y` is a function of offsets.
  template <class Y>
  static GRAPES_INLINE Real turned_to_u(const Column<Real>& c, const Y& y, int di) {
    return quarter * c.f * ((y(di - 1, 0) + y(di - 1, 1)) + (y(di, 0) + y(di, 1)));
  }

  /// -f times an x-face quantity, averaged to the y-face at offset `dj`.
  template <class X>
  static GRAPES_INLINE Real turned_to_v(const Column<Real>& c, const X& x, int dj) {
    const Real south = dj == 0 ? c.f_south : c.f, north = dj == 0 ? c.f : c.f_north;
    return -quarter * (south * (x(0, dj - 1) + x(1, dj - 1)) + north * (x(0, dj) + x(1, dj)));
  }

  /// [B(X, Y)]: the vertical flux that follows a sloping interface, from the climbs of the cells on either side of it.
  [[nodiscard]] GRAPES_INLINE Real slope_flux(const Column<Real>& c, Real below, Real above, int k) const {
    return quarter * tilt(k) * c.inverse_stretch * (below + above);
  }

  [[nodiscard]] GRAPES_INLINE Flow<Real> flow(const ConstField<Real>& u, const ConstField<Real>& v, int i, int j,
                                              int k) const {
    return {rho_theta(i, j, k), rho_theta(i, j, k - 1), Sides<Real>::around(rho_theta, i, j, k),
            Sides<Real>::of(u, v, i, j, k)};
  }

  [[nodiscard]] GRAPES_INLINE Transport<Real> transport(const Column<Real>& c, const Flow<Real>& flow, Real w,
                                                        int k) const {
    const Sides<Real> flux = side_flux(c, flow.rho_theta, flow.rho_theta_beyond, k) * flow.wind;
    const Real unit = floor_flux(c, flow.rho_theta_below, flow.rho_theta);
    return {flux.outflow(), c.climb(flux), inside(k) * unit * w, unit};
  }

  /// [S_w w - B(S_u u, S_v v)]: the flux of ρθ through interface k.
  [[nodiscard]] GRAPES_INLINE Real crossing(const Column<Real>& c, const Transport<Real>& below,
                                            const Transport<Real>& above, int k) const {
    return above.upward - slope_flux(c, below.climb, above.climb, k);
  }

  /// D(S_u u, S_v v, [S_w w - B(S_u u, S_v v)]): the outflow of ρθ from a cell.
  [[nodiscard]] GRAPES_INLINE Real outflow(const Column<Real>& c, const Transport<Real>& below,
                                           const Transport<Real>& here, const Transport<Real>& above, int k) const {
    return here.sideways + (crossing(c, here, above, k + 1) - crossing(c, below, here, k));
  }

  /// w₀(u, v): the wind at the ground follows the terrain.
  [[nodiscard]] GRAPES_INLINE Real ground_wind(const ConstField<Real>& u, const ConstField<Real>& v, int i,
                                               int j) const {
    const Column<Real> c = column(i, j);
    const Flow<Real> lowest = flow(u, v, i, j, 0);
    return fast::quotient(quarter * inverse_dzeta_ground * c.inverse_stretch * transport(c, lowest, 0, 0).climb,
                          floor_flux(c, lowest.rho_theta, lowest.rho_theta));
  }
};

}  // namespace grapes::helmholtz
