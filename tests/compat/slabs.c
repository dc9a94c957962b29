/* The built-in slabs, through descriptors. */
#include "field.h"

static cufftHandle attach_then_make(field f, cufftType type)
{
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &world));
    OK(f.ndim == 2 ? cufftMakePlan2d(plan, f.n[0], f.n[1], type, &work)
                   : cufftMakePlan3d(plan, f.n[0], f.n[1], f.n[2], type, &work));
    return plan;
}

static cufftHandle make_at_once(field f, cufftType type)
{
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(f.ndim == 2
           ? cufftMpMakePlan2d(plan, f.n[0], f.n[1], type, &world, CUFFT_COMM_MPI, &work)
           : cufftMpMakePlan3d(plan, f.n[0], f.n[1], f.n[2], type, &world, CUFFT_COMM_MPI, &work));
    return plan;
}

static cufftResult run_typed(cufftHandle plan, cufftType type, cudaLibXtDesc *in,
                             cudaLibXtDesc *out, int direction)
{
    switch (type) {
    case CUFFT_C2C:
        return cufftXtExecDescriptorC2C(plan, in, out, direction);
    case CUFFT_R2C:
        return cufftXtExecDescriptorR2C(plan, in, out);
    case CUFFT_C2R:
        return cufftXtExecDescriptorC2R(plan, in, out);
    case CUFFT_Z2Z:
        return cufftXtExecDescriptorZ2Z(plan, in, out, direction);
    case CUFFT_D2Z:
        return cufftXtExecDescriptorD2Z(plan, in, out);
    default:
        return cufftXtExecDescriptorZ2D(plan, in, out);
    }
}

static void *data_of(const cudaLibXtDesc *descriptor)
{
    return descriptor->descriptor->data[0];
}

/* The spectrum goes to X slabs, back to Y slabs and to a twin, before it is transformed back. */
static void check_copies(field f, cufftHandle forward, cufftHandle inverse)
{
    cudaLibXtDesc *first, *natural, *shuffled;
    OK(cufftXtMalloc(forward, &first, CUFFT_XT_FORMAT_INPLACE));
    OK(cufftXtMalloc(forward, &natural, CUFFT_XT_FORMAT_INPLACE));
    OK(cufftXtMalloc(inverse, &shuffled, CUFFT_XT_FORMAT_INPLACE_SHUFFLED));
    put_part(f, SIGNAL, x_slab(f), data_of(first));
    OK(run_typed(forward, f.type, first, first, CUFFT_FORWARD));
    EXPECT(first->subFormat == CUFFT_XT_FORMAT_INPLACE_SHUFFLED);

    OK(cufftXtMemcpy(forward, natural, first, CUFFT_COPY_DEVICE_TO_DEVICE));
    EXPECT(natural->subFormat == CUFFT_XT_FORMAT_INPLACE);
    expect_part(f, SPECTRUM, spectrum_box(f, ranks, 1, 1), data_of(natural));
    OK(cufftXtMemcpy(inverse, shuffled, natural, CUFFT_COPY_DEVICE_TO_DEVICE));
    CUDA(cudaMemset(data_of(first), 0, first->descriptor->size[0]));
    OK(cufftXtMemcpy(inverse, first, shuffled, CUFFT_COPY_DEVICE_TO_DEVICE));

    OK(run_typed(inverse, inverse_type(f), first, shuffled, CUFFT_INVERSE));
    EXPECT(shuffled->subFormat == CUFFT_XT_FORMAT_INPLACE);
    expect_part(f, ROUND_TRIP, x_slab(f), data_of(shuffled));
    expect_part(f, SPECTRUM, y_slab(f), data_of(first));
    OK(cufftXtFree(first));
    OK(cufftXtFree(natural));
    OK(cufftXtFree(shuffled));
}

static void check_either_direction_from_either_format(field f, cufftHandle plan)
{
    expect_round_trip(f, plan, plan, CUFFT_XT_FORMAT_INPLACE_SHUFFLED, y_slab(f), x_slab(f));
    cudaLibXtDesc *data;
    OK(cufftXtMalloc(plan, &data, CUFFT_XT_FORMAT_INPLACE));
    put_part(f, SIGNAL, x_slab(f), data_of(data));
    OK(cufftXtExecDescriptor(plan, data, data, CUFFT_INVERSE));
    expect_part(f, INVERSE_SPECTRUM, y_slab(f), data_of(data));
    OK(cufftXtFree(data));
}

int main(void)
{
    /* No split is even, and among four ranks some are empty on one side or on both. */
    static const field fields[] = {{CUFFT_C2C, 3, {9, 7, 4}}, {CUFFT_Z2Z, 3, {3, 5, 4}},
                                   {CUFFT_R2C, 3, {5, 3, 8}}, {CUFFT_D2Z, 3, {7, 5, 9}},
                                   {CUFFT_C2C, 2, {3, 3, 1}}, {CUFFT_Z2Z, 2, {5, 9, 1}},
                                   {CUFFT_R2C, 2, {7, 9, 1}}, {CUFFT_D2Z, 2, {5, 12, 1}}};
    start();
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const field f = fields[i];
        const cufftHandle forward = attach_then_make(f, f.type);
        const cufftHandle inverse = make_at_once(f, inverse_type(f));
        OK(cufftSetStream(forward, stream));
        expect_round_trip(f, forward, inverse, CUFFT_XT_FORMAT_INPLACE, x_slab(f), y_slab(f));
        check_copies(f, forward, inverse);
        if (!is_real(f))
            check_either_direction_from_either_format(f, forward);
        OK(cufftDestroy(forward));
        OK(cufftDestroy(inverse));
    }
    CUDA(cudaStreamDestroy(stream));
    return finish();
}
