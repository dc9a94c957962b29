/* A few blocks are in flight at once, started in a shuffled order, as CUDA promises none. The next
 * thread to run is drawn at random from those that are not held at a barrier, and some blocks are
 * made slow, so that others get far ahead. A block's shared memory starts as NaN, and ends at a
 * page that faults. */
#include "emu/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "core/size.h"

enum { BAYS = 3, BARRIERS = 16, STACK_BYTES = 32768, PAGE = 4096, SLOWNESS = 16 };

/* A prime stride visits every block once, unless it divides their number. */
enum { SHUFFLE = 7919 };

typedef struct run run;
typedef struct fibre fibre;

typedef struct {
    int arrived;

    fibre *held;
} barrier;

/* Room for one block in flight. */
typedef struct {
    char *shared;
    int running;
    barrier barriers[BARRIERS];
} bay;

struct fibre {
    emu_thread self;
    run *grid;
    ucontext_t context;
    bay *room;
    fibre *next_held;
    bool stopped, finished;
};

struct run {
    emu_kernel *kernel;
    const void *args;
    tw_grid shape;

    int64_t started;
    char *stacks;
    bay bays[BAYS];
    fibre *fibres, **ready;
    int ready_count;
    ucontext_t scheduler;
};

static _Thread_local fibre *current;

static _Noreturn void die(const char *cause)
{
    fprintf(stderr, "emu: %s\n", cause);
    abort();
}

static void yield(emu_thread *self)
{
    fibre *me = (fibre *)self;
    swapcontext(&me->context, &me->grid->scheduler);
}

static void arrive(emu_thread *self, int number, int threads, bool wait)
{
    fibre *me = (fibre *)self;
    barrier *gate = &me->room->barriers[number];
    if (++gate->arrived == threads) {
        for (fibre *held = gate->held; held; held = held->next_held) {
            held->stopped = false;
            me->grid->ready[me->grid->ready_count++] = held;
        }
        *gate = (barrier){0};
    } else if (wait) {
        me->stopped = true;
        me->next_held = gate->held;
        gate->held = me;
    }
    yield(self);
}

static void fibre_main(void)
{
    fibre *me = current;
    me->grid->kernel(&me->self, me->grid->args);
    me->stopped = me->finished = true;
}

static void start_fibre(run *grid, bay *room, int thread, int64_t block)
{
    const ptrdiff_t index = (room - grid->bays) * grid->shape.threads + thread;
    fibre *one = &grid->fibres[index];
    *one = (fibre){.self = {(unsigned)thread, (unsigned)block, (unsigned)grid->shape.blocks,
                            room->shared, yield, arrive, NULL},
                   .grid = grid,
                   .room = room};
    getcontext(&one->context);
    one->context.uc_stack =
        (stack_t){.ss_sp = grid->stacks + index * STACK_BYTES, .ss_size = STACK_BYTES};
    one->context.uc_link = &grid->scheduler;
    makecontext(&one->context, fibre_main, 0);
    grid->ready[grid->ready_count++] = one;
}

static void start_block(run *grid, bay *room)
{
    const int64_t blocks = grid->shape.blocks;
    if (grid->started == blocks)
        return;
    const int64_t block = ++grid->started * (blocks % SHUFFLE ? SHUFFLE : 1) % blocks;
    memset(room->shared, 0xff, (size_t)grid->shape.shared_bytes);
    for (room->running = 0; room->running < grid->shape.threads; room->running++)
        start_fibre(grid, room, room->running, block);
}

static void step(run *grid, uint64_t random, unsigned slow)
{
    const int choice = (int)(random / SLOWNESS % (uint64_t)grid->ready_count);
    fibre *one = current = grid->ready[choice];
    if (one->self.block % 2 == slow && random % SLOWNESS != 0)
        return;
    swapcontext(&grid->scheduler, &one->context);
    if (one->stopped)
        grid->ready[choice] = grid->ready[--grid->ready_count];
    if (one->finished && --one->room->running == 0)
        start_block(grid, one->room);
}

static char *reserve(size_t bytes)
{
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        die("out of memory");
    return memory;
}

void emu_run_grid(emu_kernel *kernel, const tw_grid *shape, const void *args, uint64_t seed)
{
    const size_t fibres = BAYS * (size_t)shape->threads;
    const size_t pitch = (size_t)tw_round_up(shape->shared_bytes, PAGE) + PAGE;
    char *shared = reserve(BAYS * pitch);
    run grid = {.kernel = kernel,
                .args = args,
                .shape = *shape,

                .stacks = reserve(fibres * STACK_BYTES),

                .fibres = calloc(fibres, sizeof(fibre)),
                .ready = calloc(fibres, sizeof(fibre *))};
    if (!grid.fibres || !grid.ready)
        die("out of memory");
    for (size_t i = 0; i < BAYS; i++) {
        char *guard = shared + (i + 1) * pitch - PAGE;
        mprotect(guard, PAGE, PROT_NONE);
        grid.bays[i].shared = guard - tw_round_up(shape->shared_bytes, 16);
        start_block(&grid, &grid.bays[i]);
    }
    for (uint64_t state = seed; grid.ready_count > 0;) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        step(&grid, state >> 33, seed % 2);
    }
    for (int i = 0; i < BAYS; i++) {
        if (grid.bays[i].running > 0)
            die("a kernel deadlocked at its barriers");
    }
    munmap(shared, BAYS * pitch);
    munmap(grid.stacks, fibres * STACK_BYTES);
    free(grid.ready);
    free(grid.fibres);
}
