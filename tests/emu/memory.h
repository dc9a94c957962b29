/* The emulated devices' memory. It starts as NaN, ends at a page that faults, and is known to
 * belong to one device. */
#ifndef TW_TESTS_EMU_MEMORY_H
#define TW_TESTS_EMU_MEMORY_H

#include "runtime/device.h"

tw_status emu_alloc(tw_device *device, int64_t bytes, void **memory);
void emu_free(tw_device *device, void *memory);
tw_status emu_check_address(tw_device *device, const void *address);
tw_status emu_share(tw_device *device, int64_t bytes, int *fd);
tw_status emu_map(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                  tw_mapping *mapping);
void emu_unmap(tw_device *device, const tw_mapping *mapping);

#endif
