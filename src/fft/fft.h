/* The inside of a plan, which fft.c makes and run.c runs. */
#ifndef TW_FFT_FFT_H
#define TW_FFT_FFT_H

#include "fft/program.h"
#include "runtime/turn.h"

struct tw_fft {
    tw_problem problem;
    tw_team *team;
    bool owns_team;
    tw_program *programs;  /* by local rank */
    void **memory;         /* by lane: a lane's ranks run in turn, so they share it */
    tw_exchange *exchange; /* or NULL */
    tw_turns turns;
    bool takes_turns;
};

#endif
