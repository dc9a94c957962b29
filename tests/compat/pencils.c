/* The program's own boxes, in both generations of the interface. */
#include "field.h"

static cufftHandle attach_then_make(field f, cufftType type, box in, box out)
{
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &world));
    OK(cufftXtSetDistribution(plan, f.ndim, in.lower, in.upper, out.lower, out.upper, in.strides,
                              out.strides));
    OK(f.ndim == 2 ? cufftMakePlan2d(plan, f.n[0], f.n[1], type, &work)
                   : cufftMakePlan3d(plan, f.n[0], f.n[1], f.n[2], type, &work));
    return plan;
}

static cufftHandle make_at_once(field f, cufftType type, box in, box out)
{
    cufftHandle plan;
    size_t work;
    OK(cufftCreate(&plan));
    OK(cufftMpMakePlanDecomposition(plan, f.ndim, f.n, in.lower, in.upper, in.strides, out.lower,
                                    out.upper, out.strides, type, &world, CUFFT_COMM_MPI, &work));
    return plan;
}

static void check_copy_between_boxes(field f, cufftHandle plan, box in, box out)
{
    cudaLibXtDesc *from, *to;
    OK(cufftXtMalloc(plan, &from, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT));
    OK(cufftXtMalloc(plan, &to, CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT));
    put_part(f, SIGNAL, in, from->descriptor->data[0]);
    if (is_real(f)) {
        REFUSED(cufftXtMemcpy(plan, to, from, CUFFT_COPY_DEVICE_TO_DEVICE), CUFFT_NOT_SUPPORTED,
                "real box");
    } else {
        OK(cufftXtMemcpy(plan, to, from, CUFFT_COPY_DEVICE_TO_DEVICE));
        expect_part(f, SIGNAL, out, to->descriptor->data[0]);
    }
    OK(cufftXtFree(from));
    OK(cufftXtFree(to));
}

static void check(field f, box in, box out)
{
    const cufftHandle forward = attach_then_make(f, f.type, in, out);
    const cufftHandle inverse = make_at_once(f, inverse_type(f), in, out);
    expect_round_trip(f, forward, inverse, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT, in, out);
    if (!is_real(f))
        expect_round_trip(f, forward, inverse, CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT, out, in);
    check_copy_between_boxes(f, forward, in, out);
    OK(cufftDestroy(forward));
    OK(cufftDestroy(inverse));
}

/* The same points with X contiguous, and each axis padded. */
static box transposed(box b)
{
    long long stride = 1;
    for (int d = 0; d < 3; d++) {
        b.strides[d] = stride;
        stride *= b.upper[d] - b.lower[d] + 1;
    }
    return b;
}

int main(void)
{
    start();
    const int rows = grid_rows(), columns = ranks / rows;
    const field single = {CUFFT_R2C, 3, {5, 6, 7}}, twice = {CUFFT_D2Z, 3, {5, 6, 7}};
    check(single, signal_box(single, rows, columns, 1), spectrum_box(single, rows, 1, columns));
    check(twice, signal_box(twice, rows, columns, 1), spectrum_box(twice, 1, rows, columns));

    /* Real rows with no padding, one for each rank, and all the spectrum on one rank. */
    const field thin = {CUFFT_R2C, 2, {ranks, 6, 1}};
    const box gathered = {{0, 0, 0}, {rank == 0 ? ranks : 0, 4, 1}, {4, 1, 1}};
    check(thin, split(thin.n, ranks, 1, 1), gathered);

    const field cube = {CUFFT_C2C, 3, {5, 6, 7}}, plane = {CUFFT_Z2Z, 2, {6, 5, 1}};
    check(cube, signal_box(cube, rows, columns, 1),
          transposed(spectrum_box(cube, 1, rows, columns)));
    check(plane, signal_box(plane, rows, columns, 1), spectrum_box(plane, ranks, 1, 1));
    return finish();
}
