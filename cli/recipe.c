/* NumPy transforms every axis, and the library up to three. Along an axis of length 1 a complex
 * transform changes nothing, so such axes are dropped, wherever they are. */
#include "recipe.h"

#include "error.h"

enum { MAX_AXES = 3 };

static bool check_input(const npy_array *input, const options *given)
{
    const char *name = given->operands[0];
    if (input->ndim == 0)
        return fail("%s is 0-dimensional: it has no axis to transform", name);
    if (npy_data_bytes(input) == 0)
        return fail("%s is empty: an axis has length zero", name);
    if (given->real && !given->inverse && input->type.scalars == 2)
        return fail("--real needs real input, but %s is complex", name);
    if (given->real && given->inverse && !given->odd && input->shape[input->ndim - 1] == 1)
        return fail("%s has a last axis of 1, which gives an output of length zero; --odd gives 1",
                    name);
    return true;
}

static npy_array describe_result(const npy_array *input, const options *given)
{
    npy_array result = *input;
    result.type = dtype_of(input->type.precision, !(given->real && given->inverse));
    result.fortran_order = false;
    int64_t *last = &result.shape[result.ndim - 1];
    if (given->real)
        *last = given->inverse ? 2 * (*last - 1) + given->odd : *last / 2 + 1;
    result.offset = npy_header_bytes(&result);
    return result;
}

bool recipe_make(const npy_array *input, const options *given, recipe *out)
{
    if (!check_input(input, given))
        return false;
    const int last = input->ndim - 1;
    /* The half spectrum of one point is the whole, so then rfftn is fftn. */
    const bool real = given->real && (given->inverse || input->shape[last] > 1);
    out->result = describe_result(input, given);
    out->held = dtype_of(input->type.precision, !real || given->inverse);
    out->from = *input;
    out->to = out->result;

    int ndim = 0;
    for (int axis = 0; axis <= last; axis++) {
        if (input->shape[axis] > 1 || (axis == last && (real || ndim == 0))) {
            out->from.shape[ndim] = input->shape[axis];
            out->to.shape[ndim++] = out->result.shape[axis];
        }
    }
    if (ndim > MAX_AXES)
        return fail("%s has %d axes to transform, and at most %d dimensions are supported",
                    given->operands[0], ndim, MAX_AXES);
    out->from.ndim = out->to.ndim = ndim;

    out->desc = (tw_fft_desc){.type = input->type.precision,
                              .kind = real ? TW_FFT_REAL : TW_FFT_COMPLEX,
                              .ndim = ndim,
                              .in_place = true,
                              .layout = given->layout};
    for (int axis = 0; axis < ndim; axis++)
        out->desc.shape[axis] = (given->inverse ? &out->to : &out->from)->shape[axis];
    return true;
}

double recipe_bytes(const recipe *self)
{
    const npy_array *spectrum = self->to.type.scalars == 2 ? &self->to : &self->from;
    double bytes = (double)dtype_bytes(dtype_of(self->desc.type, true));
    for (int axis = 0; axis < spectrum->ndim; axis++)
        bytes *= (double)spectrum->shape[axis];
    return bytes;
}
