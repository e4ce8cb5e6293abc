#include "helmholtz/equation.hpp"

#include "helmholtz/methods.hpp"
#include "helmholtz/stored_operator.hpp"

namespace grapes::helmholtz {
namespace {

template <class Real>
struct ScaleRows {
  ConstField<Real> inverse_sum, b;
  Field<Real> scaled;

  [[nodiscard]] GRAPES_INLINE Real load(int i, int j, int k) const { return inverse_sum(i, j, k) * b(i, j, k); }
  GRAPES_INLINE void store(int i, int j, int k, Real value) const { scaled(i, j, k) = value; }
};

}  // namespace

template <class Real>
struct Equation<Real>::Workspace {
  StoredOperator<Real> a;
  std::unique_ptr<Solver<Real>> solver;
  Field<Real> b, rest;

  Workspace(const Coefficients& coefficients, const Options& options)
      : a(coefficients), solver(make_solver<Real>(a, options)), b("helmholtz::b", Layout::volume(a.cells)) {
    if (sizeof(Real) == 4) rest = {"helmholtz::rest", Layout::volume(a.cells)};
  }
};

template <class Real>
Equation<Real>::Equation(const Coefficients& coefficients, Options options)
    : workspace_(std::make_unique<Workspace>(coefficients, checked(options))) {}

template <class Real>
Equation<Real>::~Equation() = default;

template <class Real>
Convergence Equation<Real>::solve(const ConstField<Real>& b, const Field<Real>& pi) {
  const Region region("helmholtz");
  const Workspace& w = *workspace_;
  require_extent("b", b.layout(), w.a.cells);
  require_extent("pi", pi.layout(), w.a.cells, 1);
  stream_cells({"helmholtz::scale_rows", 3 * sizeof(Real)}, w.a.cells, ScaleRows<Real>{w.a.inverse_sum, b, w.b});
  return w.solver->solve(w.b, pi, w.rest);
}

template <class Real>
double Equation<Real>::true_residual(const Field<Real>& pi) const {
  require_extent("pi", pi.layout(), workspace_->a.cells, 1);
  return helmholtz::true_residual(workspace_->a, workspace_->b, pi);
}

template class Equation<float>;
template class Equation<double>;

}  // namespace grapes::helmholtz
