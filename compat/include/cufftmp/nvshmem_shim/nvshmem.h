/* The host calls of NVSHMEM through which cuFFTMp programs get their buffers, for machines that
 * have no NVSHMEM. Wherever the real header is on the include path, it is used instead, unless
 * TW_MP_NO_NVSHMEM is defined.
 *
 * Tilewave never lets a process touch another's buffers. So they are ordinary memory, there is
 * nothing to set up, and no process has to wait for another before a transform or a reshape. */
#ifndef TILEWAVE_NVSHMEM_SHIM_H
#define TILEWAVE_NVSHMEM_SHIM_H
#pragma GCC system_header /* for #include_next */

#if !defined(TW_MP_NO_NVSHMEM) && __has_include_next(<nvshmem.h>)
#include_next <nvshmem.h>
#else
#include <cuda_runtime_api.h>

enum { NVSHMEMX_INIT_WITH_MPI_COMM = 1 << 1 };

typedef struct {
    void *mpi_comm;
} nvshmemx_init_attr_t;

/* Returns 0 on success. */
static inline int nvshmemx_init_attr(unsigned flags, nvshmemx_init_attr_t *attributes)
{
    return flags != NVSHMEMX_INIT_WITH_MPI_COMM || !attributes || !attributes->mpi_comm;
}

static inline void nvshmem_finalize(void)
{
}

/* Memory of the current GPU, or NULL. */
static inline void *nvshmem_malloc(size_t bytes)
{
    void *memory;
    return cudaMalloc(&memory, bytes) == cudaSuccess ? memory : NULL;
}

static inline void nvshmem_free(void *memory)
{
    cudaFree(memory);
}

static inline void nvshmemx_sync_all_on_stream(cudaStream_t stream)
{
    (void)stream;
}
#endif

#endif
