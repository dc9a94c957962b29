#include "reshape/plan.h"

#include "core/size.h"
#include "runtime/cpu/cpu.h"

tw_status tw_plan_check_window(const tw_plan *plan, const char *role, const tw_window *window)
{
    const uint64_t mine = window ? window->name : 0;
    uint64_t first = mine;
    TW_TRY(tw_team_broadcast(plan->team, 0, &first, sizeof first, NULL));
    tw_status status = TW_OK;
    if (window && !tw_team_is_like(window->team, plan->team))
        status = tw_fail(TW_ERR_ARGUMENT, "the %s belongs to another team or device", role);
    else if (mine != first)
        status = tw_fail(TW_ERR_MISMATCH, "the ranks disagree: rank 0 differs in the %s", role);
    return tw_team_agree(plan->team, status, NULL);
}

tw_status tw_plan_open(tw_team *team, tw_device *device, tw_scratch *given, tw_plan *plan)
{
    *plan = (tw_plan){.shares = given != NULL, .meets = true, .takes_turns = true};
    TW_TRY(tw_team_hold_or_create(team, device, &plan->team));
    plan->name = tw_team_new_name(plan->team);
    TW_TRY(tw_plan_check_window(plan, "scratch", given ? given->window : NULL));
    if (given)
        given->holders++;
    plan->scratch = given;
    return TW_OK;
}

void tw_plan_wait(tw_plan *plan)
{
    if (plan->scratch)
        tw_turns_wait(&plan->scratch->turns);
}

void tw_plan_close(tw_plan *plan)
{
    tw_scratch_destroy(plan->scratch);
    tw_team_destroy(plan->team);
}

tw_status tw_plan_reserve(tw_plan *plan, const int64_t *bytes)
{
    if (!plan->shares)
        return tw_scratch_make(plan->team, bytes, NULL, &plan->scratch);
    const int64_t *given = &plan->scratch->window->bytes[plan->team->rank];
    tw_status status = TW_OK;
    for (int local = 0; local < plan->team->local_count; local++) {
        if (given[local] < bytes[local])
            status = tw_fail(TW_ERR_ARGUMENT, "the scratch has %lld bytes, and the plan needs %lld",
                             (long long)given[local], (long long)bytes[local]);
    }
    return tw_team_agree(plan->team, status, NULL);
}

int tw_plan_threads(const tw_plan *plan, int asked)
{
    return asked ? asked : tw_cpu_threads(plan->team->core_sharers * plan->team->lane_count);
}

static tw_status check_run(const tw_plan *plan, const tw_plan_ops *ops, const tw_run *run)
{
    const int count = plan->team->local_count;
    if (!run->from || !run->to)
        return tw_fail(TW_ERR_ARGUMENT, "a list of buffers is NULL");
    if (run->single && count > 1)
        return tw_fail(TW_ERR_ARGUMENT, "this process holds %d ranks: use %s", count, run->single);
    for (int local = 0; local < count; local++) {
        const tw_status status = ops->check(plan, run, local);
        if (status != TW_OK && count > 1)
            tw_set_error("%s (entry %d of the list)", tw_last_error(), local);
        TW_TRY(status);
    }
    return TW_OK;
}

static tw_status shake_hands(const tw_plan *plan, const tw_run *run, tw_handshake_step step)
{
    return plan->meets || plan->shares
               ? tw_handshake_enqueue(&plan->scratch->handshake, step, run->stream)
               : TW_OK;
}

static tw_status enqueue(const tw_plan *plan, const tw_plan_ops *ops, const tw_run *run)
{
    tw_team *team = plan->team;
    tw_scratch *scratch = plan->scratch;
    TW_TRY(check_run(plan, ops, run));
    /* Nobody can count a graph's replays. */
    if (team->order.ring && team->lanes[0]->ops->stream_capture(team->lanes[0], run->stream))
        team->order.ring = NULL;
    TW_TRY(tw_team_enter(team, plan->name << 2 | (uint64_t)(1 + run->inverse)));
    if (plan->takes_turns)
        TW_TRY(tw_turn_begin(&scratch->turns, run->stream));
    TW_TRY(shake_hands(plan, run, TW_HANDSHAKE_CLAIM));
    TW_TRY(tw_lanes_fork(&scratch->lanes, run->stream));
    TW_TRY(ops->enqueue(plan, run));
    /* Other plans' peers store into shared scratch, and may drain a claim only after a meeting. */
    if (plan->shares && !plan->meets)
        TW_TRY(tw_plan_meet(plan, run, 0));
    TW_TRY(tw_lanes_join(&scratch->lanes, run->stream));
    TW_TRY(shake_hands(plan, run, TW_HANDSHAKE_DRAIN));
    return plan->takes_turns ? tw_turn_end(&scratch->turns, run->stream) : TW_OK;
}

tw_status tw_plan_run(tw_plan *plan, const tw_plan_ops *ops, const tw_run *run)
{
    if (!plan)
        return tw_fail(TW_ERR_ARGUMENT, "the plan is NULL");
    TW_TRY(tw_team_status(plan->team));
    TW_TRY(tw_team_poison(plan->team, enqueue(plan, ops, run)));
    /* Without a stream the CPU has already done the work, and a peer may have failed meanwhile. */
    return tw_team_status(plan->team);
}

tw_status tw_plan_meet(const tw_plan *plan, const tw_run *run, int number)
{
    TW_TRY(tw_lanes_join(&plan->scratch->lanes, run->stream));
    TW_TRY(shake_hands(plan, run, number % 2 ? TW_HANDSHAKE_MEET_ODD : TW_HANDSHAKE_MEET_EVEN));
    return tw_lanes_fork(&plan->scratch->lanes, run->stream);
}

tw_stream tw_plan_stream(const tw_plan *plan, const tw_run *run, int local)
{
    return tw_lane_stream(&plan->scratch->lanes, plan->team->locals[local].lane, run->stream);
}
