#include "helmholtz/elimination.hpp"

#include "core/halo.hpp"
#include "core/launch.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real>
struct Given {
  ConstField<Real> u, v, w, theta, pi;
  explicit Given(const Variables<Real>& x) : u(x.u), v(x.v), w(x.w), theta(x.theta), pi(x.pi) {}
};

/// One launch covers both kinds of face. What it writes beyond the faces of either kind lands in the halo.
constexpr Extent all_faces(Extent cells) { return cells.x_faces().y_faces(); }

/// q₀(θ): the hydrostatic ∂π/∂z at the ground.
template <class Real>
void set_ground_gradient(const Metrics<Real>& m, const ConstField<Real>& theta, const Field<Real>& gradient) {
  for_each_cell(
      "helmholtz::ground_gradient", m.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        constexpr Real g_over_cp = constants::gravity / constants::cp_dry;
        gradient(i, j) = g_over_cp * theta(i, j, 0) / (m.theta(i, j, 0) * m.theta(i, j, 0));
      });
  exchange_halo(gradient, m.periodic);
}

/// The acceleration by the part of the pressure gradient that a slope hides. `tilted(i, j, k)` is β ∂π/∂z, summed over
/// the two interfaces of a cell.
template <class Real, class Tilted>
GRAPES_INLINE Real slope_force_u(const Metrics<Real>& m, const Tilted& tilted, int i, int j, int k) {
  return m.cp * m.quarter * m.inverse_dx(j) * m.theta_u(i, j, k) * m.rise_u(i, j) * (tilted(i - 1, j, k) + tilted(i, j, k));
}

template <class Real, class Tilted>
GRAPES_INLINE Real slope_force_v(const Metrics<Real>& m, const Tilted& tilted, int i, int j, int k) {
  return m.cp * m.quarter * m.inverse_dy * m.theta_v(i, j, k) * m.rise_v(i, j) * (tilted(i, j - 1, k) + tilted(i, j, k));
}

/// ŵ, on inner interfaces.
template <class Real>
GRAPES_INLINE Real predicted_w(const Metrics<Real>& m, const Given<Real>& r, int i, int j, int k) {
  return m.chi(i, j, k) * (r.w(i, j, k) + m.tau * m.gravity * fast::quotient(r.theta(i, j, k), m.theta_w(i, j, k)));
}

/// The quotient that ends a Coriolis term, which is 0 on a closed face. The weight is 0 there if that is a pole.
template <class Real>
GRAPES_INLINE Real if_open(Real open, Real numerator, Real weight) {
  return fast::quotient(open * numerator, weight + (1 - open));
}

template <class Real>
void predict_winds(const Metrics<Real>& m, const Given<Real>& r, const ConstField<Real>& ground,
                   const Field<Real>& weighted_u, const Field<Real>& weighted_v, const Variables<Real>& x) {
  for_each_cell(
      "helmholtz::weigh_winds", all_faces(m.cells), KOKKOS_LAMBDA(int i, int j, int k) {
        const auto tilted = [&](int a, int b, int c) { return Real(c == 0) * ground(a, b); };
        weighted_u(i, j, k) =
            m.root_mass_u(i, j, k) * m.n_u(j) * (r.u(i, j, k) + m.tau * slope_force_u(m, tilted, i, j, k));
        weighted_v(i, j, k) =
            m.root_mass_v(i, j, k) * m.n_v(j) * (r.v(i, j, k) + m.tau * slope_force_v(m, tilted, i, j, k));
      });
  exchange_halo(weighted_u, m.periodic);
  exchange_halo(weighted_v, m.periodic);

  const ConstField<Real> u = weighted_u, v = weighted_v;
  for_each_cell(
      "helmholtz::predict_winds", m.cells, KOKKOS_LAMBDA(int i, int j, int k) {
        x.u(i, j, k) =
            if_open(m.open_u(i), m.n_u(j) * (u(i, j, k) + m.tau * m.turned_to_u(v, i, j, k)), m.root_mass_u(i, j, k));
        x.v(i, j, k) =
            if_open(m.open_v(j), m.n_v(j) * (v(i, j, k) + m.tau * m.turned_to_v(u, i, j, k)), m.root_mass_v(i, j, k));
      });
}

