/* The reference transform, in long double. It shares no code with the library. */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include <tilewave/fft.h>

typedef struct {
    long double re, im;
} exact;

/* A whole row-major array with its batch. Real data has zero imaginary parts. */
typedef struct {
    int64_t batch, shape[3]; /* 1 past the last axis */
    exact *points;
} whole_array;

/* Zeros, in the shape of one side of a transform. The caller frees `points`. */
whole_array oracle_array(const tw_fft_desc *desc, bool spectrum);
int64_t oracle_points(const whole_array *array);

/* The transform of `from`, normalised as `desc` says. The caller frees `points`. */
whole_array oracle_transform(const tw_fft_desc *desc, bool inverse, const whole_array *from);

/* The relative L2 error that the library may make. */
double oracle_tolerance(const tw_fft_desc *desc);

/* exp(2 pi i k / n) */
exact oracle_root(int64_t k, int64_t n);

#endif
