/* Running a reshape: check the caller's buffers, then send, turn and receive. */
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

static tw_status check_buffers(const tw_reshape *reshape, int local, void *const from[],
                               const char *to)
{
    const int first = reshape->team->rank;
    const tw_mover_desc *desc = &reshape->locals[local].sends.desc;
    const int64_t alignment = desc->adds || tw_device_is_gpu(desc->device) ? desc->word_size : 1;
    const int64_t *from_bytes = &reshape->from.bytes[first],
                  to_bytes = reshape->to.bytes[first + local];
    if (from_bytes[local] > 0)
        TW_TRY(tw_check_buffer(desc->device, "source", from[local], alignment));
    if (to_bytes > 0)
        TW_TRY(tw_check_buffer(desc->device, "destination", to, alignment));
    for (int other = 0; other < reshape->team->local_count; other++) {
        if (tw_buffers_overlap(from[other], from_bytes[other], to, to_bytes) &&
            (other != local || !is_in_place(reshape, first + local, from[local], to)))
            return tw_fail(
                TW_ERR_ARGUMENT,
                "the destination overlaps rank %d's source, and not as ghost cells in place do",
                first + other);
    }
    return TW_OK;
}

static tw_status receive(const tw_reshape *reshape, int local, void *const from[], void *to,
                         tw_stream caller)
{
    const tw_reshape_rank *own = &reshape->locals[local];
    for (int sender = 0; sender < reshape->team->size; sender++) {
        const int64_t offset = own->deliveries[sender],
                      bytes = own->deliveries[sender + 1] - offset;
        TW_TRY(tw_channel_collect(&reshape->channel, local, sender,
                                  (tw_delivery){offset, bytes, 1, bytes}, caller));
    }
    return tw_mover_run(&own->receives, from, to,
                        tw_channel_stream(&reshape->channel, local, caller));
}

static tw_status enqueue(tw_reshape *reshape, void *const from[], void *const to[], bool single,
                         tw_stream stream)
{
    const tw_channel *channel = &reshape->channel;
    const int count = reshape->team->local_count;
    if (!from || !to)
        return tw_fail(TW_ERR_ARGUMENT, "a list of buffers is NULL");
    if (single && count > 1)
        return tw_fail(TW_ERR_ARGUMENT, "this process holds %d ranks: use tw_reshape_run_all",
                       count);
    for (int local = 0; local < count; local++) {
        const tw_status status = check_buffers(reshape, local, from, to[local]);
        if (status != TW_OK && count > 1)
            tw_set_error("%s (entry %d of the list)", tw_last_error(), local);
        TW_TRY(status);
    }
    TW_TRY(tw_turn_begin(&reshape->turns, stream));
    TW_TRY(tw_channel_begin(channel, 0, stream));
    for (int local = 0; local < count; local++)
        TW_TRY(tw_mover_run(&reshape->locals[local].sends, from, NULL,
                            tw_channel_stream(channel, local, stream)));
    TW_TRY(tw_channel_turn(channel, stream));
    for (int local = 0; local < count; local++)
        TW_TRY(receive(reshape, local, from, to[local], stream));
    TW_TRY(tw_channel_end(channel, stream));
    return tw_turn_end(&reshape->turns, stream);
}

static tw_status run(tw_reshape *reshape, void *const from[], void *const to[], bool single,
                     tw_stream stream)
{
    if (!reshape)
        return tw_fail(TW_ERR_ARGUMENT, "the plan is NULL");
    TW_TRY(tw_team_status(reshape->team));
    TW_TRY(tw_team_poison(reshape->team, enqueue(reshape, from, to, single, stream)));
    return tw_team_status(reshape->team);
}

tw_status tw_reshape_run(tw_reshape *reshape, const void *from, void *to, tw_stream stream)
{
    return run(reshape, &(void *){(void *)from}, &to, true, stream);
}

tw_status tw_reshape_run_all(tw_reshape *reshape, void *const from[], void *const to[],
                             tw_stream stream)
{
    return run(reshape, from, to, false, stream);
}
