// The public classes of grapes/helmholtz.hpp. The solver uses the halos of u, v and π, so it forms those in copies.
#include <fmt/format.h>

#include <algorithm>

#include "core/entry.hpp"
#include "core/loans.hpp"
#include "grapes/helmholtz.hpp"
#include "helmholtz/equation.hpp"
#include "helmholtz/helmholtz.hpp"

namespace grapes {
namespace {

helmholtz::Options options_of(const SolverOptions& o) { return {o.method, o.tolerance, o.max_iterations}; }

helmholtz::Setup borrow_setup(const Patch& patch, const HelmholtzSetup& s) {
  const auto upward = [&](std::vector<double> levels) {
    if (patch.levels == Levels::from_top) std::reverse(levels.begin(), levels.end());
    return levels;
  };
  Loans<double> loans("helmholtz", patch);
  helmholtz::Setup setup{
      Grid{cells_of(patch), {s.periodic_x, s.periodic_y}, s.dy, s.dx, s.dx_face, s.coriolis, upward(s.zeta)},
      loans.input("terrain", s.terrain, Place::surface()),
      loans.input("theta", s.theta, Place::centres()),
      loans.input("exner", s.exner, Place::centres()),
      s.dt,
      s.alpha,
      upward(s.sponge)};
  loans.bring();
  return setup;
}

/// Which of the caller's coefficients belongs to stencil point s.
int coefficient_of(int s, const Patch& patch, const Matrix& matrix) {
  const auto [di, dj, dk] = helmholtz::stencil_offset(s);
  const std::array wanted{di, dj, patch.levels == Levels::from_top ? -dk : dk};
  for (int n = 0; n < helmholtz::stencil_points; ++n) {
    const helmholtz::Offset usual = helmholtz::stencil_offset(n);
    if (wanted == (matrix.offsets.empty() ? std::array{usual.di, usual.dj, usual.dk} : matrix.offsets[n])) return n;
  }
  throw InputError(fmt::format("helmholtz: the offsets lack ({}, {}, {})", wanted[0], wanted[1], wanted[2]));
}

helmholtz::Coefficients borrow_matrix(const Patch& patch, const Matrix& matrix) {
  if (!matrix.offsets.empty() && matrix.offsets.size() != helmholtz::stencil_points)
    throw InputError(fmt::format("helmholtz: there are {} offsets for 19 coefficients", matrix.offsets.size()));
  Loans<double> loans("helmholtz", patch);
  const Extent cells = cells_of(patch);
  helmholtz::Coefficients given{cells, {matrix.periodic_x, matrix.periodic_y}};
  for (int s = 0; s < helmholtz::stencil_points; ++s) {
    const int n = coefficient_of(s, patch, matrix);
    given.points[s] = loans.input(fmt::format("of coefficient {}", n), matrix.coefficients[n], Place::centres());
  }
  given.column_mass = loans.input("column_mass", matrix.column_mass, Place::surface(), Need::optional);
  if (!given.column_mass.present())
    given.column_mass = make_field<double>("helmholtz::equal_mass", Layout::surface(cells), Array(cells.surface(), 1));
  loans.bring();
  return given;
}

template <class Real, class Solve>
helmholtz::Convergence solve_on_loan(Loans<Real>& loans, const Solve& solve) {
  loans.bring();
  const helmholtz::Convergence convergence = solve();
  fence();
  loans.give_back();
  fence();
  return convergence;
}

template <class Real>
class HelmholtzInstance final : public detail::Instance {
 public:
  HelmholtzInstance(const Patch& patch, const HelmholtzSetup& setup, const SolverOptions& options)
      : loans_("helmholtz", patch), solver_(borrow_setup(patch, setup), options_of(options)) {
    fence();
  }

  helmholtz::Convergence run(const HelmholtzVariables<ArrayIn>& r, const HelmholtzVariables<ArrayOut>& x) {
    loans_.begin(Copies::overlapping);
    const auto given = borrow("r_", r, &Loans<Real>::input, false), found = borrow("", x, &Loans<Real>::output, true);
    return solve_on_loan(loans_, [&] { return solver_.solve(given, found); });
  }

 private:
  template <class Array, class How>
  helmholtz::Variables<Real> borrow(const std::string& prefix, const HelmholtzVariables<Array>& a, How how, bool halo) {
    const auto one = [&](const char* name, const Array& array, Place place) {
      return (loans_.*how)(prefix + name, array, place, Need::required);
    };
    return {one("u", a.u, {.x = 1, .halo = halo}), one("v", a.v, {.y = 1, .halo = halo}),
            one("w", a.w, Place::interfaces()), one("theta", a.theta, Place::interfaces()),
            one("pi", a.pi, {.halo = halo})};
  }

  Loans<Real> loans_;
  helmholtz::Helmholtz<Real> solver_;
};

template <class Real>
class EquationInstance final : public detail::Instance {
 public:
  EquationInstance(const Patch& patch, const Matrix& matrix, const SolverOptions& options)
      : loans_("helmholtz", patch), solver_(borrow_matrix(patch, matrix), options_of(options)) {
    fence();
  }

  helmholtz::Convergence run(const ArrayIn& b, const ArrayOut& pi) {
    loans_.begin(Copies::overlapping);
    const Field<Real> given = loans_.input("b", b, Place::centres()), found = loans_.output("pi", pi, {.halo = true});
    return solve_on_loan(loans_, [&] { return solver_.solve(given, found); });
  }

 private:
  Loans<Real> loans_;
  helmholtz::Equation<Real> solver_;
};

}  // namespace

Helmholtz::Helmholtz(const Patch& patch, const HelmholtzSetup& setup, const SolverOptions& options)
    : instance_(make_instance<HelmholtzInstance>(patch, setup, options)) {}

helmholtz::Convergence Helmholtz::run(const HelmholtzVariables<ArrayIn>& r, const HelmholtzVariables<ArrayOut>& x) {
  return run_instance<HelmholtzInstance>(instance_, r, x);
}

Equation::Equation(const Patch& patch, const Matrix& matrix, const SolverOptions& options)
    : instance_(make_instance<EquationInstance>(patch, matrix, options)) {}

helmholtz::Convergence Equation::run(const ArrayIn& b, const ArrayOut& pi) {
  return run_instance<EquationInstance>(instance_, b, pi);
}

}  // namespace grapes
