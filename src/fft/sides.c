/* The boxes of a problem's input and output: a usual layout's, or the user's. Every process learns
 * them all, so each finds the same faults in them. */
#include <stdlib.h>
#include <string.h>

#include "comm/team.h"
#include "core/size.h"
#include "fft/problem.h"

static const char *const roles[] = {[TW_INPUT] = "input", [TW_OUTPUT] = "output"};

/* One rank's share of a side. */
typedef struct {
    tw_box box;
    int64_t distance;
} share;

bool tw_half_spectra_in_place(const tw_box *reals, int axis, tw_box *spectra)
{
    bool even = reals->stride[axis] == 1 || tw_box_extent(reals, axis) == 1;
    *spectra = *reals;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        even &= d == axis || reals->stride[d] % 2 == 0;
        spectra->stride[d] /= 2;
    }
    spectra->upper[axis] = reals->upper[axis] / 2 + 1;
    spectra->stride[axis] = 1;
    return even && !tw_box_aliases(spectra);
}

static tw_status split_evenly(const tw_problem *problem, int side, int parts[TW_MAX_NDIM])
{
    const int64_t *n = problem->shape;
    if (problem->ndim == 1 || problem->layout == TW_FFT_LAYOUT_BRICK)
        return tw_choose_parts(problem->ndim, n, NULL, problem->ranks, parts);
    int grid[TW_MAX_NDIM] = {problem->ranks, 1};
    if (problem->layout == TW_FFT_LAYOUT_PENCIL && problem->ndim == 3) {
        /* One grid for both sides keeps each exchange within a row or a column of it. But if it
         * leaves ranks empty, each side has its own. */
        const int64_t shared[] = {tw_min(n[0], n[1]), tw_min(n[1], n[2])};
        TW_TRY(tw_choose_parts(2, shared, NULL, problem->ranks, grid));
        if (grid[0] > shared[0] || grid[1] > shared[1])
            TW_TRY(tw_choose_parts(2, side == TW_INPUT ? n : problem->spectrum + 1, NULL,
                                   problem->ranks, grid));
    }
    for (int d = 0; d < TW_MAX_NDIM; d++)
        parts[d] = d == side || d == side + 1 ? grid[d - side] : 1;
    return TW_OK;
}

static bool has_padded_rows(const tw_problem *problem, int side, const tw_box *box)
{
    const int last = problem->ndim - 1;
    return problem->real && problem->in_place && side == TW_INPUT &&
           tw_box_extent(box, last) == problem->shape[last];
}

/* Fills in what the user left to the library. The corners have been checked. */
static void complete(const tw_problem *problem, int side, share *own)
{
    tw_box *box = &own->box, room = *box;
    const int last = problem->ndim - 1;
    bool given = false;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        if (d > last) {
            box->lower[d] = room.lower[d] = 0;
            box->upper[d] = room.upper[d] = box->stride[d] = 1;
        }
        given |= d <= last && box->stride[d] != 0;
    }
    int64_t distance = 1;
    if (given) {
        for (int d = 0; d <= last; d++)
            distance = tw_max(
                distance, tw_box_extent(box, d) > 1 ? tw_box_extent(box, d) * box->stride[d] : 0);
    } else {
        if (has_padded_rows(problem, side, box))
            room.upper[last] = 2 * problem->spectrum[last];
        memcpy(box->stride, tw_box_dense(room).stride, sizeof box->stride);
        distance = tw_box_points(room);
    }
    own->distance = tw_box_points(*box) == 0 ? 0 : own->distance ? own->distance : distance;
}

static tw_status check_boxes(const tw_problem *problem, int side, tw_array array, share *shares,
                             tw_box *boxes)
{
    array.shape[TW_BATCH] = 1;
    for (int rank = 0; rank < problem->ranks; rank++)
        boxes[rank] = shares[rank].box;
    tw_layout layout;
    tw_status status = tw_layout_create(&array, roles[side], boxes, problem->ranks, &layout);
    if (status == TW_OK)
        status = tw_layout_check_disjoint(&layout);
    if (status == TW_OK)
        status = tw_layout_check_covers(&layout);
    for (int rank = 0; status == TW_OK && rank < problem->ranks; rank++) {
        if (layout.bytes[rank] == 0)
            shares[rank].box = layout.boxes[rank];
    }
    tw_layout_destroy(&layout);
    return status;
}

