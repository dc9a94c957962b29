/* Running a reshape: check the caller's buffers, then send, meet and receive. */
#include "reshape/reshape.h"

/* Whether `inner` lies inside `outer`, with each point at the same address in both buffers. */
static bool is_nested(const tw_box *inner, const char *inner_buffer, const tw_box *outer,
                      const char *outer_buffer, int64_t element_size)
{
    if (!tw_box_contains(outer, inner))
        return false;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        if (inner->stride[d] != 0 && inner->stride[d] != outer->stride[d])
            return false;
    }
    return inner_buffer == outer_buffer + tw_box_offset(outer, inner->lower) * element_size;
}

static bool is_in_place(const tw_reshape *reshape, int rank, const char *from, const char *to)
{
    const tw_box *source = &reshape->from.boxes[rank], *destination = &reshape->to.boxes[rank];
    const int64_t size = reshape->array.element_size;
    return reshape->allows_in_place &&
           (reshape->sum ? is_nested(destination, to, source, from, size)
                         : is_nested(source, from, destination, to, size));
}

static tw_status check_buffers(const tw_plan *plan, const tw_run *run, int local)
{
    const tw_reshape *reshape = (const tw_reshape *)plan;
    const int first = plan->team->rank, rank = first + local;
    const tw_mover_desc *desc = &reshape->locals[local].sends.desc;
    const int64_t alignment = desc->adds || tw_device_is_gpu(desc->device) ? desc->word_size : 1;
    const int64_t *from_bytes = &reshape->from.bytes[first], to_bytes = reshape->to.bytes[rank];
    const char *to = run->to[local];
    if (from_bytes[local] > 0)
        TW_TRY(tw_check_buffer(desc->device, "source", run->from[local], alignment));
    if (to_bytes > 0)
        TW_TRY(tw_check_buffer(desc->device, "destination", to, alignment));
    if (to_bytes > 0 && reshape->window &&
        to != (char *)tw_window_memory(reshape->window, rank) + reshape->offsets[rank])
        return tw_fail(TW_ERR_ARGUMENT,
                       "the destination is not the place in the window that the plan was given");
    for (int other = 0; other < plan->team->local_count; other++) {
        if (tw_buffers_overlap(run->from[other], from_bytes[other], to, to_bytes) &&
            (other != local || !is_in_place(reshape, rank, run->from[local], to)))
            return tw_fail(
                TW_ERR_ARGUMENT,
                "the destination overlaps rank %d's source, and not as ghost cells in place do",
                first + other);
    }
    return TW_OK;
}

static tw_status enqueue(const tw_plan *plan, const tw_run *run)
{
    const tw_reshape *reshape = (const tw_reshape *)plan;
    int meetings = 0;
    /* A peer's earlier work may still be using its destination. */
    if (tw_reshape_is_direct(reshape))
        TW_TRY(tw_plan_meet(plan, run, meetings++));
    for (int local = 0; local < plan->team->local_count; local++)
        TW_TRY(tw_mover_run(&reshape->locals[local].sends, run->from, NULL,
                            tw_plan_stream(plan, run, local)));
    TW_TRY(tw_plan_meet(plan, run, meetings));
    for (int local = 0; local < plan->team->local_count; local++)
        TW_TRY(tw_mover_run(&reshape->locals[local].receives, run->from, run->to[local],
                            tw_plan_stream(plan, run, local)));
    return TW_OK;
}

static const tw_plan_ops ops = {check_buffers, enqueue};

tw_status tw_reshape_run(tw_reshape *reshape, const void *from, void *to, tw_stream stream)
{
    const tw_run run = {&(void *){(void *)from}, &to, "tw_reshape_run_all", .stream = stream};
    return tw_plan_run((tw_plan *)reshape, &ops, &run);
}

tw_status tw_reshape_run_all(tw_reshape *reshape, void *const from[], void *const to[],
                             tw_stream stream)
{
    return tw_plan_run((tw_plan *)reshape, &ops, &(tw_run){from, to, .stream = stream});
}
