/* A GPU thread's loads and stores of points in global memory, in any form.
 *
 * The kernel defines TW_INDEX as an unsigned type that can number its lines, and TW_SHARED_ROOTS as
 * the size of its table if that is in shared memory, or else 0. */
#ifndef TW_FFT_KERNELS_ACCESS_H
#define TW_FFT_KERNELS_ACCESS_H

#include "fft/kernels/butterfly.h"
#include "fft/kernels/tiling.h"
#include "runtime/kernels/intrinsics.h"

#define TW_PASTE(a, b) a##b
#define TW_JOIN(a, b) TW_PASTE(a, b)

typedef TW_JOIN(TW_REAL, 2) tw_real2;
typedef TW_INDEX tw_index;

/* What a step needs at run time. */
typedef struct {
    const void *src;
    void *dst;
    const tw_root *roots;
    tw_real scale;
    long long twist_first;
    bool keep; /* the next pass will find these results in L2, whatever the hint */
} tw_io;

TW_FN tw_io tw_io_of(const tw_tile_args *args)
{
    const tw_io io = {
        args->src,         args->dst, (const tw_root *)args->roots, (tw_real)args->scale,
        args->twist_first, false};
    return io;
}

TW_FN tw_index tw_loop_index(const tw_tiling *tiling, int loop, tw_index line)
{
    bool outermost = true;
    TW_UNROLL
    for (int other = 0; other < TW_LOOPS; other++) {
        if (other < loop)
            line /= (tw_index)tiling->count[other];
        else if (other > loop && tiling->count[other] > 1)
            outermost = false;
    }
    return outermost ? line : line % (tw_index)tiling->count[loop];
}

TW_FN bool tw_is_evenly_spaced(const tw_tiling *tiling, const tw_side *side)
{
    bool even = true;
    TW_UNROLL
    for (int loop = 1; loop < TW_LOOPS; loop++)
        even &= tiling->count[loop] == 1 ||
                side->view.stride[loop] == tiling->count[loop - 1] * side->view.stride[loop - 1];
    return even;
}

/* The element at which a line starts. */
TW_FN long long tw_line_start(const tw_tiling *tiling, const tw_side *side, tw_index line)
{
    if (tw_is_evenly_spaced(tiling, side))
        return (long long)line * side->view.stride[0];
    long long start = 0;
    TW_UNROLL
    for (int loop = 0; loop < TW_LOOPS; loop++) {
        if (tiling->count[loop] > 1)
            start += (long long)tw_loop_index(tiling, loop, line) * side->view.stride[loop];
    }
    return start;
}

TW_FN tw_root tw_load_root(const tw_io *io, unsigned first, int offset)
{
    const tw_real2 *address = (const tw_real2 *)io->roots + first + offset;
    const tw_real2 pair = TW_SHARED_ROOTS ? *address : TW_LOAD_CONSTANT(address);
    const tw_root w = {pair.x, pair.y};
    return w;
}

/* Whether a line of pairs can move as complex numbers after all. */
TW_FN bool tw_pairs_are_aligned(const tw_side *side, const void *base, long long start)
{
    return side->view.step == 1 && !side->scatter &&
           ((unsigned long long)base / sizeof(tw_real) + start) % 2 == 0;
}

/* Point k + offset of the line at `start`. The offset is a constant, and costs no arithmetic. */
TW_FN tw_complex tw_load_point(const tw_tiling *tiling, const tw_io *io, long long start,
                               unsigned k, int offset)
{
    const tw_side *side = &tiling->src;
    const bool pairs = side->view.form == TW_FORM_PAIRS;
    const long long step = pairs ? 2 * side->view.step : side->view.step;
    const long long at = start + k * step, further = offset * step;
    const tw_real *real = (const tw_real *)io->src + at + further;
    if (side->view.form == TW_FORM_REAL)
        return tw_pair(TW_LOAD(real, side->hint), 0);
    const tw_real2 *address =
        pairs ? (const tw_real2 *)real : (const tw_real2 *)io->src + at + further;
    tw_real2 pair;
    if (pairs && !tw_pairs_are_aligned(side, io->src, start)) {
        pair.x = TW_LOAD(real, TW_HINT_NONE);
        pair.y = TW_LOAD(real + side->view.step, TW_HINT_NONE);
    } else {
        pair = side->hint == TW_HINT_WIDE ? TW_JOIN(tw_load_wide_, TW_REAL)(address)
                                          : TW_LOAD(address, side->hint);
    }
    return tw_pair(pair.x, side->conjugated ? -pair.y : pair.y);
}

