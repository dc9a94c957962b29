/* The CPU's table of operations. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/size.h"
#include "runtime/cpu/stream.h"
#include "runtime/host.h"

enum { ALIGNMENT = 256, HUGE_PAGE = 2 << 20 };

static tw_status cpu_count(int *count)
{
    *count = 1;
    return TW_OK;
}

static tw_status cpu_open(int index, tw_device **device)
{
    (void)index;
    tw_isa isa;
    TW_TRY(tw_cpu_isa(&isa));
    tw_device *opened = calloc(1, sizeof *opened);
    if (!opened)
        return tw_fail_memory();
    *device = opened;
    return TW_OK;
}

static tw_status cpu_alloc(tw_device *device, int64_t bytes, void **memory)
{
    (void)device;
    TW_TRY(tw_host_check_room(bytes));
    /* Strided passes touch a page for each point, so large arrays ask for huge pages. */
    const bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(memory, huge ? HUGE_PAGE : ALIGNMENT, (size_t)bytes) != 0)
        return tw_fail(TW_ERR_MEMORY, "out of host memory: cannot allocate %s",
                       tw_format_size(bytes).text);
    if (huge)
        madvise(*memory, (size_t)bytes, MADV_HUGEPAGE);
    return TW_OK;
}

static void cpu_free(tw_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static tw_status cpu_check_address(tw_device *device, const void *address)
{
    (void)device;
    if (!tw_host_can_read(address))
        return tw_fail(TW_ERR_ARGUMENT, "%p is not host memory, and the device is the CPU",
                       address);
    return TW_OK;
}

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} copy_task;

static void run_copy(const void *args)
{
    const copy_task *copy = args;
    memmove(copy->to, copy->from, copy->bytes);
}

static tw_status cpu_copy(tw_device *device, void *to, const void *from, int64_t bytes,
                          tw_stream stream)
{
    TW_TRY(cpu_check_address(device, to));
    TW_TRY(cpu_check_address(device, from));
    const copy_task task = {to, from, (size_t)bytes};
    tw_cpu_enqueue(stream, run_copy, &task, sizeof task);
    return TW_OK;
}

static tw_status cpu_share(tw_device *device, int64_t bytes, int *fd)
{
    (void)device;
    return tw_host_share(bytes, fd);
}

static tw_status cpu_map(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                         tw_mapping *mapping)
{
    (void)device, (void)kind;
    return tw_host_map(fd, bytes, mapping);
}

static void cpu_unmap(tw_device *device, const tw_mapping *mapping)
{
    (void)device;
    tw_host_unmap(mapping);
}

static uint64_t cpu_stream_capture(tw_device *device, tw_stream stream)
{
    (void)device, (void)stream;
    return 0;
}

typedef struct {
    const tw_flag_op *ops;
    int count;
} flag_task;

static void run_flags(const void *args)
{
    const flag_task *task = args;
    for (const tw_flag_op *op = task->ops; op < task->ops + task->count; op++)
        (op->wait ? tw_flag_wait : tw_flag_write)(op->flag, op->value);
}

static tw_status cpu_stream_flags(tw_device *device, const tw_flag_op *ops, int count,
                                  tw_stream stream)
{
    (void)device;
    const flag_task task = {ops, count};
    tw_cpu_enqueue(stream, run_flags, &task, sizeof task);
    return TW_OK;
}

const tw_device_ops tw_cpu_ops = {
    .count = cpu_count,
    .open = cpu_open,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .check_address = cpu_check_address,
    .copy = cpu_copy,
    .share = cpu_share,
    .map = cpu_map,
    .unmap = cpu_unmap,
    .stream_create = tw_cpu_stream_create,
    .stream_destroy = tw_cpu_stream_destroy,
    .stream_sync = tw_cpu_stream_sync,
    .stream_capture = cpu_stream_capture,
    .stream_flags = cpu_stream_flags,
    .event_create = tw_cpu_event_create,
    .event_sync = tw_cpu_event_sync,
    .event_destroy = tw_cpu_event_destroy,
    .event_record = tw_cpu_event_record,
    .event_wait = tw_cpu_event_wait,
};
