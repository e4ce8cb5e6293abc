/* What the examples share: they read a reference case, and compare their answers with its own. */
#ifndef REFERENCE_H
#define REFERENCE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Both end the program if the variable cannot be read, or does not hold `count` values. */
void read_reference(const char* file, const char* variable, int count, double* values);
/* This one does so too if an error exceeds `tolerance` times the largest reference value. */
void check_reference(const char* file, const char* variable, int count, const double* values, double tolerance);

#ifdef __cplusplus
}
#endif
#endif
