#include "runtime/device.h"

#include <stdlib.h>

#include "runtime/cpu/cpu.h"
#include "runtime/cuda/cuda.h"
#include "runtime/fault.h"

static tw_status ops_of(tw_device_kind kind, const tw_device_ops **ops)
{
    int count;
    if (kind != TW_DEVICE_CPU && kind != TW_DEVICE_CUDA && kind != TW_DEVICE_AUTO)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a kind of device", (int)kind);
    if (kind == TW_DEVICE_AUTO)
        kind = tw_cuda_ops.count(&count) == TW_OK ? TW_DEVICE_CUDA : TW_DEVICE_CPU;
    *ops = kind == TW_DEVICE_CUDA ? &tw_cuda_ops : &tw_cpu_ops;
    return TW_OK;
}

tw_status tw_device_count(tw_device_kind kind, int *count)
{
    const tw_device_ops *ops;
    TW_REQUIRE(count);
    TW_TRY(ops_of(kind, &ops));
    return ops->count(count);
}

tw_status tw_device_open_with(const tw_device_ops *ops, int index, tw_device **device)
{
    int count;
    TW_TRY(ops->count(&count));
    if (index < 0 || index >= count)
        return tw_fail(TW_ERR_ARGUMENT, "there is no device %d: this machine has %d of that kind",
                       index, count);
    TW_TRY(ops->open(index, device));
    (*device)->ops = ops;
    (*device)->info.index = index;
    pthread_mutex_init(&(*device)->lock, NULL);
    return TW_OK;
}

tw_status tw_device_open(tw_device_kind kind, int index, tw_device **device)
{
    const tw_device_ops *ops;
    TW_REQUIRE(device);
    TW_TRY(ops_of(kind, &ops));
    return tw_device_open_with(ops, index, device);
}

void tw_device_close(tw_device *device)
{
    if (!device)
        return;
    if (device->ops->close)
        device->ops->close(device);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

tw_device *tw_device_or_cpu(const tw_device *device)
{
    static tw_device cpu = {.ops = &tw_cpu_ops, .lock = PTHREAD_MUTEX_INITIALIZER};
    return device ? (tw_device *)device : &cpu;
}

tw_device_info tw_device_describe(const tw_device *device)
{
    device = tw_device_or_cpu(device);
    return tw_device_is_gpu(device) ? device->info : tw_cpu_describe();
}

tw_status tw_alloc(tw_device *device, int64_t bytes, void **memory)
{
    TW_REQUIRE(memory);
    if (bytes < 0)
        return tw_fail(TW_ERR_ARGUMENT, "cannot allocate %lld bytes", (long long)bytes);
    if (bytes == 0) {
        *memory = NULL;
        return TW_OK;
    }
    device = tw_device_or_cpu(device);
    return device->ops->alloc(device, bytes, memory);
}

void tw_free(tw_device *device, void *memory)
{
    device = tw_device_or_cpu(device);
    if (memory)
        device->ops->free(device, memory);
}

tw_status tw_copy(tw_device *device, void *to, const void *from, int64_t bytes, tw_stream stream)
{
    if (bytes < 0)
        return tw_fail(TW_ERR_ARGUMENT, "cannot copy %lld bytes", (long long)bytes);
    if (bytes == 0)
        return TW_OK;
    TW_REQUIRE(to);
    TW_REQUIRE(from);
    device = tw_device_or_cpu(device);
    return device->ops->copy(device, to, from, bytes, stream);
}

tw_status tw_check_buffer(tw_device *device, const char *role, const void *buffer,
                          int64_t alignment)
{
    if (!buffer)
        return tw_fail(TW_ERR_ARGUMENT, "the %s buffer is NULL", role);
    if ((uintptr_t)buffer % (uintptr_t)alignment != 0)
        return tw_fail(TW_ERR_ARGUMENT, "the %s buffer is not aligned to %d bytes", role,
                       (int)alignment);
    const tw_status status = device->ops->check_address(device, buffer);
    if (status != TW_OK)
        return tw_fail(status, "the %s buffer is on the wrong device: %s", role, tw_last_error());
    return TW_OK;
}

tw_status tw_upload(tw_device *device, const void *data, int64_t bytes, void **memory)
{
    void *copy = NULL;
    /* A stream of its own, so as not to wait for the caller's work. */
    tw_stream stream = NULL;
    tw_status status = tw_alloc(device, bytes, &copy);
    if (status == TW_OK && tw_device_is_gpu(device))
        status = tw_stream_create(device, &stream);
    if (status == TW_OK)
        status = tw_copy(device, copy, data, bytes, stream);
    if (status == TW_OK)
        status = device->ops->stream_sync(device, stream);
    tw_stream_destroy(device, stream);
    if (status == TW_OK)
        *memory = copy;
    else
        tw_free(device, copy);
    return status;
}

tw_status tw_stream_create(tw_device *device, tw_stream *stream)
{
    TW_REQUIRE(stream);
    device = tw_device_or_cpu(device);
    return device->ops->stream_create(device, stream);
}

void tw_stream_destroy(tw_device *device, tw_stream stream)
{
    device = tw_device_or_cpu(device);
    if (stream)
        device->ops->stream_destroy(device, stream);
}

tw_status tw_stream_sync(tw_device *device, tw_stream stream)
{
    device = tw_device_or_cpu(device);
    TW_TRY(device->ops->stream_sync(device, stream));
    return tw_device_faults(device);
}
