/* Descriptors: allocating them, and copying to, from and between them. */
#include <stdlib.h>

#include "plan.h"

/* One allocation holds both of cuFFT's structures. `inner.cudaXtState` points back at it, which
 * tells it from a descriptor of cuFFT's own. */
typedef struct {
    cudaLibXtDesc outer;
    cudaXtDesc inner;
} allocation;

static size_t room_for_both(const tw_mp_plan *plan)
{
    const int64_t input = tw_mp_buffer_bytes(plan, TW_MP_INPUT);
    const int64_t output = tw_mp_buffer_bytes(plan, TW_MP_OUTPUT);
    return (size_t)(input > output ? input : output);
}

cufftResult tw_mp_descriptor_side(const tw_mp_plan *plan, const cudaLibXtDesc *descriptor,
                                  tw_mp_side *side)
{
    TW_MP_REQUIRE(descriptor);
    TW_MP_REQUIRE(descriptor->descriptor);
    const size_t size = descriptor->descriptor->size[0];
    const size_t needed = room_for_both(plan);
    if (size < needed)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "the descriptor has %zu bytes; the plan needs %zu",
                          size, needed);
    return tw_mp_side_of(plan, descriptor->subFormat, side);
}

cufftResult tw_mp_malloc(cufftHandle handle, cudaLibXtDesc **descriptor, cufftXtSubFormat format)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    if (!plan)
        return cufftXtMalloc(handle, descriptor, format);
    tw_mp_side side;
    TW_MP_TRY(tw_mp_check_made(plan));
    TW_MP_TRY(tw_mp_side_of(plan, (int)format, &side));
    TW_MP_REQUIRE(descriptor);
    const size_t bytes = room_for_both(plan);
    void *data;
    TW_MP_TRY(tw_mp_cuda(cudaMalloc(&data, bytes), "allocate a descriptor"));
    allocation *made = malloc(sizeof *made);
    if (!made) {
        cudaFree(data);
        return tw_mp_fail_memory();
    }
    const int version = CUDA_XT_DESCRIPTOR_VERSION + CUDART_VERSION;
    made->inner = (cudaXtDesc){.version = version,
                               .nGPUs = 1,
                               .GPUs = {tw_device_describe(plan->group->device).index},
                               .data = {data},
                               .size = {bytes},
                               .cudaXtState = made};
    made->outer = (cudaLibXtDesc){.version = version,
                                  .descriptor = &made->inner,
                                  .library = LIB_FORMAT_CUFFT,
                                  .subFormat = (int)format};
    *descriptor = &made->outer;
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_free(cudaLibXtDesc *descriptor)
{
    if (!descriptor || !descriptor->descriptor || descriptor->descriptor->cudaXtState != descriptor)
        return cufftXtFree(descriptor);
    const cudaError_t error = cudaFree(descriptor->descriptor->data[0]);
    free(descriptor);
    return tw_mp_cuda(error, "free a descriptor");
}

static cufftResult make_converter(tw_mp_plan *plan, tw_mp_side side, tw_mp_converter *converter)
{
    const tw_mp_view from = tw_mp_view_of(plan, side);
    const tw_mp_view to = tw_mp_view_of(plan, tw_mp_other_side(side));
    if (from.element_size != to.element_size)
        return tw_mp_fail(CUFFT_NOT_SUPPORTED, "a copy cannot turn a real box into a complex one");
    tw_reshape_desc desc = {.team = plan->group->team,
                            .ndim = plan->transform.desc.ndim,
                            .shape = {from.shape[0], from.shape[1], from.shape[2]},
                            .element_size = from.element_size,
                            .from = &from.box,
                            .to = &to.box};
    int64_t bytes;
    TW_MP_TRY(tw_mp_made(tw_reshape_scratch_needed(&desc, &bytes)));
    if (!converter->scratch)
        TW_MP_TRY(tw_mp_scratch_hold(plan->group, plan->transform.scratch->key, bytes, bytes,
                                     &converter->scratch));
    desc.scratch = converter->scratch->memory;
    return tw_mp_made(tw_reshape_create(&desc, &converter->reshape));
}

static cufftResult convert(tw_mp_plan *plan, tw_mp_side side, void *to, const void *from)
{
    TW_MP_TRY(tw_mp_check_ready(plan));
    tw_mp_converter *converter = &plan->transform.converters[side];
    if (!converter->reshape)
        TW_MP_TRY(make_converter(plan, side, converter));
    return tw_mp_ran(tw_reshape_run(converter->reshape, from, to, NULL));
}

/* Turns a descriptor into its memory. */
static cufftResult open_descriptor(const tw_mp_plan *plan, void **pointer, tw_mp_side *side)
{
    const cudaLibXtDesc *descriptor = *pointer;
    TW_MP_TRY(tw_mp_descriptor_side(plan, descriptor, side));
    *pointer = descriptor->descriptor->data[0];
    return CUFFT_SUCCESS;
}

static cufftResult enqueue_copy(tw_mp_plan *plan, void *to, void *from, cufftXtCopyType type)
{
    if ((unsigned)type >= CUFFT_COPY_UNDEFINED)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "%d is not a type of copy", (int)type);
    tw_mp_side read = TW_MP_INPUT, written = TW_MP_INPUT;
    if (type != CUFFT_COPY_HOST_TO_DEVICE)
        TW_MP_TRY(open_descriptor(plan, &from, &read));
    if (type != CUFFT_COPY_DEVICE_TO_HOST)
        TW_MP_TRY(open_descriptor(plan, &to, &written));
    if (type == CUFFT_COPY_DEVICE_TO_DEVICE && read != written)
        return convert(plan, read, to, from);
    const int64_t bytes =
        tw_mp_data_bytes(plan, type == CUFFT_COPY_HOST_TO_DEVICE ? written : read);
    return tw_mp_ran(tw_copy(plan->group->device, to, from, bytes, NULL));
}

cufftResult tw_mp_memcpy(cufftHandle handle, void *to, void *from, cufftXtCopyType type)
{
    tw_mp_plan *plan = tw_mp_distributed(handle);
    if (!plan)
        return cufftXtMemcpy(handle, to, from, type);
    TW_MP_TRY(tw_mp_check_made(plan));
    /* Another plan, on another stream, may have been the last to run on the descriptor. */
    TW_MP_TRY(tw_mp_cuda(cudaDeviceSynchronize(), "wait for the GPU"));
    TW_MP_TRY(enqueue_copy(plan, to, from, type));
    return tw_mp_ran(tw_stream_sync(plan->group->device, NULL));
}
