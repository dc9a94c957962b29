#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

MPI_Comm world;
int rank, ranks;

void enter(MPI_Comm comm)
{
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
}

void start(void)
{
    MPI_Init(NULL, NULL);
    world = MPI_COMM_WORLD;
    enter(world);
    int gpus;
    CUDA(cudaGetDeviceCount(&gpus));
    CUDA(cudaSetDevice(rank % gpus));
}

int finish(void)
{
    CUDA(cudaDeviceSynchronize());
    return MPI_Finalize();
}

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fprintf(stderr, "%s:%d: rank %d of %d: %s\n", file, line, rank, ranks, message);
    /* Exit handlers might wait for the other ranks. */
    _exit(1);
}

void expect_result(const char *file, int line, cufftResult result, cufftResult expected,
                   const char *words)
{
    if (result != expected || !strstr(tw_mp_last_error(), words))
        fail_at(file, line, "expected %d \"%s\", but got %d \"%s\"", (int)expected, words,
                (int)result, tw_mp_last_error());
}

static long long run_start(int length, int parts, int part)
{
    return (long long)part * (length / parts) + (part < length % parts ? part : length % parts);
}

box split(const int n[3], int px, int py, int pz)
{
    EXPECT(px * py * pz == ranks);
    const int parts[3] = {px, py, pz};
    box b;
    long long stride = 1;
    for (int d = 2, place = rank; d >= 0; place /= parts[d--]) {
        b.lower[d] = run_start(n[d], parts[d], place % parts[d]);
        b.upper[d] = run_start(n[d], parts[d], place % parts[d] + 1);
        b.strides[d] = stride;
        stride *= b.upper[d] - b.lower[d];
    }
    return b;
}

int grid_rows(void)
{
    int rows = 1;
    for (int r = 2; r * r <= ranks; r++)
        rows = ranks % r == 0 ? r : rows;
    return rows;
}

size_t box_elements(box b)
{
    long long most = 0;
    for (int d = 0; d < 3; d++) {
        const long long reach = (b.upper[d] - b.lower[d]) * b.strides[d];
        most = reach > most ? reach : most;
    }
    return first_point(&b).valid ? (size_t)most : 0;
}

point first_point(const box *b)
{
    point p = {.valid = true};
    for (int d = 0; d < 3; d++) {
        p.index[d] = b->lower[d];
        p.valid &= b->lower[d] < b->upper[d];
    }
    return p;
}

void next_point(const box *b, point *p)
{
    for (int d = 2; d >= 0; d--) {
        p->offset += b->strides[d];
        if (++p->index[d] < b->upper[d])
            return;
        p->offset -= (b->upper[d] - b->lower[d]) * b->strides[d];
        p->index[d] = b->lower[d];
    }
    p->valid = false;
}

long long gpu_memory_used(void)
{
    size_t available, total;
    CUDA(cudaDeviceSynchronize());
    MPI_Barrier(world);
    CUDA(cudaMemGetInfo(&available, &total));
    MPI_Barrier(world);
    return (long long)(total - available);
}
