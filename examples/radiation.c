/* Longwave fluxes and heating for nine columns of a C model, which keeps each column in one piece: a[column][level]. */
#include <grapes.h>
#include <stdio.h>
#include <stdlib.h>

#include "reference.h"

enum { columns = 9, layers = 30, bands = 16 };

static grapes_array by_column(const double* data, int levels) {
  const grapes_array array = {data, GRAPES_DOUBLE, .size = {columns, 1, levels}, .stride = {levels, 0, 1}};
  return array;
}

static grapes_array input(const char* name, int levels) {
  static double memory[32][columns * (layers + 1)];
  static int used = 0;
  char path[64];
  snprintf(path, sizeof(path), "sets/L30/input/%s", name);
  read_reference("rrtm.h5", path, columns * levels, memory[used]);
  return by_column(memory[used++], levels);
}

static void require(grapes_status status) {
  if (status == GRAPES_OK) return;
  fprintf(stderr, "%s\n", grapes_message());
  exit(EXIT_FAILURE);
}

int main(void) {
  const grapes_patch patch = {.nx = columns, .ny = 1, .nz = layers, .precision = GRAPES_DOUBLE};
  grapes_rrtm_options options = grapes_rrtm_defaults();
  options.cap = false;
  grapes_rrtm* scheme = NULL;
  require(grapes_rrtm_create(&scheme, &patch, &options));

  double up[columns][layers + 1], down[columns][layers + 1], heating[columns][layers];
  const grapes_rrtm_arrays arrays = {.p_lay = input("p_lay", layers),
                                     .p_lev = input("p_lev", layers + 1),
                                     .t_lay = input("t_lay", layers),
                                     .t_lev = input("t_lev", layers + 1),
                                     .t_sfc = input("t_sfc", 1),
                                     .band_emissivity = input("emissivity", bands),
                                     .h2o = input("h2o", layers),
                                     .o3 = input("o3", layers),
                                     .co2 = input("co2", layers),
                                     .n2o = input("n2o", layers),
                                     .co = input("co", layers),
                                     .ch4 = input("ch4", layers),
                                     .o2 = input("o2", layers),
                                     .ccl4 = input("ccl4", layers),
                                     .cfc11 = input("cfc11", layers),
                                     .cfc12 = input("cfc12", layers),
                                     .cfc22 = input("cfc22", layers),
                                     .cloud_fraction = input("cloud_fraction", layers),
                                     .lwp = input("lwp", layers),
                                     .iwp = input("iwp", layers),
                                     .r_liq = input("r_liq", layers),
                                     .d_ice = input("d_ice", layers),
                                     .flux_up = by_column(*up, layers + 1),
                                     .flux_dn = by_column(*down, layers + 1),
                                     .heating = by_column(*heating, layers)};
  require(grapes_rrtm_run(scheme, &arrays));
  grapes_rrtm_destroy(scheme);

  check_reference("rrtm.h5", "sets/L30/exact/maxran/flux_up", columns * (layers + 1), *up, 1e-6);
  check_reference("rrtm.h5", "sets/L30/exact/maxran/flux_dn", columns * (layers + 1), *down, 1e-6);
  check_reference("rrtm.h5", "sets/L30/exact/maxran/heating", columns * layers, *heating, 1e-5);
  return 0;
}
