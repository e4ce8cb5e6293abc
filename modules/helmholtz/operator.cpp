#include "helmholtz/operator.hpp"

#include "core/halo.hpp"
#include "core/launch.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real>
void assemble_horizontal(const Setup& setup, Operator<Real>& a) {
  const Layout volume = Layout::volume(a.cells);
  const Field<Real> inverse_mass("helmholtz::inverse_mass", volume), e_u("helmholtz::e_u", volume),
      e_v("helmholtz::e_v", volume);
  const Metrics<Real> m = a;
  const ConstField<double> exner = setup.exner;
  for_each_cell(
      "helmholtz::assemble_horizontal", m.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real cp = constants::cp_dry, r_over_cv = constants::r_dry / constants::cv_dry;
        const Real size = m.dx(j) * m.dy * m.dzeta(k) * m.stretch(i, j);
        inverse_mass(i, j, k) = r_over_cv * static_cast<Real>(exner(i, j, k)) / (m.rho_theta(i, j, k) * size);
        e_u(i, j, k) = m.open_u(i) * m.n_u(j) * math::sqrt(cp * m.theta_u(i, j, k) * m.flux_u(i, j, k) / m.dx(j));
        e_v(i, j, k) = m.open_v(j) * m.n_v(j) * math::sqrt(cp * m.theta_v(i, j, k) * m.flux_v(i, j, k) / m.dy);
      });
  exchange_halo(e_u, m.periodic);
  exchange_halo(e_v, m.periodic);
  a.inverse_mass = inverse_mass, a.e_u = e_u, a.e_v = e_v;
}

template <class Real>
void assemble_vertical(Operator<Real>& result) {
  const Field<Real> vertical("helmholtz::vertical", Layout::volume(result.cells));
  const Operator<Real> a = result;
  for_each_cell(
      "helmholtz::assemble_vertical", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real cp = constants::cp_dry;
        // Λ: the product of the two slope terms, lumped onto its own interface to keep the stencil at 19 points.
        const auto climb = [&](int level) {
          const Sides<Real> e = on_sides(a.e_u, a.e_v, i, j, level);
          return a.climb(a.rise(i, j) * e * e, i, j);
        };
        const Real lumped = a.tilt(k) * a.inverse_stretch(i, j) * a.slope_flux(climb(k - 1), climb(k), i, j, k);
        const Real inverse_dz = a.inverse_dzeta_w(k) * a.inverse_stretch(i, j);
        vertical(i, j, k) = a.chi(i, j, k) * cp * a.theta_w(i, j, k) * a.flux_w(i, j, k) * inverse_dz + lumped;
      });
  result.vertical = vertical;
}

template <class Real>
Array respond_to_impulse(const Operator<Real>& a, Offset offset) {
  const Field<Real> coefficient("helmholtz::coefficient", Layout::volume(a.cells));
  for_each_cell<4>(
      "helmholtz::coefficients", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const auto impulse = [&](int p, int q, int r) {
          return (p - i == offset.di) & (q - j == offset.dj) & (r - k == offset.dk);
        };
        coefficient(i, j, k) = a(a.layer(impulse, i, j, k - 1), a.layer(impulse, i, j, k), a.layer(impulse, i, j, k + 1), i, j, k);
      });
  return download(coefficient);
}

template <class Real>
Lines lines_of(const Operator<Real>& a) {
  const Real tau2 = a.tau * a.tau;
  return Lines::tabulate(
      a.cells, a.periodic, KOKKOS_LAMBDA(int i, int j, int k) {
        return Conductances::of(fast::quotient<Real>(1, a.inverse_mass(i, j, k)), tau2 * square(a.e_u(i, j, k)),
                                tau2 * square(a.e_v(i, j, k)), tau2 * a.vertical(i, j, k + 1));
      });
}

}  // namespace

template <class Real>
Operator<Real>::Operator(const Setup& setup) : Metrics<Real>(setup) {
  assemble_horizontal(setup, *this);
  assemble_vertical(*this);
}

template <class Real>
Array Operator<Real>::coefficients(int s) const {
  return respond_to_impulse(*this, stencil_offset(s));
}

template <class Real>
Lines Operator<Real>::lines() const {
  return lines_of(*this);
}

template struct Operator<float>;
template struct Operator<double>;

}  // namespace grapes::helmholtz
