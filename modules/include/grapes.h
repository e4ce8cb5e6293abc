/* The C interface of grapes, for C99 and later. The headers in grapes/ give each argument's meaning and units.
 *
 * Every function that can fail returns a grapes_status, and leaves the cause in grapes_message(). None exits, prints or
 * throws. A null pointer to options stands for the defaults, and an array without data is left out. */
#ifndef GRAPES_H
#define GRAPES_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum grapes_status {
  GRAPES_OK,
  GRAPES_NO_ANSWER, /* the solver did not converge */
  GRAPES_BAD_INPUT,
  GRAPES_FAILED /* anything else, such as a lack of memory */
} grapes_status;

/* Why this thread's last call failed; empty if it did not. Valid until its next call. */
const char* grapes_message(void);

enum { GRAPES_SINGLE = 4, GRAPES_DOUBLE = 8 };
enum { GRAPES_IJK, GRAPES_IKJ }; /* as in Fortran, the first index is the fastest */
enum { GRAPES_FROM_GROUND, GRAPES_FROM_TOP };
enum { GRAPES_HOST, GRAPES_DEVICE };

typedef struct grapes_patch {
  int nx, ny, nz;
  int precision; /* of the arithmetic */
  int order, levels;
  int halo_x, halo_y, halo_z; /* the points before the first cell in every array */
  int memory;                 /* of every array with two or three indices */
} grapes_patch;

typedef struct grapes_array {
  const void* data; /* written to, where the array is an output */
  int precision;
  ptrdiff_t size[3], stride[3]; /* in elements */
} grapes_array;

/* A contiguous array, with its fastest index first. A surface has n2 = 1, and a vector n1 = 1 too. */
grapes_array grapes_floats(const float* data, int n0, int n1, int n2);
grapes_array grapes_doubles(const double* data, int n0, int n1, int n2);

/* ---- WSM6 ---- */

typedef struct grapes_wsm6 grapes_wsm6;

typedef struct grapes_wsm6_options {
  bool hail, check_every_cell;
} grapes_wsm6_options;

typedef struct grapes_wsm6_arrays {
  grapes_array t, qv, qc, qi, qr, qs, qg, rho, p, dz;
  grapes_array precip, snow, graupel, frozen_fraction, re_cloud, re_ice, re_snow, dbz;
} grapes_wsm6_arrays;

grapes_wsm6_options grapes_wsm6_defaults(void);
grapes_status grapes_wsm6_create(grapes_wsm6** scheme, const grapes_patch* patch, const grapes_wsm6_options* options);
grapes_status grapes_wsm6_run(grapes_wsm6* scheme, const grapes_wsm6_arrays* arrays, double dt);
void grapes_wsm6_destroy(grapes_wsm6* scheme);

/* ---- RRTM ---- */

typedef struct grapes_rrtm grapes_rrtm;

enum { GRAPES_RANDOM, GRAPES_MAXIMUM_RANDOM };

typedef struct grapes_rrtm_options {
  int overlap;
  bool cap, reference_ozone;
  double co2, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22;
} grapes_rrtm_options;

typedef struct grapes_rrtm_arrays {
  grapes_array p_lay, p_lev, t_lay, t_lev, t_sfc, emissivity, band_emissivity;
  grapes_array h2o, o3, co2, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22;
  grapes_array cloud_fraction, lwp, iwp, r_liq, d_ice, col_dry;
  grapes_array flux_up, flux_dn, heating, clear_flux_up, clear_flux_dn, clear_heating;
} grapes_rrtm_arrays;

grapes_rrtm_options grapes_rrtm_defaults(void);
grapes_status grapes_rrtm_create(grapes_rrtm** scheme, const grapes_patch* patch, const grapes_rrtm_options* options);
grapes_status grapes_rrtm_run(grapes_rrtm* scheme, const grapes_rrtm_arrays* arrays);
void grapes_rrtm_destroy(grapes_rrtm* scheme);

/* ---- The Helmholtz solver: the whole implicit step, or the equation of a caller's own matrix ---- */

typedef struct grapes_helmholtz grapes_helmholtz;
typedef struct grapes_equation grapes_equation;

enum { GRAPES_MULTIGRID, GRAPES_GCR_LINE, GRAPES_GCR_ILU };

typedef struct grapes_solver_options {
  int method, max_iterations;
  double tolerance;
} grapes_solver_options;

typedef struct grapes_convergence {
  int iterations;
  double residual;
} grapes_convergence;

typedef struct grapes_helmholtz_setup {
  double dt, alpha, dy;
  grapes_array dx, dx_face, coriolis, zeta, sponge; /* vectors, always on the host */
  grapes_array terrain, theta, exner;
  bool periodic_x, periodic_y;
} grapes_helmholtz_setup;

typedef struct grapes_variables {
  grapes_array u, v, w, theta, pi;
} grapes_variables;

typedef struct grapes_matrix {
  grapes_array coefficients[19], column_mass;
  const int* offsets; /* null, or di, dj and dk of each coefficient in turn */
  bool periodic_x, periodic_y;
} grapes_matrix;

grapes_solver_options grapes_solver_defaults(void);

/* `convergence` may be null. */
grapes_status grapes_helmholtz_create(grapes_helmholtz** solver, const grapes_patch* patch,
                                      const grapes_helmholtz_setup* setup, const grapes_solver_options* options);
grapes_status grapes_helmholtz_run(grapes_helmholtz* solver, const grapes_variables* r, const grapes_variables* x,
                                   grapes_convergence* convergence);
void grapes_helmholtz_destroy(grapes_helmholtz* solver);

grapes_status grapes_equation_create(grapes_equation** solver, const grapes_patch* patch, const grapes_matrix* matrix,
                                     const grapes_solver_options* options);
grapes_status grapes_equation_run(grapes_equation* solver, const grapes_array* b, const grapes_array* pi,
                                  grapes_convergence* convergence);
void grapes_equation_destroy(grapes_equation* solver);

#ifdef __cplusplus
}
#endif
#endif
