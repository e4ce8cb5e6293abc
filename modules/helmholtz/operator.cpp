#include "helmholtz/operator.hpp"

#include <fmt/format.h>

#include "core/halo.hpp"
#include "core/launch.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real>
void assemble_horizontal(const Setup& setup, const Metrics<Real>& m, const Field<Real>& inverse_mass,
                         const Field<Real>& e_u, const Field<Real>& e_v) {
  const ConstField<double> exner = setup.exner;
  for_each_cell(
      "helmholtz::assemble_horizontal", m.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real cp = constants::cp_dry, r_over_cv = constants::r_dry / constants::cv_dry;
        const Column<Real> c = m.column(i, j);
        const Real size = c.area * m.dzeta(k) * m.stretch(i, j);
        const Sides<Real> weight = cp * m.side_theta(i, j, k) * m.side_flux(c, i, j, k);
        inverse_mass(i, j, k) =
            fast::quotient(r_over_cv * static_cast<Real>(exner(i, j, k)), m.rho_theta(i, j, k) * size);
        e_u(i, j, k) = m.open_u(i) * m.n_u(j) * fast::root(weight.west * m.inverse_dx(j));
        e_v(i, j, k) = m.open_v(j) * m.n_v(j) * fast::root(weight.south * m.inverse_dy);
      });
  exchange_halos<Real>({e_u, e_v}, m.edges);
}

template <class Real>
void assemble_vertical(const Operator<Real>& a, const Field<Real>& vertical) {
  for_each_cell(
      "helmholtz::assemble_vertical", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        constexpr Real cp = constants::cp_dry;
        // Λ: the product of the two slope terms, lumped onto its own interface to keep the stencil at 19 points.
        const Column<Real> c = a.column(i, j);
        const auto climb = [&](int level) {
          const auto e = Sides<Real>::of(a.e_u, a.e_v, i, j, level);
          return c.climb(c.rise * e * e);
        };
        const Real lumped = a.tilt(k) * c.inverse_stretch * a.slope_flux(c, climb(k - 1), climb(k), k);
        const Interface<Real> floor = a.interface(i, j, k);
        const Real flux = a.floor_flux(c, a.rho_theta(i, j, k - 1), a.rho_theta(i, j, k));
        vertical(i, j, k) = floor.chi(a.tau) * cp * floor.theta() * flux * a.vertical_gradient(c, 1, k) + lumped;
      });
}

/// A field that is 1 at one point.
struct Impulse {
  int at_i, at_j, at_k;

  [[nodiscard]] GRAPES_INLINE float beside(int di, int i, int j, int k) const {
    return static_cast<float>(int{i + di == at_i} & int{j == at_j} & int{k == at_k});
  }
};

template <class Real>
Field<Real> respond_to_impulse(const Operator<Real>& a, Offset offset, const std::string& label) {
  Field<Real> coefficient(label, Layout::volume(a.cells));
  for_each_cell<stencil_blocks<Real>>(
      "helmholtz::coefficients", a.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        const Column<Real> c = a.column(i, j);
        const Impulse impulse{i + offset.di, j + offset.dj, k + offset.dk};
        const auto layer = [&](int level) { return a.layer(c, a.patch(impulse, i, j, level)); };
        coefficient(i, j, k) = a(c, layer(k - 1), layer(k), layer(k + 1), a.inverse_mass(i, j, k), k);
      });
  return coefficient;
}

template <class Real>
Lines lines_of(const Operator<Real>& a) {
  const Real tau2 = a.tau * a.tau;
  return Lines::tabulate(
      a.cells, a.edges, KOKKOS_LAMBDA(int i, int j, int k) {
        return Conductances::of(fast::quotient<Real>(1, a.inverse_mass(i, j, k)), tau2 * square(a.e_u(i, j, k)),
                                tau2 * square(a.e_v(i, j, k)), tau2 * a.vertical(i, j, k + 1));
      });
}

}  // namespace

template <class Real>
Operator<Real>::Operator(const Setup& setup) : Metrics<Real>(setup) {
  const auto fields = Field<Real>::template several<4>("helmholtz::operator", Layout::volume(this->cells));
  inverse_mass = fields[0], e_u = fields[1], e_v = fields[2], vertical = fields[3];
  assemble_horizontal<Real>(setup, *this, fields[0], fields[1], fields[2]);
  assemble_vertical(*this, fields[3]);
}

template <class Real>
Field<Real> Operator<Real>::coefficient_field(int s) const {
  return respond_to_impulse(*this, stencil_offset(s), fmt::format("helmholtz::coefficient {}", s));
}

template <class Real>
Lines Operator<Real>::lines() const {
  return lines_of(*this);
}

template struct Operator<float>;
template struct Operator<double>;

}  // namespace grapes::helmholtz
