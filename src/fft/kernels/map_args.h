/* A map pass as its kernel takes it. The host and the kernels share this file. */
#ifndef TW_FFT_KERNELS_MAP_ARGS_H
#define TW_FFT_KERNELS_MAP_ARGS_H

#include "fft/kernels/view.h"

typedef struct {
    const void *src;
    void *dst;
    const void *factors; /* one for each point; with a packed side, the split roots of 2 * from */
    tw_view src_view, dst_view;
    long long count[TW_LOOPS];
    long long from;     /* the length of the lines read */
    long long elements; /* written for each line */
    long long results;  /* written in all */
    double scale;
    int loops, inner_loops; /* those in use, and those that run faster than the points of a line */
    int root_bits;
    int inverse, scatter;
} tw_map_args;

#endif