/* Element k + offset of the destination's line at `start`, if elements have `size` bytes. */
TW_FN void *tw_dst_element(const tw_side *side, const tw_io *io, long long start, unsigned k,
                           int offset, long long size)
{
    if (side->scatter) /* NOLINTNEXTLINE(performance-no-int-to-ptr): the load takes integers */
        return (char *)TW_LOAD_CONSTANT((const unsigned long long *)io->dst + k + offset) +
               start * size;
    return (char *)io->dst + (start + k * side->view.step) * size + offset * side->view.step * size;
}

TW_FN void tw_store_point(const tw_tiling *tiling, const tw_io *io, long long start, unsigned k,
                          int offset, tw_complex z)
{
    const tw_side *side = &tiling->dst;
    const bool pairs = side->view.form == TW_FORM_PAIRS, real = side->view.form == TW_FORM_REAL;
    if (side->view.form == TW_FORM_HALF && k + offset > (unsigned)tiling->n / 2)
        return;
    void *address = pairs ? tw_dst_element(side, io, start, 2 * k, 2 * offset, sizeof(tw_real))
                          : tw_dst_element(side, io, start, k, offset,
                                           real ? sizeof(tw_real) : sizeof(tw_real2));
    if (side->scaled)
        z = tw_scale(z, io->scale);
    const tw_real2 pair = {z.re, side->conjugated ? -z.im : z.im};
    if (real) {
        TW_STORE((tw_real *)address, pair.x, side->hint);
    } else if (pairs && !tw_pairs_are_aligned(side, io->dst, start)) {
        TW_STORE((tw_real *)address, pair.x, side->hint);
        TW_STORE((tw_real *)tw_dst_element(side, io, start, 2 * k, 2 * offset + 1, sizeof(tw_real)),
                 pair.y, side->hint);
    } else {
        TW_STORE((tw_real2 *)address, pair,
                 io->keep || offset < side->kept ? TW_HINT_L2 : side->hint);
    }
}

/* The operands of butterfly `index` of a line's first stage. */
TW_FN void tw_load_operands(const tw_tiling *tiling, const tw_io *io, long long start,
                            unsigned index, tw_complex *v)
{
    TW_UNROLL
    for (int j = 0; j < tiling->radix[0]; j++)
        v[j] = tw_load_point(tiling, io, start, index, j * (tiling->n / tiling->radix[0]));
}

/* The twiddles that join the factors of a long line. Results come in groups of four, each the
 * product of a root for the group and one for the place in it. */
TW_FN void tw_twist(const tw_tiling *tiling, const tw_io *io, tw_index line, unsigned index,
                    int radix, tw_complex *v)
{
    const tw_root *table = io->roots + tiling->twist_roots;
    const long long i = io->twist_first + tw_loop_index(tiling, tiling->twist_loop, line);
    const long long apart = i * (tiling->n / radix);
    tw_root group = {1, 0}, place[4];
    TW_UNROLL
    for (int j = 0; j < radix; j++) {
        if (j % 4 == 0)
            group = tw_root_lookup(table, tiling->twist_bits, i * index + j * apart);
        else if (j < 4)
            place[j] = tw_root_lookup(table, tiling->twist_bits, j * apart);
        v[j] = tw_rotate(v[j], j % 4 ? tw_root_product(group, place[j % 4]) : group);
    }
}

/* Each store of neighbouring butterflies covers a run of a line. Where that run starts within a
 * sector, those at its start store their next result instead, which closes the run's other end. */
TW_FN void tw_store_realigned(const tw_tiling *tiling, const tw_io *io, long long start,
                              unsigned index, const tw_complex *v)
{
    const int radix = tiling->radix[tiling->stages - 1], run = tiling->n / radix;
    const unsigned long long first = (unsigned long long)io->dst / sizeof(tw_complex) + start;
    const bool ahead = index < (0 - (unsigned)first) % tiling->dst.realign;
    if (ahead)
        tw_store_point(tiling, io, start, index, 0, v[0]);
    TW_UNROLL
    for (int j = 0; j < radix - 1; j++) {
        const tw_complex z = tw_pair(ahead ? v[j + 1].re : v[j].re, ahead ? v[j + 1].im : v[j].im);
        tw_store_point(tiling, io, start, ahead ? index + run : index, j * run, z);
    }
    if (!ahead)
        tw_store_point(tiling, io, start, index, (radix - 1) * run, v[radix - 1]);
}

/* The results of butterfly `index` of a line's last stage. */
TW_FN void tw_store_results(const tw_tiling *tiling, const tw_io *io, long long start,
                            unsigned index, tw_complex *v)
{
    const int radix = tiling->radix[tiling->stages - 1];
    if (tiling->dst.realign) {
        tw_store_realigned(tiling, io, start, index, v);
        return;
    }
    TW_UNROLL
    for (int j = 0; j < radix; j++)
        tw_store_point(tiling, io, start, index, j * (tiling->n / radix), v[j]);
}

#endif
