/* The way GROMACS uses cuFFTMp: real, single precision and in place, from pencils along Z to slabs
 * of Z, with one descriptor for two plans. It has a box type and an overload of its own. */
#include <cufft.h>
#include <cufftXt.h>

#include <cufftMp.h>

#include "field.h"

static_assert(CUFFT_VERSION >= 11005, "GROMACS picks the interface by this number");

struct cufftBox3d {
    size_t lower[3], upper[3], strides[3];
};

static box to_box(const cufftBox3d &given)
{
    box b;
    for (int d = 0; d < 3; d++) {
        b.lower[d] = static_cast<long long>(given.lower[d]);
        b.upper[d] = static_cast<long long>(given.upper[d]);
        b.strides[d] = static_cast<long long>(given.strides[d]);
    }
    return b;
}

static cufftResult_t cufftXtSetDistribution(cufftHandle plan, const cufftBox3d *real,
                                            const cufftBox3d *spectral)
{
    const box in = to_box(*real), out = to_box(*spectral);
    return cufftXtSetDistribution(plan, 3, in.lower, in.upper, out.lower, out.upper, in.strides,
                                  out.strides);
}

constexpr size_t side = 160, half = side / 2 + 1;

static cufftBox3d real_pencil(size_t rows)
{
    const size_t columns = ranks / rows, row = rank / columns, column = rank % columns;
    const size_t y0 = side * column / columns, y1 = side * (column + 1) / columns;
    return {{side * row / rows, y0, 0},
            {side * (row + 1) / rows, y1, side},
            {(y1 - y0) * 2 * half, 2 * half, 1}};
}

static cufftBox3d spectral_slab()
{
    const size_t z0 = half * rank / ranks, z1 = half * (rank + 1) / ranks;
    return {{0, 0, z0}, {side, side, z1}, {side * (z1 - z0), z1 - z0, 1}};
}

int main()
{
    start();
    const field f = {CUFFT_R2C, 3, {side, side, side}};
    const cufftBox3d real = real_pencil(grid_rows()), spectral = spectral_slab();
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

    cufftHandle plans[2];
    for (cufftHandle &plan : plans) {
        MPI_Comm comm = MPI_COMM_WORLD;
        OK(cufftCreate(&plan));
        OK(cufftMpAttachComm(plan, CUFFT_COMM_MPI, &comm));
        OK(cufftXtSetDistribution(plan, &real, &spectral));
        OK(cufftSetStream(plan, stream));
    }
    size_t work;
    OK(cufftMakePlan3d(plans[0], side, side, side, CUFFT_R2C, &work));
    OK(cufftMakePlan3d(plans[1], side, side, side, CUFFT_C2R, &work));
    cudaLibXtDesc *descriptor;
    OK(cufftXtMalloc(plans[0], &descriptor, CUFFT_XT_FORMAT_DISTRIBUTED_INPUT));
    void *grid = descriptor->descriptor->data[0];

    for (int step = 0; step < 2; step++) {
        put_part(f, SIGNAL, to_box(real), grid);
        OK(cufftXtExecDescriptor(plans[0], descriptor, descriptor, CUFFT_FORWARD));
        expect_part(f, SPECTRUM, to_box(spectral), grid);
        OK(cufftXtExecDescriptor(plans[1], descriptor, descriptor, CUFFT_INVERSE));
        expect_part(f, ROUND_TRIP, to_box(real), grid);
    }

    OK(cufftXtFree(descriptor));
    for (cufftHandle plan : plans)
        OK(cufftDestroy(plan));
    CUDA(cudaStreamDestroy(stream));
    return finish();
}
