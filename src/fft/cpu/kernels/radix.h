/* The stages of one radix. This file is included once for each, and undefines its parameters:
 * TW_RADIX, and TW_HEAD, the factor of it that is transformed first.
 *
 * A butterfly is two levels of small ones. Each of the first level fetches its inputs just before
 * it runs, and each of the second delivers its outputs at once. Compilers keep that order, so fewer
 * values are spilt, and loads and stores overlap the arithmetic. */
#define TW_TAIL (TW_RADIX / TW_HEAD)
/* Coprime levels need no twiddles between them; in the radices here, any others share a factor. */
#define TW_COPRIME (TW_TAIL == 1 || (TW_HEAD % TW_TAIL != 0 && TW_TAIL % TW_HEAD != 0))

TW_FN void TW_NAMED(head)(tw_complex *v)
{
    tw_dft(TW_HEAD, v);
}

TW_FN void TW_NAMED(tail)(tw_complex *v)
{
    tw_dft(TW_TAIL, v);
}

TW_FN void TW_NAMED(butterfly)(tw_stage_kind kind, const tw_ends *ends)
{
    tw_complex head[TW_TAIL][TW_BLOCK_POINTS][TW_HEAD], tail[TW_BLOCK_POINTS][TW_TAIL];
    tw_complex z[TW_BLOCK_POINTS] = {0}; /* the work on any that stay zero is optimised away */
    TW_UNROLL
    for (int i = 0; i < TW_TAIL; i++) {
        TW_UNROLL
        for (int j = 0; j < TW_HEAD; j++) {
            const int input = ((TW_COPRIME ? i * TW_HEAD : i) + j * TW_TAIL) % TW_RADIX;
            tw_fetch(kind, ends, TW_RADIX, input, z);
            TW_UNROLL
            for (int p = 0; p < TW_BLOCK_POINTS; p++)
                head[i][p][j] = z[p];
        }
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++)
            TW_NAMED(head)(head[i][p]);
    }
    TW_UNROLL
    for (int j = 0; j < TW_HEAD; j++) {
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++) {
            TW_UNROLL
            for (int i = 0; i < TW_TAIL; i++)
                tail[p][i] = tw_rotate_by(head[i][p][j], TW_COPRIME ? 0 : i * j, TW_RADIX);
            TW_NAMED(tail)(tail[p]);
        }
        TW_UNROLL
        for (int i = 0; i < TW_TAIL; i++) {
            const int output = j + i * TW_HEAD;
            TW_UNROLL
            for (int p = 0; p < TW_BLOCK_POINTS; p++)
                z[p] = tail[p][TW_COPRIME ? output % TW_TAIL : i];
            tw_deliver(kind, ends, output, z);
        }
    }
}

static void TW_NAMED(first)(const tw_cpu_stage *stage, void *tile, tw_cpu_ahead ahead)
{
    tw_ends ends = {.stage = stage, .tile = {tile}};
    for (int64_t left = stage->blocks; left > 0; left--) {
        tw_prefetch_share(&ahead, TW_RADIX);
        TW_NAMED(butterfly)((tw_stage_kind){.first = true}, &ends);
        ends.tile[0] += TW_RADIX * TW_POINT_BYTES;
    }
}

static void TW_NAMED(later)(const tw_cpu_stage *stage, void *tile, tw_cpu_ahead ahead)
{
    const int64_t span = stage->span;
    tw_ends ends = {.stage = stage, .tile = {tile}};
    for (int64_t left = stage->blocks; left > 0; left--) {
        ends.roots = stage->roots;
        for (int64_t t = 0; t < span; t++) {
            tw_prefetch_share(&ahead, TW_RADIX);
            TW_NAMED(butterfly)((tw_stage_kind){.first = false}, &ends);
            ends.tile[0] += TW_POINT_BYTES;
            ends.roots += TW_RADIX;
        }
        ends.tile[0] += span * (TW_RADIX - 1) * TW_POINT_BYTES;
    }
}

static void TW_NAMED(first_along)(const tw_cpu_stage *stage, const tw_cpu_lines *from, void *tile,
                                  tw_cpu_ahead ahead)
{
    tw_ends ends = {.stage = stage};
    tw_copy_lines(ends.line, from);
    for (int64_t b = 0; b < stage->blocks; b += TW_BLOCK_POINTS) {
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++)
            ends.tile[p] = (char *)tile + stage->slot[b + p] * TW_POINT_BYTES;
        ends.base = from->points[b];
        tw_prefetch_share(&ahead, TW_RADIX * TW_BLOCK_POINTS);
        TW_NAMED(butterfly)((tw_stage_kind){.first = true, .from = TW_CPU_ALONG}, &ends);
    }
}

static void TW_NAMED(last_along)(const tw_cpu_stage *stage, const tw_cpu_lines *to, void *tile,
                                 tw_cpu_ahead ahead)
{
    tw_ends ends = {.stage = stage};
    tw_copy_lines(ends.line, to);
    const tw_cpu_address *points = to->points;
    const tw_root *roots = stage->roots;
    for (int64_t t = 0; t < stage->span; t += TW_BLOCK_POINTS) {
        ends.tile[0] = (char *)tile + t * TW_POINT_BYTES;
        ends.roots = roots + t * TW_RADIX;
        ends.points = points + t * TW_RADIX;
        tw_prefetch_share(&ahead, TW_RADIX * TW_BLOCK_POINTS);
        TW_NAMED(butterfly)((tw_stage_kind){.to = TW_CPU_ALONG}, &ends);
    }
}

static void TW_NAMED(first_across)(const tw_cpu_stage *stage, const tw_cpu_panel *from)
{
    tw_cpu_panel panel = *from;
    tw_ends ends = {.stage = stage};
    for (int64_t b = 0; b < stage->blocks; b++) {
        panel.base = from->base + panel.points[b];
        ends.tile[0] = panel.tiles + stage->slot[b] * TW_POINT_BYTES;
        for (int64_t line = 0; line < panel.lines; line += TW_LANES) {
            tw_aim(&ends, &panel, line);
            TW_NAMED(butterfly)((tw_stage_kind){.first = true, .from = TW_CPU_ACROSS}, &ends);
            ends.tile[0] += panel.tile_bytes;
        }
    }
}

static void TW_NAMED(last_across)(const tw_cpu_stage *stage, const tw_cpu_panel *to)
{
    const tw_cpu_panel panel = *to;
    tw_ends ends = {.stage = stage, .roots = stage->roots, .points = panel.points};
    for (int64_t t = 0; t < stage->span; t++) {
        ends.tile[0] = panel.tiles + t * TW_POINT_BYTES;
        for (int64_t line = 0; line < panel.lines; line += TW_LANES) {
            tw_aim(&ends, &panel, line);
            TW_NAMED(butterfly)((tw_stage_kind){.to = TW_CPU_ACROSS}, &ends);
            ends.tile[0] += panel.tile_bytes;
        }
        ends.roots += TW_RADIX;
        ends.points += TW_RADIX;
    }
}

#undef TW_COPRIME
#undef TW_TAIL
#undef TW_HEAD
#undef TW_RADIX
