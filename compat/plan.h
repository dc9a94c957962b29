/* What the layer knows about a handle.
 *
 * Every handle is a real one of cuFFT, which also hears each setting, because only a communicator
 * shows that a plan is distributed and it may come last.
 *
 * A tw_fft is in place or not, and its forward transform starts from one side. A cuFFTMp plan
 * learns both only when it runs. So it holds a tw_fft for each way in which it may be run, all on
 * one scratch and all made beforehand: a run never plans, and a graph can capture the first. */
#ifndef TW_MP_PLAN_H
#define TW_MP_PLAN_H

#include <tilewave/fft.h>

#include "scratch.h"

/* The two formats of a plan: X slabs and Y slabs, or the program's input and output boxes. */
typedef enum { TW_MP_INPUT, TW_MP_OUTPUT } tw_mp_side;

typedef struct {
    tw_reshape *reshape;
    tw_mp_scratch *scratch;
} tw_mp_converter;

typedef struct {
    int ndim; /* 0 for slabs */
    tw_box boxes[2];
} tw_mp_distribution;

/* All zero until the plan is made. */
typedef struct {
    cufftType type;
    tw_fft_desc desc; /* what the variants have in common */
    tw_box boxes[2];
    int64_t scratch_bytes;
    tw_mp_scratch *scratch; /* NULL, like the variants, until there is a work area */
    tw_fft *variants[2][2]; /* by the side that the forward transform reads, then by in place */
    tw_mp_converter converters[2]; /* for cufftXtMemcpy, by the side read; made on first use */
} tw_mp_transform;

typedef struct tw_mp_plan {
    cufftHandle handle;
    struct tw_mp_plan *next;
    tw_mp_group *group; /* NULL: the plan is cuFFT's */
    cudaStream_t stream;
    bool wants_work_area;
    tw_mp_distribution distribution;
    cufftXtSubFormat raw_format; /* that raw pointers hold going forward, or UNDEFINED */
    tw_mp_transform transform;
} tw_mp_plan;

static inline tw_mp_side tw_mp_other_side(tw_mp_side side)
{
    return side == TW_MP_INPUT ? TW_MP_OUTPUT : TW_MP_INPUT;
}

/* handle.c */

/* The plan of a handle, or NULL if it is not distributed. */
tw_mp_plan *tw_mp_distributed(cufftHandle handle);

/* The most scratch that any plan of the group needs, of those that await a work area. */
int64_t tw_mp_awaited_scratch(const tw_mp_group *group);

/* Fail unless the plan is still to be made; is made; is made and has its scratch. */
cufftResult tw_mp_check_unmade(const tw_mp_plan *plan);
cufftResult tw_mp_check_made(const tw_mp_plan *plan);
cufftResult tw_mp_check_ready(const tw_mp_plan *plan);

/* format.c */

cufftXtSubFormat tw_mp_format(const tw_mp_plan *plan, tw_mp_side side);
cufftResult tw_mp_side_of(const tw_mp_plan *plan, int format, tw_mp_side *side);

/* Sets the transform's boxes, from its description and the plan's distribution. */
cufftResult tw_mp_lay_out(tw_mp_plan *plan);

/* One side's memory, as copies see it. */
typedef struct {
    tw_box box;
    int64_t shape[3];
    int64_t element_size;
} tw_mp_view;

tw_mp_view tw_mp_view_of(const tw_mp_plan *plan, tw_mp_side side);

/* The bytes from a side's first point to its last; and to the end of the padding after that. */
int64_t tw_mp_data_bytes(const tw_mp_plan *plan, tw_mp_side side);
int64_t tw_mp_buffer_bytes(const tw_mp_plan *plan, tw_mp_side side);

/* make.c */

/* Waits for the plan's runs, and leaves it with only its settings. */
void tw_mp_unmake(tw_mp_plan *plan);

/* Makes the variants again, for another raw format. Collective. */
cufftResult tw_mp_remake(tw_mp_plan *plan);

/* descriptor.c */

/* Checks that a descriptor has one of the plan's formats and room for both. */
cufftResult tw_mp_descriptor_side(const tw_mp_plan *plan, const cudaLibXtDesc *descriptor,
                                  tw_mp_side *side);

#endif
