/* Runs on raw pointers, from NVSHMEM's allocator and from CUDA's. */
#include <nvshmem.h>
#include <nvshmemx.h>

#include "field.h"

enum { BUFFER_BYTES = 1 << 16 };

static cudaStream_t stream;

/* The settings come before the communicator. */
static cufftHandle make_slabs(field f, cufftType type, cufftXtSubFormat forward,
                              cufftXtSubFormat inverse)
{
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(cufftSetStream(plan, stream));
    OK(cufftXtSetSubformatDefault(plan, forward, inverse));
    OK(cufftMpMakePlan3d(plan, f.n[0], f.n[1], f.n[2], type, &world, CUFFT_COMM_MPI, &work));
    return plan;
}

static cufftResult run_typed(cufftHandle plan, cufftType type, void *in, void *out, int direction)
{
    switch (type) {
    case CUFFT_C2C:
        return cufftExecC2C(plan, (cufftComplex *)in, (cufftComplex *)out, direction);
    case CUFFT_R2C:
        return cufftExecR2C(plan, (cufftReal *)in, (cufftComplex *)out);
    case CUFFT_C2R:
        return cufftExecC2R(plan, (cufftComplex *)in, (cufftReal *)out);
    case CUFFT_Z2Z:
        return cufftExecZ2Z(plan, (cufftDoubleComplex *)in, (cufftDoubleComplex *)out, direction);
    case CUFFT_D2Z:
        return cufftExecD2Z(plan, (cufftDoubleReal *)in, (cufftDoubleComplex *)out);
    default:
        return cufftExecZ2D(plan, (cufftDoubleComplex *)in, (cufftDoubleReal *)out);
    }
}

/* There in place and back out of place, and then the other way round. */
static void check_runs(field f, cufftHandle forward, cufftHandle inverse, box in, box out)
{
    void *a = nvshmem_malloc(BUFFER_BYTES), *b;
    EXPECT(a);
    CUDA(cudaMalloc(&b, BUFFER_BYTES));
    put_part(f, SIGNAL, in, a);
    nvshmemx_sync_all_on_stream(stream);
    OK(run_typed(forward, f.type, a, a, CUFFT_FORWARD));
    OK(run_typed(inverse, inverse_type(f), a, b, CUFFT_INVERSE));
    expect_part(f, SPECTRUM, out, a);
    expect_part(f, ROUND_TRIP, in, b);

    put_part(f, SIGNAL, in, a);
    OK(cufftXtExec(forward, a, b, CUFFT_FORWARD));
    expect_part(f, SPECTRUM, out, b);
    OK(cufftXtExec(inverse, b, b, CUFFT_INVERSE));
    expect_part(f, SIGNAL, in, a);
    expect_part(f, ROUND_TRIP, in, b);
    CUDA(cudaFree(b));
    nvshmem_free(a);
}

static void check_slabs(cufftType type)
{
    const field f = {type, 3, {6, 5, 8}};
    const cufftXtSubFormat x = CUFFT_XT_FORMAT_INPLACE, y = CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
    const cufftHandle forward = make_slabs(f, f.type, x, y);
    const cufftHandle inverse = make_slabs(f, inverse_type(f), x, y);
    check_runs(f, forward, inverse, x_slab(f), y_slab(f));
    OK(cufftDestroy(forward));
    OK(cufftDestroy(inverse));
}

static void check_boxes_from_the_output_side(void)
{
    const field f = {CUFFT_C2C, 3, {6, 5, 8}};
    const box in = signal_box(f, 1, 1, ranks), out = spectrum_box(f, ranks, 1, 1);
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(cufftMpMakePlanDecomposition(plan, 3, f.n, in.lower, in.upper, in.strides, out.lower,
                                    out.upper, out.strides, f.type, &world, CUFFT_COMM_MPI, &work));
    OK(cufftXtSetSubformatDefault(plan, CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT,
                                  CUFFT_XT_FORMAT_DISTRIBUTED_INPUT));
    OK(cufftSetStream(plan, stream));
    check_runs(f, plan, plan, out, in);
    OK(cufftDestroy(plan));
}

static void check_that_a_graph_captures_the_first_runs(void)
{
    const field f = {CUFFT_C2C, 3, {6, 5, 8}};
    const cufftHandle plan =
        make_slabs(f, f.type, CUFFT_XT_FORMAT_INPLACE_SHUFFLED, CUFFT_XT_FORMAT_INPLACE);
    void *a = nvshmem_malloc(BUFFER_BYTES), *b = nvshmem_malloc(BUFFER_BYTES);
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cufftXtExec(plan, a, b, CUFFT_FORWARD));
    OK(cufftXtExec(plan, b, b, CUFFT_INVERSE));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (int i = 0; i < 2; i++) {
        CUDA(cudaMemset(b, 0, BUFFER_BYTES));
        put_part(f, SIGNAL, y_slab(f), a);
        CUDA(cudaGraphLaunch(replay, stream));
        expect_part(f, ROUND_TRIP, y_slab(f), b);
    }
    CUDA(cudaGraphExecDestroy(replay));
    CUDA(cudaGraphDestroy(graph));
    nvshmem_free(a);
    nvshmem_free(b);
    OK(cufftDestroy(plan));
}

int main(void)
{
    start();
    static nvshmemx_init_attr_t attributes;
    attributes.mpi_comm = &world;
    EXPECT(nvshmemx_init_attr(NVSHMEMX_INIT_WITH_MPI_COMM, &attributes) == 0);
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_slabs(CUFFT_C2C);
    check_slabs(CUFFT_Z2Z);
    check_slabs(CUFFT_R2C);
    check_slabs(CUFFT_D2Z);
    check_boxes_from_the_output_side();
    check_that_a_graph_captures_the_first_runs();
    CUDA(cudaStreamDestroy(stream));
    nvshmem_finalize();
    return finish();
}
