/* The reshape calls. They name no array, so its shape is found from the boxes. */
#include <stdlib.h>

#include "box.h"
#include "group.h"

struct tw_mp_reshape {
    tw_mp_group *group;
    tw_reshape *reshape;
};

static cufftResult check_state(cufftReshapeHandle handle, bool made)
{
    if (!handle)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the reshape's handle is NULL");
    if (made != (handle->reshape != NULL))
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the reshape has %s been made",
                          made ? "not" : "already");
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_reshape_create(cufftReshapeHandle *handle)
{
    TW_MP_REQUIRE(handle);
    *handle = calloc(1, sizeof **handle);
    return *handle ? CUFFT_SUCCESS : tw_mp_fail_memory();
}

cufftResult tw_mp_reshape_destroy(cufftReshapeHandle handle)
{
    if (handle) {
        tw_reshape_destroy(handle->reshape);
        tw_mp_group_release(handle->group);
        free(handle);
    }
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_reshape_attach(cufftReshapeHandle handle, tw_mp_comm comm)
{
    TW_MP_TRY(check_state(handle, false));
    return tw_mp_group_attach(comm, &handle->group);
}

static void stretch(int64_t shape[TW_MAX_NDIM], const int64_t corner[TW_MAX_NDIM])
{
    for (int d = 0; d < TW_MAX_NDIM; d++)
        shape[d] = corner[d] > shape[d] ? corner[d] : shape[d];
}

static cufftResult find_shape(tw_reshape_desc *desc)
{
    int64_t mine[TW_MAX_NDIM] = {1, 1, 1, 1}, all[TW_MAX_RANKS][TW_MAX_NDIM];
    if (!tw_mp_box_is_empty(desc->from))
        stretch(mine, desc->from->upper);
    if (!tw_mp_box_is_empty(desc->to))
        stretch(mine, desc->to->upper);
    TW_MP_TRY(tw_mp_made(tw_team_allgather(desc->team, mine, all, sizeof mine)));
    for (int rank = 0; rank < tw_team_size(desc->team); rank++)
        stretch(desc->shape, all[rank]);
    return CUFFT_SUCCESS;
}

static cufftResult read_box(int ndim, const long long *lower, const long long *upper,
                            const long long *strides, tw_box *box)
{
    TW_MP_TRY(tw_mp_box_read(ndim, lower, upper, strides, box));
    return tw_mp_box_check_strides(box);
}

cufftResult tw_mp_reshape_make(cufftReshapeHandle handle, size_t element_size, int ndim,
                               const long long *lower_in, const long long *upper_in,
                               const long long *lower_out, const long long *upper_out,
                               const long long *strides_in, const long long *strides_out)
{
    TW_MP_TRY(check_state(handle, false));
    if (!handle->group)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "the reshape has no communicator");
    tw_box from, to;
    tw_reshape_desc desc = {.team = handle->group->team,
                            .ndim = ndim,
                            .element_size = (int64_t)element_size,
                            .from = &from,
                            .to = &to};
    TW_MP_TRY(tw_mp_agree(desc.team, read_box(ndim, lower_in, upper_in, strides_in, &from)));
    TW_MP_TRY(tw_mp_agree(desc.team, read_box(ndim, lower_out, upper_out, strides_out, &to)));
    TW_MP_TRY(find_shape(&desc));
    return tw_mp_made(tw_reshape_create(&desc, &handle->reshape));
}

cufftResult tw_mp_reshape_get_size(cufftReshapeHandle handle, size_t *work)
{
    TW_MP_TRY(check_state(handle, true));
    TW_MP_REQUIRE(work);
    *work = 0;
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_reshape_exec(cufftReshapeHandle handle, void *out, const void *in,
                               void *workspace, cudaStream_t stream)
{
    (void)workspace;
    TW_MP_TRY(check_state(handle, true));
    return tw_mp_ran(tw_reshape_run(handle->reshape, in, out, stream));
}
