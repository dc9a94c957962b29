/* Running a plan: check the caller's buffers, then enqueue each stop's leg for each local rank. */
#include "fft/fft.h"

/* The bytes from a rank's first point on a side to the end of its last. */
static int64_t bytes_of(const tw_fft *fft, int side, int local)
{
    return fft->problem.sides[side].bytes[fft->plan.team->rank + local];
}

static tw_status check_buffer(const tw_fft *fft, int side, int local, const char *role,
                              const void *buffer)
{
    tw_device *device = tw_team_device(fft->plan.team, local);
    const bool loose =
        !tw_device_is_gpu(device) || (side == TW_INPUT && tw_problem_is_loose(&fft->problem));
    const tw_type type = fft->problem.type;
    return bytes_of(fft, side, local) == 0
               ? TW_OK
               : tw_check_buffer(device, role, buffer,
                                 loose ? tw_real_size(type) : tw_complex_size(type));
}

static tw_status check_buffers(const tw_plan *plan, const tw_run *run, int local)
{
    const tw_fft *fft = (const tw_fft *)plan;
    const int read = run->inverse ? TW_OUTPUT : TW_INPUT, written = !read;
    const int64_t to_bytes = bytes_of(fft, written, local);
    const void *from = run->from[local], *to = run->to[local];
    const bool in_place = fft->problem.in_place,
               both = bytes_of(fft, read, local) > 0 && to_bytes > 0;
    TW_TRY(check_buffer(fft, read, local, "source", from));
    if (!in_place || !both || to != from)
        TW_TRY(check_buffer(fft, written, local, "destination", to));
    if (in_place && both && from != to)
        return tw_fail(TW_ERR_ARGUMENT, "the plan is in place, but the two buffers differ");
    for (int other = 0; other < plan->team->local_count; other++) {
        if (!in_place &&
            tw_buffers_overlap(run->from[other], bytes_of(fft, read, other), to, to_bytes))
            return tw_fail(TW_ERR_ARGUMENT, "the buffers overlap, but the plan is out of place");
        if (other != local && to_bytes > 0 && bytes_of(fft, written, other) > 0 &&
            run->to[other] == to)
            return tw_fail(TW_ERR_ARGUMENT, "two ranks have the same destination");
    }
    return TW_OK;
}

static tw_status enqueue_legs(const tw_fft *fft, const tw_run *run, int stop)
{
    const tw_team *team = fft->plan.team;
    bool after_peer[TW_MAX_RANKS]; /* by lane */
    for (int lane = 0; lane < team->lane_count; lane++)
        after_peer[lane] = false;
    for (int local = 0; local < team->local_count; local++) {
        const int lane = team->locals[local].lane;
        /* In place, a rank that is empty on one side may pass NULL there. */
        void *const buffers[TW_BUFFERS] = {
            [TW_BUFFER_FROM] = run->from[local],
            [TW_BUFFER_TO] = fft->problem.in_place && stop == 0 ? run->from[local] : run->to[local],
            [TW_BUFFER_WORK] = fft->memory[lane].address,
            [TW_BUFFER_WINDOW] = tw_window_memory(fft->plan.scratch->window, team->rank + local)};
        TW_TRY(tw_program_run(&fft->programs[local], run->inverse, stop, buffers,
                              tw_plan_stream(&fft->plan, run, local), &after_peer[lane]));
    }
    return TW_OK;
}

static tw_status enqueue(const tw_plan *plan, const tw_run *run)
{
    const tw_fft *fft = (const tw_fft *)plan;
    for (int stop = 0; stop < fft->itinerary.journeys->count; stop++) {
        if (stop > 0)
            TW_TRY(tw_plan_meet(plan, run, stop - 1));
        TW_TRY(enqueue_legs(fft, run, stop));
    }
    return TW_OK;
}

static tw_status transform(tw_fft *fft, tw_run run)
{
    static const tw_plan_ops ops = {check_buffers, enqueue};
    return tw_plan_run((tw_plan *)fft, &ops, &run);
}

tw_status tw_fft_forward(tw_fft *fft, const void *from, void *to, tw_stream stream)
{
    return transform(fft,
                     (tw_run){&(void *){(void *)from}, &to, "tw_fft_forward_all", false, stream});
}

tw_status tw_fft_inverse(tw_fft *fft, const void *from, void *to, tw_stream stream)
{
    return transform(fft,
                     (tw_run){&(void *){(void *)from}, &to, "tw_fft_inverse_all", true, stream});
}

tw_status tw_fft_forward_all(tw_fft *fft, void *const from[], void *const to[], tw_stream stream)
{
    return transform(fft, (tw_run){from, to, NULL, false, stream});
}

tw_status tw_fft_inverse_all(tw_fft *fft, void *const from[], void *const to[], tw_stream stream)
{
    return transform(fft, (tw_run){from, to, NULL, true, stream});
}
