#include "reference.h"

#include <hdf5.h>
#include <hdf5_hl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void read_reference(const char* file, const char* variable, int count, double* values) {
  const hid_t id = H5Fopen(file, H5F_ACC_RDONLY, H5P_DEFAULT);
  hsize_t shape[H5S_MAX_RANK] = {1, 1, 1, 1};
  if (H5LTget_dataset_info(id, variable, shape, NULL, NULL) < 0 ||
      shape[0] * shape[1] * shape[2] * shape[3] != (hsize_t)count ||
      H5LTread_dataset_double(id, variable, values) < 0) {
    fprintf(stderr, "%s: cannot read %d values of %s\n", file, count, variable);
    exit(EXIT_FAILURE);
  }
  H5Fclose(id);
}

void check_reference(const char* file, const char* variable, int count, const double* values, double tolerance) {
  double* expected = malloc(count * sizeof(double));
  double largest = 0, error = 0;
  read_reference(file, variable, count, expected);
  for (int n = 0; n < count; ++n) {
    largest = fmax(largest, fabs(expected[n]));
    error = isnan(values[n]) ? INFINITY : fmax(error, fabs(values[n] - expected[n]));
  }
  free(expected);
  printf("%s: error %.1e, tolerance %.1e\n", variable, error / largest, tolerance);
  if (error > tolerance * largest) exit(EXIT_FAILURE);
}
