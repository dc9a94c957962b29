/* Plans that are given one work area hold one scratch between them. */
#include <nvshmem.h>

#include "field.h"

static cufftHandle make_without_memory(field f, cufftType type, size_t *most)
{
    cufftHandle plan;
    size_t work = 0, asked = 0;
    OK(cufftCreate(&plan));
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMpMakePlan3d(plan, f.n[0], f.n[1], f.n[2], type, &world, CUFFT_COMM_MPI, &work));
    OK(cufftGetSize(plan, &asked));
    EXPECT(work > 0 && asked == work);
    *most = work > *most ? work : *most;
    return plan;
}

static long long memory_taken_by(cufftHandle plan, void *area)
{
    const long long before = gpu_memory_used();
    OK(cufftSetWorkArea(plan, area));
    return gpu_memory_used() - before;
}

/* Nothing but their scratch orders two plans on different streams. */
static void check_overlapping_runs(field f, const cufftHandle plans[2])
{
    cudaStream_t streams[2];
    cudaLibXtDesc *data[2];
    for (int i = 0; i < 2; i++) {
        CUDA(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking));
        OK(cufftSetStream(plans[i], streams[i]));
        OK(cufftXtMalloc(plans[i], &data[i],
                         i ? CUFFT_XT_FORMAT_INPLACE_SHUFFLED : CUFFT_XT_FORMAT_INPLACE));
    }
    put_part(f, SIGNAL, x_slab(f), data[0]->descriptor->data[0]);
    put_part(f, SPECTRUM, y_slab(f), data[1]->descriptor->data[0]);
    OK(cufftXtExecDescriptor(plans[0], data[0], data[0], CUFFT_FORWARD));
    OK(cufftXtExecDescriptor(plans[1], data[1], data[1], CUFFT_INVERSE));
    expect_part(f, SPECTRUM, y_slab(f), data[0]->descriptor->data[0]);
    expect_part(f, ROUND_TRIP, x_slab(f), data[1]->descriptor->data[0]);
    for (int i = 0; i < 2; i++) {
        OK(cufftXtFree(data[i]));
        OK(cufftSetStream(plans[i], NULL));
        CUDA(cudaStreamDestroy(streams[i]));
    }
}

int main(void)
{
    start();
    const field small = {CUFFT_C2C, 3, {8, 8, 8}}, large = {CUFFT_D2Z, 3, {256, 256, 128}};
    const long long array_bytes = 8LL * 256 * 256 * 128;
    size_t work = 0;
    const cufftHandle first = make_without_memory(small, small.type, &work);
    const cufftHandle pair[2] = {make_without_memory(large, CUFFT_D2Z, &work),
                                 make_without_memory(large, CUFFT_Z2D, &work)};
    void *area = nvshmem_malloc(work), *other_area = nvshmem_malloc(work);
    EXPECT(area && other_area);

    /* The smallest plan comes first, and still there is only one allocation. */
    const long long shared = memory_taken_by(first, area);
    EXPECT(ranks == 1 || shared >= array_bytes / ranks);
    EXPECT(memory_taken_by(pair[0], area) < array_bytes / 4);
    EXPECT(memory_taken_by(pair[1], area) < array_bytes / 4);
    EXPECT(memory_taken_by(pair[1], other_area) == 0);
    expect_slabs_work(small, first);
    OK(cufftDestroy(first));
    check_overlapping_runs(large, pair);

    /* A plan that comes later, and outgrows its area's scratch. */
    const cufftHandle early = make_without_memory(small, small.type, &work);
    OK(cufftSetWorkArea(early, other_area));
    const cufftHandle late = make_without_memory(large, CUFFT_Z2D, &work);
    OK(cufftSetWorkArea(late, other_area));
    expect_round_trip(large, pair[0], late, CUFFT_XT_FORMAT_INPLACE, x_slab(large), y_slab(large));
    expect_slabs_work(small, early);

    nvshmem_free(area);
    nvshmem_free(other_area);
    const cufftHandle plans[] = {early, pair[0], late, pair[1]};
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++)
        OK(cufftDestroy(plans[i]));
    return finish();
}
