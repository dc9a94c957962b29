/* Turns the statuses of CUDA's libraries into the benchmark's failures. */
#ifndef BENCH_CUDA_CHECK_H
#define BENCH_CUDA_CHECK_H

#include <cuda_runtime_api.h>

#include "failure.h"

static inline bool cuda_ok(cudaError_t status)
{
    return status == cudaSuccess || fail("CUDA: %s", cudaGetErrorString(status));
}

/* For cuBLAS and cuFFT, whose success is 0. */
static inline bool library_ok(int status, const char *call)
{
    return status == 0 || fail("%s returned %d", call, status);
}

#define LIBRARY_OK(function, ...) library_ok((int)function(__VA_ARGS__), #function)

#endif
