/* Turns an input array and the options into a transform and an output array, by NumPy's rules. */
#ifndef CLI_RECIPE_H
#define CLI_RECIPE_H

#include <tilewave/fft.h>

#include "command.h"
#include "npy.h"

typedef struct recipe {
    tw_fft_desc desc; /* in place, with no team yet */
    dtype held;       /* the input's type in memory */
    npy_array result; /* as its header describes it */
    /* The two files with the transform's axes only, which leaves their bytes as they are. */
    npy_array from, to;
} recipe;

bool recipe_make(const npy_array *input, const options *given, recipe *out);

/* The memory that the array needs on all ranks together, without scratch. */
double recipe_bytes(const recipe *self);

#endif
