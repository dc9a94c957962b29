/* A group is the team of some processes, in some order, each on some GPU.
 *
 * Only plans of one team can share scratch, so all communicators of the same processes lead to one
 * group. It is made while a communicator is being attached, since the program may free that next,
 * and lives for as long as a plan or a reshape holds it. */
#ifndef TW_MP_GROUP_H
#define TW_MP_GROUP_H

#include "result.h"

typedef struct {
    uint64_t process; /* random, as process IDs repeat between containers */
    int64_t gpu;      /* -1 if it cannot be used */
} tw_mp_member;

typedef struct tw_mp_group {
    tw_device *device;
    tw_team *team;
    struct tw_mp_scratch *scratches; /* the newest first */
    int scratches_made;

    struct tw_mp_group *next;
    int holders;
    bool superseded; /* by a later group of the same members */
    int size;
    tw_mp_member members[TW_MAX_RANKS];
} tw_mp_group;

/* Makes `*group` that of the communicator and the current GPU, and releases the one that it was
 * before. Collective. */
cufftResult tw_mp_group_attach(tw_mp_comm comm, tw_mp_group **group);

/* Accepts NULL. */
void tw_mp_group_release(tw_mp_group *group);

#endif
