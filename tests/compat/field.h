/* The oracle. A field is a sum of a few products of one random line for each axis. So any point of
 * its spectrum follows from those lines' transforms, which are summed from the definition. */
#ifndef TESTS_COMPAT_FIELD_H
#define TESTS_COMPAT_FIELD_H

#include "harness.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    cufftType type; /* of the forward transform */
    int ndim;
    int n[3]; /* the third is 1 for two axes */
} field;

typedef enum {
    SIGNAL,
    SPECTRUM,
    INVERSE_SPECTRUM, /* the signal's inverse transform */
    ROUND_TRIP        /* the signal, times the number of points */
} form;

bool is_real(field f);
cufftType inverse_type(field f);

/* This rank's box in a grid of ranks. Real rows are padded as for a transform in place. */
box signal_box(field f, int px, int py, int pz);
box spectrum_box(field f, int px, int py, int pz);

/* This rank's boxes in CUFFT_XT_FORMAT_INPLACE and CUFFT_XT_FORMAT_INPLACE_SHUFFLED. */
box x_slab(field f);
box y_slab(field f);

size_t part_bytes(field f, form what, box b);

/* A box's values on the host, from malloc, with NaN in the padding; and on the GPU. */
void *make_part(field f, form what, box b);
void put_part(field f, form what, box b, void *device);

/* Check a box's values on the host; and on the GPU, once that is idle. */
void expect_host_part(field f, form what, box b, const void *host);
void expect_part(field f, form what, box b, const void *device);

/* Takes a descriptor there and back with two plans, or one twice, and checks both results. */
void expect_round_trip(field f, cufftHandle forward, cufftHandle inverse, cufftXtSubFormat format,
                       box input, box output);

/* The same for one complex plan of slabs. */
void expect_slabs_work(field f, cufftHandle plan);

#ifdef __cplusplus
}
#endif

#endif
