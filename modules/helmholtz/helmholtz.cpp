#include "helmholtz/helmholtz.hpp"

#include "helmholtz/elimination.hpp"
#include "helmholtz/ladder.hpp"
#include "helmholtz/methods.hpp"

namespace grapes::helmholtz {
namespace {

/// The variables whose halos a call uses.
enum class Halos { none, u_v_pi, all };

template <class Real>
void check_fields(const Variables<Real>& x, Extent cells, Halos halos = Halos::all) {
  const int horizontal = int{halos != Halos::none}, vertical = int{halos == Halos::all};
  require_extent("u", x.u.layout(), cells, horizontal), require_extent("v", x.v.layout(), cells, horizontal);
  require_extent("w", x.w.layout(), cells, vertical), require_extent("theta", x.theta.layout(), cells, vertical);
  require_extent("pi", x.pi.layout(), cells, horizontal);
}

template <class Real>
void check_fields(const Variables<Real>& in, const Variables<Real>& out, Extent cells, Halos read = Halos::all,
                  Halos written = Halos::all) {
  check_fields(in, cells, read);
  check_fields(out, cells, written);
  if (in.pi.address(0, 0) == out.pi.address(0, 0)) throw InputError("helmholtz: the result cannot overwrite the input");
}

template <class Real>
struct Add {
  ConstField<Real> from;
  Field<Real> to;

  GRAPES_INLINE void operator()(int i, int j, int k) const { to(i, j, k) += from(i, j, k); }
};

}  // namespace

template <class Real>
void add(const Variables<Real>& increment, const Variables<Real>& x) {
  const Extent cells = x.pi.layout().cells;
  check_fields(increment, x, cells);
  const auto add_field = [](Extent points, const ConstField<Real>& from, const Field<Real>& to) {
    for_each_cell("helmholtz::add", points, Add<Real>{from, to});
  };
  add_field(cells.x_faces(), increment.u, x.u);
  add_field(cells.y_faces(), increment.v, x.v);
  add_field(cells.interfaces(), increment.w, x.w);
  add_field(cells.interfaces(), increment.theta, x.theta);
  add_field(cells, increment.pi, x.pi);
}

template <class Real>
struct Helmholtz<Real>::Workspace {
  Operator<Real> a;
  Elimination<Real> elimination;
  std::unique_ptr<Solver<Real>> solver;
  Field<Real> b;

  Workspace(const Setup& setup, const Options& options, const Arena<Real>& arena)
      : a(setup),
        elimination(a),
        solver(options.method == Method::multigrid && options.variant != Variant::tuned
                   ? make_untuned_solver(a, options)
                   : make_solver<Real>(a, options, arena)),
        b("helmholtz::b", Layout::volume(a.cells)) {}
};

template <class Real>
Helmholtz<Real>::Helmholtz(const Setup& setup, Options options, const Arena<Real>& arena) {
  if (setup.grid.is_part() && (options.method == Method::gcr_ilu || options.variant != Variant::tuned))
    throw InputError("helmholtz: several ranks can solve only with multigrid or gcr-line, in the variant tuned");
  workspace_ = std::make_unique<Workspace>(setup, checked(options), arena);
}

template <class Real>
Helmholtz<Real>::~Helmholtz() = default;

template <class Real>
Convergence Helmholtz<Real>::solve(const Variables<Real>& r, const Variables<Real>& x) {
  const Region region("helmholtz");
  const Workspace& w = *workspace_;
  check_fields(r, x, w.a.cells, Halos::none, Halos::u_v_pi);
  w.elimination.right_hand_side(r, x, w.b);
  const Convergence convergence = w.solver->solve(w.b, x.pi, w.elimination.rest_of_pi());
  w.elimination.back_substitute(r, x);
  return convergence;
}

template <class Real>
void Helmholtz<Real>::tendency(const Variables<Real>& x, double factor, const Variables<Real>& result) {
  check_fields(x, result, workspace_->a.cells);
  workspace_->elimination.tendency(x, static_cast<Real>(factor), result);
}

template <class Real>
void Helmholtz<Real>::follow_terrain(const Variables<Real>& x) const {
  check_fields(x, workspace_->a.cells);
  workspace_->elimination.follow_terrain(x);
}

template <class Real>
double Helmholtz<Real>::true_residual(const Variables<Real>& x) const {
  const Workspace& w = *workspace_;
  check_fields(x, w.a.cells);
  return helmholtz::true_residual(w.a, w.b, x.pi);
}

template <class Real>
const Field<Real>& Helmholtz<Real>::right_hand_side() const {
  return workspace_->b;
}

template <class Real>
Array Helmholtz<Real>::coefficients(int s) const {
  return workspace_->a.coefficients(s);
}

template <class Real>
const Metrics<Real>& Helmholtz<Real>::metrics() const {
  return workspace_->a;
}

template <class Real>
LinearModel<Real> Helmholtz<Real>::linear_model(const Variables<Real>& x, const ConstField<Real>& ground_theta) {
  check_fields(x, workspace_->a.cells);
  return workspace_->elimination.linear_model(x, ground_theta);
}

template void add(const Variables<float>&, const Variables<float>&);
template void add(const Variables<double>&, const Variables<double>&);
template class Helmholtz<float>;
template class Helmholtz<double>;

}  // namespace grapes::helmholtz
