/* The two usual ways to reshape with MPI: MPI_Alltoallw on derived datatypes, and MPI_Alltoallv
 * between a pack and an unpack. Datatypes and buffers are made once, off the clock. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpi.h>

#include "failure.h"
#include "reshape/parcel.h"

/* What this rank sends, or receives. The arrays are by peer. */
typedef struct {
    char *array;
    int counts[TW_MAX_RANKS], displacements[TW_MAX_RANKS];
    MPI_Datatype types[TW_MAX_RANKS];
    int type_count;

    void *packed;
    int64_t packed_bytes;
    parcel *parcels; /* between the array and `packed` */
    int parcel_count;
} traffic;

typedef struct {
    const reshape_job *job;
    int rank;
    traffic sides[2];
} peer_plan;

static void peer_name(const reshape_job *job, char *text, size_t size)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(version, &length);
    snprintf(text, size, "%s, %.*s",
             job->peer == PEER_ALLTOALLW ? "MPI_Alltoallw" : "packed MPI_Alltoallv",
             (int)strcspn(version, ",\n"), version);
}

/* Both sides list the pieces in the source's order, which is the faster. */
static MPI_Datatype type_of(const parcel *p, int side)
{
    MPI_Datatype type;
    MPI_Type_contiguous((int)p->piece, MPI_BYTE, &type);
    for (const parcel_loop *loop = p->loops; loop < p->loops + TW_MAX_NDIM; loop++) {
        MPI_Datatype inner = type;
        if (loop->count == 1)
            continue;
        MPI_Type_create_hvector((int)loop->count, 1, loop->stride[side], inner, &type);
        MPI_Type_free(&inner);
    }
    return type;
}

static void add_type(traffic *t, int side, const parcel *parcels, int count)
{
    int ones[MOST_PARCELS] = {0};
    MPI_Aint offsets[MOST_PARCELS] = {0};
    MPI_Datatype types[MOST_PARCELS] = {0};
    for (int i = 0; i < count; i++) {
        ones[i] = 1;
        offsets[i] = parcels[i].offset[side];
        types[i] = type_of(&parcels[i], side);
    }
    const int peer = t->type_count++;
    t->counts[peer] = count > 0;
    MPI_Type_create_struct(count, ones, offsets, types, &t->types[peer]);
    MPI_Type_commit(&t->types[peer]);
    for (int i = 0; i < count; i++)
        MPI_Type_free(&types[i]);
}

static bool plan_side(peer_plan *p, int side)
{
    const reshape_job *job = p->job;
    traffic *t = &p->sides[side];
    if (tw_box_points(job->boxes[ghosted_side(job)][0]) * job->desc.element_size > INT_MAX / 2)
        return fail("the array is too large for MPI's counts");
    if (!(t->parcels = calloc((size_t)job->ranks * MOST_PARCELS, sizeof *t->parcels)))
        return fail("out of memory");
    for (int peer = 0; peer < job->ranks; peer++) {
        parcel *own = &t->parcels[t->parcel_count];
        const int count = side == FROM ? parcels_between(job, p->rank, peer, own)
                                       : parcels_between(job, peer, p->rank, own);
        if (job->peer == PEER_ALLTOALLW) {
            add_type(t, side, own, count);
            continue;
        }
        t->displacements[peer] = (int)t->packed_bytes;
        for (int i = 0; i < count; i++) {
            own[i] = parcel_packed(own[i], !side, t->packed_bytes);
            t->packed_bytes += own[i].bytes;
        }
        t->counts[peer] = (int)t->packed_bytes - t->displacements[peer];
        t->parcel_count += count;
    }
    return succeeded(tw_alloc(NULL, t->packed_bytes, &t->packed));
}

static bool peer_create(const reshape_job *job, char *from, char *to, void **plan)
{
    peer_plan *p = *plan = calloc(1, sizeof *p);
    if (!p)
        return fail("out of memory");
    p->job = job;
    p->sides[FROM].array = from;
    p->sides[TO].array = to;
    MPI_Comm_rank(MPI_COMM_WORLD, &p->rank);
    return plan_side(p, FROM) && plan_side(p, TO);
}

static void run_packed(const peer_plan *p)
{
    const tw_reshape_desc *desc = &p->job->desc;
    const traffic *out = &p->sides[FROM], *in = &p->sides[TO];
    for (int i = 0; i < out->parcel_count; i++)
        parcel_move(&out->parcels[i], NULL, out->array, out->packed);
    MPI_Alltoallv(out->packed, out->counts, out->displacements, MPI_BYTE, in->packed, in->counts,
                  in->displacements, MPI_BYTE, MPI_COMM_WORLD);
    if (desc->sum && !p->job->in_place && in->array)
        memset(in->array, 0,
               (size_t)(tw_box_points(p->job->boxes[TO][p->rank]) * desc->element_size));
    for (int i = 0; i < in->parcel_count; i++)
        parcel_move(&in->parcels[i], desc->sum ? &desc->type : NULL, in->packed, in->array);
}

static bool peer_run(void *plan)
{
    const peer_plan *p = plan;
    const traffic *out = &p->sides[FROM], *in = &p->sides[TO];
    if (p->job->peer == PEER_ALLTOALLW)
        MPI_Alltoallw(out->array, out->counts, out->displacements, out->types, in->array,
                      in->counts, in->displacements, in->types, MPI_COMM_WORLD);
    else
        run_packed(p);
    return true;
}

static void peer_destroy(void *plan)
{
    peer_plan *p = plan;
    for (traffic *t = p->sides; t < p->sides + 2; t++) {
        for (int i = 0; i < t->type_count; i++)
            MPI_Type_free(&t->types[i]);
        tw_free(NULL, t->packed);
        free(t->parcels);
    }
    free(p);
}

const reshape_peer mpi_peer = {
    .create = peer_create, .run = peer_run, .destroy = peer_destroy, .name = peer_name};
