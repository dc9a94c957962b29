/* A group's scratch, shared by all who ask for it with the same key.
 *
 * Scratch never grows, since a graph may have captured its address. Whoever needs more gets a new
 * one, which serves that key from then on. */
#ifndef TW_MP_SCRATCH_H
#define TW_MP_SCRATCH_H

#include <tilewave/reshape.h>

#include "group.h"

typedef struct tw_mp_scratch {
    tw_scratch *memory;
    const void *key;
    int64_t bytes;
    int number; /* from 1, and the same on every process */
    int holders;
    struct tw_mp_scratch *next;
} tw_mp_scratch;

/* Takes hold of the key's scratch if that has `needed` bytes on every process, or else makes one of
 * `wanted` bytes. Collective. */
cufftResult tw_mp_scratch_hold(tw_mp_group *group, const void *key, int64_t needed, int64_t wanted,
                               tw_mp_scratch **scratch);

/* Accepts a NULL scratch. */
void tw_mp_scratch_release(tw_mp_group *group, tw_mp_scratch *scratch);

#endif
