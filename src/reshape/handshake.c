#include "reshape/handshake.h"

#include <stdlib.h>

#include "comm/window.h"
#include "runtime/host.h"

typedef struct {
    uint32_t busy, ready[2];
    uint32_t closed; /* only where from == to: that process has destroyed its side */
} pair_flags;

enum { MAX_OPS_PER_PEER = 3 };

static pair_flags *pair(const tw_handshake *handshake, char *board, int from, int to)
{
    return (pair_flags *)board + (ptrdiff_t)from * handshake->team->mesh.processes + to;
}

static bool is_set(const uint32_t *flag)
{
    return __atomic_load_n(flag, __ATOMIC_SEQ_CST) != 0;
}

static void look(void *context)
{
    const tw_handshake *handshake = context;
    const tw_team *team = handshake->team;
    char *board = handshake->board.host;
    const int me = team->mesh.process;
    for (int p = 0; p < team->mesh.processes; p++) {
        if (p == me)
            continue;
        /* The loss is read first: a peer that finished its run drained before it left. */
        const char *loss = tw_monitor_loss(team->monitor, p);
        if (!loss && is_set(&pair(handshake, board, p, p)->closed))
            loss = "has destroyed a plan that another rank still runs";
        if (loss && is_set(&pair(handshake, board, me, p)->busy))
            tw_fault_raise(&team->vitals->fault, TW_ERR_PEER, "rank %d %s", team->first_ranks[p],
                           loss);
        if (team->vitals->fault.status != TW_OK) {
            tw_flag_write(&pair(handshake, board, me, p)->busy, 0);
            tw_flag_write(&pair(handshake, board, p, me)->ready[0], 1);
            tw_flag_write(&pair(handshake, board, p, me)->ready[1], 1);
        }
    }
}

static void add(tw_handshake *handshake, tw_handshake_step step, tw_flag_op op)
{
    handshake->ops[step][handshake->counts[step]++] = op;
}

static tw_status list_ops(tw_handshake *handshake)
{
    const int me = handshake->team->mesh.process, processes = handshake->team->mesh.processes;
    for (int step = 0; step < TW_HANDSHAKE_STEPS; step++) {
        handshake->ops[step] = calloc((size_t)processes * MAX_OPS_PER_PEER, sizeof(tw_flag_op));
        if (!handshake->ops[step])
            return tw_fail_memory();
    }
    char *board = handshake->board.address;
    for (int i = 1; i < processes; i++) {
        pair_flags *out = pair(handshake, board, me, (me + i) % processes);
        add(handshake, TW_HANDSHAKE_CLAIM, (tw_flag_op){&out->busy, 0, .wait = true});
        add(handshake, TW_HANDSHAKE_CLAIM, (tw_flag_op){&out->busy, 1, .wait = false});
        for (int odd = 0; odd < 2; odd++)
            add(handshake, TW_HANDSHAKE_MEET_EVEN + odd,
                (tw_flag_op){&out->ready[odd], 1, .wait = false});
    }
    for (int i = 1; i < processes; i++) {
        pair_flags *in = pair(handshake, board, (me + i) % processes, me);
        for (int odd = 0; odd < 2; odd++) {
            add(handshake, TW_HANDSHAKE_MEET_EVEN + odd,
                (tw_flag_op){&in->ready[odd], 1, .wait = true});
            add(handshake, TW_HANDSHAKE_MEET_EVEN + odd,
                (tw_flag_op){&in->ready[odd], 0, .wait = false});
        }
        add(handshake, TW_HANDSHAKE_DRAIN, (tw_flag_op){&in->busy, 0, .wait = false});
    }
    return TW_OK;
}

tw_status tw_handshake_create(tw_team *team, tw_handshake *handshake)
{
    *handshake = (tw_handshake){.team = team, .watcher = {look, handshake, NULL}};
    const int64_t processes = team->mesh.processes;
    if (processes == 1)
        return TW_OK;
    TW_TRY(tw_board_create(team, team->lanes[0],
                           processes * processes * (int64_t)sizeof(pair_flags), &handshake->board));
    tw_monitor_add(team->monitor, &handshake->watcher);
    return tw_team_agree(team, list_ops(handshake), NULL);
}

void tw_handshake_destroy(tw_handshake *handshake)
{
    if (!handshake->board.host)
        return;
    const tw_team *team = handshake->team;
    const int me = team->mesh.process;
    tw_monitor_remove(team->monitor, &handshake->watcher);
    tw_flag_write(&pair(handshake, handshake->board.host, me, me)->closed, 1);
    team->lanes[0]->ops->unmap(team->lanes[0], &handshake->board);
    for (int step = 0; step < TW_HANDSHAKE_STEPS; step++)
        free(handshake->ops[step]);
}

tw_status tw_handshake_enqueue(const tw_handshake *handshake, tw_handshake_step step,
                               tw_stream stream)
{
    if (handshake->counts[step] == 0)
        return TW_OK;
    tw_device *device = handshake->team->lanes[0];
    return device->ops->stream_flags(device, handshake->ops[step], handshake->counts[step], stream);
}