static tw_status gather_shares(const tw_fft_desc *desc, tw_team *team, int ranks, int side,
                               share *shares)
{
    const tw_box *boxes = side == TW_INPUT ? desc->input : desc->output;
    for (int i = 0; i < (team ? team->local_count : ranks); i++)
        shares[i] =
            (share){boxes[i], side == TW_INPUT ? desc->input_distance : desc->output_distance};
    return team ? tw_team_gather(team, shares, shares, sizeof *shares) : TW_OK;
}

/* `boxes` is room to work in. */
static tw_status lay_out_side(tw_problem *problem, int side, share *shares, tw_box *boxes)
{
    tw_array array = tw_problem_array(problem, problem->real && side == TW_INPUT);
    array.ndim = problem->ndim;
    int parts[TW_MAX_NDIM] = {0};
    TW_TRY(problem->custom[side] ? check_boxes(problem, side, array, shares, boxes)
                                 : split_evenly(problem, side, parts));
    for (int rank = 0; rank < problem->ranks; rank++) {
        share *own = &shares[rank];
        if (!problem->custom[side]) {
            *own = (share){.box = tw_box_of_part(array.shape, parts, rank)};
            memset(own->box.stride, 0, sizeof own->box.stride);
        }
        complete(problem, side, own);
        tw_fft_part *part = &problem->parts[rank];
        *(side == TW_INPUT ? &part->input : &part->output) = boxes[rank] = own->box;
        *(side == TW_INPUT ? &part->input_distance : &part->output_distance) =
            boxes[rank].stride[TW_BATCH] = own->distance;
    }
    const tw_status status =
        tw_layout_create(&array, roles[side], boxes, problem->ranks, &problem->sides[side]);
    memcpy(problem->sides[side].parts, parts, sizeof parts);
    return status;
}

static void size_buffers(const tw_problem *problem, int rank, tw_fft_part *part)
{
    const tw_box *input = &problem->sides[TW_INPUT].boxes[rank];
    tw_box spectra;
    part->input_bytes = problem->sides[TW_INPUT].bytes[rank];
    part->output_bytes = problem->sides[TW_OUTPUT].bytes[rank];
    /* The strides of a single row do not tell whether its user has padded it. */
    const bool tells =
        !problem->custom[TW_INPUT] || tw_box_points(*input) > problem->shape[problem->ndim - 1];
    if (tells && has_padded_rows(problem, TW_INPUT, input) &&
        tw_half_spectra_in_place(input, problem->ndim - 1, &spectra))
        part->input_bytes = tw_box_span(&spectra) * tw_complex_size(problem->type);
    if (problem->in_place)
        part->input_bytes = part->output_bytes = tw_max(part->input_bytes, part->output_bytes);
}

tw_status tw_problem_place(tw_problem *problem, const tw_fft_desc *desc, tw_team *team)
{
    const size_t ranks = (size_t)problem->ranks;
    share *shares = NULL;
    tw_box *boxes = NULL;
    tw_status status =
        tw_team_allocate(team, ranks * sizeof(tw_fft_part), problem, (void **)&problem->parts);
    if (status == TW_OK)
        status = tw_team_allocate(team, ranks * sizeof *shares, problem, (void **)&shares);
    if (status == TW_OK)
        status = tw_team_allocate(team, ranks * sizeof *boxes, problem, (void **)&boxes);
    for (int side = TW_INPUT; status == TW_OK && side <= TW_OUTPUT; side++) {
        if (problem->custom[side])
            status = gather_shares(desc, team, problem->ranks, side, shares);
        if (status == TW_OK)
            status = tw_team_agree(team, lay_out_side(problem, side, shares, boxes), NULL);
    }
    for (int rank = 0; status == TW_OK && rank < problem->ranks; rank++)
        size_buffers(problem, rank, &problem->parts[rank]);
    free(boxes);
    free(shares);
    return status;
}
