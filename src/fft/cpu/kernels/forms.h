/* Copies between a tile and lines in any form and with any strides, and the twist.
 *
 * Points move TW_BLOCK_POINTS at a time. The two halves of a packed line meet in the middle, where
 * some points move twice; that is harmless, because no copy reads what it writes. */
#ifndef TW_FFT_CPU_KERNELS_FORMS_H
#define TW_FFT_CPU_KERNELS_FORMS_H

#include "fft/cpu/kernels/lanes.h"
#include "fft/kernels/real.h"
#include "fft/pass.h"

#define TW_BLOCK_REALS (2L * TW_BLOCK_POINTS)

/* A copy's own view of its lines, which the compiler can keep in registers. */
typedef struct {
    tw_cpu_address line[TW_LANES];
    const tw_cpu_address *points;
    int64_t elements;
    bool dense; /* a constant, which spares the usual case its table */
} tw_copier;

TW_FN tw_cpu_address tw_point(const tw_copier *lines, int64_t k)
{
    return lines->dense ? k * TW_COMPLEX_BYTES : lines->points[k];
}

/* Whether the points from k on fill a block. Asking the table finds the seams between windows. */
TW_FN bool tw_is_block(const tw_copier *lines, int64_t k)
{
    return TW_BLOCK_POINTS == 1 || lines->dense ||
           lines->points[k + TW_BLOCK_POINTS - 1] - lines->points[k] == TW_COMPLEX_BYTES;
}

TW_FN void tw_get(const tw_copier *lines, int64_t k, tw_complex *z)
{
    if (tw_is_block(lines, k)) {
        tw_read_along(lines->line, tw_point(lines, k), z);
        return;
    }
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++)
        z[p] = tw_read_each(lines->line, lines->points[k + p], sizeof(tw_root));
}

TW_FN void tw_put(const tw_copier *lines, int64_t k, const tw_complex *z)
{
    if (tw_is_block(lines, k)) {
        tw_write_along(lines->line, tw_point(lines, k), z);
        return;
    }
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++)
        tw_write_each(lines->line, lines->points[k + p], sizeof(tw_root), z[p]);
}

TW_FN void tw_load_complex(const tw_cpu_format *format, const tw_copier *from, tw_complex *tile)
{
    int64_t k = 0;
    for (; k + TW_BLOCK_POINTS <= from->elements; k += TW_BLOCK_POINTS) {
        tw_complex z[TW_BLOCK_POINTS];
        tw_get(from, k, z);
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++)
            tile[format->slot[k + p]] = z[p];
    }
    if (k < from->elements)
        tile[format->slot[k]] = tw_read_each(from->line, tw_point(from, k), sizeof(tw_root));
}

TW_FN void tw_store_complex(const tw_copier *to, const tw_complex *tile)
{
    int64_t k = 0;
    for (; k + TW_BLOCK_POINTS <= to->elements; k += TW_BLOCK_POINTS)
        tw_put(to, k, tile + k);
    if (k < to->elements)
        tw_write_each(to->line, tw_point(to, k), sizeof(tw_root), tile[k]);
}

/* Completes a Hermitian line from its first half. */
static void tw_mirror(const tw_cpu_format *format, tw_complex *tile)
{
    const int32_t *slot = format->slot;
    const int64_t n = format->n;
    tile[slot[0]].im = (tw_vector){0};
    if (n % 2 == 0)
        tile[slot[n / 2]].im = (tw_vector){0};
    for (int64_t k = 1; 2 * k < n; k++)
        tile[slot[n - k]] = tw_conj(tile[slot[k]]);
}

/* Adjacent real numbers move as complex pairs. */
TW_FN void tw_load_real(const tw_cpu_format *format, const tw_copier *from, tw_complex *tile)
{
    int64_t k = 0;
    for (; from->dense && k + TW_BLOCK_REALS <= from->elements; k += TW_BLOCK_REALS) {
        tw_complex z[TW_BLOCK_POINTS];
        tw_get(from, k / 2, z);
        TW_UNROLL
        for (int i = 0; i < TW_BLOCK_REALS; i++)
            tile[format->slot[k + i]] = tw_pair(i % 2 ? z[i / 2].im : z[i / 2].re, (tw_vector){0});
    }
    for (; k < from->elements; k++)
        tile[format->slot[k]] = tw_read_each(from->line, from->points[k], sizeof(tw_real));
}

TW_FN void tw_store_real(const tw_copier *to, const tw_complex *tile)
{
    int64_t k = 0;
    for (; to->dense && k + TW_BLOCK_REALS <= to->elements; k += TW_BLOCK_REALS) {
        tw_complex z[TW_BLOCK_POINTS];
        TW_UNROLL
        for (int64_t p = 0; p < TW_BLOCK_POINTS; p++)
            z[p] = tw_pair(tile[k + 2 * p].re, tile[k + 2 * p + 1].re);
        tw_put(to, k / 2, z);
    }
    for (; k < to->elements; k++)
        tw_write_each(to->line, to->points[k], sizeof(tw_real), tile[k]);
}

/* Pairs that are not dense move one number at a time. */
TW_FN void tw_load_pairs(const tw_cpu_format *format, const tw_copier *from, tw_complex *tile)
{
    for (int64_t k = 0; k < format->n; k++)
        tile[format->slot[k]] =
            tw_pair(tw_read_each(from->line, from->points[2 * k], sizeof(tw_real)).re,
                    tw_read_each(from->line, from->points[2 * k + 1], sizeof(tw_real)).re);
}

