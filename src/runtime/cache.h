/* The disk cache of compiled kernels.
 *
 * An entry is a file named by a hash of its key, holding the whole key, the binary and a checksum.
 * It is published by renaming, without locks, as homes are often on NFS. Whatever goes wrong here
 * counts as a miss: it costs time, never a result. */
#ifndef TW_RUNTIME_CACHE_H
#define TW_RUNTIME_CACHE_H

#include <linux/limits.h>

#include <tilewave/core.h>

typedef struct {
    char folder[PATH_MAX - 64];
    int64_t capacity; /* in bytes; 0 when there is no cache */
} tw_cache;

/* Fails only for an invalid setting. */
tw_status tw_cache_locate(tw_cache *cache);

/* On a hit, allocates the binary with malloc. */
bool tw_cache_read(const tw_cache *cache, const char *key, void **binary, size_t *size);

/* Adds an entry, and drops those unused for longest until the rest fit. */
void tw_cache_write(const tw_cache *cache, const char *key, const void *binary, size_t size);

#endif
