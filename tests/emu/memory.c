#include "emu/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/size.h"
#include "runtime/host.h"

enum { PAGE = 4096, ALIGNMENT = 256, ISOLATED_DEVICE = 3 };

typedef struct allocation {
    struct allocation *next;
    char *pages, *start, *end;
    int device;
} allocation;

static allocation *allocations;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static tw_status check_room(const tw_device *device, int64_t bytes)
{
    if (bytes > device->info.memory)
        return tw_fail(TW_ERR_MEMORY, "out of memory on GPU %d: cannot allocate %s",
                       device->info.index, tw_format_size(bytes).text);
    return TW_OK;
}

static void enter(allocation entry)
{
    allocation *made = malloc(sizeof *made);
    if (!made)
        abort();
    pthread_mutex_lock(&lock);
    *made = entry;
    made->next = allocations;
    allocations = made;
    pthread_mutex_unlock(&lock);
}

tw_status emu_alloc(tw_device *device, int64_t bytes, void **memory)
{
    TW_TRY(check_room(device, bytes));
    const size_t usable = (size_t)tw_round_up(bytes, PAGE);
    char *pages =
        mmap(NULL, usable + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return tw_fail_memory();
    memset(pages, 0xff, usable);
    mprotect(pages + usable, PAGE, PROT_NONE);
    *memory = pages + usable - tw_round_up(bytes, ALIGNMENT);
    enter((allocation){NULL, pages, *memory, pages + usable, device->info.index});
    return TW_OK;
}

/* Call with the lock held. */
static allocation **find(const char *address)
{
    allocation **link = &allocations;
    while (*link && (address < (*link)->start || address >= (*link)->end))
        link = &(*link)->next;
    return link;
}

static allocation withdraw(const void *memory)
{
    pthread_mutex_lock(&lock);
    allocation **link = find(memory), *found = *link;
    if (!found)
        abort();
    *link = found->next;
    pthread_mutex_unlock(&lock);
    const allocation entry = *found;
    free(found);
    return entry;
}

void emu_free(tw_device *device, void *memory)
{
    (void)device;
    const allocation entry = withdraw(memory);
    munmap(entry.pages, (size_t)(entry.end - entry.pages) + PAGE);
}

tw_status emu_check_address(tw_device *device, const void *address)
{
    pthread_mutex_lock(&lock);
    const allocation *found = *find(address);
    const bool mine = found && found->device == device->info.index;
    pthread_mutex_unlock(&lock);
    return mine ? TW_OK
                : tw_fail(TW_ERR_ARGUMENT, "%p is not memory of GPU %d", address,
                          device->info.index);
}

/* A byte after the memory says whether the isolated device made it. */
tw_status emu_share(tw_device *device, int64_t bytes, int *fd)
{
    TW_TRY(check_room(device, bytes));
    TW_TRY(tw_host_share(bytes + 1, fd));
    const bool isolated = device->info.index == ISOLATED_DEVICE;
    tw_mapping mapping;
    TW_TRY(tw_host_map(*fd, bytes + 1, &mapping));
    memset(mapping.host, 0xff, (size_t)bytes);
    mapping.host[bytes] = (char)isolated;
    tw_host_unmap(&mapping);
    return TW_OK;
}

tw_status emu_map(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                  tw_mapping *mapping)
{
    bool isolated;
    if (kind == TW_MEMORY_DEVICE && (pread(fd, &isolated, 1, bytes) != 1 ||
                                     isolated != (device->info.index == ISOLATED_DEVICE)))
        return tw_fail(TW_ERR_DEVICE, "the two devices have no peer access");
    TW_TRY(tw_host_map(fd, bytes, mapping));
    char *start = mapping->address;
    enter((allocation){NULL, start, start, start + bytes, device->info.index});
    return TW_OK;
}

void emu_unmap(tw_device *device, const tw_mapping *mapping)
{
    (void)device;
    withdraw(mapping->address);
    tw_host_unmap(mapping);
}
