/* Plans of several communicators, and ordinary plans of cuFFT, side by side in one file. */
#include <cufft.h>

#include "field.h"

static const field cube = {CUFFT_C2C, 3, {6, 5, 8}};

static void check_ordinary(cufftHandle plan)
{
    enter(MPI_COMM_SELF);
    const box whole = x_slab(cube);
    enter(world);
    void *data;
    CUDA(cudaMalloc(&data, part_bytes(cube, SIGNAL, whole)));
    put_part(cube, SIGNAL, whole, data);
    OK(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    expect_part(cube, SPECTRUM, whole, data);
    OK(cufftXtExec(plan, data, data, CUFFT_INVERSE));
    expect_part(cube, ROUND_TRIP, whole, data);
    CUDA(cudaFree(data));
    OK(cufftDestroy(plan));
}

static void check_ordinary_plans(void)
{
    cufftHandle plan;
    OK(cufftPlan3d(&plan, cube.n[0], cube.n[1], cube.n[2], cube.type));
    check_ordinary(plan);

    size_t work, asked;
    void *area;
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    OK(cufftCreate(&plan));
    OK(cufftSetStream(plan, stream));
    OK(cufftSetAutoAllocation(plan, 0));
    OK(cufftMakePlan3d(plan, cube.n[0], cube.n[1], cube.n[2], cube.type, &work));
    OK(cufftGetSize(plan, &asked));
    EXPECT(asked == work);
    CUDA(cudaMalloc(&area, work + 1));
    OK(cufftSetWorkArea(plan, area));
    check_ordinary(plan);
    CUDA(cudaFree(area));
    CUDA(cudaStreamDestroy(stream));
}

/* The communicator is gone before the plan is made. */
static cufftHandle make_on_copy_of(MPI_Comm comm)
{
    cufftHandle plan;
    size_t work;
    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    OK(cufftCreate(&plan));
    OK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &copy));
    MPI_Comm_free(&copy);
    OK(cufftMakePlan3d(plan, cube.n[0], cube.n[1], cube.n[2], cube.type, &work));
    return plan;
}

static void check_part_of_the_world(int colour, int key)
{
    MPI_Comm part;
    MPI_Comm_split(world, colour, key, &part);
    const cufftHandle plan = make_on_copy_of(part);
    enter(part);
    expect_slabs_work(cube, plan);
    enter(world);
    OK(cufftDestroy(plan));
    MPI_Comm_free(&part);
}

int main(void)
{
    start();
    const cufftHandle first = make_on_copy_of(world);
    check_ordinary_plans();
    check_part_of_the_world(0, -rank);
    check_part_of_the_world(rank % 2, rank);
    expect_slabs_work(cube, first);

    /* One rank is early to destroy a plan, and the others are late. */
    const bool early = rank == 0;
    if (early)
        OK(cufftDestroy(first));
    const cufftHandle second = make_on_copy_of(world), third = make_on_copy_of(world);
    if (!early)
        OK(cufftDestroy(first));
    expect_round_trip(cube, second, third, CUFFT_XT_FORMAT_INPLACE, x_slab(cube), y_slab(cube));
    OK(cufftDestroy(second));
    OK(cufftDestroy(third));
    check_ordinary_plans();
    return finish();
}
