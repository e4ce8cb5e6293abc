// The two solvers that store no matrix.
#include "helmholtz/gcr.hpp"
#include "helmholtz/multigrid.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real, class Z>
struct Stencil {
  Operator<Real> a;
  ConstField<Z> z;

  GRAPES_INLINE Real operator()(int i, int j, int k) const { return a(z, i, j, k); }
};

template <class Real, class Direction>
struct MatrixFree {
  using Z = Direction;
  Operator<Real> a;

  [[nodiscard]] Stencil<Real, Z> product(const Field<Z>& z) const {
    exchange_halo(z, a.periodic);
    return {a, z};
  }
};

template <class Real>
struct MultigridSystem : MatrixFree<Real, float> {
  Multigrid multigrid;

  explicit MultigridSystem(const Operator<Real>& a)
      : MatrixFree<Real, float>{a}, multigrid(finest_conductances<float>(a), a.periodic) {}

  void precondition(const Field<Real>& r, double scale, const Field<float>& z) const {
    multigrid.apply<Real>(r, static_cast<Real>(scale), z);
  }
};

template <class Real>
struct SolveLines {
  Lines<Real> lines;
  ConstField<Real> inverse_mass, r;
  Real scale;
  Field<Real> z;

  KOKKOS_FUNCTION void operator()(const Strip& strip) const {
    const auto source = [&](int i, int k) { return scale * r(i, strip.j, k) / inverse_mass(i, strip.j, k); };
    lines.solve(strip, source, Nothing(), 1, Nothing(), z);
  }
};

template <class Real>
struct LineSystem : MatrixFree<Real, Real> {
  Lines<Real> lines;

  explicit LineSystem(const Operator<Real>& a)
      : MatrixFree<Real, Real>{a}, lines(factorise(finest_conductances<Real>(a))) {}

  void precondition(const Field<Real>& r, double scale, const Field<Real>& z) const {
    for_each_strip("lines::solve", lines.cells,
                   SolveLines<Real>{lines, this->a.inverse_mass, r, static_cast<Real>(scale), z});
  }
};

}  // namespace

template <class Real>
std::unique_ptr<Solver<Real>> make_matrix_free_solver(const Operator<Real>& a, const Options& options) {
  // Multigrid converges as fast with four kept directions as with ten.
  if (options.method == Method::multigrid) return std::make_unique<Gcr<Real, 4, MultigridSystem<Real>>>(a, options);
  return std::make_unique<Gcr<Real, 10, LineSystem<Real>>>(a, options);
}

template std::unique_ptr<Solver<float>> make_matrix_free_solver(const Operator<float>&, const Options&);
template std::unique_ptr<Solver<double>> make_matrix_free_solver(const Operator<double>&, const Options&);

}  // namespace grapes::helmholtz
