/* Copies between a tile and lines in any form, and the twist. */
#ifndef TW_FFT_CPU_KERNELS_FORMS_H
#define TW_FFT_CPU_KERNELS_FORMS_H

#include "fft/cpu/kernels/lanes.h"
#include "fft/kernels/real.h"

static void tw_load_complex(const tw_cpu_lines *lines, int64_t count, tw_complex *tile)
{
    int64_t k = 0;
    for (; lines->contiguous && k + TW_BLOCK_POINTS <= count; k += TW_BLOCK_POINTS) {
        tw_complex z[TW_BLOCK_POINTS];
        tw_read_along(lines->line, lines->points[k], z);
        for (int p = 0; p < TW_BLOCK_POINTS; p++)
            tile[lines->slot[k + p]] = z[p];
    }
    for (; k < count; k++)
        tile[lines->slot[k]] = tw_read_each(lines->line, lines->points[k], sizeof(tw_root));
}

static void tw_store_complex(const tw_cpu_lines *lines, int64_t count, const tw_complex *tile)
{
    int64_t k = 0;
    for (; lines->contiguous && k + TW_BLOCK_POINTS <= count; k += TW_BLOCK_POINTS)
        tw_write_along(lines->line, lines->points[k], tile + k);
    for (; k < count; k++)
        tw_write_each(lines->line, lines->points[k], sizeof(tw_root), tile[k]);
}

static void tw_load(const tw_cpu_lines *lines, void *memory)
{
    tw_complex *tile = memory;
    const int64_t n = lines->n;
    const int32_t *slot = lines->slot;
    const tw_vector zero = {0};
    if (lines->form == TW_FORM_COMPLEX) {
        tw_load_complex(lines, n, tile);
    } else if (lines->form == TW_FORM_REAL) {
        for (int64_t k = 0; k < n; k++)
            tile[slot[k]] = tw_read_each(lines->line, lines->points[k], sizeof(tw_real));
    } else if (lines->form == TW_FORM_HALF) {
        tw_load_complex(lines, n / 2 + 1, tile);
        tile[0].im = zero;
        if (n % 2 == 0)
            tile[slot[n / 2]].im = zero;
        for (int64_t k = 1; 2 * k < n; k++)
            tile[slot[n - k]] = tw_conj(tile[slot[k]]);
    } else {
        tw_load_complex(lines, n + 1, tile);
        tile[0].im = tile[n].im = zero;
        for (int64_t k = 0; 2 * k <= n; k++) {
            tw_complex low = tw_conj(tile[slot[k]]), high = tw_conj(tile[slot[n - k]]);
            tw_pack(&low, &high, ((const tw_root *)lines->packing_roots)[k]);
            tile[slot[n - k]] = tw_conj(high);
            tile[slot[k]] = tw_conj(low);
        }
    }
}

static void tw_store(const tw_cpu_lines *lines, void *memory)
{
    tw_complex *tile = memory;
    const int64_t n = lines->n;
    if (lines->form == TW_FORM_COMPLEX) {
        tw_store_complex(lines, n, tile);
    } else if (lines->form == TW_FORM_REAL) {
        for (int64_t k = 0; k < n; k++)
            tw_write_each(lines->line, lines->points[k], sizeof(tw_real), tile[k]);
    } else if (lines->form == TW_FORM_HALF) {
        tw_store_complex(lines, n / 2 + 1, tile);
    } else {
        tile[n] = tile[0];
        for (int64_t k = 0; 2 * k <= n; k++) {
            tw_complex low = tile[k], high = tile[n - k];
            tw_pack(&low, &high, ((const tw_root *)lines->packing_roots)[k]);
            tile[n - k] = high;
            tile[k] = low;
        }
        tw_store_complex(lines, n + 1, tile);
    }
}

static void tw_twist(const tw_cpu_twist *twist, void *memory)
{
    tw_complex *tile = memory;
    for (int64_t k = 1; k < twist->n; k++) {
        tw_root w[TW_LANES];
        for (int i = 0; i < TW_LANES; i++)
            w[i] = tw_root_lookup(twist->roots, twist->root_bits, k * twist->index[i]);
        tile[k] = tw_mul(tile[k], tw_read_across((tw_cpu_address)w));
    }
}

#endif
