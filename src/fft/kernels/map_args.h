/* A map pass as its kernel takes it. The host and the kernels share this file. */
#ifndef TW_FFT_KERNELS_MAP_ARGS_H
#define TW_FFT_KERNELS_MAP_ARGS_H

#include "fft/kernels/view.h"

typedef struct {
    const void *src;
    void *dst;
    const void *factors; /* one for each point, or the split roots of a packed side or a twist */
    tw_view src_view, dst_view;
    long long count[TW_LOOPS];
    long long from;     /* the length of the lines read */
    long long elements; /* points written for each line */
    long long results;  /* written in all */
    long long twist,
        twist_first; /* as in tw_step; with no factors, the lines get weights instead */
    double scale;
    int loops, inner_loops; /* those in use, and those that run faster than the points of a line */
    int root_bits;
    int twist_loop, inverse;
} tw_map_args;

#endif
