/* Bad input gets cuFFT's code and a message on every rank, even if only the last is at fault. */
#include "field.h"

static const field cube = {CUFFT_C2C, 3, {6, 5, 8}};

static bool at_fault(void)
{
    return rank == ranks - 1;
}

static cufftResult make_slabs(cufftHandle plan, int nx, cufftType type)
{
    size_t work;
    return cufftMpMakePlan3d(plan, nx, cube.n[1], cube.n[2], type, &world, CUFFT_COMM_MPI, &work);
}

static void refuse_box(box bad, const char *words)
{
    const box in = at_fault() ? bad : x_slab(cube), out = y_slab(cube);
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    REFUSED(cufftMpMakePlanDecomposition(plan, 3, cube.n, in.lower, in.upper, in.strides, out.lower,
                                         out.upper, out.strides, cube.type, &world, CUFFT_COMM_MPI,
                                         &work),
            CUFFT_INVALID_VALUE, words);
    OK(cufftDestroy(plan));

    cufftReshapeHandle reshape;
    OK(cufftMpCreateReshape(&reshape));
    REFUSED(cufftMpMakeReshape(reshape, 8, 3, in.lower, in.upper, in.strides, out.lower, out.upper,
                               out.strides, &world, CUFFT_COMM_MPI),
            CUFFT_INVALID_VALUE, words);
    REFUSED(cufftMpExecReshapeAsync(reshape, NULL, NULL, NULL, NULL), CUFFT_INVALID_PLAN,
            "not been made");
    OK(cufftMpDestroyReshape(reshape));
}

static void check_boxes(void)
{
    const box good = x_slab(cube);
    box gap = good, outside = good, overlap = good, aliased = good, flat = good;
    gap.upper[2]--;
    outside.lower[0] = -1;
    overlap.lower[0]--;
    aliased.strides[1] = 2;
    flat.strides[0] = flat.strides[1] = flat.strides[2] = 0;
    refuse_box(gap, "x [0, 5) x [7, 8)");
    refuse_box(outside, "outside");
    refuse_box(aliased, "alias");
    refuse_box(flat, "all 0");
    if (ranks > 1)
        refuse_box(overlap, "overlap");

    cufftHandle plan;
    OK(cufftCreate(&plan));
    REFUSED(cufftMpMakePlanDecomposition(plan, 3, cube.n, at_fault() ? NULL : good.lower,
                                         good.upper, good.strides, good.lower, good.upper,
                                         good.strides, cube.type, &world, CUFFT_COMM_MPI, NULL),
            CUFFT_INVALID_VALUE, "NULL");
    OK(cufftDestroy(plan));
}

/* One handle survives all of it. */
static void check_making(void)
{
    cufftHandle plan;
    cudaLibXtDesc *data;
    MPI_Comm null = MPI_COMM_NULL;
    OK(cufftCreate(&plan));
    REFUSED(cufftMpAttachComm(plan, CUFFT_COMM_MPI, NULL), CUFFT_INVALID_VALUE, "MPI_Comm");
    REFUSED(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &null), CUFFT_INVALID_VALUE, "is null");
    REFUSED(cufftMpAttachComm(plan, (cufftMpCommType)7, &world), CUFFT_INVALID_VALUE, "7 is not");
    REFUSED(cufftXtSetSubformatDefault(plan, CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE),
            CUFFT_INVALID_VALUE, "two sides");
    REFUSED(make_slabs(plan, at_fault() ? 0 : 6, CUFFT_C2C), CUFFT_INVALID_SIZE, "length 0");
    REFUSED(make_slabs(plan, 6, at_fault() ? (cufftType)1 : CUFFT_C2C), CUFFT_INVALID_TYPE,
            "not a type");
    if (ranks > 1)
        REFUSED(make_slabs(plan, 6, at_fault() ? CUFFT_Z2Z : CUFFT_C2C), CUFFT_INVALID_VALUE,
                "disagree");
    REFUSED(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE), CUFFT_INVALID_PLAN,
            "not been made");
    OK(make_slabs(plan, 6, CUFFT_C2C));
    REFUSED(make_slabs(plan, 6, CUFFT_C2C), CUFFT_INVALID_PLAN, "already");
    expect_slabs_work(cube, plan);
    OK(cufftDestroy(plan));
    REFUSED(make_slabs(plan, 6, CUFFT_C2C), CUFFT_INVALID_PLAN, "not a live one");
}

