/* Devices, memory and streams.
 *
 * Wherever a call takes a device, NULL means the CPU. CUDA devices work in their primary context,
 * the one that the CUDA runtime uses, and no call changes the caller's current context. */
#ifndef TILEWAVE_RUNTIME_H
#define TILEWAVE_RUNTIME_H

#include <tilewave/core.h>

typedef enum tw_device_kind {
    TW_DEVICE_CPU = 0,
    TW_DEVICE_CUDA,
    TW_DEVICE_AUTO /* CUDA where a GPU, its driver and NVRTC are all present, otherwise the CPU */
} tw_device_kind;

typedef struct tw_device tw_device;

/* A queue of work that runs in order. On a CUDA device it is a cudaStream_t, yours or one from
 * tw_stream_create, and NULL is the default stream. On the CPU a stream has its own thread, and
 * NULL means that the work is done by the time the call returns. */
typedef void *tw_stream;

typedef struct tw_device_info {
    tw_device_kind kind; /* never TW_DEVICE_AUTO */
    int index;
    int64_t memory;     /* in bytes */
    char name[128];     /* "NVIDIA H100 80GB HBM3" */
    char compiler[384]; /* what makes its kernels: NVRTC's version and path, or the CPU's SIMD */
} tw_device_info;

/* Counts the devices of a kind. Fails with TW_ERR_UNAVAILABLE, and the reason, when there is none
 * that the library can use. */
TW_API tw_status tw_device_count(tw_device_kind kind, int *count);

/* Opens device `index`, from 0 to the count less one. A device may be opened more than once. */
TW_API tw_status tw_device_open(tw_device_kind kind, int index, tw_device **device);

/* Closes a device, after every team, plan, stream and allocation made on it. Accepts NULL. */
TW_API void tw_device_close(tw_device *device);

TW_API tw_device_info tw_device_describe(const tw_device *device);

/* Allocates device memory, aligned for any transform. Zero bytes give NULL. Plans accept ordinary
 * memory as well, from malloc on the CPU and from cudaMalloc on a GPU. */
TW_API tw_status tw_alloc(tw_device *device, int64_t bytes, void **memory);

/* Frees memory from tw_alloc, once the work that uses it is done. Accepts NULL. */
TW_API void tw_free(tw_device *device, void *memory);

/* Copies after the stream's earlier work. Each side is host memory or the device's. Leave both
 * alone until the stream is synchronised. */
TW_API tw_status tw_copy(tw_device *device, void *to, const void *from, int64_t bytes,
                         tw_stream stream);

TW_API tw_status tw_stream_create(tw_device *device, tw_stream *stream);

/* Waits for the stream's work and destroys it. Accepts NULL. */
TW_API void tw_stream_destroy(tw_device *device, tw_stream stream);

/* Waits for the stream's work. Fails if the work failed, or if a live team that was made on this
 * device handle is poisoned (see tw_team_status): results are valid only after TW_OK. */
TW_API tw_status tw_stream_sync(tw_device *device, tw_stream stream);

#endif
