/* Making and destroying teams. */
#include "comm/team.h"

#include <sched.h>
#include <stdlib.h>

#include "comm/window.h"
#include "core/settings.h"
#include "runtime/host.h"

/* What each process tells the others about itself. */
typedef struct {
    int ranks;
    tw_device_kind kind;
    bool force_staging;
    cpu_set_t cores;
} member;

static bool same_hardware(const tw_device *a, const tw_device *b)
{
    return a->ops == b->ops && a->info.index == b->info.index;
}

static tw_status describe_self(const tw_team_desc *desc, member *self)
{
    static const char *const routes[] = {"mapped", "staged", NULL};
    int route;
    TW_TRY(tw_setting_choice(TW_SETTING_ROUTE, routes, &route));
    if (desc->route != TW_ROUTE_MAPPED && desc->route != TW_ROUTE_STAGED)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a route", (int)desc->route);
    if (desc->ndevices < 0 || desc->ndevices > TW_MAX_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a team has 1 to %d ranks, not %d", TW_MAX_RANKS,
                       desc->ndevices);
    self->ranks = desc->ndevices ? desc->ndevices : 1;
    self->force_staging = route == TW_ROUTE_STAGED || desc->route == TW_ROUTE_STAGED;
    const tw_device *first = tw_device_or_cpu(desc->devices ? desc->devices[0] : NULL);
    self->kind = first->info.kind;
    for (int i = 1; desc->devices && i < self->ranks; i++) {
        if (tw_device_or_cpu(desc->devices[i])->ops != first->ops)
            return tw_fail(TW_ERR_ARGUMENT, "devices 0 and %d of the team differ in kind", i);
    }
    sched_getaffinity(0, sizeof self->cores, &self->cores);
    return TW_OK;
}

/* Forced staging treats each rank as a device of its own, just as if no two could map each other.
 */
static tw_status form_lanes(tw_team *team, const tw_team_desc *desc, const member *self)
{
    team->locals = calloc((size_t)self->ranks, sizeof *team->locals);
    team->lanes = calloc((size_t)self->ranks, sizeof(tw_device *));
    if (!team->locals || !team->lanes)
        return tw_fail_memory();
    team->local_count = self->ranks;
    for (int i = 0; i < self->ranks; i++) {
        tw_device *device = tw_device_or_cpu(desc->devices ? desc->devices[i] : NULL);
        int lane = self->force_staging ? team->lane_count : 0;
        while (lane < team->lane_count && !same_hardware(team->lanes[lane], device))
            lane++;
        if (lane == team->lane_count)
            team->lanes[team->lane_count++] = device;
        team->locals[i] = (tw_local_rank){.device = device, .lane = lane};
    }
    return TW_OK;
}

static tw_status number_ranks(tw_team *team, const member *members)
{
    const member *self = &members[team->mesh.process];
    for (int p = 0; p < team->mesh.processes; p++) {
        if (members[p].kind != members[0].kind)
            return tw_fail(TW_ERR_MISMATCH, "processes 0 and %d have different kinds of device", p);
        team->first_ranks[p + 1] = team->first_ranks[p] + members[p].ranks;
        cpu_set_t common;
        CPU_AND(&common, &members[p].cores, &self->cores);
        team->core_sharers += &members[p] == self || CPU_COUNT(&common) > 0;
    }
    team->rank = team->first_ranks[team->mesh.process];
    team->size = team->first_ranks[team->mesh.processes];
    if (team->size > TW_MAX_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a team has 1 to %d ranks, not %d", TW_MAX_RANKS,
                       team->size);
    return TW_OK;
}

static tw_status meet(tw_team *team, const member *self)
{
    const size_t processes = (size_t)team->mesh.processes;
    member *members = malloc(processes * sizeof *members);
    team->first_ranks = calloc(processes + 1, sizeof(int));
    tw_status status = members && team->first_ranks ? TW_OK : tw_fail_memory();
    if (status == TW_OK)
        status = tw_team_allgather(team, self, members, sizeof *self);
    if (status == TW_OK)
        status = number_ranks(team, members);
    free(members);
    return status;
}

/* Until the monitors run, every process is inside tw_team_create and has nothing slow to do. */
static tw_status still_worth_waiting(void *context, int process, int64_t waited_ms)
{
    const tw_team *team = context;
    TW_TRY(tw_team_status(team));
    if (!team->monitor && waited_ms > team->timeout_ms)
        return tw_fail(TW_ERR_PEER, "process %d has stopped: no answer within TILEWAVE_TIMEOUT",
                       process);
    const char *loss = team->monitor ? tw_monitor_loss(team->monitor, process) : NULL;
    return loss ? tw_fail(TW_ERR_PEER, "rank %d %s", team->first_ranks[process], loss) : TW_OK;
}

