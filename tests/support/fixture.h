/* A plan under test, with its team, made from a problem string such as "r2c f32 8x6x4 ranks=2". */
#ifndef TESTS_SUPPORT_FIXTURE_H
#define TESTS_SUPPORT_FIXTURE_H

#include "support/test.h"

enum { MAX_LOCAL_RANKS = 16 };

typedef struct {
    const char *problem; /* its ranks are those of this process; its direction is ignored */
    const char *devices; /* a digit for each of them, repeated as needed; NULL: "0" */
    tw_route route;
    tw_fft_norm norm;
    bool skewed;   /* buffers get the least alignment that the library allows */
    tw_team *team; /* NULL: a new team of the job's processes, or none for a single rank */
    const tw_box *input, *output; /* NULL, or the boxes of all the team's ranks */
    int64_t input_distance, output_distance;
    tw_scratch *scratch;
    bool least_scratch; /* the plan is given scratch of just the size that it asks for */
} setup;

typedef struct {
    setup setup;
    tw_fft_desc desc;
    tw_fft *fft;
    int first_rank, ranks; /* of this process */
    tw_device *devices[MAX_LOCAL_RANKS];
} fixture;

fixture fixture_open(setup s);
void fixture_close(fixture *f);

/* A team of the job's processes, to which this one brings a rank for each digit of `devices`. */
tw_team *open_team(const char *devices, tw_route route);

/* The description that a problem string gives, on a team or else on device 0. */
tw_fft_desc describe_problem(const char *text, tw_team *team);

#endif
