/* What one rank sends to another, as the MPI peers see it: a parcel for each periodic image in
 * which their boxes meet. */
#ifndef BENCH_RESHAPE_PARCEL_H
#define BENCH_RESHAPE_PARCEL_H

#include "reshape/job.h"

enum { MOST_PARCELS = 81 }; /* three images on each axis */

typedef struct {
    int64_t count, stride[2];
} parcel_loop;

/* Contiguous pieces, and loops over them from the source's innermost. All is in bytes, by side. */
typedef struct {
    int64_t offset[2], piece, bytes;
    parcel_loop loops[TW_MAX_NDIM];
} parcel;

/* Returns their number. Points that are already in place are left out. */
int parcels_between(const reshape_job *job, int sender, int receiver, parcel *parcels);

/* The same parcel with one side packed, `offset` bytes into a buffer. */
parcel parcel_packed(parcel p, int side, int64_t offset);

/* Copies a parcel, or with `sum` adds its numbers. */
void parcel_move(const parcel *p, const tw_type *sum, const char *from, char *to);

#endif
