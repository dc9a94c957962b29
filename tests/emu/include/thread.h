/* What an emulated kernel sees of the thread that runs it. */
#ifndef TW_TESTS_EMU_THREAD_H
#define TW_TESTS_EMU_THREAD_H

#include <stdbool.h>
#include <stddef.h>

typedef struct emu_thread {
    unsigned thread, block, blocks;
    char *shared;

    void (*yield)(struct emu_thread *self);
    void (*arrive)(struct emu_thread *self, int barrier, int threads, bool wait);
    struct emu_copy *copies; /* started, and not yet waited for */
} emu_thread;

typedef void emu_kernel(emu_thread *self, const void *args);

#endif
