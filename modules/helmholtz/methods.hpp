// The three solvers, for any operator that has `cells`, `periodic`, `apply`, `lines` and `coefficients` as Operator
// does.
#pragma once

#include "helmholtz/gcr.hpp"
#include "helmholtz/multigrid.hpp"

namespace grapes::helmholtz {

template <class A, class Z>
struct Product {
  A a;
  ConstField<Z> z;

  template <class Load, class Store>
  GRAPES_INLINE void operator()(const Strip& strip, const Load& load, const Store& store) const {
    a.apply(z, strip, load, store);
  }
};

template <class A, class Direction>
struct StencilSystem {
  using Z = Direction;
  A a;

  [[nodiscard]] Product<A, Z> product(const Field<Z>& z) const {
    exchange_halo(z, a.periodic);
    return {a, z};
  }
};

template <class Real, class A>
struct MultigridSystem : StencilSystem<A, float> {
  Multigrid multigrid;

  void precondition(const Field<Real>& r, double scale, const Field<float>& z) const {
    multigrid.apply<Real>(r, static_cast<Real>(scale), z);
  }
};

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
    solve_columns("lines::solve", lines.cells, LineSolve<Real>{lines, r, static_cast<Real>(scale), z});
  }
};

template <class Real, class A>
std::unique_ptr<Solver<Real>> make_solver(const A& a, const Options& options) {
  if (!(options.tolerance > 0 && options.tolerance < 1) || options.max_iterations < 1) {
    throw InputError("helmholtz: the tolerance must lie between 0 and 1, and the iteration limit be positive");
  }
  if (options.method == Method::multigrid) {
    using System = MultigridSystem<Real, A>;
    constexpr int pairs = 4;  // it converges as fast with these as with ten
    return std::make_unique<Gcr<Real, pairs, System>>(System{{a}, Multigrid(a.lines())}, a.cells, options);
  }
  if (options.method == Method::gcr_line) {
    using System = LineSystem<Real, A>;
    return std::make_unique<Gcr<Real, 10, System>>(System{{a}, a.lines()}, a.cells, options);
  }
  return make_ilu_solver<Real>([&](int s) { return a.coefficients(s); }, a.cells, a.periodic, options);
}

}  // namespace grapes::helmholtz
