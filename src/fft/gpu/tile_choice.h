/* What choose.c knows about tiles: their radices, and the threads that suit them. */
#ifndef TW_FFT_GPU_TILE_CHOICE_H
#define TW_FFT_GPU_TILE_CHOICE_H

#include "fft/gpu/config.h"

/* The fewest radices for a length, at least `least`, as equal as they can be. It has no stages if
 * the length needs more than TW_MAX_STAGES. */
tw_tile_choice tw_choose_radices(int64_t n, int least);

/* The fraction of its threads that a tile keeps busy, averaged over its stages. */
double tw_tile_efficiency(int64_t n, const tw_tile_choice *tile, int threads);

/* The registers that a thread needs for a tile, and those that it may have. */
int tw_registers_needed(tw_type type, const tw_tile_choice *tile);
int tw_registers_allowed(int threads, int occupancy);

/* The loads that fit in a thread's registers at once. */
int tw_points_in_flight(tw_type type, int registers);

#endif
