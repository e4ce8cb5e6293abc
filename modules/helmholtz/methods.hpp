// The three solvers, for any operator that has `cells`, `edges`, `apply`, `lines` and `coefficients` as Operator
// does.
#pragma once

#include "helmholtz/gcr.hpp"
#include "helmholtz/multigrid.hpp"

namespace grapes::helmholtz {

inline constexpr int multigrid_pairs = 4;  // it converges as fast with these as with ten

template <class A, class Z, class Pi = ConstField<Z>>
struct Product {
  static constexpr std::size_t bytes = A::bytes + sizeof(Z);
  A a;
  Pi z;

  template <class Load, class Store>
  GRAPES_INLINE void operator()(const Strip& strip, const Load& load, const Store& store) const {
    a.apply(z, strip, load, store);
  }
};

template <class A, class Direction>
struct StencilSystem {
  using Z = Direction;
  A a;

  template <class Launch>
  void product(const Field<Z>& z, const Launch& launch) const {
    with_halo(z, a.edges, [&](Zone zone) { launch(Product<A, Z>{a, z}, zone); });
  }
};

template <class A>
struct MultigridSystem : StencilSystem<A, float>, Multigrid<TunedCycle> {};

/// z = U⁻¹(`scale` m r)
template <class Real>
struct LineSolve {
  Lines lines;
  ConstField<Real> r;
  Real scale;
  Field<Real> z;

  [[nodiscard]] GRAPES_INLINE auto row(int i, int j, int k) const {
    return lines.row(i, j, k, Real{lines.mass(i, j, k)} * (scale * r(i, j, k)));
  }
  GRAPES_INLINE void store(int i, int j, int k, Real solution) const { z(i, j, k) = solution; }
};

template <class Real, class A>
struct LineSystem : StencilSystem<A, Real> {
  Lines lines;

  void precondition(const Field<Real>& r, double scale, const Field<Real>& z) const {
    solve_columns({"lines::solve", Lines::bytes + 2 * sizeof(Real)}, lines.cells,
                  LineSolve<Real>{lines, r, static_cast<Real>(scale), z});
  }
};

/// ‖b - Aπ‖/‖b‖
template <class Real, class Operator>
double true_residual(const Operator& a, const Field<Real>& b, const Field<Real>& pi) {
  const Sums sums("gcr::sums", a.cells, 1, a.edges.shared());
  exchange_halo(pi, a.edges);
  for_each_strip<stencil_blocks<Real>>(
      "gcr::true_residual", a.cells, KOKKOS_LAMBDA(const Strip& strip) {
        double column[Strip::max_width];
        strip.each([&](int i) { column[i - strip.first] = 0; });
        a.apply(
            pi, strip, [&](int i, int k) { return b(i, strip.j, k); },
            [&](int i, int, Real given, Real a_pi) { column[i - strip.first] += square(double{given - a_pi}); });
        sums(strip, 0) = strip.sum([&](int i) { return column[i - strip.first]; });
      });
  const double r_squared = sums.totals(1)[0];
  return r_squared == 0 ? 0 : std::sqrt(r_squared / dot(b, b, sums));
}

template <class Real, class A>
std::unique_ptr<Solver<Real>> make_solver(const A& a, const Options& options, const Arena<Real>& arena = {}) {
  if (options.variant != Variant::tuned) {
    throw InputError(
        fmt::format("helmholtz: only the matrix-free multigrid solver has the variant {}", name_of(options.variant)));
  }
  if (options.method == Method::multigrid) {
    using System = MultigridSystem<A>;
    return std::make_unique<Gcr<Real, multigrid_pairs, System>>(
        System{StencilSystem<A, float>{a}, Multigrid<TunedCycle>(a.lines())}, a.cells, a.edges.shared(), options,
        arena);
  }
  if (options.method == Method::gcr_line) {
    using System = LineSystem<Real, A>;
    return std::make_unique<Gcr<Real, 10, System>>(System{StencilSystem<A, Real>{a}, a.lines()}, a.cells,
                                                   a.edges.shared(), options, arena);
  }
  return make_ilu_solver<Real>([&](int s) { return a.coefficients(s); }, a.cells, a.edges.wraps(), options);
}

}  // namespace grapes::helmholtz
