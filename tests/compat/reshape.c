/* Reshapes, in both generations of the interface. This file is built as C and as C++. */
#include <cufftMp.h>

#include <cufft.h>
#include <cufftXt.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

static const int shape[3] = {5, 7, 9};

/* Each byte of a box's points names its place, and the padding has 0xff. */
static unsigned char *make_bytes(box b, size_t element_size)
{
    unsigned char *bytes = (unsigned char *)malloc(box_elements(b) * element_size + 1);
    EXPECT(bytes);
    memset(bytes, 0xff, box_elements(b) * element_size);
    for (point p = first_point(&b); p.valid; next_point(&b, &p)) {
        const size_t place = (size_t)((p.index[0] * shape[1] + p.index[1]) * shape[2] + p.index[2]);
        for (size_t i = 0; i < element_size; i++)
            bytes[(size_t)p.offset * element_size + i] = (unsigned char)((place >> i % 2 * 8) + i);
    }
    return bytes;
}

static void check_run(cufftReshapeHandle reshape, box in, box out, size_t element_size)
{
    const size_t in_bytes = box_elements(in) * element_size;
    const size_t out_bytes = box_elements(out) * element_size;
    unsigned char *given = make_bytes(in, element_size), *expected = make_bytes(out, element_size);
    unsigned char *got = (unsigned char *)malloc(out_bytes + 1);
    EXPECT(got);
    size_t work = 1;
    OK(cufftMpGetReshapeSize(reshape, &work));
    EXPECT(work == 0);

    void *from, *to;
    cudaStream_t stream;
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CUDA(cudaMalloc(&from, in_bytes));
    CUDA(cudaMalloc(&to, out_bytes));
    CUDA(cudaMemcpyAsync(from, given, in_bytes, cudaMemcpyHostToDevice, stream));
    CUDA(cudaMemsetAsync(to, 0xff, out_bytes, stream));
    OK(cufftMpExecReshapeAsync(reshape, to, from, NULL, stream));
    CUDA(cudaMemcpyAsync(got, to, out_bytes, cudaMemcpyDeviceToHost, stream));
    CUDA(cudaStreamSynchronize(stream));
    EXPECT(memcmp(got, expected, out_bytes) == 0);

    CUDA(cudaFree(from));
    CUDA(cudaFree(to));
    CUDA(cudaStreamDestroy(stream));
    free(given);
    free(expected);
    free(got);
}

static void check(box in, box out, size_t element_size)
{
    cufftReshapeHandle earlier, later;
    OK(cufftMpCreateReshape(&earlier));
    OK(cufftMpAttachReshapeComm(earlier, CUFFT_COMM_MPI, &world));
    OK(cufftMpMakeReshape(earlier, element_size, 3, in.lower, in.upper, out.lower, out.upper,
                          in.strides, out.strides));
    OK(cufftMpCreateReshape(&later));
    OK(cufftMpMakeReshape(later, element_size, 3, in.lower, in.upper, in.strides, out.lower,
                          out.upper, out.strides, &world, CUFFT_COMM_MPI));
    check_run(earlier, in, out, element_size);
    check_run(later, in, out, element_size);
    OK(cufftMpDestroyReshape(earlier));
    OK(cufftMpDestroyReshape(later));
}

int main(void)
{
    start();
    const box slab = split(shape, 1, 1, ranks);
    const box pencil = split(shape, grid_rows(), ranks / grid_rows(), 1);
    const box padded_whole = {
        {0, 0, 0}, {rank == 0 ? shape[0] : 0, shape[1], shape[2]}, {1, 6, 48}};
    check(slab, pencil, 4);
    check(pencil, padded_whole, 16);
    check(padded_whole, slab, 8);
    return finish();
}
