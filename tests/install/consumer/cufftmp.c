/* A cuFFTMp program from outside the project, in the common subset of C and C++. It needs no GPU.
 */
#define TW_MP_NO_MPI
#define TW_MP_NO_NVSHMEM
#include <cufftMp.h>
#include <nvshmem.h>
#include <stdio.h>

int main(void)
{
    /* cufftGetVersion is cuFFT's own, and the layer passes the unknown handle on to cuFFT. */
    int version = 0;
    size_t work;
    if (cufftGetVersion(&version) != CUFFT_SUCCESS || version != CUFFT_VERSION ||
        cufftGetSize(12345, &work) == CUFFT_SUCCESS)
        return 1;
    cufftReshapeHandle reshape;
    if (cufftMpCreateReshape(&reshape) != CUFFT_SUCCESS)
        return 1;
    int not_a_communicator = 0;
    const cufftResult result =
        cufftMpAttachReshapeComm(reshape, CUFFT_COMM_MPI, &not_a_communicator);
    printf("%d %s\n", (int)result, tw_mp_last_error());
    return cufftMpDestroyReshape(reshape) != CUFFT_SUCCESS;
}
