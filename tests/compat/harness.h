/* What the programs in this folder share. They know nothing of Tilewave but cufftMp.h, and end at
 * the first check that fails. */
#ifndef TESTS_COMPAT_HARNESS_H
#define TESTS_COMPAT_HARNESS_H

#include <cufftMp.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

extern MPI_Comm world;
extern int rank, ranks; /* this process's place, in the communicator that was entered last */

/* Starts MPI, picks a GPU and enters the world. */
void start(void);
void enter(MPI_Comm comm);
int finish(void);

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);
void expect_result(const char *file, int line, cufftResult result, cufftResult expected,
                   const char *words);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CUDA(call) EXPECT((call) == cudaSuccess)
#define OK(call) expect_result(__FILE__, __LINE__, call, CUFFT_SUCCESS, "")
/* The call returns that code, and its message has those words. */
#define REFUSED(call, code, words) expect_result(__FILE__, __LINE__, call, code, words)

/* A box of two axes has a third of one point. */
typedef struct {
    long long lower[3], upper[3], strides[3];
} box;

/* This rank's dense box, when the ranks form a grid of px by py by pz. */
box split(const int n[3], int px, int py, int pz);

/* The rows of the squarest grid of ranks. */
int grid_rows(void);

/* The elements that a buffer for the box holds, padding included. */
size_t box_elements(box b);

/* A walk over a box: for (point p = first_point(&b); p.valid; next_point(&b, &p)). */
typedef struct {
    long long index[3], offset;
    bool valid;
} point;

point first_point(const box *b);
void next_point(const box *b, point *p);

/* The GPU's memory that all processes hold, once all ranks have come here. */
long long gpu_memory_used(void);

#ifdef __cplusplus
}
#endif

#endif
