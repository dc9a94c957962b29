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

static tw_status share_memory(tw_window *window, bool mirrored)
{
    tw_team *team = window->team;
    tw_status local = TW_OK;
    for (int rank = 0; rank < team->size; rank++) {
        if (window->bytes[rank] == 0)
            continue;
        offer offered = {.kind = TW_MEMORY_DEVICE, .rank = rank, .bytes = window->bytes[rank]};
        TW_TRY(pass_round(team, offered, map_where_needed, window, &local));
        offered.kind = TW_MEMORY_HOST;
        if (mirrored && needs_mirror(team, rank))
            TW_TRY(pass_round(team, offered, map_where_needed, window, &local));
    }
    return tw_team_agree(team, local, NULL);
}

/* On one lane any memory is in every rank's reach. */
static tw_status take_plain_memory(tw_window *window, void *const *memory)
{
    tw_device *device = window->team->lanes[0];
    for (int rank = 0; rank < window->team->size; rank++) {
        void *address = memory ? memory[rank] : NULL;
        if (!memory)
            TW_TRY(tw_alloc(device, window->bytes[rank], &address));
        else if (window->bytes[rank] > 0)
            TW_TRY(tw_check_buffer(device, "scratch", address, TW_WINDOW_ALIGNMENT));
        for (int other = 0; memory && other < rank; other++) {
            if (tw_buffers_overlap(memory[other], window->bytes[other], address,
                                   window->bytes[rank]))
                return tw_fail(TW_ERR_ARGUMENT, "the scratch of ranks %d and %d overlaps", other,
                               rank);
        }
        window->mappings[TW_MEMORY_DEVICE][rank].address = address;
    }
    return TW_OK;
}

static tw_status check_request(const tw_window *window, bool mirrored)
{
    const tw_team *team = window->team;
    if (!window->mappings[TW_MEMORY_DEVICE] || !window->mappings[TW_MEMORY_HOST])
        return tw_fail_memory();
    if (window->borrowed && !tw_team_is_one_lane(team))
        return tw_fail(TW_ERR_ARGUMENT,
                       "peers that are staged, on other devices or in other processes cannot reach "
                       "the caller's memory: let the library allocate it");
    const bool on_host = !tw_device_is_gpu(team->lanes[0]) && !window->borrowed;
    int64_t total = 0;
    for (int rank = 0; rank < team->size; rank++) {
        if (window->bytes[rank] < 0 || window->bytes[rank] > INT64_MAX / 2 / TW_MAX_RANKS)
            return tw_fail(TW_ERR_ARGUMENT, "cannot give rank %d %lld bytes", rank,
                           (long long)window->bytes[rank]);
        total += window->bytes[rank] * (on_host + (mirrored && needs_mirror(team, rank)));
    }
    return tw_host_check_room(total);
}

tw_status tw_window_make(tw_team *team, const int64_t *bytes, void *const *memory, bool mirrored,
                         tw_window **window)
{
    const size_t slots = (size_t)team->lane_count * (size_t)team->size;
    tw_window *made;
    TW_TRY(tw_team_allocate(team, sizeof *made, window, (void **)&made));
    *made = (tw_window){
        .team = tw_team_hold(team),
        .name = tw_team_new_name(team),
        .borrowed = memory != NULL,
        .mappings = {calloc(slots, sizeof(tw_mapping)), calloc(slots, sizeof(tw_mapping))}};
    tw_status status = tw_team_gather(team, bytes, made->bytes, sizeof *bytes);
    if (status == TW_OK)
        status = tw_team_agree(team, check_request(made, mirrored), NULL);
    if (status == TW_OK)
        status = tw_team_is_one_lane(team) ? take_plain_memory(made, memory)
                                           : share_memory(made, mirrored);
    if (status == TW_OK)
        *window = made;
    else
        tw_window_destroy(made);
    return status;
}

tw_status tw_window_create(tw_team *team, int64_t bytes, tw_window **window)
{
    int64_t sizes[TW_MAX_RANKS];
    for (int local = 0; local < TW_MAX_RANKS; local++)
        sizes[local] = bytes;
    tw_team *held = NULL;
    tw_status status = tw_team_hold_or_create(team, NULL, &held);
    if (status == TW_OK)
        status = tw_window_make(held, sizes, NULL, false, window);
    tw_team_destroy(held);
    return status;
}

void tw_window_destroy(tw_window *window)
{
    if (!window)
        return;
    tw_team *team = window->team;
    for (int kind = TW_MEMORY_DEVICE; kind <= TW_MEMORY_HOST; kind++) {
        tw_mapping *mappings = window->mappings[kind];
        for (int slot = 0; mappings && !window->borrowed && slot < team->lane_count * team->size;
             slot++) {
            tw_device *device = team->lanes[slot / team->size];
            if (tw_team_is_one_lane(team))
                tw_free(device, mappings[slot].address);
            else if (mappings[slot].address)
                device->ops->unmap(device, &mappings[slot]);
        }
        free(mappings);
    }
    tw_team_destroy(team);
    free(window);
}

static char *landing(const tw_window *window, int from, int to, int viewer)
{
    const tw_team *team = window->team;
    const tw_memory_kind kind =
        team->staged[from * team->size + to] ? TW_MEMORY_HOST : TW_MEMORY_DEVICE;
    return window->mappings[kind][tw_team_lane_of(team, viewer) * team->size + to].address;
}

char *tw_window_target(const tw_window *window, int from, int to)
{
    return landing(window, from, to, from);
}

char *tw_window_inbox(const tw_window *window, int from, int to)
{
    return landing(window, from, to, to);
}

void *tw_window_memory(const tw_window *window, int rank)
{
    return window && rank >= 0 && tw_team_lane_of(window->team, rank) >= 0
               ? landing(window, rank, rank, rank)
               : NULL;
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

    for (int rank = 0; rank < team->size && !tw_team_is_one_lane(team); rank++) {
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
