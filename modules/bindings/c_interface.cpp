// The functions of grapes.h, each on the public C++ class of its module.
#include "bindings/translation.hpp"
#include "grapes/helmholtz.hpp"
#include "grapes/microphysics.hpp"
#include "grapes/radiation.hpp"

namespace binding = grapes::bindings;
using binding::given;

struct grapes_wsm6 : binding::Held<grapes::Wsm6> {};
struct grapes_rrtm : binding::Held<grapes::Rrtm> {};
struct grapes_helmholtz : binding::Held<grapes::Helmholtz> {};
struct grapes_equation : binding::Held<grapes::Equation> {};

namespace {

constexpr const char* the_handle = "the handle, which create has to set,";

grapes::SolverOptions solver_options(const grapes_solver_options* o) {
  if (o == nullptr) return {};
  return {binding::choice("the method", o->method, grapes::helmholtz::Method::gcr_ilu), o->tolerance,
          o->max_iterations};
}

template <class Array>
grapes::HelmholtzVariables<Array> variables(const binding::Lender& lend, const grapes_variables& x) {
  return {lend(x.u), lend(x.v), lend(x.w), lend(x.theta), lend(x.pi)};
}

void tell(const grapes::helmholtz::Convergence& found, grapes_convergence* wanted) {
  if (wanted != nullptr) *wanted = {found.iterations, found.residual};
}

}  // namespace

grapes_wsm6_options grapes_wsm6_defaults() {
  constexpr grapes::Wsm6Options o;
  return {o.hail, o.check_every_cell};
}

grapes_status grapes_wsm6_create(grapes_wsm6** scheme, const grapes_patch* patch, const grapes_wsm6_options* options) {
  return binding::create(scheme, patch, [&](const grapes::Patch& cells, const binding::Lender&) {
    const grapes_wsm6_options o = options != nullptr ? *options : grapes_wsm6_defaults();
    return grapes::Wsm6(cells, {o.hail, o.check_every_cell});
  });
}

grapes_status grapes_wsm6_run(grapes_wsm6* scheme, const grapes_wsm6_arrays* arrays, double dt) {
  return binding::guard([&] {
    const binding::Lender& lend = given(the_handle, scheme).lend;
    const grapes_wsm6_arrays& a = given("the pointer to the arrays", arrays);
    scheme->module.run({lend(a.t), lend(a.qv), lend(a.qc), lend(a.qi), lend(a.qr), lend(a.qs), lend(a.qg), lend(a.rho),
                        lend(a.p), lend(a.dz), lend(a.precip), lend(a.snow), lend(a.graupel), lend(a.frozen_fraction),
                        lend(a.re_cloud), lend(a.re_ice), lend(a.re_snow), lend(a.dbz)},
                       dt);
  });
}

void grapes_wsm6_destroy(grapes_wsm6* scheme) { delete scheme; }

grapes_rrtm_options grapes_rrtm_defaults() {
  constexpr grapes::RrtmOptions o;
  constexpr grapes::WellMixedGases g = o.gases;
  return {static_cast<int>(o.overlap),
          o.cap,
          o.reference_ozone,
          g.co2,
          g.n2o,
          g.co,
          g.ch4,
          g.o2,
          g.ccl4,
          g.cfc11,
          g.cfc12,
          g.cfc22};
}

grapes_status grapes_rrtm_create(grapes_rrtm** scheme, const grapes_patch* patch, const grapes_rrtm_options* options) {
  return binding::create(scheme, patch, [&](const grapes::Patch& cells, const binding::Lender&) {
    const grapes_rrtm_options o = options != nullptr ? *options : grapes_rrtm_defaults();
    return grapes::Rrtm(cells, {binding::choice("the overlap", o.overlap, grapes::radiation::Overlap::maximum_random),
                                o.cap,
                                o.reference_ozone,
                                {o.co2, o.n2o, o.co, o.ch4, o.o2, o.ccl4, o.cfc11, o.cfc12, o.cfc22}});
  });
}

