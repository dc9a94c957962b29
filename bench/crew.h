/* The ranks of a case: one in each process of the rig's world, or else all on its device. */
#ifndef BENCH_CREW_H
#define BENCH_CREW_H

#include "rig.h"

typedef struct {
    rig *rig;
    tw_team *team;
    int first, ranks; /* of this process */
    int threads;      /* for each of them */
} crew;

/* 0 threads mean all for a single rank, and else one each. Close the crew even if this fails. */
bool crew_open(crew *c, rig *r, int ranks, int threads);
void crew_close(crew *c);

/* The least time in which the slowest process could do its share of the work. Collective. */
bool crew_floor(const crew *c, tw_type type, double bytes, double flops, double *ms);

#endif
