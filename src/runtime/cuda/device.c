/* A CUDA device's table of operations. */
#include <stdio.h>
#include <stdlib.h>

#include "core/size.h"
#include "runtime/cuda/cuda.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/memory.h"
#include "runtime/cuda/nvrtc.h"

enum {
    FLAG_BATCH = 128,            /* the driver takes fewer than 256 at once */
    EARLY_LAUNCH_DRIVER = 12030, /* the first whose graphs capture a programmatic launch */
};

static tw_status cuda_count(int *count)
{
    int found = 0;
    TW_TRY(tw_cuda_driver_load());
    TW_TRY(TW_CU(cuDeviceGetCount, &found));
    if (found == 0)
        return tw_fail(TW_ERR_UNAVAILABLE, "no usable GPU: the NVIDIA driver lists none");
    TW_TRY(tw_nvrtc_load(tw_cu.version / 1000));
    *count = found;
    return TW_OK;
}

static int attribute(int handle, int which)
{
    int value = 0;
    tw_cu.cuDeviceGetAttribute(&value, which, handle);
    return value;
}

static tw_gpu_limits read_limits(int handle)
{
    return (tw_gpu_limits){
        .arch = 10 * attribute(handle, CU_DEVICE_COMPUTE_CAPABILITY_MAJOR) +
                attribute(handle, CU_DEVICE_COMPUTE_CAPABILITY_MINOR),
        .multiprocessors = attribute(handle, CU_DEVICE_MULTIPROCESSOR_COUNT),
        .max_threads = attribute(handle, CU_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR),
        .shared_per_block = attribute(handle, CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .shared_per_multiprocessor =
            attribute(handle, CU_DEVICE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .l2_bytes = attribute(handle, CU_DEVICE_L2_CACHE_SIZE),
    };
}

static tw_status cuda_open(int index, tw_device **device)
{
    tw_cuda_device cuda = {.base.info.kind = TW_DEVICE_CUDA};
    tw_device_info *info = &cuda.base.info;
    size_t memory = 0;
    TW_TRY(TW_CU(cuDeviceGet, &cuda.handle, index));
    TW_TRY(TW_CU(cuDeviceGetName, info->name, sizeof info->name, cuda.handle));
    TW_TRY(TW_CU(cuDeviceTotalMem, &memory, cuda.handle));
    info->memory = (int64_t)memory;
    snprintf(info->compiler, sizeof info->compiler, "%s", tw_nvrtc_name());
    cuda.base.gpu = read_limits(cuda.handle);
    TW_TRY(TW_CU(cuDevicePrimaryCtxRetain, &cuda.context, cuda.handle));
    tw_cuda_device *opened = malloc(sizeof *opened);
    if (!opened) {
        tw_cu.cuDevicePrimaryCtxRelease(cuda.handle);
        return tw_fail_memory();
    }
    *opened = cuda;
    *device = &opened->base;
    return TW_OK;
}

static void cuda_close(tw_device *device)
{
    tw_cu.cuDevicePrimaryCtxRelease(((tw_cuda_device *)device)->handle);
}

static tw_status cuda_stream_create(tw_device *device, tw_stream *stream)
{
    return TW_CU_IN(device, cuStreamCreate, stream, CU_STREAM_NON_BLOCKING);
}

static void cuda_stream_destroy(tw_device *device, tw_stream stream)
{
    TW_CU_QUIETLY(device, cuStreamSynchronize, stream);
    TW_CU_QUIETLY(device, cuStreamDestroy, stream);
}

static tw_status cuda_stream_sync(tw_device *device, tw_stream stream)
{
    return TW_CU_IN(device, cuStreamSynchronize, stream);
}

static uint64_t cuda_stream_capture(tw_device *device, tw_stream stream)
{
    int state = 0;
    uint64_t id = 0;
    TW_CU_QUIETLY(device, cuStreamGetCaptureInfo, stream, &state, &id, NULL, NULL, NULL);
    return state == CU_STREAM_CAPTURE_STATUS_ACTIVE ? id + 1 : 0;
}

static tw_status cuda_stream_flags(tw_device *device, const tw_flag_op *ops, int count,
                                   tw_stream stream)
{
    CUstreamBatchMemOpParams batch[FLAG_BATCH];
    for (int done = 0; done < count; done += FLAG_BATCH) {
        const int size = (int)tw_min(count - done, FLAG_BATCH);
        for (int i = 0; i < size; i++) {
            const tw_flag_op op = ops[done + i];
            batch[i] = (CUstreamBatchMemOpParams){
                .operation =
                    op.wait ? CU_STREAM_MEM_OP_WAIT_VALUE_32 : CU_STREAM_MEM_OP_WRITE_VALUE_32,
                .address = op.flag,
                .value = op.value,
                .flags = op.wait ? CU_STREAM_WAIT_VALUE_EQ : 0,
            };
        }
        TW_TRY(TW_CU_IN(device, cuStreamBatchMemOp, stream, size, batch, 0));
    }
    return TW_OK;
}

static tw_status cuda_event_create(tw_device *device, tw_event *event)
{
    return TW_CU_IN(device, cuEventCreate, event, CU_EVENT_DISABLE_TIMING);
}

static void cuda_event_sync(tw_device *device, tw_event event)
{
    (void)event;
    TW_CU_QUIETLY(device, cuCtxSynchronize, );
}

static void cuda_event_destroy(tw_device *device, tw_event event)
{
    cuda_event_sync(device, event);
    TW_CU_QUIETLY(device, cuEventDestroy, event);
}

static tw_status cuda_event_record(tw_device *device, tw_event event, tw_stream stream)
{
    return TW_CU_IN(device, cuEventRecord, event, stream);
}

static tw_status cuda_event_wait(tw_device *device, tw_event event, tw_stream stream)
{
    return TW_CU_IN(device, cuStreamWaitEvent, stream, event, 0);
}

static tw_status cuda_compile(tw_device *device, const char *source, void **binary, size_t *size)
{
    return tw_nvrtc_compile(source, device->gpu.arch, binary, size);
}

typedef struct {
    void *module, *function;
} cuda_module;

static void cuda_unload(tw_device *device, void *handle)
{
    cuda_module *loaded = handle;
    if (loaded->module)
        TW_CU_QUIETLY(device, cuModuleUnload, loaded->module);
    free(loaded);
}

/* Asking for the function loads it now. Lazy loading at the first launch could deadlock against a
 * stream that waits for a peer. */
static tw_status prepare(tw_device *device, const void *binary, const char *entry,
                         cuda_module *loaded)
{
    TW_TRY(TW_CU_IN(device, cuModuleLoadData, &loaded->module, binary));
    TW_TRY(TW_CU_IN(device, cuModuleGetFunction, &loaded->function, loaded->module, entry));
    return TW_CU_IN(device, cuFuncSetAttribute, loaded->function,
                    CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)device->gpu.shared_per_block);
}

static tw_status cuda_load(tw_device *device, const void *binary, size_t size, const char *entry,
                           void **module)
{
    (void)size;
    cuda_module *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return tw_fail_memory();
    const tw_status status = prepare(device, binary, entry, loaded);
    if (status == TW_OK)
        *module = loaded;
    else
        cuda_unload(device, loaded);
    return status;
}

static tw_status cuda_launch(tw_device *device, void *module, const tw_grid *grid, const void *args,
                             size_t size, tw_stream stream)
{
    (void)size;
    CUlaunchAttribute early = {CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
    const CUlaunchConfig config = {
        .grid = {(unsigned)grid->blocks, 1, 1},
        .block = {(unsigned)grid->threads, 1, 1},
        .shared_bytes = (unsigned)grid->shared_bytes,
        .stream = stream,
        .attributes = &early,
        .attribute_count =
            grid->early && device->gpu.arch >= 90 && tw_cu.version >= EARLY_LAUNCH_DRIVER,
    };
    return TW_CU_IN(device, cuLaunchKernelEx, &config, ((cuda_module *)module)->function, &args,
                    NULL);
}

const tw_device_ops tw_cuda_ops = {
    .count = cuda_count,
    .open = cuda_open,
    .close = cuda_close,
    .alloc = tw_cuda_alloc,
    .free = tw_cuda_free,
    .check_address = tw_cuda_check_address,
    .copy = tw_cuda_copy,
    .share = tw_cuda_share,
    .map = tw_cuda_map,
    .unmap = tw_cuda_unmap,
    .stream_create = cuda_stream_create,
    .stream_destroy = cuda_stream_destroy,
    .stream_sync = cuda_stream_sync,
    .stream_capture = cuda_stream_capture,
    .stream_flags = cuda_stream_flags,
    .event_create = cuda_event_create,
    .event_sync = cuda_event_sync,
    .event_destroy = cuda_event_destroy,
    .event_record = cuda_event_record,
    .event_wait = cuda_event_wait,
    .compile = cuda_compile,
    .load = cuda_load,
    .unload = cuda_unload,
    .launch = cuda_launch,
};
