/* Making a plan, in two steps: check it and size its scratch; then, at once or when a work area
 * shows which scratch that is, create its variants. */
#include "plan.h"

/* Not 0, so that programs allocate an area, and its address tells who shares. */
enum { WORK_AREA_BYTES = 256 };

static cufftResult read_type(cufftType type, tw_fft_desc *desc)
{
    const bool single = type == CUFFT_C2C || type == CUFFT_R2C || type == CUFFT_C2R;
    if (!single && type != CUFFT_Z2Z && type != CUFFT_D2Z && type != CUFFT_Z2D)
        return tw_mp_fail(CUFFT_INVALID_TYPE, "%#x is not a type of transform", (unsigned)type);
    desc->type = single ? TW_F32 : TW_F64;
    desc->kind = type == CUFFT_C2C || type == CUFFT_Z2Z ? TW_FFT_COMPLEX : TW_FFT_REAL;
    return CUFFT_SUCCESS;
}

static cufftResult read_shape(int ndim, const int *n, tw_fft_desc *desc)
{
    TW_MP_REQUIRE(n);
    if (ndim != 2 && ndim != 3)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "a distributed plan has 2 or 3 axes, not %d", ndim);
    desc->ndim = ndim;
    int64_t points = 1;
    for (int d = 0; d < ndim; d++) {
        if (n[d] < 1)
            return tw_mp_fail(CUFFT_INVALID_SIZE, "axis %d has length %d", d, n[d]);
        if (n[d] > TW_FFT_MAX_POINTS / points)
            return tw_mp_fail(CUFFT_INVALID_SIZE, "the array has more than 2^48 points");
        points *= desc->shape[d] = n[d];
    }
    return CUFFT_SUCCESS;
}

static cufftResult check_raw_format(const tw_mp_plan *plan)
{
    if (plan->raw_format == CUFFT_FORMAT_UNDEFINED)
        return CUFFT_SUCCESS;
    tw_mp_side side;
    TW_MP_TRY(tw_mp_side_of(plan, (int)plan->raw_format, &side));
    if (side == TW_MP_OUTPUT && plan->transform.desc.kind == TW_FFT_REAL)
        return tw_mp_fail(CUFFT_INVALID_VALUE,
                          "the forward format of a real plan is the real one, even for C2R");
    return CUFFT_SUCCESS;
}

static cufftResult describe(tw_mp_plan *plan, int ndim, const int *n, cufftType type)
{
    tw_fft_desc *desc = &plan->transform.desc;
    *desc = (tw_fft_desc){.team = plan->group->team, .norm = TW_FFT_NORM_NONE};
    plan->transform.type = type;
    TW_MP_TRY(read_type(type, desc));
    TW_MP_TRY(read_shape(ndim, n, desc));
    TW_MP_TRY(check_raw_format(plan));
    return tw_mp_lay_out(plan);
}

/* Descriptors run in place, complex ones from either side. Only raw pointers run out of place. */
static bool has_variant(const tw_mp_plan *plan, tw_mp_side start, bool in_place)
{
    if (in_place)
        return start == TW_MP_INPUT || plan->transform.desc.kind == TW_FFT_COMPLEX;
    return plan->raw_format == tw_mp_format(plan, start);
}

typedef tw_status visitor(tw_mp_transform *transform, const tw_fft_desc *desc, tw_fft **variant);

static cufftResult visit_variants(tw_mp_plan *plan, visitor *visit)
{
    tw_mp_transform *transform = &plan->transform;
    tw_fft_desc desc = transform->desc;
    desc.scratch = transform->scratch ? transform->scratch->memory : NULL;
    for (tw_mp_side start = TW_MP_INPUT; start <= TW_MP_OUTPUT; start++) {
        desc.input = &transform->boxes[start];
        desc.output = &transform->boxes[tw_mp_other_side(start)];
        for (int in_place = 1; in_place >= 0; in_place--) {
            desc.in_place = in_place;
            tw_fft **variant = &transform->variants[start][in_place];
            if (has_variant(plan, start, in_place))
                TW_MP_TRY(tw_mp_made(visit(transform, &desc, variant)));
        }
    }
    return CUFFT_SUCCESS;
}

static tw_status measure(tw_mp_transform *transform, const tw_fft_desc *desc, tw_fft **variant)
{
    (void)variant;
    int64_t bytes = 0;
    const tw_status status = tw_fft_scratch_needed(desc, &bytes);
    if (bytes > transform->scratch_bytes)
        transform->scratch_bytes = bytes;
    return status;
}

static tw_status create(tw_mp_transform *transform, const tw_fft_desc *desc, tw_fft **variant)
{
    (void)transform;
    return tw_fft_create(desc, variant);
}

