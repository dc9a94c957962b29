#include "fft/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/team.h"
#include "core/size.h"

static const char *const norm_names[] = {"inverse normalised", "not normalised",
                                         "forward normalised", "orthonormal"};

static const char *const layout_names[] = {[TW_FFT_LAYOUT_SLAB] = "",
                                           [TW_FFT_LAYOUT_PENCIL] = ", in pencils",
                                           [TW_FFT_LAYOUT_BRICK] = ", in bricks"};
static const char *const custom_names[2][2] = {{"", ", to given boxes"},
                                               {", from given boxes", ", between given boxes"}};

static tw_status check(const tw_fft_desc *desc)
{
    if (desc->type != TW_F32 && desc->type != TW_F64)
        return tw_fail(TW_ERR_ARGUMENT, "type %d is neither TW_F32 nor TW_F64", (int)desc->type);
    if (desc->kind != TW_FFT_COMPLEX && desc->kind != TW_FFT_REAL)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a kind of transform", (int)desc->kind);
    if ((unsigned)desc->norm > TW_FFT_NORM_ORTHO)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a normalisation", (int)desc->norm);
    if ((unsigned)desc->layout > TW_FFT_LAYOUT_BRICK)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a layout", (int)desc->layout);
    if ((desc->input_distance && !desc->input) || (desc->output_distance && !desc->output))
        return tw_fail(TW_ERR_ARGUMENT, "a side has a distance but no boxes");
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

static tw_fft_layout choose_layout(const tw_fft_desc *desc, int ranks)
{
    if (ranks == 1 || desc->ndim == 1 || (desc->input && desc->output))
        return TW_FFT_LAYOUT_SLAB;
    const bool outnumber = ranks > tw_min(desc->shape[0], desc->shape[1]);
    const tw_fft_layout layout = desc->layout ? desc->layout
                                 : outnumber  ? TW_FFT_LAYOUT_PENCIL
                                              : TW_FFT_LAYOUT_SLAB;
    return layout == TW_FFT_LAYOUT_PENCIL && desc->ndim == 2 ? TW_FFT_LAYOUT_SLAB : layout;
}

static tw_status check_same_problem(const tw_problem *problem, tw_team *team)
{
    const tw_problem_name mine = tw_problem_name_of(problem);
    tw_problem_name first = mine;
    TW_TRY(tw_team_broadcast(team, 0, &first, sizeof first, NULL));
    tw_status status = TW_OK;
    if (strcmp(mine.text, first.text) != 0)
        status = tw_fail(TW_ERR_MISMATCH, "the ranks disagree: this plan is %s; rank 0's is %s",
                         mine.text, first.text);
    return tw_team_agree(team, status, NULL);
}

tw_status tw_problem_create(const tw_fft_desc *desc, tw_team *team, int ranks, tw_problem *problem)
{
    TW_TRY(tw_team_agree(team, check(desc), NULL));
    *problem = (tw_problem){.type = desc->type,
                            .norm = desc->norm,
                            .layout = choose_layout(desc, ranks),
                            .real = desc->kind == TW_FFT_REAL,
                            .in_place = desc->in_place,
                            .custom = {desc->input != NULL, desc->output != NULL},
                            .ndim = desc->ndim,
                            .ranks = ranks};
    for (int d = 0; d < TW_MAX_NDIM; d++)
        problem->shape[d] = problem->spectrum[d] = d < desc->ndim  ? desc->shape[d]
                                                   : d == TW_BATCH ? tw_max(desc->batch, 1)
                                                                   : 1;
    if (problem->real)
        problem->spectrum[desc->ndim - 1] = desc->shape[desc->ndim - 1] / 2 + 1;
    if (team)
        TW_TRY(check_same_problem(problem, team));
    return tw_problem_place(problem, desc, team);
}

void tw_problem_destroy(tw_problem *problem)
{
    tw_layout_destroy(&problem->sides[TW_OUTPUT]);
    tw_layout_destroy(&problem->sides[TW_INPUT]);
    free(problem->parts);
}

tw_problem_name tw_problem_name_of(const tw_problem *problem)
{
    char shape[64];
    for (int d = 0, used = 0; d < problem->ndim; d++)
        used += snprintf(shape + used, sizeof shape - (size_t)used, "%s%lld", d ? "x" : "",
                         (long long)problem->shape[d]);
    tw_problem_name name = {""};
    snprintf(name.text, sizeof name.text, "%s %s %s, batch %lld, %s, %s%s%s",
             problem->real ? "real" : "complex", problem->type == TW_F32 ? "f32" : "f64", shape,
             (long long)problem->shape[TW_BATCH], problem->in_place ? "in place" : "out of place",
             norm_names[problem->norm], layout_names[problem->layout],
             custom_names[problem->custom[TW_INPUT]][problem->custom[TW_OUTPUT]]);
    return name;
}

double tw_problem_scale(const tw_problem *problem, bool inverse)
{
    const double points = (double)(problem->shape[0] * problem->shape[1] * problem->shape[2]);
    if (problem->norm == TW_FFT_NORM_ORTHO)
        return 1 / sqrt(points);
    return problem->norm == (inverse ? TW_FFT_NORM_INVERSE : TW_FFT_NORM_FORWARD) ? 1 / points : 1;
}

tw_array tw_problem_array(const tw_problem *problem, bool real)
{
    tw_array array = {.ndim = TW_MAX_NDIM,
                      .element_size =
                          real ? tw_real_size(problem->type) : tw_complex_size(problem->type)};
    memcpy(array.shape, real ? problem->shape : problem->spectrum, sizeof array.shape);
    return array;
}
