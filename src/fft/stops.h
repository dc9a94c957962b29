/* How many layouts a transform passes through, of what kinds, and which axes it transforms in each.
 */
#ifndef TW_FFT_STOPS_H
#define TW_FFT_STOPS_H

#include "fft/problem.h"

/* The input, a pencil for each axis, and the output. */
enum { TW_MAX_STOPS = 5 };

/* A pencil holds its axis whole, and a slab all but its axis. */
typedef struct {
    bool slab;
    int axis;
} tw_stop_kind;

/* For the forward transform. Sets of axes have a bit for each. */
typedef struct {
    int count;
    tw_stop_kind kinds[TW_MAX_STOPS]; /* of those between the first and the last */
    unsigned axes[TW_MAX_STOPS];
} tw_stop_list;

/* The fewest stops, and among those the fewest sweeps over the array. */
tw_stop_list tw_choose_stops(const tw_problem *problem);

/* The layout of a stop that follows `before`. Destroy it after a failure too. */
tw_status tw_lay_out_stop(const tw_array *array, tw_stop_kind kind, const tw_layout *before,
                          tw_layout *layout);

#endif
