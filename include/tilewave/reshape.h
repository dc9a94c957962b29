/* Boxes, the parts of a distributed array that ranks hold, and moving an array between them. */
#ifndef TILEWAVE_RESHAPE_H
#define TILEWAVE_RESHAPE_H

#include <tilewave/comm.h>

#define TW_MAX_NDIM 4

/* The points with lower[d] <= i[d] < upper[d] on each axis d. Point i is element
 * sum((i[d] - lower[d]) * stride[d]) of the rank's buffer. Axes past the array's last have
 * lower 0, upper 1 and stride 1, so loops written for three axes serve one and two as well. */
typedef struct tw_box {
    int64_t lower[TW_MAX_NDIM];
    int64_t upper[TW_MAX_NDIM];
    int64_t stride[TW_MAX_NDIM];
} tw_box;

/* The number of points in a box, without any padding. It counts all TW_MAX_NDIM axes. */
TW_API int64_t tw_box_points(tw_box box);

/* One rank's dense, row-major box, when axis d is cut into parts[d] nearly equal runs and the ranks
 * are numbered in row-major order. A 0 leaves the number to the library: {0, 1, 1} gives slabs,
 * {0, 0, 1} pencils, and {0, 0, 0} or NULL bricks. The parts must multiply to `ranks`. */
TW_API tw_status tw_box_split(int ndim, const int64_t shape[], const int parts[], int ranks,
                              int rank, tw_box *box);

/* Scratch that plans of one team can share, transforms and reshapes alike. The library orders all
 * the runs that use it, even on different streams. */
typedef struct tw_scratch tw_scratch;

typedef struct tw_scratch_desc {
    tw_team *team;     /* NULL: one rank */
    tw_device *device; /* where that one rank runs; NULL: the CPU */
    int64_t bytes;     /* for each rank of this process */
    /* NULL: the library allocates them. Otherwise the caller's memory for each of those ranks,
     * aligned to 256 bytes, which must outlive the scratch. Other devices and processes cannot
     * reach such memory, so the team must be on one device of one process, and not staged. */
    void *const *memory;
} tw_scratch_desc;

/* Collective; the sizes may differ. The team or device must outlive the scratch. */
TW_API tw_status tw_scratch_create(const tw_scratch_desc *desc, tw_scratch **scratch);

/* Destroys scratch, after the plans that use it. It is not collective. Accepts NULL. */
TW_API void tw_scratch_destroy(tw_scratch *scratch);

/* The most bytes in the array of a reshape, and in one rank's buffer. */
#define TW_RESHAPE_MAX_BYTES ((int64_t)1 << 52)

typedef struct tw_reshape tw_reshape;

typedef struct tw_reshape_desc {
    tw_team *team;     /* NULL: one rank */
    tw_device *device; /* where that one rank runs; NULL: the CPU. A team brings its own devices */
    int ndim;
    int64_t shape[TW_MAX_NDIM];
    int64_t element_size; /* in bytes */

    /* A box on each side for each rank of this process. Strides that are all 0 mean a dense,
     * row-major box; others may pad the axes and put them in any order. The sources cover the array
     * exactly once. The destinations may overlap, and leave parts out. */
    const tw_box *from, *to;
    /* On a periodic axis a box may reach up to one period past each end. */
    bool periodic[TW_MAX_NDIM];

    /* Sources may overlap too, and each point becomes the sum of its copies, added in an order that
     * depends only on the boxes. An element is then one or more numbers of `type`. */
    bool sum;
    tw_type type;

    int threads; /* CPU threads; 0: OMP_NUM_THREADS, or else this process's share of cores */

    /* If not NULL, each destination buffer is always `offset` bytes into its rank's part of this
     * window, and peers store straight into it. That saves a copy and the scratch, except in a sum
     * and from staged peers. */
    tw_window *window;
    int64_t offset;

    tw_scratch
        *scratch; /* of at least tw_reshape_scratch_needed bytes; NULL: the plan has its own */
} tw_reshape_desc;

/* Collective: apart from the boxes, `offset` and `threads`, every process passes the same
 * description. The boxes are copied. The team or device, and any window or scratch, must outlive
 * the plan. */
TW_API tw_status tw_reshape_create(const tw_reshape_desc *desc, tw_reshape **reshape);

/* As tw_fft_scratch_needed. */
TW_API tw_status tw_reshape_scratch_needed(const tw_reshape_desc *desc, int64_t *bytes);

/* Waits and destroys, as tw_fft_destroy does. It is not collective. Accepts NULL. */
TW_API void tw_reshape_destroy(tw_reshape *reshape);

/* The memory that the plan holds for this process's first rank. */
TW_API int64_t tw_reshape_scratch_bytes(const tw_reshape *reshape);

/* Enqueues a reshape, under the rules for a run of tw_fft_forward. Each buffer points to its box's
 * lower corner, and may be NULL if the box is empty. On a GPU it is aligned to the largest power of
 * two, up to 16, that divides the element's size; in a sum, on any device, to one number.
 *
 * The buffers may overlap only for ghost cells in place: a copy's source box, or a sum's
 * destination box, lies inside the other, and its points have the same addresses on both sides. The
 * destinations of such a sum must not overlap or wrap. */
TW_API tw_status tw_reshape_run(tw_reshape *reshape, const void *from, void *to, tw_stream stream);

/* The same for a process that holds several ranks, with a buffer for each. */
TW_API tw_status tw_reshape_run_all(tw_reshape *reshape, void *const from[], void *const to[],
                                    tw_stream stream);

#endif