/// Gives the end faces their winds: the prescribed ones on a closed side, and the first face's on a periodic one.
template <class Real>
void set_end_faces(const Metrics<Real>& m, const Given<Real>& r, const Variables<Real>& x) {
  const Extent n = m.cells;
  if (!m.periodic.x) {
    for_each_cell(
        "helmholtz::closed_u", {2, n.ny, n.nz},
        KOKKOS_LAMBDA(int end, int j, int k) { x.u(end * n.nx, j, k) = r.u(end * n.nx, j, k); });
  }
  if (!m.periodic.y) {
    for_each_cell(
        "helmholtz::closed_v", {n.nx, 2, n.nz},
        KOKKOS_LAMBDA(int i, int end, int k) { x.v(i, end * n.ny, k) = r.v(i, end * n.ny, k); });
  }
  exchange_halo(x.u, m.periodic);
  exchange_halo(x.v, m.periodic);
}

template <class Real>
void form_b(const Operator<Real>& a, const Given<Real>& r, const Given<Real>& predicted, const Field<Real>& b) {
  using Transport = typename Metrics<Real>::Transport;
  for_each_strip<stencil_blocks<Real>>(
      "helmholtz::right_hand_side", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        strip.slide(
            a.cells.nz,
            [&](int i, int k) { return a.transport(predicted.u, predicted.v, predicted_w<Real>(a, r, i, j, k), i, j, k); },
            [&](int i, int k, const Transport& below, const Transport& here, const Transport& above) {
              b(i, j, k) = r.pi(i, j, k) - a.tau * a.inverse_mass(i, j, k) * a.outflow(below, here, above, i, j, k);
            });
      });
}

template <class Real>
void correct_winds(const Operator<Real>& a, const Given<Real>& r, const Variables<Real>& x) {
  using Layer = typename Operator<Real>::Layer;
  const ConstField<Real> pi = x.pi;
  for_each_strip<stencil_blocks<Real>>(
      "helmholtz::back_substitute", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        strip.slide(
            a.cells.nz, [&](int i, int k) { return a.layer(pi, i, j, k); },
            [&](int i, int k, const Layer& below, const Layer& here, const Layer& above) {
              const Sides<Real> flux = a.response(below, here, above, i, j, k);
              const Real u = x.u(i, j, k) - a.tau * fast::quotient(flux.west, a.flux_u(i, j, k));
              const Real v = x.v(i, j, k) - a.tau * if_open(a.open_v(j), flux.south, a.flux_v(i, j, k));
              const Real w = predicted_w<Real>(a, r, i, j, k) -
                             a.tau * a.cp * a.chi(i, j, k) * a.theta_w(i, j, k) * a.vertical_gradient(below.pi, here.pi, i, j, k);
              const Real theta = r.theta(i, j, k) - a.tau * a.stability(i, j, k) * w;
              x.u(i, j, k) = u, x.v(i, j, k) = v, x.w(i, j, k) = w, x.theta(i, j, k) = theta;
            });
      });
  exchange_halo(x.u, a.periodic);
  exchange_halo(x.v, a.periodic);
}

template <class Real>
void set_ground_wind(const Metrics<Real>& m, const Given<Real>& x, const Field<Real>& w) {
  for_each_cell(
      "helmholtz::ground_wind", m.cells.surface(),
      KOKKOS_LAMBDA(int i, int j, int) { w(i, j, 0) = m.ground_wind(x.u, x.v, i, j); });
}

template <class Real>
void set_ground_and_lid(const Metrics<Real>& a, const Given<Real>& r, const Variables<Real>& x) {
  for_each_cell(
      "helmholtz::ground_and_lid", a.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        x.theta(i, j, 0) = r.theta(i, j, 0) - a.tau * a.stability(i, j, 0) * x.w(i, j, 0);
        x.w(i, j, a.cells.nz) = 0;
        x.theta(i, j, a.cells.nz) = r.theta(i, j, a.cells.nz);
      });
}