grapes_status grapes_rrtm_run(grapes_rrtm* scheme, const grapes_rrtm_arrays* arrays) {
  return binding::guard([&] {
    const binding::Lender& lend = given(the_handle, scheme).lend;
    const grapes_rrtm_arrays& a = given("the pointer to the arrays", arrays);
    scheme->module.run({lend(a.p_lay),
                        lend(a.p_lev),
                        lend(a.t_lay),
                        lend(a.t_lev),
                        lend(a.t_sfc),
                        lend(a.emissivity),
                        lend(a.band_emissivity),
                        lend(a.h2o),
                        lend(a.o3),
                        lend(a.co2),
                        lend(a.n2o),
                        lend(a.co),
                        lend(a.ch4),
                        lend(a.o2),
                        lend(a.ccl4),
                        lend(a.cfc11),
                        lend(a.cfc12),
                        lend(a.cfc22),
                        lend(a.cloud_fraction),
                        lend(a.lwp),
                        lend(a.iwp),
                        lend(a.r_liq),
                        lend(a.d_ice),
                        lend(a.col_dry),
                        lend(a.flux_up),
                        lend(a.flux_dn),
                        lend(a.heating),
                        lend(a.clear_flux_up),
                        lend(a.clear_flux_dn),
                        lend(a.clear_heating)});
  });
}

void grapes_rrtm_destroy(grapes_rrtm* scheme) { delete scheme; }

grapes_solver_options grapes_solver_defaults() {
  constexpr grapes::SolverOptions o;
  return {static_cast<int>(o.method), o.max_iterations, o.tolerance};
}

grapes_status grapes_helmholtz_create(grapes_helmholtz** solver, const grapes_patch* patch,
                                      const grapes_helmholtz_setup* setup, const grapes_solver_options* options) {
  return binding::create(solver, patch, [&](const grapes::Patch& cells, const binding::Lender& lend) {
    using binding::vector_of;
    const grapes_helmholtz_setup& s = given("the pointer to the set-up", setup);
    return grapes::Helmholtz(
        cells,
        {s.dt, s.dy, vector_of("dx", s.dx), vector_of("dx_face", s.dx_face), vector_of("coriolis", s.coriolis),
         vector_of("zeta", s.zeta), lend(s.terrain), lend(s.theta), lend(s.exner), vector_of("sponge", s.sponge),
         s.alpha, s.periodic_x, s.periodic_y},
        solver_options(options));
  });
}

grapes_status grapes_helmholtz_run(grapes_helmholtz* solver, const grapes_variables* r, const grapes_variables* x,
                                   grapes_convergence* convergence) {
  return binding::guard([&] {
    const binding::Lender& lend = given(the_handle, solver).lend;
    tell(solver->module.run(variables<grapes::ArrayIn>(lend, given("the pointer to r", r)),
                            variables<grapes::ArrayOut>(lend, given("the pointer to x", x))),
         convergence);
  });
}

void grapes_helmholtz_destroy(grapes_helmholtz* solver) { delete solver; }

grapes_status grapes_equation_create(grapes_equation** solver, const grapes_patch* patch, const grapes_matrix* matrix,
                                     const grapes_solver_options* options) {
  return binding::create(solver, patch, [&](const grapes::Patch& cells, const binding::Lender& lend) {
    const grapes_matrix& m = given("the pointer to the matrix", matrix);
    grapes::Matrix lent{{}, {}, lend(m.column_mass), m.periodic_x, m.periodic_y};
    for (std::size_t s = 0; s < lent.coefficients.size(); ++s) {
      lent.coefficients[s] = lend(m.coefficients[s]);
      if (m.offsets != nullptr) lent.offsets.push_back({m.offsets[3 * s], m.offsets[3 * s + 1], m.offsets[3 * s + 2]});
    }
    return grapes::Equation(cells, lent, solver_options(options));
  });
}

grapes_status grapes_equation_run(grapes_equation* solver, const grapes_array* b, const grapes_array* pi,
                                  grapes_convergence* convergence) {
  return binding::guard([&] {
    const binding::Lender& lend = given(the_handle, solver).lend;
    tell(solver->module.run(lend(given("the pointer to b", b)), lend(given("the pointer to pi", pi))), convergence);
  });
}

void grapes_equation_destroy(grapes_equation* solver) { delete solver; }