static void release_memory(tw_mp_plan *plan)
{
    tw_mp_transform *transform = &plan->transform;
    for (tw_mp_side side = TW_MP_INPUT; side <= TW_MP_OUTPUT; side++) {
        tw_reshape_destroy(transform->converters[side].reshape);
        tw_mp_scratch_release(plan->group, transform->converters[side].scratch);
        transform->converters[side] = (tw_mp_converter){NULL, NULL};
        for (int in_place = 0; in_place < 2; in_place++) {
            tw_fft_destroy(transform->variants[side][in_place]);
            transform->variants[side][in_place] = NULL;
        }
    }
    tw_mp_scratch_release(plan->group, transform->scratch);
    transform->scratch = NULL;
}

void tw_mp_unmake(tw_mp_plan *plan)
{
    release_memory(plan);
    plan->transform = (tw_mp_transform){.scratch = NULL};
}

/* Programs make all their plans before they hand out an area, so its scratch is sized for the
 * largest that is waiting. Without an area, the plan has scratch of its own. */
static cufftResult take_memory(tw_mp_plan *plan, const void *area)
{
    const int64_t needed = plan->transform.scratch_bytes;
    TW_MP_TRY(tw_mp_scratch_hold(plan->group, area ? area : plan, needed,
                                 area ? tw_mp_awaited_scratch(plan->group) : needed,
                                 &plan->transform.scratch));
    const cufftResult result = visit_variants(plan, create);
    if (result != CUFFT_SUCCESS)
        release_memory(plan);
    return result;
}

/* `so_far` is the result of this process's earlier steps, which the others have yet to hear. */
static cufftResult make(tw_mp_plan *plan, cufftResult so_far, int ndim, const int *n,
                        cufftType type, size_t *work)
{
    TW_MP_TRY(tw_mp_check_unmade(plan));
    cufftResult result = so_far == CUFFT_SUCCESS ? describe(plan, ndim, n, type) : so_far;
    result = tw_mp_agree(plan->group->team, result);
    if (result == CUFFT_SUCCESS)
        result = visit_variants(plan, measure);
    if (result == CUFFT_SUCCESS && !plan->wants_work_area)
        result = take_memory(plan, NULL);
    if (result != CUFFT_SUCCESS)
        tw_mp_unmake(plan);
    else if (work)
        *work = WORK_AREA_BYTES;
    return result;
}

cufftResult tw_mp_remake(tw_mp_plan *plan)
{
    const tw_mp_scratch *scratch = plan->transform.scratch;
    const bool ready = scratch != NULL;
    const void *area = ready && scratch->key != plan ? scratch->key : NULL;
    TW_MP_TRY(tw_mp_agree(plan->group->team, check_raw_format(plan)));
    release_memory(plan);
    TW_MP_TRY(visit_variants(plan, measure));
    return ready ? take_memory(plan, area) : CUFFT_SUCCESS;
}

cufftResult tw_mp_make_2d(cufftHandle handle, int nx, int ny, cufftType type, size_t *work)
{
    tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? make(plan, CUFFT_SUCCESS, 2, (int[]){nx, ny}, type, work)
                : cufftMakePlan2d(handle, nx, ny, type, work);
}

cufftResult tw_mp_make_3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, size_t *work)
{
    tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? make(plan, CUFFT_SUCCESS, 3, (int[]){nx, ny, nz}, type, work)
                : cufftMakePlan3d(handle, nx, ny, nz, type, work);
}

cufftResult tw_mp_make_decomposition(cufftHandle handle, int ndim, const int *n,
                                     const long long *lower_in, const long long *upper_in,
                                     const long long *strides_in, const long long *lower_out,
                                     const long long *upper_out, const long long *strides_out,
                                     cufftType type, size_t *work)
{
    tw_mp_plan *plan = tw_mp_distributed(handle);
    TW_MP_TRY(tw_mp_check_unmade(plan));
    const tw_mp_distribution before = plan->distribution;
    cufftResult result = tw_mp_set_distribution(handle, ndim, lower_in, upper_in, lower_out,
                                                upper_out, strides_in, strides_out);
    if ((result = make(plan, result, ndim, n, type, work)) != CUFFT_SUCCESS)
        plan->distribution = before;
    return result;
}

cufftResult tw_mp_get_size(cufftHandle handle, size_t *work)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    if (!plan)
        return cufftGetSize(handle, work);
    TW_MP_TRY(tw_mp_check_made(plan));
    TW_MP_REQUIRE(work);
    *work = WORK_AREA_BYTES;
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_set_work_area(cufftHandle handle, void *area)
{
    tw_mp_plan *plan = tw_mp_distributed(handle);
    if (!plan)
        return cufftSetWorkArea(handle, area);
    TW_MP_TRY(tw_mp_check_made(plan));
    return plan->transform.scratch ? CUFFT_SUCCESS : take_memory(plan, area);
}
