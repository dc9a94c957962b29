/* The inside of a plan, which fft.c makes and run.c runs. */
#ifndef TW_FFT_FFT_H
#define TW_FFT_FFT_H

#include "fft/program.h"
#include "reshape/plan.h"

struct tw_fft {
    tw_plan plan;
    tw_problem problem;
    tw_itinerary itinerary;
    tw_program *programs; /* by local rank */
    /* By lane: a lane's ranks run in turn, so they share their programs' memory. In scratch that
     * was given, it follows the exchanges of the lane's first rank. */
    struct tw_fft_memory {
        int rank;
        int64_t bytes;
        void *address;
    } * memory;
};

#endif
