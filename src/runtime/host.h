/* Host memory that processes share, and flags in it. */
#ifndef TW_RUNTIME_HOST_H
#define TW_RUNTIME_HOST_H

#include "runtime/device.h"

/* Refuses more than the machine has free, which Linux would grant and then kill us for using. */
tw_status tw_host_check_room(int64_t bytes);

/* Zeroed memory with no name in any file system. It lives while a descriptor or a mapping does. */
tw_status tw_host_share(int64_t bytes, int *fd);
tw_status tw_host_map(int fd, int64_t bytes, tw_mapping *mapping);
void tw_host_unmap(const tw_mapping *mapping);

/* A write releases, and wakes the waiters of every process. A wait acquires. */
void tw_flag_write(uint32_t *flag, uint32_t value);
void tw_flag_wait(uint32_t *flag, uint32_t value);

/* Whether reading the address would succeed. GPU memory, for one, is mapped without access. */
bool tw_host_can_read(const void *address);

#endif
