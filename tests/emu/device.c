/* The emulated device's table of operations. Streams, events, copies and flags are the CPU's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/size.h"
#include "emu/compiler.h"
#include "emu/emu.h"
#include "emu/grid.h"
#include "emu/memory.h"
#include "runtime/cpu/cpu.h"

enum { MAX_THREADS = 1024, MAX_ARGS = 288 };

static const tw_gpu_limits models[] = {
    {90, 4, 2048, 227 * TW_KIB, 228 * TW_KIB, 50 * TW_MIB},
    {80, 2, 1024, 8 * TW_KIB, 12 * TW_KIB, 2 * TW_MIB},
    {90, 3, 2048, 24 * TW_KIB, 25 * TW_KIB, TW_MIB},
    {90, 4, 2048, 227 * TW_KIB, 228 * TW_KIB, 50 * TW_MIB},
};

typedef struct {
    tw_device base;
    atomic_int kernels_pending;
    atomic_ulong launches; /* seeds each one's order of threads */
} emu_device;

static tw_status emu_count(int *count)
{
    *count = TW_LENGTH(models);
    return TW_OK;
}

static tw_status emu_open(int index, tw_device **device)
{
    emu_device *emu = calloc(1, sizeof *emu);
    if (!emu)
        return tw_fail_memory();
    emu->base.gpu = models[index];
    emu->base.info = (tw_device_info){.kind = TW_DEVICE_CUDA,
                                      .memory = 1024 * TW_MIB,
                                      .name = "emu",
                                      .compiler = EMU_COMPILER " " EMU_DIGEST};
    *device = &emu->base;
    return TW_OK;
}

/* As on a real GPU, this waits for the device's kernels. */
static void emu_event_sync(tw_device *device, tw_event event)
{
    while (((emu_device *)device)->kernels_pending > 0)
        usleep(100);
    tw_cpu_ops.event_sync(device, event);
}

static void emu_event_destroy(tw_device *device, tw_event event)
{
    emu_event_sync(device, event);
    tw_cpu_ops.event_destroy(device, event);
}

typedef struct {
    emu_device *device;
    emu_kernel *kernel;
    tw_grid grid;
    uint64_t seed;
    uint64_t args[MAX_ARGS / sizeof(uint64_t)];
} launch_task;

static void run_launch(const void *argument)
{
    const launch_task *task = argument;
    emu_run_grid(task->kernel, &task->grid, task->args, task->seed);
    task->device->kernels_pending--;
}

static tw_status emu_launch(tw_device *device, void *module, const tw_grid *grid, const void *args,
                            size_t size, tw_stream stream)
{
    if (grid->blocks < 1 || grid->threads < 1 || grid->threads % 32 != 0 ||
        grid->threads > MAX_THREADS || grid->shared_bytes > device->gpu.shared_per_block ||
        size > MAX_ARGS)
        return tw_fail(TW_ERR_DEVICE, "invalid launch: %lld blocks of %d threads and %lld bytes",
                       (long long)grid->blocks, grid->threads, (long long)grid->shared_bytes);
    emu_device *emu = (emu_device *)device;
    launch_task task = {emu, ((emu_module *)module)->kernel, *grid, emu->launches++, {0}};
    memcpy(task.args, args, size);
    emu->kernels_pending++;
    tw_cpu_enqueue(stream, run_launch, &task, sizeof task);
    return TW_OK;
}

static tw_device_ops emu_ops;

static void fill_ops(void)
{
    emu_ops = tw_cpu_ops;
    emu_ops.count = emu_count;
    emu_ops.open = emu_open;
    emu_ops.alloc = emu_alloc;
    emu_ops.free = emu_free;
    emu_ops.check_address = emu_check_address;
    emu_ops.share = emu_share;
    emu_ops.map = emu_map;
    emu_ops.unmap = emu_unmap;
    emu_ops.event_sync = emu_event_sync;
    emu_ops.event_destroy = emu_event_destroy;
    emu_ops.compile = emu_compile;
    emu_ops.load = emu_load;
    emu_ops.unload = emu_unload;
    emu_ops.launch = emu_launch;
}

tw_status tw_emu_open(int index, tw_device **device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_ops);
    return tw_device_open_with(&emu_ops, index, device);
}
