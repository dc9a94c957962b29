/* Running a plan, on raw pointers or on descriptors. */
#include "plan.h"

/* Checks a call of the given type, and finds its direction: a real plan has only one. */
static cufftResult check_call(const tw_mp_plan *plan, cufftType type, int direction, bool *forward)
{
    TW_MP_TRY(tw_mp_check_ready(plan));
    if (type != plan->transform.type)
        return tw_mp_fail(CUFFT_INVALID_TYPE, "the call is for type %#x, but the plan has type %#x",
                          (unsigned)type, (unsigned)plan->transform.type);
    if (plan->transform.desc.kind == TW_FFT_REAL)
        *forward = type == CUFFT_R2C || type == CUFFT_D2Z;
    else if (direction == CUFFT_FORWARD || direction == CUFFT_INVERSE)
        *forward = direction == CUFFT_FORWARD;
    else
        return tw_mp_fail(CUFFT_INVALID_VALUE, "%d is not a direction", direction);
    return CUFFT_SUCCESS;
}

static cufftResult enqueue(const tw_mp_plan *plan, tw_fft *fft, bool forward, void *in, void *out)
{
    return tw_mp_ran((forward ? tw_fft_forward : tw_fft_inverse)(fft, in, out, plan->stream));
}

static cufftResult run_raw(const tw_mp_plan *plan, cufftType type, void *in, void *out,
                           int direction)
{
    bool forward;
    TW_MP_TRY(check_call(plan, type, direction, &forward));
    if (plan->raw_format == CUFFT_FORMAT_UNDEFINED)
        return tw_mp_fail(CUFFT_INVALID_PLAN, "raw pointers need cufftXtSetSubformatDefault");
    tw_mp_side start;
    TW_MP_TRY(tw_mp_side_of(plan, (int)plan->raw_format, &start));
    return enqueue(plan, plan->transform.variants[start][in == out], forward, in, out);
}

static cufftResult run_descriptors(const tw_mp_plan *plan, cufftType type, cudaLibXtDesc *in,
                                   cudaLibXtDesc *out, int direction)
{
    bool forward;
    tw_mp_side read, overwritten;
    TW_MP_TRY(check_call(plan, type, direction, &forward));
    TW_MP_TRY(tw_mp_descriptor_side(plan, in, &read));
    TW_MP_TRY(tw_mp_descriptor_side(plan, out, &overwritten));
    const tw_mp_side written = tw_mp_other_side(read);
    tw_fft *fft = plan->transform.variants[forward ? read : written][true];
    if (!fft)
        return tw_mp_fail(CUFFT_INVALID_VALUE,
                          "the descriptor has format %d, but this real plan reads format %d",
                          in->subFormat, (int)tw_mp_format(plan, written));
    void *data = out->descriptor->data[0];
    if (in != out)
        TW_MP_TRY(tw_mp_ran(tw_copy(plan->group->device, data, in->descriptor->data[0],
                                    tw_mp_data_bytes(plan, read), plan->stream)));
    TW_MP_TRY(enqueue(plan, fft, forward, data, data));
    out->subFormat = (int)tw_mp_format(plan, written);
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_exec(cufftHandle handle, void *in, void *out, int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, plan->transform.type, in, out, direction)
                : cufftXtExec(handle, in, out, direction);
}

cufftResult tw_mp_exec_c2c(cufftHandle handle, cufftComplex *in, cufftComplex *out, int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_C2C, in, out, direction)
                : cufftExecC2C(handle, in, out, direction);
}

cufftResult tw_mp_exec_r2c(cufftHandle handle, cufftReal *in, cufftComplex *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_R2C, in, out, CUFFT_FORWARD) : cufftExecR2C(handle, in, out);
}

cufftResult tw_mp_exec_c2r(cufftHandle handle, cufftComplex *in, cufftReal *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_C2R, in, out, CUFFT_INVERSE) : cufftExecC2R(handle, in, out);
}

cufftResult tw_mp_exec_z2z(cufftHandle handle, cufftDoubleComplex *in, cufftDoubleComplex *out,
                           int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_Z2Z, in, out, direction)
                : cufftExecZ2Z(handle, in, out, direction);
}

cufftResult tw_mp_exec_d2z(cufftHandle handle, cufftDoubleReal *in, cufftDoubleComplex *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_D2Z, in, out, CUFFT_FORWARD) : cufftExecD2Z(handle, in, out);
}

cufftResult tw_mp_exec_z2d(cufftHandle handle, cufftDoubleComplex *in, cufftDoubleReal *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_raw(plan, CUFFT_Z2D, in, out, CUFFT_INVERSE) : cufftExecZ2D(handle, in, out);
}

cufftResult tw_mp_exec_desc(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                            int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, plan->transform.type, in, out, direction)
                : cufftXtExecDescriptor(handle, in, out, direction);
}

cufftResult tw_mp_exec_desc_c2c(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_C2C, in, out, direction)
                : cufftXtExecDescriptorC2C(handle, in, out, direction);
}

cufftResult tw_mp_exec_desc_r2c(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_R2C, in, out, CUFFT_FORWARD)
                : cufftXtExecDescriptorR2C(handle, in, out);
}

cufftResult tw_mp_exec_desc_c2r(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_C2R, in, out, CUFFT_INVERSE)
                : cufftXtExecDescriptorC2R(handle, in, out);
}

cufftResult tw_mp_exec_desc_z2z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                int direction)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_Z2Z, in, out, direction)
                : cufftXtExecDescriptorZ2Z(handle, in, out, direction);
}

cufftResult tw_mp_exec_desc_d2z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_D2Z, in, out, CUFFT_FORWARD)
                : cufftXtExecDescriptorD2Z(handle, in, out);
}

cufftResult tw_mp_exec_desc_z2d(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out)
{
    const tw_mp_plan *plan = tw_mp_distributed(handle);
    return plan ? run_descriptors(plan, CUFFT_Z2D, in, out, CUFFT_INVERSE)
                : cufftXtExecDescriptorZ2D(handle, in, out);
}
