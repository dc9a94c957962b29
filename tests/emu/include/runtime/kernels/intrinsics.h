/* The plain C twin of src/runtime/kernels/intrinsics.h, which it hides on the include path. Every
 * synchronising call lets other threads run. */
#ifndef TW_RUNTIME_KERNELS_INTRINSICS_H
#define TW_RUNTIME_KERNELS_INTRINSICS_H

#include "runtime/kernels/hint.h"
#include "runtime/kernels/prelude.h"
#include "thread.h"

typedef struct {
    float x, y;
} float2;

typedef struct {
    double x, y;
} double2;

typedef struct {
    int x, y, z, w;
} int4;

/* Set whenever a fibre starts or resumes. */
static _Thread_local emu_thread *emu_self;

#define TW_KERNEL(name, threads, blocks, parameter) \
    static void name##_body(parameter args);        \
    emu_kernel name;                                \
    void name(emu_thread *self, const void *args)   \
    {                                               \
        emu_self = self;                            \
        name##_body(*(const parameter *)args);      \
    }                                               \
    static void name##_body(const parameter args)

/* A GPU faults on a misaligned access. */
TW_FN void *emu_aligned(const void *address, size_t size)
{
    if ((size_t)address % size != 0)
        __builtin_trap();
    return (void *)address;
}

#define TW_LOAD_CONSTANT(address) (*(__typeof__(address))emu_aligned(address, sizeof *(address)))
#define TW_LOAD(address, hint) TW_LOAD_CONSTANT(address)
#define TW_STORE(address, value, hint) (TW_LOAD_CONSTANT(address) = (value))

#define tw_load_wide_float(address) TW_LOAD_CONSTANT(address)
#define tw_load_wide_double(address) TW_LOAD_CONSTANT(address)

TW_FN void emu_yield(void)
{
    emu_thread *self = emu_self;
    self->yield(self);
    emu_self = self;
}

TW_FN void emu_arrive(int barrier, int threads, bool wait)
{
    emu_thread *self = emu_self;
    self->arrive(self, barrier, threads, wait);
    emu_self = self;
}

TW_FN unsigned tw_thread(void)
{
    return emu_self->thread;
}

TW_FN unsigned tw_block(void)
{
    return emu_self->block;
}

TW_FN unsigned tw_blocks(void)
{
    return emu_self->blocks;
}

TW_FN void *tw_shared_memory(void)
{
    return emu_self->shared;
}

/* A copy lands only when its thread waits for it. */
typedef struct emu_copy {
    struct emu_copy *next;
    char *to;
    const char *from;
    int bytes;
} emu_copy;

TW_FN void tw_copy_start(char *shared, const char *global, int bytes)
{
    emu_copy *copy = __builtin_malloc(sizeof *copy);
    *copy = (emu_copy){emu_self->copies, emu_aligned(shared, 16), emu_aligned(global, 16), bytes};
    emu_self->copies = copy;
}

TW_FN void tw_copies_wait(void)
{
    for (emu_copy *copy; (copy = emu_self->copies); __builtin_free(copy)) {
        __builtin_memset(copy->to, 0xff, 16);
        __builtin_memcpy(copy->to, copy->from, (size_t)copy->bytes);
        emu_self->copies = copy->next;
    }
}

TW_FN void tw_barrier_arrive(int barrier, int threads)
{
    emu_arrive(barrier, threads, false);
}

TW_FN void tw_barrier_wait(int barrier, int threads)
{
    emu_arrive(barrier, threads, true);
}

TW_FN void tw_await_earlier_kernel(void)
{
}

TW_FN void tw_admit_next_kernel(void)
{
}

TW_FN unsigned long long tw_counter_take(unsigned long long *counter)
{
    emu_yield();
    return (*counter)++;
}

TW_FN void tw_counter_release(unsigned *counter)
{
    emu_yield();
    ++*counter;
}

TW_FN unsigned tw_counter_acquire(const unsigned *counter)
{
    emu_yield();
    return *counter;
}

#endif
