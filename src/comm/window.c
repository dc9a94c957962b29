#include "comm/window.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/host.h"

enum { PROBE_BYTES = 4096 };

/* Memory that one rank has made and every process may now map. */
typedef struct {
    tw_memory_kind kind;
    int rank;
    int64_t bytes;
    int fd; /* -1 if making it failed */
} offer;

typedef tw_status offer_taker(tw_team *team, const offer *offered, void *context);

/* Makes the memory on its rank and lets every process `take` it. A process that has failed, as
 * `local` records, still takes part, so that the failure can be agreed on afterwards. */
static tw_status pass_round(tw_team *team, offer offered, offer_taker *take, void *context,
                            tw_status *local)
{
    const int lane = tw_team_lane_of(team, offered.rank);
    offered.fd = -1;
    if (lane >= 0 && *local == TW_OK) {
        tw_device *device = team->lanes[lane];
        *local = offered.kind == TW_MEMORY_HOST
                     ? tw_host_share(offered.bytes, &offered.fd)
                     : device->ops->share(device, offered.bytes, &offered.fd);
    }
    const tw_status status =
        tw_team_broadcast(team, tw_team_process_of(team, offered.rank), NULL, 0, &offered.fd);
    if (status == TW_OK && *local == TW_OK && offered.fd >= 0)
        *local = take(team, &offered, context);
    if (offered.fd >= 0)
        close(offered.fd);
    return status;
}

static tw_status map_offer(tw_device *device, const offer *offered, tw_mapping *mapping)
{
    return device->ops->map(device, offered->kind, offered->fd, offered->bytes, mapping);
}

static tw_status map_where_needed(tw_team *team, const offer *offered, void *context)
{
    const tw_window *window = context;
    for (int lane = 0; lane < team->lane_count; lane++) {
        const int slot = lane * team->size + offered->rank;
        const tw_memory_kind stored_to = team->reasons[slot] ? TW_MEMORY_HOST : TW_MEMORY_DEVICE;
        if (offered->kind == stored_to || lane == tw_team_lane_of(team, offered->rank))
            TW_TRY(map_offer(team->lanes[lane], offered, &window->mappings[offered->kind][slot]));
    }
    return TW_OK;
}

static bool needs_mirror(const tw_team *team, int rank)
{
    for (int from = 0; from < team->size; from++) {
        if (team->staged[from * team->size + rank])
            return true;
    }
    return false;
}

tw_status tw_window_make(tw_team *team, const int64_t *bytes, tw_window *window)
{
    const size_t slots = (size_t)team->lane_count * (size_t)team->size;
    *window =
        (tw_window){team, {calloc(slots, sizeof(tw_mapping)), calloc(slots, sizeof(tw_mapping))}};
    tw_status local = window->mappings[0] && window->mappings[1] ? TW_OK : tw_fail_memory();
    for (int rank = 0; rank < team->size; rank++) {
        if (bytes[rank] == 0)
            continue;
        offer offered = {.kind = TW_MEMORY_DEVICE, .rank = rank, .bytes = bytes[rank]};
        TW_TRY(pass_round(team, offered, map_where_needed, window, &local));
        offered.kind = TW_MEMORY_HOST;
        if (needs_mirror(team, rank))
            TW_TRY(pass_round(team, offered, map_where_needed, window, &local));
    }
    return tw_team_agree(team, local, NULL);
}

void tw_window_release(tw_window *window)
{
    const tw_team *team = window->team;
    for (int kind = TW_MEMORY_DEVICE; kind <= TW_MEMORY_HOST; kind++) {
        tw_mapping *mappings = window->mappings[kind];
        for (int slot = 0; mappings && slot < team->lane_count * team->size; slot++) {
            tw_device *device = team->lanes[slot / team->size];
            if (mappings[slot].address)
                device->ops->unmap(device, &mappings[slot]);
        }
        free(mappings);
    }
}

char *tw_window_address(const tw_window *window, tw_memory_kind kind, int lane, int rank)
{
    return window->mappings[kind][lane * window->team->size + rank].address;
}

char *tw_window_target(const tw_window *window, int from, int to)
{
    const tw_team *team = window->team;
    const bool staged = team->staged[from * team->size + to];
    return tw_window_address(window, staged ? TW_MEMORY_HOST : TW_MEMORY_DEVICE,
                             tw_team_lane_of(team, from), to);
}

typedef struct {
    tw_device *device;
    tw_mapping mapping;
} board_request;

static tw_status map_board(tw_team *team, const offer *offered, void *context)
{
    (void)team;
    board_request *request = context;
    return map_offer(request->device, offered, &request->mapping);
}

tw_status tw_board_create(tw_team *team, tw_device *device, int64_t bytes, tw_mapping *board)
{
    board_request request = {.device = device};
    tw_status local = TW_OK;
    const offer offered = {.kind = TW_MEMORY_HOST, .rank = 0, .bytes = bytes};
    tw_status status = pass_round(team, offered, map_board, &request, &local);
    if (status == TW_OK)
        status = tw_team_agree(team, local, NULL);
    if (status == TW_OK)
        *board = request.mapping;
    else if (request.mapping.address)
        device->ops->unmap(device, &request.mapping);
    return status;
}

static tw_status try_mapping(tw_team *team, const offer *offered, void *force_staging)
{
    for (int lane = 0; lane < team->lane_count; lane++) {
        if (lane == tw_team_lane_of(team, offered->rank))
            continue;
        tw_device *device = team->lanes[lane];
        tw_mapping mapping;
        if (*(bool *)force_staging) {
            tw_set_error("staging was asked for");
        } else if (map_offer(device, offered, &mapping) == TW_OK) {
            device->ops->unmap(device, &mapping);
            continue;
        }
        tw_log("staging from device %d to rank %d: %s", device->info.index, offered->rank,
               tw_last_error());
        if (!(team->reasons[lane * team->size + offered->rank] = strdup(tw_last_error())))
            return tw_fail_memory();
    }
    return TW_OK;
}

tw_status tw_routes_find(tw_team *team, bool force_staging)
{
    const size_t size = (size_t)team->size;
    team->staged = calloc(size * size, sizeof(bool));
    team->reasons = calloc((size_t)team->lane_count * size, sizeof(char *));
    tw_status local = team->staged && team->reasons ? TW_OK : tw_fail_memory();
    const bool one_lane = team->mesh.processes == 1 && team->lane_count == 1;
    for (int rank = 0; rank < team->size && !one_lane; rank++) {
        const offer offered = {.kind = TW_MEMORY_DEVICE, .rank = rank, .bytes = PROBE_BYTES};
        TW_TRY(pass_round(team, offered, try_mapping, &force_staging, &local));
    }
    TW_TRY(tw_team_agree(team, local, NULL));
    for (size_t from = 0; from < size; from++) {
        const int lane = tw_team_lane_of(team, (int)from);
        for (size_t to = 0; lane >= 0 && to < size; to++)
            team->staged[from * size + to] = team->reasons[lane * size + to] != NULL;
        TW_TRY(tw_team_broadcast(team, tw_team_process_of(team, (int)from),
                                 &team->staged[from * size], size * sizeof(bool), NULL));
    }
    return TW_OK;
}
