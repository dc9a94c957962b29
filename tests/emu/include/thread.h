/* What an emulated kernel sees of the thread that runs it. */
#ifndef TW_TESTS_EMU_THREAD_H
#define TW_TESTS_EMU_THREAD_H

#include <stddef.h>

typedef enum { EMU_YIELD, EMU_BLOCK_BARRIER, EMU_CLUSTER_BARRIER } emu_pause;

typedef struct emu_thread {
    unsigned thread, block, blocks;
    char *shared;
    size_t shared_pitch; /* from one block of the cluster to the next */
    unsigned member;     /* this block's place in its cluster */
    void (*pause)(struct emu_thread *self, emu_pause reason);
} emu_thread;

typedef void emu_kernel(emu_thread *self, const void *args);

#endif
