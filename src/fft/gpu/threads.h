/* A tile's radices, and the threads that suit them. */
#ifndef TW_FFT_GPU_THREADS_H
#define TW_FFT_GPU_THREADS_H

#include "fft/gpu/config.h"

/* The fewest radices for a length, at least `least` if it has the factors, as equal as they can be.
 * It has no stages if the length needs more than TW_MAX_STAGES. */
tw_tile_choice tw_choose_radices(int64_t n, int least);
tw_tile_choice tw_radices_of(const tw_step *step);

typedef struct {
    tw_gpu_choice choice;
    double merit; /* 0 while there is none */
} tw_best_choice;

/* Tries a choice with each number of threads. `weight` multiplies their merits. */
void tw_try_threads(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice,
                    double weight, tw_best_choice *best);

/* A choice with the best threads and occupancy for its tiles. */
tw_gpu_choice tw_with_threads(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice);

/* The loads that fit in a thread's registers at once. */
int tw_points_in_flight(tw_type type, const tw_gpu_choice *choice);

#endif
