/* Running a plan: check the caller's buffers, then enqueue each leg for each local rank. */
#include "fft/fft.h"

static tw_status check_buffer(const tw_program *program, const char *role, const char *buffer,
                              int64_t bytes)
{
    tw_device *device = program->target.device;
    const int64_t alignment = tw_device_is_gpu(device) ? tw_complex_size(program->target.type)
                                                       : tw_real_size(program->target.type);
    return bytes == 0 ? TW_OK : tw_check_buffer(device, role, buffer, alignment);
}

static tw_status check_buffers(const tw_fft *fft, int local, bool inverse, const char *from,
                               const char *to)
{
    const tw_program *program = &fft->programs[local];
    const tw_fft_part part = tw_problem_part(&fft->problem, program->rank);
    const int64_t from_bytes = inverse ? part.output_bytes : part.input_bytes;
    const int64_t to_bytes = inverse ? part.input_bytes : part.output_bytes;
    if (fft->problem.in_place) {
        /* A rank that is empty on one side may pass NULL there. */
        const int64_t read = inverse ? part.output_distance : part.input_distance;
        const int64_t written = inverse ? part.input_distance : part.output_distance;
        if (read > 0)
            TW_TRY(check_buffer(program, "source", from, from_bytes));
        if (written > 0 && (read == 0 || to != from))
            TW_TRY(check_buffer(program, "destination", to, to_bytes));
        if (read > 0 && written > 0 && from != to)
            return tw_fail(TW_ERR_ARGUMENT, "the plan is in place, but the two buffers differ");
        return TW_OK;
    }
    TW_TRY(check_buffer(program, "source", from, from_bytes));
    TW_TRY(check_buffer(program, "destination", to, to_bytes));
    if (tw_buffers_overlap(from, from_bytes, to, to_bytes))
        return tw_fail(TW_ERR_ARGUMENT, "the buffers overlap, but the plan is out of place");
    return TW_OK;
}

typedef struct {
    bool inverse;
    void *const *from, *const *to;
    int count; /* of buffers on each side; 0 for one for each local rank */
    tw_stream stream;
} request;

static tw_status check_request(const tw_fft *fft, const request *run)
{
    const int count = fft->team->local_count;
    if (!run->from || !run->to)
        return tw_fail(TW_ERR_ARGUMENT, "a list of buffers is NULL");
    if (run->count && run->count != count)
        return tw_fail(TW_ERR_ARGUMENT, "this process holds %d ranks: use tw_fft_%s_all", count,
                       run->inverse ? "inverse" : "forward");
    for (int local = 0; local < count; local++) {
        const tw_status status =
            check_buffers(fft, local, run->inverse, run->from[local], run->to[local]);
        if (status != TW_OK && count > 1)
            tw_set_error("%s (entry %d of the list)", tw_last_error(), local);
        TW_TRY(status);
    }
    return TW_OK;
}

/* The axis that the exchange splits. */
static int split_axis(const request *run)
{
    return run->inverse ? 0 : 1;
}

static tw_status enqueue_leg(const tw_fft *fft, const request *run, int leg)
{
    bool after_peer[TW_MAX_RANKS] = {false}; /* by lane */
    for (int local = 0; local < fft->team->local_count; local++) {
        const int lane = fft->team->locals[local].lane;
        char *buffers[TW_BUFFERS] = {[TW_BUFFER_FROM] = run->from[local],
                                     [TW_BUFFER_TO] = run->to[local],
                                     [TW_BUFFER_WORK] = fft->memory[lane]};
        if (fft->problem.in_place && leg == 0)
            buffers[TW_BUFFER_TO] = run->from[local];
        tw_stream stream = run->stream;
        if (fft->exchange) {
            buffers[TW_BUFFER_WINDOW] = tw_exchange_window(fft->exchange, local);
            buffers[TW_BUFFER_PEERS] = tw_exchange_table(fft->exchange, local, split_axis(run));
            stream = tw_exchange_stream(fft->exchange, local, stream);
        }
        TW_TRY(tw_program_run(&fft->programs[local], run->inverse, leg, buffers, stream,
                              &after_peer[lane]));
    }
    return TW_OK;
}

static tw_status enqueue_legs(const tw_fft *fft, const request *run)
{
    if (!fft->exchange)
        return enqueue_leg(fft, run, 1);
    TW_TRY(tw_exchange_begin(fft->exchange, split_axis(run), run->stream));
    TW_TRY(enqueue_leg(fft, run, 0));
    TW_TRY(tw_exchange_turn(fft->exchange, split_axis(run), run->stream));
    TW_TRY(enqueue_leg(fft, run, 1));
    return tw_exchange_end(fft->exchange, run->stream);
}

static tw_status enqueue(tw_fft *fft, const request *run)
{
    TW_TRY(check_request(fft, run));
    if (!fft->takes_turns)
        return enqueue_legs(fft, run);
    TW_TRY(tw_turn_begin(&fft->turns, run->stream));
    TW_TRY(enqueue_legs(fft, run));
    return tw_turn_end(&fft->turns, run->stream);
}

static tw_status transform(tw_fft *fft, request run)
{
    if (!fft)
        return tw_fail(TW_ERR_ARGUMENT, "the plan is NULL");
    TW_TRY(tw_team_status(fft->team));
    TW_TRY(tw_team_poison(fft->team, enqueue(fft, &run)));
    /* Without a stream the CPU has already done the work, and a peer may have failed meanwhile. */
    return tw_team_status(fft->team);
}

tw_status tw_fft_forward(tw_fft *fft, const void *from, void *to, tw_stream stream)
{
    return transform(fft, (request){false, &(void *){(void *)from}, &to, 1, stream});
}

tw_status tw_fft_inverse(tw_fft *fft, const void *from, void *to, tw_stream stream)
{
    return transform(fft, (request){true, &(void *){(void *)from}, &to, 1, stream});
}

tw_status tw_fft_forward_all(tw_fft *fft, void *const from[], void *const to[], tw_stream stream)
{
    return transform(fft, (request){false, from, to, 0, stream});
}

tw_status tw_fft_inverse_all(tw_fft *fft, void *const from[], void *const to[], tw_stream stream)
{
    return transform(fft, (request){true, from, to, 0, stream});
}
