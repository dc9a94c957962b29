#include "fft/map.h"

#include <string.h>

#include <tilewave/fft.h>

#include "fft/roots.h"

tw_map_args tw_map_arguments(const tw_pass *pass, const tw_operands *operands)
{
    const tw_step *step = &pass->step[0];
    tw_map_args args = {
        .src = operands->src,
        .dst = operands->dst,
        .factors = operands->factors,
        .src_view = step->src.view,
        .dst_view = step->dst.view,
        .from = pass->map.from,
        .elements = step->dst.view.form == TW_FORM_PAIRS
                        ? step->n
                        : tw_form_elements(step->dst.view.form, step->n),
        .twist = step->twist,
        .twist_first = step->twist_first,
        .twist_loop = step->twist_loop,
        .scale = pass->scale,
        .root_bits = tw_split_roots_bits(step->twist ? step->twist : 2 * pass->map.from),
        .inverse = pass->inverse,

    };
    args.results = args.elements * tw_step_lines(step);
    for (; args.loops < TW_LOOPS && step->count[args.loops] > 1; args.loops++) {
        args.count[args.loops] = step->count[args.loops];
        args.inner_loops += step->src.view.stride[args.loops] < step->src.view.step;
    }
    return args;
}

int64_t tw_map_factors_count(const tw_pass *pass)
{
    switch (pass->map.factors) {
    case TW_FACTORS_PACKING:
        return tw_split_roots_count(2 * pass->map.length);
    case TW_FACTORS_TWIST:
        return tw_split_roots_count(pass->map.length);
    case TW_FACTORS_CHIRP:
        return pass->map.length;
    case TW_FACTORS_FILTER:
        return pass->step[0].n;
    default:
        return 0;
    }
}

/* exp(-pi i k^2 / n) for k below n. */
static void write_chirp(tw_type type, int64_t n, void *table)
{
    for (int64_t k = 0, square = 0; k < n; square = (square + 2 * k + 1) % (2 * n), k++)
        tw_root_set(type, table, k, square, 2 * n);
}

/* The spectrum of the conjugate chirp, wrapped round m points, over m. It is worked out in double
 * precision on the CPU, whatever the plan's type and device. */
static tw_status write_filter(tw_type type, int64_t n, int64_t m, void *table)
{
    const tw_fft_desc desc = {
        .norm = TW_FFT_NORM_FORWARD, .ndim = 1, .shape = {m}, .in_place = true, .threads = 1};
    void *memory;
    TW_TRY(tw_alloc(NULL, m * tw_complex_size(TW_F64), &memory));
    double(*filter)[2] = memset(memory, 0, (size_t)(m * tw_complex_size(TW_F64)));
    write_chirp(TW_F64, n, filter);
    for (int64_t k = 1; k < n; k++) {
        filter[m - k][0] = filter[k][0];
        filter[m - k][1] = filter[k][1] = -filter[k][1];
    }
    tw_fft *fft = NULL;
    tw_status status = tw_fft_create(&desc, &fft);
    if (status == TW_OK)
        status = tw_fft_forward(fft, filter, filter, NULL);
    for (int64_t i = 0; i < 2 * m; i++) {
        if (type == TW_F32)
            ((float *)table)[i] = (float)filter[i / 2][i % 2];
        else
            ((double *)table)[i] = filter[i / 2][i % 2];
    }
    tw_fft_destroy(fft);
    tw_free(NULL, memory);
    return status;
}

tw_status tw_map_factors(const tw_pass *pass, tw_type type, void *table)
{
    if (pass->map.factors == TW_FACTORS_FILTER)
        return write_filter(type, pass->map.length, pass->step[0].n, table);
    if (pass->map.factors == TW_FACTORS_CHIRP)
        write_chirp(type, pass->map.length, table);
    else
        tw_split_roots(type, (pass->map.factors == TW_FACTORS_PACKING ? 2 : 1) * pass->map.length,
                       table);
    return TW_OK;
}
