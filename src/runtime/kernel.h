/* GPU kernels, compiled when a plan needs them.
 *
 * A kernel's source is a few #defines and the #include of an embedded file. Equal sources share one
 * loaded kernel on a device, and one entry in the disk cache. A kernel takes one argument, a
 * struct. */
#ifndef TW_RUNTIME_KERNEL_H
#define TW_RUNTIME_KERNEL_H

#include "runtime/device.h"

/* Threads may call this at once; those that ask for one source compile it once. */
tw_status tw_kernel_get(tw_device *device, const char *source, const char *entry,
                        tw_kernel **kernel);

/* Accepts NULL. */
void tw_kernel_release(tw_kernel *kernel);

tw_status tw_kernel_launch(const tw_kernel *kernel, const tw_grid *grid, const void *args,
                           size_t size, tw_stream stream);

#endif
