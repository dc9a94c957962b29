/* The kernels for the radix TW_RADIX. This file is included once for each, and undefines it. */

static void TW_NAMED(first, TW_RADIX)(const tw_cpu_stage *stage, void *tile)
{
    tw_stage_first(TW_RADIX, stage, tile);
}

static void TW_NAMED(later, TW_RADIX)(const tw_cpu_stage *stage, void *tile)
{
    tw_stage_later(TW_RADIX, stage, tile);
}

static void TW_NAMED(read, TW_RADIX)(const tw_cpu_stage *stage, const tw_cpu_panel *panel)
{
    tw_stage_read(TW_RADIX, stage, panel);
}

static void TW_NAMED(write, TW_RADIX)(const tw_cpu_stage *stage, const tw_cpu_panel *panel)
{
    tw_stage_write(TW_RADIX, stage, panel);
}

#undef TW_RADIX
