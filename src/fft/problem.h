/* A checked description of a transform, and how its arrays lie on the ranks. */
#ifndef TW_FFT_PROBLEM_H
#define TW_FFT_PROBLEM_H

#include <tilewave/fft.h>

#include "reshape/exchange.h"

typedef struct {
    tw_type type;
    tw_fft_norm norm;
    bool real, in_place;
    int ndim, ranks;
    int64_t batch;
    int64_t shape[3], spectrum[3]; /* of the input and the output; 1 past ndim */
} tw_problem;

tw_status tw_problem_make(const tw_fft_desc *desc, int ranks, tw_problem *problem);

/* Two problems are equal if their names are: "real f32 64x64x64, batch 1, in place, ...". */
typedef struct {
    char text[160];
} tw_problem_name;

tw_problem_name tw_problem_name_of(const tw_problem *problem);

tw_fft_part tw_problem_part(const tw_problem *problem, int rank);

/* Whether a rank's part differs in size from that of the rank before it. If not, their kernels and
 * scratch are alike too. */
bool tw_problem_part_is_new(const tw_problem *problem, int rank);
double tw_problem_scale(const tw_problem *problem, bool inverse);

static inline bool tw_problem_exchanges(const tw_problem *problem)
{
    return problem->ranks > 1 && problem->ndim > 1;
}

tw_exchange_shape tw_problem_exchange(const tw_problem *problem);

#endif