static void check_running(void)
{
    cufftHandle plan, real;
    cudaLibXtDesc *data, *small;
    OK(cufftCreate(&plan));
    OK(cufftCreate(&real));
    OK(cufftSetAutoAllocation(plan, 0));
    OK(make_slabs(plan, 6, CUFFT_C2C));
    OK(make_slabs(real, 6, CUFFT_C2R));
    REFUSED(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT), CUFFT_INVALID_VALUE,
            "with slabs");
    OK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE));
    OK(cufftXtMalloc(real, &small, CUFFT_XT_FORMAT_INPLACE));
    void *memory = data->descriptor->data[0];

    REFUSED(cufftXtExecDescriptor(plan, data, data, CUFFT_FORWARD), CUFFT_NO_WORKSPACE,
            "cufftSetWorkArea");
    OK(cufftSetWorkArea(plan, memory));
    REFUSED(cufftXtExecDescriptor(plan, data, data, 0), CUFFT_INVALID_VALUE, "direction");
    REFUSED(cufftXtExecDescriptor(plan, NULL, data, CUFFT_FORWARD), CUFFT_INVALID_VALUE, "NULL");
    REFUSED(cufftXtExecDescriptor(plan, small, small, CUFFT_FORWARD), CUFFT_INVALID_VALUE, "bytes");
    REFUSED(cufftXtExecDescriptorR2C(plan, data, data), CUFFT_INVALID_TYPE, "type");
    REFUSED(cufftXtExecDescriptorC2R(real, small, small), CUFFT_INVALID_VALUE, "reads format");
    REFUSED(cufftXtExec(plan, memory, memory, CUFFT_FORWARD), CUFFT_INVALID_PLAN,
            "cufftXtSetSubformatDefault");
    REFUSED(cufftXtMemcpy(plan, data, data, CUFFT_COPY_UNDEFINED), CUFFT_INVALID_VALUE, "copy");
    EXPECT(data->subFormat == CUFFT_XT_FORMAT_INPLACE);
    expect_slabs_work(cube, plan);

    OK(cufftDestroy(plan));
    OK(cufftDestroy(real));
    OK(cufftXtFree(data));
    OK(cufftXtFree(small));
}

/* A rank that passes no buffer ends the others' wait, and a new plan starts afresh. */
static void check_recovery(void)
{
    cufftHandle broken, fresh;
    void *memory;
    OK(cufftCreate(&broken));
    OK(cufftXtSetSubformatDefault(broken, CUFFT_XT_FORMAT_INPLACE,
                                  CUFFT_XT_FORMAT_INPLACE_SHUFFLED));
    OK(make_slabs(broken, 6, CUFFT_C2C));
    CUDA(cudaMalloc(&memory, 1 << 16));
    MPI_Barrier(world);
    if (at_fault())
        REFUSED(cufftXtExec(broken, NULL, NULL, CUFFT_FORWARD), CUFFT_INVALID_VALUE, "is NULL");
    MPI_Barrier(world);
    if (!at_fault())
        REFUSED(cufftXtExec(broken, memory, memory, CUFFT_FORWARD), CUFFT_EXEC_FAILED, "is NULL");
    OK(cufftCreate(&fresh));
    OK(make_slabs(fresh, 6, CUFFT_C2C));
    expect_slabs_work(cube, fresh);
    OK(cufftDestroy(broken));
    OK(cufftDestroy(fresh));
    CUDA(cudaFree(memory));
}

int main(void)
{
    start();
    check_boxes();
    check_making();
    check_running();
    check_recovery();
    return finish();
}
