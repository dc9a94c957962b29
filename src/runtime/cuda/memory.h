/* The memory operations of a CUDA device. */
#ifndef TW_RUNTIME_CUDA_MEMORY_H
#define TW_RUNTIME_CUDA_MEMORY_H

#include "runtime/device.h"

tw_status tw_cuda_alloc(tw_device *device, int64_t bytes, void **memory);
void tw_cuda_free(tw_device *device, void *memory);
tw_status tw_cuda_check_address(tw_device *device, const void *address);
tw_status tw_cuda_copy(tw_device *device, void *to, const void *from, int64_t bytes,
                       tw_stream stream);
tw_status tw_cuda_share(tw_device *device, int64_t bytes, int *fd);
tw_status tw_cuda_map(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                      tw_mapping *mapping);
void tw_cuda_unmap(tw_device *device, const tw_mapping *mapping);

#endif
