/* A reshape to time, and what a peer needs to stand against it. */
#ifndef BENCH_RESHAPE_JOB_H
#define BENCH_RESHAPE_JOB_H

#include "boxes.h"
#include "crew.h"

enum { FROM, TO };

enum { PEER_COPY, PEER_ALLTOALLW, PEER_ALLTOALLV };

typedef struct {
    tw_reshape_desc desc; /* without its team, boxes or window */
    int ranks, peer;
    bool processes, into_window, in_place;
    tw_box boxes[2][TW_MAX_RANKS]; /* by side, then by rank of the team */
} reshape_job;

/* Reads a case's arguments, whose defaults depend on the device. */
bool reshape_parse(const char *arguments, bool gpu, reshape_job *job);

/* The side that has the ghost cells, if there are any. In place it holds the other side too. */
static inline int ghosted_side(const reshape_job *job)
{
    return job->desc.sum ? FROM : TO;
}

/* Writes what a rank's box holds on one side, on the host. */
void reshape_oracle(const reshape_job *job, int side, int rank, char *corner);

/* A peer moves one rank's share between the buffers that it is made for. Collective. */
typedef struct {
    /* `destroy` is called whenever `*plan` was set. */
    bool (*create)(const reshape_job *job, char *from, char *to, void **plan);
    bool (*run)(void *plan);
    void (*destroy)(void *plan);
    void (*name)(const reshape_job *job, char *text, size_t size);
} reshape_peer;

extern const reshape_peer mpi_peer;

#endif
