#include "comm/monitor.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/thread.h"

/* Silence is counted in ticks, not by the clock, so a job that is suspended whole is not lost. A
 * poisoned team ticks faster, as each wait that is still queued needs a tick to release it. */
enum { TICK_MS = 25, POISONED_TICK_MS = 1 };

typedef struct {
    unsigned heartbeat;
    int64_t silent_ms;
    _Atomic(const char *) loss;
} process_state;

struct tw_monitor {
    const tw_mesh *mesh;
    tw_vitals *vitals;
    int64_t timeout_ms;
    pthread_t thread;
    pthread_mutex_t lock; /* guards the watchers */
    tw_watcher *watchers;
    struct pollfd
        events[TW_MAX_RANKS]; /* the peers' sockets, and in our own place the stop signal */
    process_state states[TW_MAX_RANKS];
};

static void examine(tw_monitor *monitor, int p, int elapsed_ms)
{
    process_state *state = &monitor->states[p];
    if (monitor->events[p].revents)
        monitor->events[p].fd = -1;
    const unsigned heartbeat = atomic_load(&monitor->vitals->heartbeats[p]);
    state->silent_ms = heartbeat == state->heartbeat ? state->silent_ms + elapsed_ms : 0;
    state->heartbeat = heartbeat;
    if (monitor->events[p].fd < 0)
        state->loss = "has exited or left the team";
    else if (state->silent_ms > monitor->timeout_ms)
        state->loss = "has stopped: no heartbeat within TILEWAVE_TIMEOUT";
    else
        state->loss = NULL;
}

static void *keep_watch(void *argument)
{
    tw_monitor *monitor = argument;
    const int me = monitor->mesh->process, processes = monitor->mesh->processes;
    while (!monitor->events[me].revents) {
        const int tick = monitor->vitals->fault.status == TW_OK ? TICK_MS : POISONED_TICK_MS;
        const int elapsed_ms = poll(monitor->events, (nfds_t)processes, tick) == 0 ? tick : 0;
        atomic_fetch_add(&monitor->vitals->heartbeats[me], 1);
        for (int p = 0; p < processes; p++) {
            if (p != me)
                examine(monitor, p, elapsed_ms);
        }
        pthread_mutex_lock(&monitor->lock);
        for (const tw_watcher *watcher = monitor->watchers; watcher; watcher = watcher->next)
            watcher->look(watcher->context);
        pthread_mutex_unlock(&monitor->lock);
    }
    return NULL;
}

tw_status tw_monitor_start(const tw_mesh *mesh, tw_vitals *vitals, int64_t timeout_ms,
                           tw_monitor **result)
{
    tw_monitor *monitor = calloc(1, sizeof *monitor);
    if (!monitor)
        return tw_fail_memory();
    monitor->mesh = mesh;
    monitor->vitals = vitals;
    monitor->timeout_ms = timeout_ms;
    pthread_mutex_init(&monitor->lock, NULL);
    for (int p = 0; p < mesh->processes; p++)
        monitor->events[p] = (struct pollfd){mesh->sockets[p], POLLRDHUP, 0};
    const int stop = eventfd(0, EFD_CLOEXEC);
    monitor->events[mesh->process] = (struct pollfd){stop, POLLIN, 0};
    const tw_status status = stop < 0 ? tw_fail_errno("cannot start the team's monitor")
                                      : tw_thread_start(&monitor->thread, keep_watch, monitor);
    if (status == TW_OK) {
        *result = monitor;
        return TW_OK;
    }
    if (stop >= 0)
        close(stop);
    free(monitor);
    return status;
}

void tw_monitor_stop(tw_monitor *monitor)
{
    if (!monitor)
        return;
    const int stop = monitor->events[monitor->mesh->process].fd;
    eventfd_write(stop, 1);
    pthread_join(monitor->thread, NULL);
    close(stop);
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

const char *tw_monitor_loss(const tw_monitor *monitor, int process)
{
    return monitor->states[process].loss;
}

void tw_monitor_add(tw_monitor *monitor, tw_watcher *watcher)
{
    pthread_mutex_lock(&monitor->lock);
    watcher->next = monitor->watchers;
    monitor->watchers = watcher;
    pthread_mutex_unlock(&monitor->lock);
}

void tw_monitor_remove(tw_monitor *monitor, const tw_watcher *watcher)
{
    pthread_mutex_lock(&monitor->lock);
    tw_watcher **link = &monitor->watchers;
    while (*link != watcher)
        link = &(*link)->next;
    *link = watcher->next;
    pthread_mutex_unlock(&monitor->lock);
}
