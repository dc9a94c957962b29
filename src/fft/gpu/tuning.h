/* The constants that the GPU's choices rest on, and the sizes that they are compared with. They
 * were measured on an H100, and are stated against the limits of whichever GPU runs. */
#ifndef TW_FFT_GPU_TUNING_H
#define TW_FFT_GPU_TUNING_H

#include "fft/gpu/config.h"

static const struct {
    /* The widths of a tile of columns, in bytes: the least, and the best for an array in L2, for
     * one in memory, and for one whose rows are not aligned. */
    int64_t narrowest, cache_line, burst_bytes, unaligned_bytes;

    /* Smaller tiles spend too long starting and stopping. */
    int64_t cached_tile, lines_tile, relay_tile;
    /* A relay's tile this large does best alone on its multiprocessor. */
    int64_t lone_tile;
    /* A plane this small is quick even with most of the GPU idle. */
    int64_t tiny_plane;

    /* Strides that are multiples of the first need sections, up to the last, where the sections
     * would thrash the TLB. See kernels/lines.c. */
    int64_t section_stride, sectioned_bytes;
    int64_t section_run;
    int sections;

    /* The part of a multiprocessor's memory that loads in flight need as L1. */
    double l1_share;

    /* In multiples of L2. Each half of it caches the other's lines, so data that moves between
     * multiprocessors has less than half. */
    double cached_share;  /* a smaller array stays there between passes */
    double relayed_share; /* what a relay may have in it */
    double plane_share;   /* the largest plane worth relaying */
    double kept_share;    /* the results that a pass leaves there for the next */
    double keeping_share; /* for a larger array that is not worth the registers */
    double early_share;   /* a larger array's pass is too long to gain by an early start */

    int64_t ring_bytes;

    /* The threads that hide a multiprocessor's latencies, by tw_type. */
    int busy_threads[2];
} tw_tuning = {
    .narrowest = 32,
    .cache_line = 128,
    .burst_bytes = 256,
    .unaligned_bytes = 512,
    .cached_tile = 8 * TW_KIB,
    .lines_tile = 32 * TW_KIB,
    .relay_tile = 44 * TW_KIB,
    .lone_tile = 80 * TW_KIB,
    .tiny_plane = 32 * TW_KIB,
    .section_stride = 8 * TW_KIB,
    .sectioned_bytes = 7 * TW_MIB,
    .section_run = TW_KIB,
    .sections = 32,
    .l1_share = 0.14,
    .cached_share = 0.7,
    .relayed_share = 0.40,
    .plane_share = 0.34,
    .kept_share = 0.32,
    .keeping_share = 12,
    .early_share = 6,
    .ring_bytes = 31 * TW_MIB,
    .busy_threads = {[TW_F32] = 512, [TW_F64] = 256},
};

enum { TW_SHARED_PER_BLOCK_OVERHEAD = 1024 };

static inline const tw_gpu_limits *tw_gpu_of(const tw_target *target)
{
    return &target->device->gpu;
}

static inline int64_t tw_share_of_l2(const tw_target *target, double share)
{
    return (int64_t)((double)tw_gpu_of(target)->l2_bytes * share);
}

/* The shared memory of each of some blocks, if L1 is to keep its share. */
static inline int64_t tw_comfortable_room(const tw_target *target, int occupancy)
{
    const double room =
        (double)tw_gpu_of(target)->shared_per_multiprocessor * (1 - tw_tuning.l1_share);
    return tw_min((int64_t)room / occupancy - TW_SHARED_PER_BLOCK_OVERHEAD,
                  tw_gpu_of(target)->shared_per_block);
}

static inline int64_t tw_line_bytes(const tw_target *target, const tw_step *step)
{
    return step->n * tw_complex_size(target->type);
}

static inline int64_t tw_array_bytes(const tw_target *target, const tw_step *step)
{
    return tw_step_lines(step) * tw_line_bytes(target, step);
}

static inline bool tw_stays_in_l2(const tw_target *target, const tw_step *step)
{
    return tw_array_bytes(target, step) <= tw_share_of_l2(target, tw_tuning.cached_share);
}

/* How much of a step's results to leave in L2 for the next pass. */
static inline int64_t tw_bytes_to_keep(const tw_target *target, const tw_step *step)
{
    const bool worthwhile =
        tw_array_bytes(target, step) <= tw_share_of_l2(target, tw_tuning.keeping_share);
    const bool alone = step->src.buffer != TW_BUFFER_WINDOW && step->dst.buffer != TW_BUFFER_PEERS;
    return worthwhile && alone ? tw_share_of_l2(target, tw_tuning.kept_share) : 0;
}

static inline bool tw_has_columns(const tw_step *step)
{
    return tw_lies_across(step, &step->src) || tw_lies_across(step, &step->dst);
}

static inline int64_t tw_shared_bytes(const tw_target *target, const tw_pass *pass,
                                      const tw_gpu_choice *choice)
{
    return tw_gpu_sketch(target, pass, choice).grid.shared_bytes;
}

#endif