static tw_status watch_for_failure(tw_team *team)
{
    TW_TRY(tw_board_create(team, tw_device_or_cpu(NULL), sizeof(tw_vitals), &team->vitals_mapping));
    team->vitals = (tw_vitals *)team->vitals_mapping.host;
    team->order.ring = &team->vitals->calls;
    TW_TRY(tw_team_agree(
        team, tw_monitor_start(&team->mesh, team->vitals, team->timeout_ms, &team->monitor), NULL));
    for (int i = 0; i < team->local_count; i++) {
        team->locals[i].watch.fault = &team->vitals->fault;
        tw_device_watch(team->locals[i].device, &team->locals[i].watch);
    }
    return TW_OK;
}

static tw_status form(tw_team *team, const tw_team_desc *desc)
{
    member self = {0};
    int64_t seconds = 0;
    tw_status status = tw_setting_number(TW_SETTING_TIMEOUT, 1, &seconds);
    team->timeout_ms = 1000 * seconds;
    if (status == TW_OK)
        status = describe_self(desc, &self);
    if (status == TW_OK)
        status = form_lanes(team, desc, &self);
    TW_TRY(tw_mesh_connect(&desc->bootstrap, status, &team->mesh));
    team->mesh.patience = still_worth_waiting;
    team->mesh.context = team;
    TW_TRY(meet(team, &self));
    if (team->mesh.processes > 1)
        TW_TRY(watch_for_failure(team));
    return tw_routes_find(team, self.force_staging);
}

tw_status tw_team_create(const tw_team_desc *desc, tw_team **team)
{
    TW_REQUIRE(desc);
    TW_REQUIRE(team);
    tw_team *made = calloc(1, sizeof *made);
    if (!made)
        return tw_fail_memory();
    made->holders = 1;
    const tw_status status = form(made, desc);
    if (status == TW_OK)
        *team = made;
    else
        tw_team_destroy(made);
    return status;
}

tw_status tw_team_hold_or_create(tw_team *given, tw_device *device, tw_team **team)
{
    if (!given)
        return tw_team_create(&(tw_team_desc){.devices = &device}, team);
    *team = tw_team_hold(given);
    const bool foreign = device && device != given->locals[0].device;
    return tw_team_agree(given, foreign ? TW_ERR_ARGUMENT : TW_OK,
                         "the description names a device that is not its team's first");
}

bool tw_team_is_like(const tw_team *a, const tw_team *b)
{
    return a == b || (a->size == 1 && b->size == 1 && same_hardware(a->lanes[0], b->lanes[0]));
}

void tw_team_destroy(tw_team *team)
{
    if (!team || --team->holders > 0)
        return;
    for (int i = 0; team->reasons && i < team->lane_count * team->size; i++)
        free(team->reasons[i]);
    free(team->reasons);
    free(team->staged);
    for (int i = 0; i < team->local_count; i++)
        tw_device_unwatch(team->locals[i].device, &team->locals[i].watch);
    tw_monitor_stop(team->monitor);
    if (team->vitals)
        tw_host_unmap(&team->vitals_mapping);
    free(team->first_ranks);
    tw_mesh_close(&team->mesh);
    free(team->lanes);
    free(team->locals);
    free(team);
}

int tw_team_size(const tw_team *team)
{
    return team ? team->size : 1;
}

int tw_team_rank(const tw_team *team)
{
    return team ? team->rank : 0;
}

int tw_team_process_of(const tw_team *team, int rank)
{
    int process = 0;
    while (team->first_ranks[process + 1] <= rank)
        process++;
    return process;
}

tw_route tw_team_route(const tw_team *team, int from, int to, const char **why)
{
    const int size = tw_team_size(team), local = from - tw_team_rank(team);
    const bool staged =
        team && from >= 0 && from < size && to >= 0 && to < size && team->staged[from * size + to];
    const char *reason = NULL;
    if (staged && local >= 0 && local < team->local_count)
        reason = team->reasons[team->locals[local].lane * size + to];
    if (why)
        *why = reason ? reason : "";
    return staged ? TW_ROUTE_STAGED : TW_ROUTE_MAPPED;
}
