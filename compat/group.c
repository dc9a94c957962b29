#include "group.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bootstrap.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the list, and of `holders` */
static tw_mp_group *groups;
static uint64_t this_process;

static void name_this_process(void)
{
    if (getentropy(&this_process, sizeof this_process) != 0)
        this_process = (uint64_t)getpid();
}

static cufftResult gather(const tw_bootstrap *bootstrap, const void *mine, void *all, size_t bytes)
{
    if (bootstrap->processes == 1)
        memcpy(all, mine, bytes);
    else if (bootstrap->allgather(bootstrap->context, mine, all, bytes) != 0)
        return tw_mp_fail(CUFFT_SETUP_FAILED, "cannot reach the communicator's other processes");
    return CUFFT_SUCCESS;
}

/* Opens the current GPU, and learns who the members are. */
static cufftResult meet(const tw_bootstrap *bootstrap, tw_mp_group *group)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, name_this_process);
    int gpu;
    const bool open =
        tw_mp_cuda(cudaGetDevice(&gpu), "find the current GPU") == CUFFT_SUCCESS &&
        tw_mp_made(tw_device_open(TW_DEVICE_CUDA, gpu, &group->device)) == CUFFT_SUCCESS;
    const tw_mp_member self = {this_process, open ? gpu : -1};
    group->size = bootstrap->processes;
    TW_MP_TRY(gather(bootstrap, &self, group->members, sizeof self));
    if (!open)
        return CUFFT_SETUP_FAILED;
    for (int rank = 0; rank < group->size; rank++) {
        if (group->members[rank].gpu < 0)
            return tw_mp_fail(CUFFT_SETUP_FAILED, "rank %d cannot use its GPU", rank);
    }
    return CUFFT_SUCCESS;
}

/* Takes hold of the latest group that has the same members, if this process still has it. */
static tw_mp_group *hold_twin(const tw_mp_group *group)
{
    pthread_mutex_lock(&lock);
    tw_mp_group *twin = groups;
    while (twin && (twin->superseded || twin->size != group->size ||
                    memcmp(twin->members, group->members, sizeof group->members) != 0))
        twin = twin->next;
    if (twin)
        twin->holders++;
    pthread_mutex_unlock(&lock);
    return twin;
}

/* Processes destroy their plans when they like, so a twin may be gone on some of them. */
static cufftResult agree_on_twin(const tw_bootstrap *bootstrap, tw_mp_group *twin, bool *reuse)
{
    bool all[TW_MAX_RANKS];
    *reuse = twin && tw_team_status(twin->team) == TW_OK;
    TW_MP_TRY(gather(bootstrap, reuse, all, sizeof *reuse));
    for (int rank = 0; rank < bootstrap->processes; rank++)
        *reuse &= all[rank];
    if (twin)
        twin->superseded = !*reuse;
    return CUFFT_SUCCESS;
}

static cufftResult form_team(const tw_bootstrap *bootstrap, tw_mp_group *group)
{
    const tw_team_desc desc = {.bootstrap = *bootstrap, .devices = &group->device};
    TW_MP_TRY(tw_mp_made(tw_team_create(&desc, &group->team)));
    pthread_mutex_lock(&lock);
    group->next = groups;
    groups = group;
    pthread_mutex_unlock(&lock);
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_group_attach(tw_mp_comm comm, tw_mp_group **group)
{
    tw_bootstrap bootstrap;
    TW_MP_TRY(tw_mp_bootstrap(comm, &bootstrap));
    if (bootstrap.processes > TW_MAX_RANKS)
        return tw_mp_fail(CUFFT_NOT_SUPPORTED, "a communicator has at most %d processes, not %d",
                          TW_MAX_RANKS, bootstrap.processes);
    tw_mp_group *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return tw_mp_fail_memory();
    fresh->holders = 1;

    bool reuse = false;
    cufftResult result = meet(&bootstrap, fresh);
    tw_mp_group *twin = hold_twin(fresh);
    if (result == CUFFT_SUCCESS)
        result = agree_on_twin(&bootstrap, twin, &reuse);
    if (result == CUFFT_SUCCESS && !reuse)
        result = form_team(&bootstrap, fresh);

    tw_mp_group *chosen = reuse ? twin : fresh;
    tw_mp_group_release(reuse ? fresh : twin);
    tw_mp_group_release(result == CUFFT_SUCCESS ? *group : chosen);
    if (result == CUFFT_SUCCESS)
        *group = chosen;
    return result;
}

void tw_mp_group_release(tw_mp_group *group)
{
    if (!group)
        return;
    pthread_mutex_lock(&lock);
    const bool last = --group->holders == 0;
    tw_mp_group **link = &groups;
    while (*link && *link != group)
        link = &(*link)->next;
    if (last && *link)
        *link = group->next;
    pthread_mutex_unlock(&lock);
    if (last) {
        tw_team_destroy(group->team);
        tw_device_close(group->device);
        free(group);
    }
}
