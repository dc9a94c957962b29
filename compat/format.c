/* The two formats of a plan: their names, their boxes and their memory. */
#include "box.h"
#include "plan.h"

cufftXtSubFormat tw_mp_format(const tw_mp_plan *plan, tw_mp_side side)
{
    static const cufftXtSubFormat formats[2][2] = {
        {CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE_SHUFFLED},
        {CUFFT_XT_FORMAT_DISTRIBUTED_INPUT, CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT}};
    return formats[plan->distribution.ndim > 0][side];
}

cufftResult tw_mp_side_of(const tw_mp_plan *plan, int format, tw_mp_side *side)
{
    *side = format == (int)tw_mp_format(plan, TW_MP_INPUT) ? TW_MP_INPUT : TW_MP_OUTPUT;
    if (format == (int)tw_mp_format(plan, *side))
        return CUFFT_SUCCESS;
    return tw_mp_fail(CUFFT_INVALID_VALUE, "the format is %d, but a plan with %s", format,
                      plan->distribution.ndim
                          ? "boxes takes CUFFT_XT_FORMAT_DISTRIBUTED_INPUT or _OUTPUT"
                          : "slabs takes CUFFT_XT_FORMAT_INPLACE or _INPLACE_SHUFFLED");
}

/* A real slab is seen as complex, since a copy may put a spectrum there that fills its padding. */
tw_mp_view tw_mp_view_of(const tw_mp_plan *plan, tw_mp_side side)
{
    const tw_fft_desc *desc = &plan->transform.desc;
    tw_mp_view view = {plan->distribution.boxes[side],
                       {desc->shape[0], desc->shape[1], desc->shape[2]},
                       desc->type == TW_F32 ? sizeof(cufftComplex) : sizeof(cufftDoubleComplex)};
    const bool slabs = plan->distribution.ndim == 0;
    if (desc->kind == TW_FFT_REAL && (slabs || side == TW_MP_OUTPUT))
        view.shape[desc->ndim - 1] = desc->shape[desc->ndim - 1] / 2 + 1;
    else if (desc->kind == TW_FFT_REAL)
        view.element_size /= 2;
    if (slabs) {
        /* This fails only for a shape that the plan itself refuses. */
        const int parts[2][3] = {{0, 1, 1}, {1, 0, 1}};
        tw_box_split(desc->ndim, view.shape, parts[side], tw_team_size(desc->team),
                     tw_team_rank(desc->team), &view.box);
    }
    return view;
}

int64_t tw_mp_data_bytes(const tw_mp_plan *plan, tw_mp_side side)
{
    const tw_mp_view view = tw_mp_view_of(plan, side);
    if (tw_mp_box_is_empty(&view.box))
        return 0;
    int64_t span = 1;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        span += (view.box.upper[d] - view.box.lower[d] - 1) * view.box.stride[d];
    return span * view.element_size;
}

int64_t tw_mp_buffer_bytes(const tw_mp_plan *plan, tw_mp_side side)
{
    const tw_fft_desc *desc = &plan->transform.desc;
    const tw_mp_view view = tw_mp_view_of(plan, side);
    int64_t bytes = tw_mp_data_bytes(plan, side);
    /* In place, the last real row may grow into its half spectrum, whatever the strides say. */
    if (bytes > 0 && desc->kind == TW_FFT_REAL && plan->distribution.ndim && side == TW_MP_INPUT)
        bytes += (2 - desc->shape[desc->ndim - 1] % 2) * view.element_size;
    for (int d = 0; bytes > 0 && d < TW_MAX_NDIM; d++) {
        const int64_t length = view.box.upper[d] - view.box.lower[d];
        /* Nothing has checked the stride of an axis with one point. */
        const int64_t stride = view.box.stride[d];
        if (stride > 0 && stride <= TW_RESHAPE_MAX_BYTES &&
            length * stride * view.element_size > bytes)
            bytes = length * stride * view.element_size;
    }
    return bytes;
}

cufftResult tw_mp_lay_out(tw_mp_plan *plan)
{
    const tw_fft_desc *desc = &plan->transform.desc;
    tw_box *boxes = plan->transform.boxes;
    const int given = plan->distribution.ndim, last = desc->ndim - 1;
    if (given && given != desc->ndim)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "the boxes have %d axes, but the plan has %d", given,
                          desc->ndim);
    for (tw_mp_side side = TW_MP_INPUT; side <= TW_MP_OUTPUT; side++) {
        boxes[side] = tw_mp_view_of(plan, side).box;
        TW_MP_TRY(tw_mp_box_check_strides(&boxes[side]));
    }
    if (!given && desc->kind == TW_FFT_REAL) {
        boxes[TW_MP_INPUT].upper[last] = desc->shape[last];
        for (int d = 0; d < last; d++)
            boxes[TW_MP_INPUT].stride[d] *= 2;
    }
    return CUFFT_SUCCESS;
}
