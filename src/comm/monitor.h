/* A thread that notices lost processes, so that every wait ends.
 *
 * A process has exited when its socket closes, and has stopped when its heartbeat, which its own
 * monitor keeps up, stands still for TILEWAVE_TIMEOUT. So a slow rank is never taken for a lost
 * one. Loss alone is no error: a rank may finish first and exit. Whatever can wait for a process
 * adds a watcher, which decides whether the loss matters and releases its waits once the team is
 * poisoned.
 */
#ifndef TW_COMM_MONITOR_H
#define TW_COMM_MONITOR_H

#include "comm/mesh.h"
#include "comm/order.h"
#include "runtime/fault.h"

/* What the processes of a team share to notice failures. It starts as zeros. */
typedef struct {
    tw_fault fault;
    atomic_uint heartbeats[TW_MAX_RANKS];
    tw_call_ring calls;
} tw_vitals;

typedef struct tw_watcher {
    void (*look)(void *context); /* called on the monitor's thread at every tick */
    void *context;
    struct tw_watcher *next;
} tw_watcher;

typedef struct tw_monitor tw_monitor;

tw_status tw_monitor_start(const tw_mesh *mesh, tw_vitals *vitals, int64_t timeout_ms,
                           tw_monitor **monitor);

/* Accepts NULL. */
void tw_monitor_stop(tw_monitor *monitor);

/* NULL, or what became of a process, to follow its name: "has exited". */
const char *tw_monitor_loss(const tw_monitor *monitor, int process);

/* The caller owns the watcher. It is not running once it has been removed. */
void tw_monitor_add(tw_monitor *monitor, tw_watcher *watcher);
void tw_monitor_remove(tw_monitor *monitor, const tw_watcher *watcher);

#endif
