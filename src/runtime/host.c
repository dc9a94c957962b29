#include "runtime/host.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/size.h"

/* A peer that is nearly in step answers sooner than a sleep and a wake-up take. */
enum { YIELDS_BEFORE_SLEEP = 2000 };

/* Set in a flag by a thread that goes to sleep on it, so that most writes need no system call. */
#define HAS_SLEEPER (1u << 31)

static int64_t free_bytes(void)
{
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return INT64_MAX;
    int64_t kib = 0;
    for (char line[128]; fgets(line, sizeof line, file);) {
        if (strstr(line, "MemAvailable:") == line || strstr(line, "SwapFree:") == line)
            kib += strtoll(strchr(line, ':') + 1, NULL, 10);
    }
    fclose(file);
    return kib * TW_KIB;
}

tw_status tw_host_check_room(int64_t bytes)
{
    const int64_t room = bytes < 16 * TW_MIB ? INT64_MAX : free_bytes();
    if (bytes > room)
        return tw_fail(TW_ERR_MEMORY, "out of host memory: %s needed, %s free",
                       tw_format_size(bytes).text, tw_format_size(room).text);
    return TW_OK;
}

tw_status tw_host_share(int64_t bytes, int *fd)
{
    TW_TRY(tw_host_check_room(bytes));
    const int made = memfd_create("tilewave", MFD_CLOEXEC);
    if (made < 0 || ftruncate(made, bytes) != 0) {
        const tw_status status =
            tw_fail_errno("cannot make %s of shared memory", tw_format_size(bytes).text);
        if (made >= 0)
            close(made);
        return status;
    }
    *fd = made;
    return TW_OK;
}

tw_status tw_host_map(int fd, int64_t bytes, tw_mapping *mapping)
{
    char *address = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (address == MAP_FAILED)
        return tw_fail_errno("cannot map %s of shared memory", tw_format_size(bytes).text);
    madvise(address, (size_t)bytes, MADV_HUGEPAGE);
    *mapping = (tw_mapping){address, address, bytes};
    return TW_OK;
}

void tw_host_unmap(const tw_mapping *mapping)
{
    munmap(mapping->host, (size_t)mapping->bytes);
}

void tw_flag_write(uint32_t *flag, uint32_t value)
{
    if (__atomic_exchange_n(flag, value, __ATOMIC_SEQ_CST) & HAS_SLEEPER)
        syscall(SYS_futex, flag, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void tw_flag_wait(uint32_t *flag, uint32_t value)
{
    for (int64_t tries = 0;; tries++) {
        uint32_t seen = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
        if ((seen & ~HAS_SLEEPER) == value)
            return;
        if (tries < YIELDS_BEFORE_SLEEP)
            sched_yield();
        else if (__atomic_compare_exchange_n(flag, &seen, seen | HAS_SLEEPER, false,
                                             __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            syscall(SYS_futex, flag, FUTEX_WAIT, seen | HAS_SLEEPER, NULL, NULL, 0);
    }
}

bool tw_host_can_read(const void *address)
{
    /* The kernel reads the word, to compare it, and then has nobody to wake or requeue. */
    const char *word = (const char *)address - (uintptr_t)address % sizeof(uint32_t);
    return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, NULL, word, 0) == 0 ||
           errno != EFAULT;
}