template <class Real>
void wind_tendency(const Metrics<Real>& m, const Given<Real>& x, const ConstField<Real>& ground,
                   const Field<Real>& weighted_u, const Field<Real>& weighted_v, Real factor,
                   const Variables<Real>& l) {
  for_each_cell(
      "helmholtz::weigh_state", all_faces(m.cells), KOKKOS_LAMBDA(int i, int j, int k) {
        weighted_u(i, j, k) = m.root_mass_u(i, j, k) * x.u(i, j, k);
        weighted_v(i, j, k) = m.root_mass_v(i, j, k) * x.v(i, j, k);
      });
  exchange_halo(weighted_u, m.periodic);
  exchange_halo(weighted_v, m.periodic);

  const ConstField<Real> u = weighted_u, v = weighted_v;
  for_each_cell<stencil_blocks<Real>>(
      "helmholtz::wind_tendency", all_faces(m.cells), KOKKOS_LAMBDA(int i, int j, int k) {
        const auto tilted = [&](int a, int b, int c) {
          return m.tilted_gradient(x.pi(a, b, c - 1), x.pi(a, b, c), x.pi(a, b, c + 1), a, b, c) + Real(c == 0) * ground(a, b);
        };
        const Real force_u = slope_force_u(m, tilted, i, j, k) -
                             m.cp * m.inverse_dx(j) * m.theta_u(i, j, k) * (x.pi(i, j, k) - x.pi(i - 1, j, k));
        const Real force_v =
            slope_force_v(m, tilted, i, j, k) - m.cp * m.inverse_dy * m.theta_v(i, j, k) * (x.pi(i, j, k) - x.pi(i, j - 1, k));
        l.u(i, j, k) = factor * m.open_u(i) * (force_u + fast::quotient(m.turned_to_u(v, i, j, k), m.root_mass_u(i, j, k)));
        l.v(i, j, k) =
            factor * (m.open_v(j) * force_v + if_open(m.open_v(j), m.turned_to_v(u, i, j, k), m.root_mass_v(i, j, k)));
      });
}

template <class Real>
void column_tendency(const Operator<Real>& a, const Given<Real>& x, Real factor, const Variables<Real>& l) {
  using Transport = typename Metrics<Real>::Transport;
  for_each_strip<stencil_blocks<Real>>(
      "helmholtz::column_tendency", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        const int j = strip.j;
        strip.slide(
            a.cells.nz, [&](int i, int k) { return a.transport(x.u, x.v, x.w(i, j, k), i, j, k); },
            [&](int i, int k, const Transport& below, const Transport& here, const Transport& above) {
              const Real theta = a.theta_w(i, j, k), w = x.w(i, j, k);
              const Real force = a.gravity * fast::quotient(x.theta(i, j, k), theta) -
                                 a.cp * theta * a.vertical_gradient(x.pi(i, j, k - 1), x.pi(i, j, k), i, j, k) - a.sponge(k) * w;
              l.pi(i, j, k) = -factor * a.inverse_mass(i, j, k) * a.outflow(below, here, above, i, j, k);
              l.w(i, j, k) = factor * force;
              l.theta(i, j, k) = -factor * a.stability(i, j, k) * w;
            });
      });
  for_each_cell(
      "helmholtz::end_tendency", a.cells.surface(), KOKKOS_LAMBDA(int i, int j, int) {
        l.theta(i, j, 0) = -factor * a.stability(i, j, 0) * a.ground_wind(x.u, x.v, i, j);
        l.w(i, j, 0) = l.w(i, j, a.cells.nz) = l.theta(i, j, a.cells.nz) = 0;
      });
}

}  // namespace

template <class Real>
Elimination<Real>::Elimination(const Operator<Real>& a)
    : a_(a),
      weighted_u_("helmholtz::weighted_u", Layout::volume(a.cells)),
      weighted_v_("helmholtz::weighted_v", Layout::volume(a.cells)),
      ground_gradient_("helmholtz::ground_gradient", Layout::surface(a.cells)) {}

template <class Real>
void Elimination<Real>::right_hand_side(const Variables<Real>& r, const Variables<Real>& x,
                                        const Field<Real>& b) const {
  set_ground_gradient<Real>(a_, r.theta, ground_gradient_);
  predict_winds<Real>(a_, Given(r), ground_gradient_, weighted_u_, weighted_v_, x);
  set_end_faces<Real>(a_, Given(r), x);
  form_b(a_, Given(r), Given(x), b);
}

template <class Real>
void Elimination<Real>::back_substitute(const Variables<Real>& r, const Variables<Real>& x) const {
  exchange_halo(x.pi, a_.periodic);
  correct_winds(a_, Given(r), x);
  follow_terrain(x);
  set_ground_and_lid<Real>(a_, Given(r), x);
}

template <class Real>
void Elimination<Real>::follow_terrain(const Variables<Real>& x) const {
  set_ground_wind<Real>(a_, Given(x), x.w);
}

template <class Real>
void Elimination<Real>::tendency(const Variables<Real>& x, Real factor, const Variables<Real>& result) const {
  for (const Field<Real>* field : {&x.u, &x.v, &x.pi}) exchange_halo(*field, a_.periodic);
  set_ground_gradient<Real>(a_, x.theta, ground_gradient_);
  wind_tendency<Real>(a_, Given(x), ground_gradient_, weighted_u_, weighted_v_, factor, result);
  column_tendency(a_, Given(x), factor, result);
}

template class Elimination<float>;
template class Elimination<double>;

}  // namespace grapes::helmholtz
