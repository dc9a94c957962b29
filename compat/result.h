/* Failures as cuFFT's codes. Whoever finds one words it, and tw_last_error keeps the words. */
#ifndef TW_MP_RESULT_H
#define TW_MP_RESULT_H

#include <tilewave/comm.h>

#include "tw_mp.h"

__attribute__((format(printf, 1, 2))) void tw_mp_set_error(const char *format, ...);

#define tw_mp_fail(result, ...) (tw_mp_set_error(__VA_ARGS__), (result))
#define tw_mp_fail_memory() tw_mp_fail(CUFFT_ALLOC_FAILED, "out of host memory")

#define TW_MP_TRY(call)                   \
    do {                                  \
        const cufftResult tried = (call); \
        if (tried != CUFFT_SUCCESS)       \
            return tried;                 \
    } while (0)

#define TW_MP_REQUIRE(pointer) \
    TW_MP_TRY((pointer) ? CUFFT_SUCCESS : tw_mp_fail(CUFFT_INVALID_VALUE, "`%s` is NULL", #pointer))

/* The code for a status of the library, while making a plan and while running one. */
cufftResult tw_mp_made(tw_status status);
cufftResult tw_mp_ran(tw_status status);

/* The code for an error of the CUDA runtime. `action` completes "cannot ...". */
cufftResult tw_mp_cuda(cudaError_t error, const char *action);

/* Gives every process the result and the message of the first that failed. Collective. */
cufftResult tw_mp_agree(tw_team *team, cufftResult result);

#endif
