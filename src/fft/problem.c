#include "fft/problem.h"

#include <math.h>
#include <stdio.h>

#include "core/size.h"
#include "reshape/box.h"

static const char *const norm_names[] = {"inverse normalised", "not normalised",
                                         "forward normalised", "orthonormal"};

static tw_status check(const tw_fft_desc *desc)
{
    if (desc->type != TW_F32 && desc->type != TW_F64)
        return tw_fail(TW_ERR_ARGUMENT, "type %d is neither TW_F32 nor TW_F64", (int)desc->type);
    if (desc->kind != TW_FFT_COMPLEX && desc->kind != TW_FFT_REAL)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a kind of transform", (int)desc->kind);
    if ((unsigned)desc->norm > TW_FFT_NORM_ORTHO)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a normalisation", (int)desc->norm);
    if (desc->ndim < 1 || desc->ndim > 3)
        return tw_fail(TW_ERR_ARGUMENT, "ndim is %d; a transform has 1 to 3 axes", desc->ndim);
    if (desc->batch < 0)
        return tw_fail(TW_ERR_ARGUMENT, "the batch is %lld", (long long)desc->batch);
    if (desc->threads < 0)
        return tw_fail(TW_ERR_ARGUMENT, "the number of threads is %d", desc->threads);
    int64_t points = tw_max(desc->batch, 1);
    for (int d = 0; d < desc->ndim; d++) {
        if (desc->shape[d] < 1)
            return tw_fail(TW_ERR_ARGUMENT, "axis %d has length %lld; the least is 1", d,
                           (long long)desc->shape[d]);
        points = tw_saturating_mul(points, desc->shape[d]);
    }
    if (points > TW_FFT_MAX_POINTS)
        return tw_fail(TW_ERR_ARGUMENT,
                       "the size is too large: shape and batch exceed 2^48 points");
    return TW_OK;
}

tw_status tw_problem_make(const tw_fft_desc *desc, int ranks, tw_problem *problem)
{
    TW_TRY(check(desc));
    *problem = (tw_problem){.type = desc->type,
                            .norm = desc->norm,
                            .real = desc->kind == TW_FFT_REAL,
                            .in_place = desc->in_place,
                            .ndim = desc->ndim,
                            .ranks = ranks,
                            .batch = tw_max(desc->batch, 1)};
    for (int d = 0; d < 3; d++)
        problem->shape[d] = problem->spectrum[d] = d < desc->ndim ? desc->shape[d] : 1;
    if (problem->real)
        problem->spectrum[desc->ndim - 1] = desc->shape[desc->ndim - 1] / 2 + 1;
    return TW_OK;
}

tw_problem_name tw_problem_name_of(const tw_problem *problem)
{
    char shape[64];
    for (int d = 0, used = 0; d < problem->ndim; d++)
        used += snprintf(shape + used, sizeof shape - (size_t)used, "%s%lld", d ? "x" : "",
                         (long long)problem->shape[d]);
    tw_problem_name name;
    snprintf(name.text, sizeof name.text, "%s %s %s, batch %lld, %s, %s",
             problem->real ? "real" : "complex", problem->type == TW_F32 ? "f32" : "f64", shape,
             (long long)problem->batch, problem->in_place ? "in place" : "out of place",
             norm_names[problem->norm]);
    return name;
}

static tw_box side_box(const tw_problem *problem, const int64_t *shape, int split, int rank,
                       int64_t pitch, int64_t *distance)
{
    const bool line = problem->ndim == 1;
    const int axis = line ? 0 : split;
    const tw_slab slab = !line       ? tw_slab_of(shape[axis], problem->ranks, rank)
                         : rank == 0 ? (tw_slab){0, shape[0]}
                                     : (tw_slab){shape[0], 0};
    const tw_box box = tw_slab_box(problem->ndim, shape, axis, slab, pitch);
    *distance = line && rank == 0 ? pitch : (box.upper[0] - box.lower[0]) * box.stride[0];
    return box;
}

tw_fft_part tw_problem_part(const tw_problem *problem, int rank)
{
    const int last = problem->ndim - 1;
    const int64_t row = problem->spectrum[last];
    const int64_t input_pitch = problem->real && problem->in_place ? 2 * row : problem->shape[last];
    tw_fft_part part;
    part.input = side_box(problem, problem->shape, 0, rank, input_pitch, &part.input_distance);
    part.output = side_box(problem, problem->spectrum, 1, rank, row, &part.output_distance);
    const int64_t size = tw_complex_size(problem->type);
    part.input_bytes = problem->batch * part.input_distance * (problem->real ? size / 2 : size);
    part.output_bytes = problem->batch * part.output_distance * size;
    if (problem->in_place)
        part.input_bytes = part.output_bytes = tw_max(part.input_bytes, part.output_bytes);
    return part;
}

bool tw_problem_part_is_new(const tw_problem *problem, int rank)
{
    if (rank == 0)
        return true;
    const tw_fft_part mine = tw_problem_part(problem, rank);
    const tw_fft_part before = tw_problem_part(problem, rank - 1);
    return mine.input_distance != before.input_distance ||
           mine.output_distance != before.output_distance;
}

double tw_problem_scale(const tw_problem *problem, bool inverse)
{
    const double points = (double)(problem->shape[0] * problem->shape[1] * problem->shape[2]);
    if (problem->norm == TW_FFT_NORM_ORTHO)
        return 1 / sqrt(points);
    return problem->norm == (inverse ? TW_FFT_NORM_INVERSE : TW_FFT_NORM_FORWARD) ? 1 / points : 1;
}

tw_exchange_shape tw_problem_exchange(const tw_problem *problem)
{
    return (tw_exchange_shape){.ranks = problem->ranks,
                               .batch = problem->batch,
                               .length = {problem->spectrum[0], problem->spectrum[1]},
                               .inner = problem->spectrum[2],
                               .element_size = tw_complex_size(problem->type)};
}
