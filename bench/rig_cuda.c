/* The rig on a CUDA device: events time the stream, and cuBLAS compares arrays where they lie. */
#include <stdlib.h>

#include <cublas_v2.h>

#include "cuda_check.h"
#include "rig.h"

typedef struct {
    cudaEvent_t start, stop;
    cublasHandle_t blas;
} cuda_state;

static bool cuda_open(rig *r)
{
    cuda_state *s = r->state = calloc(1, sizeof *s);
    if (!s)
        return fail("out of memory");
    return cuda_ok(cudaSetDevice(0)) && succeeded(tw_stream_create(r->device, &r->stream)) &&
           cuda_ok(cudaEventCreate(&s->start)) && cuda_ok(cudaEventCreate(&s->stop)) &&
           LIBRARY_OK(cublasCreate, &s->blas) && LIBRARY_OK(cublasSetStream, s->blas, r->stream);
}

static void cuda_close(rig *r)
{
    cuda_state *s = r->state;
    if (s->blas)
        cublasDestroy(s->blas);
    if (s->stop)
        cudaEventDestroy(s->stop);
    if (s->start)
        cudaEventDestroy(s->start);
    tw_stream_destroy(r->device, r->stream);
    free(s);
}

static bool cuda_start(rig *r)
{
    const cuda_state *s = r->state;
    return cuda_ok(cudaEventRecord(s->start, r->stream));
}

static bool cuda_stop(rig *r, double *ms)
{
    const cuda_state *s = r->state;
    float elapsed = 0;
    const bool ok = cuda_ok(cudaEventRecord(s->stop, r->stream)) &&
                    succeeded(tw_stream_sync(r->device, r->stream)) &&
                    cuda_ok(cudaEventElapsedTime(&elapsed, s->start, s->stop));
    *ms = elapsed;
    return ok;
}

static bool add_squares(cublasHandle_t blas, tw_type type, int count, const void *x, double *sum)
{
    float single = 0;
    double twice = 0;
    const bool ok = type == TW_F32 ? LIBRARY_OK(cublasSdot, blas, count, x, 1, x, 1, &single)
                                   : LIBRARY_OK(cublasDdot, blas, count, x, 1, x, 1, &twice);
    *sum += single + twice;
    return ok;
}

static bool subtract(cublasHandle_t blas, tw_type type, int count, const void *x, void *from)
{
    return type == TW_F32 ? LIBRARY_OK(cublasSaxpy, blas, count, &(float){-1}, x, 1, from, 1)
                          : LIBRARY_OK(cublasDaxpy, blas, count, &(double){-1}, x, 1, from, 1);
}

static bool clear_padding(rig *r, rig_rows rows, char *array)
{
    const int64_t size = real_bytes(rows.type);
    return rows.width == rows.pitch ||
           cuda_ok(cudaMemset2DAsync(array + rows.width * size, (size_t)(rows.pitch * size), 0,
                                     (size_t)((rows.pitch - rows.width) * size), (size_t)rows.rows,
                                     r->stream));
}

static bool cuda_compare(rig *r, rig_rows rows, void *values, void *reference, rig_sums *sums)
{
    enum { CHUNK = 1 << 28 }; /* cuBLAS counts in int */
    const cuda_state *s = r->state;
    const int64_t total = rows.rows * rows.pitch;
    bool ok = clear_padding(r, rows, values) && clear_padding(r, rows, reference);
    for (int64_t done = 0; ok && done < total; done += CHUNK) {
        const int count = total - done < CHUNK ? (int)(total - done) : CHUNK;
        char *ours = (char *)values + done * real_bytes(rows.type);
        const char *theirs = (char *)reference + done * real_bytes(rows.type);
        ok = add_squares(s->blas, rows.type, count, theirs, &sums->reference) &&
             subtract(s->blas, rows.type, count, theirs, ours) &&
             add_squares(s->blas, rows.type, count, ours, &sums->difference);
    }
    return ok;
}

static bool cuda_copy(rig *r, char *to, const char *from, int64_t bytes, int threads)
{
    (void)threads;
    return cuda_ok(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDeviceToDevice, r->stream));
}

static bool cuda_multiply(rig *r, tw_type type, char *memory, int threads, double *flops)
{
    (void)threads;
    enum { N = 4096 };
    const cuda_state *s = r->state;
    const void *a = memory, *b = memory + r->backend->probe_bytes / 4;
    void *c = memory + r->backend->probe_bytes / 2;
    *flops = 2.0 * N * N * N;
    if (type == TW_F32)
        return LIBRARY_OK(cublasSgemm, s->blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &(float){1}, a,
                          N, b, N, &(float){0}, c, N);
    return LIBRARY_OK(cublasDgemm, s->blas, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &(double){1}, a, N,
                      b, N, &(double){0}, c, N);
}

const rig_backend rig_cuda = {
    .name = "cuda",
    .kind = TW_DEVICE_CUDA,
    .probe_bytes = (int64_t)4 << 30,
    .open = cuda_open,
    .close = cuda_close,
    .start = cuda_start,
    .stop = cuda_stop,
    .compare = cuda_compare,
    .copy = cuda_copy,
    .multiply = cuda_multiply,
};
