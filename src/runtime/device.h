/* A device is a table of operations, which cpu/ and cuda/ fill in. The layers above call through
 * it and never call CUDA. */
#ifndef TW_RUNTIME_DEVICE_H
#define TW_RUNTIME_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include <tilewave/runtime.h>

#include "core/status.h"

typedef struct tw_device_ops tw_device_ops;
typedef struct tw_kernel tw_kernel;
typedef struct tw_fault_watch tw_fault_watch;
typedef void *tw_event;

/* What a planner may know about a GPU. */
typedef struct {
    int arch; /* 90 for sm_90 */
    int multiprocessors;
    int max_threads; /* resident on one multiprocessor */

    int64_t shared_per_block; /* the most that one block can ask for */
    int64_t shared_per_multiprocessor;
    int64_t l2_bytes;
} tw_gpu_limits;

struct tw_device {
    const tw_device_ops *ops;
    tw_device_info info;
    tw_gpu_limits gpu;    /* zero on the CPU */
    pthread_mutex_t lock; /* guards the two lists */
    tw_kernel *kernels;
    tw_fault_watch *watches;
};

/* Memory that other processes and devices can map, through its file descriptor. */
typedef enum { TW_MEMORY_DEVICE, TW_MEMORY_HOST } tw_memory_kind;

typedef struct {
    char *address; /* as the device sees it */
    char *host;    /* as the host sees it; NULL for a GPU's memory */
    int64_t bytes;
} tw_mapping;

/* A stream writes, or waits for, a 32-bit flag in mapped host memory. A write follows all earlier
 * stores of the stream, on whichever device they are then read. */
typedef struct {
    uint32_t *flag;
    uint32_t value;
    bool wait;
} tw_flag_op;

typedef struct {
    int64_t blocks;
    int threads;
    int64_t shared_bytes;
    /* It may start as the kernel before it ends. That saves a microsecond or two, but it then keeps
     * that kernel's split between L1 and shared memory. */
    bool early;
} tw_grid;

struct tw_device_ops {
    tw_status (*count)(int *count);
    /* Allocates the device with calloc and fills in `info` and `gpu`. `close` may be NULL. */
    tw_status (*open)(int index, tw_device **device);
    void (*close)(tw_device *device);

    tw_status (*alloc)(tw_device *device, int64_t bytes, void **memory);
    void (*free)(tw_device *device, void *memory);
    /* Fails with TW_ERR_ARGUMENT, saying what the address is, if kernels cannot use it. */
    tw_status (*check_address)(tw_device *device, const void *address);
    tw_status (*copy)(tw_device *device, void *to, const void *from, int64_t bytes,
                      tw_stream stream);

    /* Makes device memory to share. It lives while the descriptor or any mapping does. */
    tw_status (*share)(tw_device *device, int64_t bytes, int *fd);
    tw_status (*map)(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                     tw_mapping *mapping);
    void (*unmap)(tw_device *device, const tw_mapping *mapping);

    tw_status (*stream_create)(tw_device *device, tw_stream *stream);
    void (*stream_destroy)(tw_device *device, tw_stream stream);
    tw_status (*stream_sync)(tw_device *device, tw_stream stream);
    /* 0, or a number for the graph capture that the stream is in. */
    uint64_t (*stream_capture)(tw_device *device, tw_stream stream);
    /* The list must stay valid until the stream has run it. */
    tw_status (*stream_flags)(tw_device *device, const tw_flag_op *ops, int count,
                              tw_stream stream);

    tw_status (*event_create)(tw_device *device, tw_event *event);
    /* Waits for the event, and on a GPU for all the device's work: graphs replay theirs without
     * recording our events. */
    void (*event_sync)(tw_device *device, tw_event event);
    /* Waits as `event_sync` does first. */
    void (*event_destroy)(tw_device *device, tw_event event);
    tw_status (*event_record)(tw_device *device, tw_event event, tw_stream stream);
    /* The event may be another device's. One that was never recorded holds nothing up. */
    tw_status (*event_wait)(tw_device *device, tw_event event, tw_stream stream);

    /* GPUs only; see runtime/kernel.h. `compile` allocates the binary with malloc. */
    tw_status (*compile)(tw_device *device, const char *source, void **binary, size_t *size);
    tw_status (*load)(tw_device *device, const void *binary, size_t size, const char *entry,
                      void **module);
    void (*unload)(tw_device *device, void *module);
    tw_status (*launch)(tw_device *device, void *module, const tw_grid *grid, const void *args,
                        size_t size, tw_stream stream);
};

tw_status tw_device_open_with(const tw_device_ops *ops, int index, tw_device **device);

/* The device itself, or for NULL the CPU. */
tw_device *tw_device_or_cpu(const tw_device *device);

static inline bool tw_device_is_gpu(const tw_device *device)
{
    return device->gpu.multiprocessors > 0;
}

/* Checks a user's buffer, which an error calls "the `role` buffer". */
tw_status tw_check_buffer(tw_device *device, const char *role, const void *buffer,
                          int64_t alignment);

static inline bool tw_buffers_overlap(const void *a, int64_t a_bytes, const void *b,
                                      int64_t b_bytes)
{
    return a_bytes > 0 && b_bytes > 0 && (uintptr_t)a < (uintptr_t)b + (uintptr_t)b_bytes &&
           (uintptr_t)b < (uintptr_t)a + (uintptr_t)a_bytes;
}

/* Allocates device memory that holds a copy of `data`, and waits for it. */
tw_status tw_upload(tw_device *device, const void *data, int64_t bytes, void **memory);

#endif
