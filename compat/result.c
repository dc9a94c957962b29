#include "result.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *tw_mp_last_error(void)
{
    return tw_last_error();
}

/* A program written for cuFFTMp prints only the code, so TILEWAVE_LOG shows the words. */
static void log_error(void)
{
    tw_setting setting;
    for (int i = 0; tw_setting_get(i, &setting); i++) {
        if (strcmp(setting.name, "TILEWAVE_LOG") == 0 && setting.value && *setting.value &&
            strcmp(setting.value, "0") != 0)
            fprintf(stderr, "tilewave: %s\n", tw_last_error());
    }
}

void tw_mp_set_error(const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    /* A rank that agrees with itself only records the message. */
    tw_team_agree(NULL, TW_ERR_ARGUMENT, message);
    log_error();
}

static cufftResult translate(tw_status status, cufftResult otherwise)
{
    if (status == TW_OK)
        return CUFFT_SUCCESS;
    log_error();
    switch (status) {
    case TW_ERR_ARGUMENT:
    case TW_ERR_MISMATCH:
        return CUFFT_INVALID_VALUE;
    case TW_ERR_MEMORY:
        return CUFFT_ALLOC_FAILED;
    case TW_ERR_UNAVAILABLE:
        return CUFFT_SETUP_FAILED;
    default:
        return otherwise;
    }
}

cufftResult tw_mp_made(tw_status status)
{
    return translate(status, CUFFT_INTERNAL_ERROR);
}

cufftResult tw_mp_ran(tw_status status)
{
    return translate(status, CUFFT_EXEC_FAILED);
}

cufftResult tw_mp_cuda(cudaError_t error, const char *action)
{
    if (error == cudaSuccess)
        return CUFFT_SUCCESS;
    return tw_mp_fail(error == cudaErrorMemoryAllocation ? CUFFT_ALLOC_FAILED
                                                         : CUFFT_INTERNAL_ERROR,
                      "cannot %s: %s", action, cudaGetErrorString(error));
}

cufftResult tw_mp_agree(tw_team *team, cufftResult result)
{
    cufftResult all[TW_MAX_RANKS];
    TW_MP_TRY(tw_mp_made(tw_team_allgather(team, &result, all, sizeof result)));
    for (int rank = 0; rank < tw_team_size(team); rank++) {
        if (all[rank] != CUFFT_SUCCESS) {
            tw_team_agree(team, result == CUFFT_SUCCESS ? TW_OK : TW_ERR_ARGUMENT, NULL);
            return all[rank];
        }
    }
    return result;
}
