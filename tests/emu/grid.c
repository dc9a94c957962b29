/* A few clusters are in flight at once, started in a shuffled order, as CUDA promises none. The
 * next thread to run is drawn at random from all that are not held at a barrier. A block's shared
 * memory is NaN before it starts and again once it has left. */
#include "emu/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "core/size.h"

enum { CLUSTERS_IN_FLIGHT = 3, MAX_CLUSTER = 16, STACK_BYTES = 32768, PAGE = 4096, NOT_HELD = -1 };

/* A prime stride visits every cluster once, unless it divides their number. */
enum { SHUFFLE = 7919 };

typedef struct run run;

typedef struct {
    emu_thread self;
    run *grid;
    ucontext_t context;
    int held_by; /* an emu_pause, or NOT_HELD */
    bool finished;
} fibre;

typedef struct {
    int running, waiting;
} group;

struct run {
    emu_kernel *kernel;
    const void *args;
    tw_grid shape;
    int64_t clusters, started;
    size_t shared_bytes, shared_pitch;
    char *stacks, *shared;
    fibre *fibres, **ready;
    int ready_count;
    group blocks[CLUSTERS_IN_FLIGHT * MAX_CLUSTER], bays[CLUSTERS_IN_FLIGHT];
    ucontext_t scheduler;
};

static _Thread_local fibre *current;

static void die(const char *cause)
{
    fprintf(stderr, "emu: %s\n", cause);
    abort();
}

static void pause_fibre(emu_thread *self, emu_pause reason)
{
    fibre *me = (fibre *)self;
    me->held_by = (int)reason;
    swapcontext(&me->context, &me->grid->scheduler);
}

static void fibre_main(void)
{
    fibre *me = current;
    me->grid->kernel(&me->self, me->grid->args);
    me->finished = true;
}

/* Each block's shared memory ends at a page that faults. */
static char *shared_of(const run *grid, int block)
{
    return grid->shared + (size_t)(block + 1) * grid->shared_pitch - PAGE - grid->shared_bytes;
}

static void start_fibre(run *grid, int index, int64_t cluster)
{
    const int block = index / grid->shape.threads, member = block % grid->shape.cluster;
    fibre *new = &grid->fibres[index];
    *new = (fibre){.self = {.thread = (unsigned)(index % grid->shape.threads),
                            .block = (unsigned)(cluster * grid->shape.cluster + member),
                            .blocks = (unsigned)grid->shape.blocks,
                            .shared = shared_of(grid, block),
                            .shared_pitch = grid->shared_pitch,
                            .member = (unsigned)member,
                            .pause = pause_fibre},
                   .grid = grid,
                   .held_by = NOT_HELD};
    getcontext(&new->context);
    new->context.uc_stack =
        (stack_t){.ss_sp = grid->stacks + (size_t)index * STACK_BYTES, .ss_size = STACK_BYTES};
    new->context.uc_link = &grid->scheduler;
    makecontext(&new->context, fibre_main, 0);
    grid->blocks[block].running++;
    grid->ready[grid->ready_count++] = new;
}

/* A bay is room for one cluster. */
static void fill_bay(run *grid, int bay)
{
    if (grid->started == grid->clusters)
        return;
    const int64_t stride = grid->clusters % SHUFFLE ? SHUFFLE : 1;
    const int64_t cluster = ++grid->started * stride % grid->clusters;
    const int size = grid->shape.threads * grid->shape.cluster;
    for (int i = 0; i < size; i++)
        start_fibre(grid, bay * size + i, cluster);
    grid->bays[bay].running = size;
}

/* Opens a barrier once every thread of its group that has not finished waits there. */
static void try_barrier(run *grid, group *threads, int first, int size, emu_pause barrier)
{
    if (threads->waiting < threads->running)
        return;
    threads->waiting = 0;
    for (fibre *one = &grid->fibres[first]; one < &grid->fibres[first + size]; one++) {
        if (one->held_by == (int)barrier) {
            one->held_by = NOT_HELD;
            grid->ready[grid->ready_count++] = one;
        }
    }
}

static void step(run *grid, int choice)
{
    fibre *one = current = grid->ready[choice];
    one->held_by = NOT_HELD;
    swapcontext(&grid->scheduler, &one->context);
    if (one->held_by == EMU_YIELD)
        return;
    grid->ready[choice] = grid->ready[--grid->ready_count];
    const int threads = grid->shape.threads, size = threads * grid->shape.cluster;
    const int block = (int)(one - grid->fibres) / threads, bay = block / grid->shape.cluster;
    grid->blocks[block].running -= one->finished;
    grid->bays[bay].running -= one->finished;
    grid->blocks[block].waiting += one->held_by == EMU_BLOCK_BARRIER;
    grid->bays[bay].waiting += one->held_by == EMU_CLUSTER_BARRIER;
    try_barrier(grid, &grid->blocks[block], block * threads, threads, EMU_BLOCK_BARRIER);
    try_barrier(grid, &grid->bays[bay], bay * size, size, EMU_CLUSTER_BARRIER);
    if (grid->blocks[block].running == 0)
        memset(shared_of(grid, block), 0xff, grid->shared_bytes);
    if (grid->bays[bay].running == 0)
        fill_bay(grid, bay);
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
    const int blocks = CLUSTERS_IN_FLIGHT * shape->cluster;
    const size_t fibres = (size_t)blocks * (size_t)shape->threads;
    run grid = {.kernel = kernel,
                .args = args,
                .shape = *shape,
                .clusters = shape->blocks / shape->cluster,
                .shared_bytes = (size_t)tw_round_up(shape->shared_bytes, 16),
                .shared_pitch = (size_t)tw_round_up(shape->shared_bytes, PAGE) + PAGE,
                .stacks = reserve(fibres * STACK_BYTES),
                .fibres = calloc(fibres, sizeof(fibre)),
                .ready = calloc(fibres, sizeof(fibre *))};
    if (!grid.fibres || !grid.ready)
        die("out of memory");
    grid.shared = reserve(blocks * grid.shared_pitch);
    for (int block = 0; block < blocks; block++) {
        memset(shared_of(&grid, block), 0xff, grid.shared_bytes);
        mprotect(shared_of(&grid, block) + grid.shared_bytes, PAGE, PROT_NONE);
    }
    for (int bay = 0; bay < CLUSTERS_IN_FLIGHT; bay++)
        fill_bay(&grid, bay);
    while (grid.ready_count > 0) {
        seed = seed * 6364136223846793005u + 1442695040888963407u;
        step(&grid, (int)((seed >> 33) % (uint64_t)grid.ready_count));
    }
    for (int bay = 0; bay < CLUSTERS_IN_FLIGHT; bay++) {
        if (grid.bays[bay].running > 0)
            die("a kernel deadlocked at its barriers");
    }
    munmap(grid.shared, blocks * grid.shared_pitch);
    munmap(grid.stacks, fibres * STACK_BYTES);
    free(grid.ready);
    free(grid.fibres);
}
