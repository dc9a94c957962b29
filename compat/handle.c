/* The list of handles, and the settings that a plan collects before it is made. */
#include <pthread.h>
#include <stdlib.h>

#include "box.h"
#include "plan.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static tw_mp_plan *plans;

/* Handles from cufftPlan1d and its kin are not listed. */
static tw_mp_plan *find(cufftHandle handle, bool unlist)
{
    pthread_mutex_lock(&lock);
    tw_mp_plan **link = &plans;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    tw_mp_plan *plan = *link;
    if (plan && unlist)
        *link = plan->next;
    pthread_mutex_unlock(&lock);
    return plan;
}

tw_mp_plan *tw_mp_distributed(cufftHandle handle)
{
    tw_mp_plan *plan = find(handle, false);
    return plan && plan->group ? plan : NULL;
}

int64_t tw_mp_awaited_scratch(const tw_mp_group *group)
{
    int64_t most = 0;
    pthread_mutex_lock(&lock);
    for (const tw_mp_plan *plan = plans; plan; plan = plan->next) {
        if (plan->group == group && !plan->transform.scratch &&
            plan->transform.scratch_bytes > most)
            most = plan->transform.scratch_bytes;
    }
    pthread_mutex_unlock(&lock);
    return most;
}

cufftResult tw_mp_check_unmade(const tw_mp_plan *plan)
{
    if (!plan)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the handle is not a live one from cufftCreate");
    if (plan->transform.type)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the plan has already been made");
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_check_made(const tw_mp_plan *plan)
{
    if (!plan->transform.type)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the plan has a communicator, but has not been made "
                                              "by cufftMakePlan2d, 3d or cufftMpMakePlan*");
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_check_ready(const tw_mp_plan *plan)
{
    TW_MP_TRY(tw_mp_check_made(plan));
    if (!plan->transform.scratch)
        return tw_mp_fail(CUFFT_NO_WORKSPACE,
                          "the plan has no automatic allocation: call cufftSetWorkArea");
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_create(cufftHandle *handle)
{
    tw_mp_plan *plan = malloc(sizeof *plan);
    const cufftResult result = plan ? cufftCreate(handle) : tw_mp_fail_memory();
    if (result != CUFFT_SUCCESS) {
        free(plan);
        return result;
    }
    pthread_mutex_lock(&lock);
    *plan = (tw_mp_plan){.handle = *handle, .next = plans, .raw_format = CUFFT_FORMAT_UNDEFINED};
    plans = plan;
    pthread_mutex_unlock(&lock);
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_destroy(cufftHandle handle)
{
    tw_mp_plan *plan = find(handle, true);
    if (plan) {
        tw_mp_unmake(plan);
        tw_mp_group_release(plan->group);
        free(plan);
    }
    return cufftDestroy(handle);
}

cufftResult tw_mp_set_stream(cufftHandle handle, cudaStream_t stream)
{
    tw_mp_plan *plan = find(handle, false);
    if (plan)
        plan->stream = stream;
    return plan && plan->group ? CUFFT_SUCCESS : cufftSetStream(handle, stream);
}

cufftResult tw_mp_set_auto_allocation(cufftHandle handle, int automatic)
{
    tw_mp_plan *plan = find(handle, false);
    if (plan)
        plan->wants_work_area = !automatic;
    return plan && plan->group ? CUFFT_SUCCESS : cufftSetAutoAllocation(handle, automatic);
}

cufftResult tw_mp_attach(cufftHandle handle, tw_mp_comm comm)
{
    tw_mp_plan *plan = find(handle, false);
    TW_MP_TRY(tw_mp_check_unmade(plan));
    return tw_mp_group_attach(comm, &plan->group);
}

cufftResult tw_mp_set_distribution(cufftHandle handle, int ndim, const long long *lower_in,
                                   const long long *upper_in, const long long *lower_out,
                                   const long long *upper_out, const long long *strides_in,
                                   const long long *strides_out)
{
    tw_mp_plan *plan = find(handle, false);
    TW_MP_TRY(tw_mp_check_unmade(plan));
    tw_mp_distribution given = {.ndim = ndim};
    TW_MP_TRY(tw_mp_box_read(ndim, lower_in, upper_in, strides_in, &given.boxes[TW_MP_INPUT]));
    TW_MP_TRY(tw_mp_box_read(ndim, lower_out, upper_out, strides_out, &given.boxes[TW_MP_OUTPUT]));
    plan->distribution = given;
    return CUFFT_SUCCESS;
}

static bool are_pair(cufftXtSubFormat input, cufftXtSubFormat output)
{
    return (input == CUFFT_XT_FORMAT_INPLACE && output == CUFFT_XT_FORMAT_INPLACE_SHUFFLED) ||
           (input == CUFFT_XT_FORMAT_DISTRIBUTED_INPUT &&
            output == CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT);
}

cufftResult tw_mp_set_default_formats(cufftHandle handle, cufftXtSubFormat forward,
                                      cufftXtSubFormat inverse)
{
    tw_mp_plan *plan = find(handle, false);
    if (!plan)
        return tw_mp_check_unmade(plan);
    if (!are_pair(forward, inverse) && !are_pair(inverse, forward))
        return tw_mp_fail(CUFFT_INVALID_VALUE, "formats %d and %d are not the two sides of a plan",
                          (int)forward, (int)inverse);
    const cufftXtSubFormat before = plan->raw_format;
    plan->raw_format = forward;
    const cufftResult result =
        plan->transform.type && forward != before ? tw_mp_remake(plan) : CUFFT_SUCCESS;
    plan->raw_format = result == CUFFT_SUCCESS ? forward : before;
    return result;
}