TW_FN void tw_store_pairs(const tw_copier *to, const tw_complex *tile)
{
    for (int64_t k = 0; k < to->elements; k++) {
        tw_write_each(to->line, to->points[2 * k], sizeof(tw_real), tile[k]);
        tw_write_each(to->line, to->points[2 * k + 1], sizeof(tw_real),
                      tw_pair(tile[k].im, tile[k].re));
    }
}

/* tw_pack works on conjugates, and a tile holds the numbers themselves. */
TW_FN void tw_load_packed(const tw_cpu_format *format, const tw_copier *from, tw_complex *tile)
{
    const tw_root *roots = format->packing_roots;
    const int64_t n = format->n;
    for (int64_t first = 0; 2 * first <= n; first += TW_BLOCK_POINTS) {
        tw_complex lows[TW_BLOCK_POINTS], highs[TW_BLOCK_POINTS];
        tw_get(from, first, lows);
        tw_get(from, n + 1 - TW_BLOCK_POINTS - first, highs);
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++) {
            const int64_t k = first + p;
            tw_complex low = tw_conj(lows[p]), high = tw_conj(highs[TW_BLOCK_POINTS - 1 - p]);
            if (k == 0 || k == n)
                low.im = high.im = (tw_vector){0};
            tw_pack(&low, &high, roots[k]);
            tile[format->slot[n - k]] = tw_conj(high);
            tile[format->slot[k]] = tw_conj(low);
        }
    }
}

TW_FN void tw_store_packed(const tw_cpu_format *format, const tw_copier *to, tw_complex *tile)
{
    const tw_root *roots = format->packing_roots;
    const int64_t n = format->n;
    tile[n] = tile[0];
    for (int64_t first = 0; 2 * first <= n; first += TW_BLOCK_POINTS) {
        tw_complex lows[TW_BLOCK_POINTS], highs[TW_BLOCK_POINTS];
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++) {
            tw_complex *high = &highs[TW_BLOCK_POINTS - 1 - p];
            lows[p] = tile[first + p];
            *high = tile[n - first - p];
            tw_pack(&lows[p], high, roots[first + p]);
        }
        tw_put(to, n + 1 - TW_BLOCK_POINTS - first, highs);
        tw_put(to, first, lows);
    }
}

TW_FN tw_copier tw_copier_for(const tw_cpu_format *format, const tw_cpu_lines *lines, bool dense)
{
    tw_copier copier = {.points = lines->points,
                        .elements = format->form == TW_FORM_PAIRS
                                        ? format->n
                                        : tw_form_elements(format->form, format->n),
                        .dense = dense};
    tw_copy_lines(copier.line, lines);
    return copier;
}

TW_FN void tw_load_form(tw_cpu_format format, tw_copier from, tw_complex *tile)
{
    if (format.form == TW_FORM_PACKED)
        tw_load_packed(&format, &from, tile);
    else if (format.form == TW_FORM_REAL)
        tw_load_real(&format, &from, tile);
    else if (format.form == TW_FORM_PAIRS && !from.dense)
        tw_load_pairs(&format, &from, tile);
    else
        tw_load_complex(&format, &from, tile);
}

TW_FN void tw_store_form(tw_cpu_format format, tw_copier to, tw_complex *tile)
{
    if (format.form == TW_FORM_PACKED)
        tw_store_packed(&format, &to, tile);
    else if (format.form == TW_FORM_REAL)
        tw_store_real(&to, tile);
    else if (format.form == TW_FORM_PAIRS && !to.dense)
        tw_store_pairs(&to, tile);
    else
        tw_store_complex(&to, tile);
}

static void tw_load(const tw_cpu_format *format, const tw_cpu_lines *from, void *tile)
{
    if (format->dense)
        tw_load_form(*format, tw_copier_for(format, from, true), tile);
    else
        tw_load_form(*format, tw_copier_for(format, from, false), tile);
    if (format->form == TW_FORM_HALF)
        tw_mirror(format, tile);
}

static void tw_store(const tw_cpu_format *format, const tw_cpu_lines *to, void *tile)
{
    if (format->dense)
        tw_store_form(*format, tw_copier_for(format, to, true), tile);
    else
        tw_store_form(*format, tw_copier_for(format, to, false), tile);
}

static void tw_twist(const tw_cpu_twist *shared, void *memory)
{
    const tw_cpu_twist twist = *shared;
    tw_complex *tile = memory;
    for (int64_t k = 1; twist.spread && k < twist.n; k++) {
        const tw_root w = tw_root_lookup(twist.roots, twist.root_bits, k * twist.index[0]);
        const tw_complex spread = tw_read_across((tw_cpu_address)twist.spread + k * TW_POINT_BYTES);
        tile[k] = tw_mul(tile[k], tw_rotate(spread, w));
    }
    for (int64_t k = 1; !twist.spread && k < twist.n; k++) {
        tw_root w[TW_LANES];
        for (int i = 0; i < TW_LANES; i++)
            w[i] = tw_root_lookup(twist.roots, twist.root_bits, k * twist.index[i]);
        tile[k] = tw_mul(tile[k], tw_read_across((tw_cpu_address)w));
    }
}

#endif
