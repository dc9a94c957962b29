/* From a configuration to its kernel's #defines, its table of roots and its description. */
#include <stdio.h>
#include <stdlib.h>

#include "fft/gpu/config.h"
#include "fft/roots.h"

static const struct {
    const char *file, *entry;
} kernels[] = {
    [TW_GPU_MAP] = {"map.c", "tw_fft_map"},
    [TW_GPU_LINES] = {"lines.c", "tw_fft_lines"},
    [TW_GPU_RESIDENT] = {"resident.c", "tw_fft_resident"},
    [TW_GPU_RELAY] = {"relay.c", "tw_fft_relay"},
};

const char *tw_gpu_entry(tw_gpu_kernel kernel)
{
    return kernels[kernel].entry;
}

/* A tiling goes to its kernel as an initialiser. CUDA C wants the fields in their order. */
#define FIELD(object, name) fprintf(out, "." #name " = %lld, ", (long long)(object)->name)
#define ARRAY(object, name)                                       \
    do {                                                          \
        fputs("." #name " = {", out);                             \
        for (int i = 0; i < TW_LENGTH((object)->name); i++)       \
            fprintf(out, "%lld, ", (long long)(object)->name[i]); \
        fputs("}, ", out);                                        \
    } while (0)

static void print_side(FILE *out, const char *name, const tw_side *side)
{
    fprintf(out, ".%s = {.view = {.form = (tw_form)%d, ", name, (int)side->view.form);
    FIELD(&side->view, step);
    ARRAY(&side->view, stride);
    fputs("}, ", out);
    FIELD(side, across);
    FIELD(side, resident);
    FIELD(side, scatter);
    FIELD(side, conjugated);
    FIELD(side, scaled);
    FIELD(side, realign);
    FIELD(side, kept);
    fprintf(out, ".hint = (tw_hint)%d}, ", (int)side->hint);
}

static void define_tiling(FILE *out, int step, const tw_tiling *tiling)
{
    fprintf(out, "#define TW_STEP_%d {", step);
    FIELD(tiling, n);
    FIELD(tiling, stages);
    ARRAY(tiling, radix);
    FIELD(tiling, lines);
    ARRAY(tiling, pitch);
    FIELD(tiling, line_pitch);
    FIELD(tiling, spare_slot);
    ARRAY(tiling, stage_roots);
    FIELD(tiling, packing_roots);
    FIELD(tiling, twist_roots);
    FIELD(tiling, twist_bits);
    FIELD(tiling, twist_loop);
    ARRAY(tiling, count);
    print_side(out, "src", &tiling->src);
    print_side(out, "dst", &tiling->dst);
    fputs("}\n", out);
}

static void define(FILE *out, const char *name, int64_t value)
{
    fprintf(out, "#define TW_%s %lld\n", name, (long long)value);
}

static void define_tiles(FILE *out, const tw_pass *pass, const tw_gpu_config *config)
{
    int64_t lines = 0;
    for (int i = 0; i < tw_pass_steps(pass); i++) {
        define_tiling(out, i, &config->tiling[i]);
        lines = tw_max(lines, tw_step_lines(&pass->step[i]));
    }
    fprintf(out, "#define TW_INDEX %s\n", lines < INT32_MAX ? "unsigned" : "unsigned long long");
    define(out, "POINTS", config->choice.points);
    define(out, "SHARED_ROOTS", config->choice.shared_roots ? config->roots : 0);
    if (config->choice.kernel == TW_GPU_LINES) {
        define(out, "LINES", lines);
    } else if (config->choice.kernel == TW_GPU_RELAY) {
        define(out, "SLOTS", config->slots);
        define(out, "KEEPS", config->choice.kept > 0);
        define(out, "RING_PITCH", config->ring_pitch);
    }
}

tw_status tw_gpu_source(tw_type type, const tw_pass *pass, const tw_gpu_config *config,
                        char **source)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return tw_fail_memory();
    fprintf(out, "#define TW_REAL %s\n", type == TW_F32 ? "float" : "double");
    define(out, "THREADS", config->choice.threads);
    define(out, "OCCUPANCY", config->choice.occupancy);
    if (config->choice.kernel != TW_GPU_MAP)
        define_tiles(out, pass, config);

    fprintf(out, "#include \"fft/kernels/%s\"\n", kernels[config->choice.kernel].file);
    if (fclose(out) != 0) {
        free(text);
        return tw_fail_memory();
    }
    *source = text;
    return TW_OK;
}

static void write_roots(tw_type type, const tw_step *step, const tw_tiling *tiling, char *table)
{
    const int64_t size = tw_complex_size(type);
    for (int s = 0; s < tiling->stages - 1; s++) {
        const int64_t span = tw_span(tiling, s), radix = tiling->radix[s];
        for (int64_t i = 0; i < (radix - 1) * span; i++)
            tw_root_set(type, table, tiling->stage_roots[s] + i, (i / span + 1) * (i % span),
                        radix * span);
    }
    if (step->src.view.form == TW_FORM_PACKED || step->dst.view.form == TW_FORM_PACKED)
        tw_packing_roots(type, step->n, table + tiling->packing_roots * size);
    if (step->twist)
        tw_split_roots(type, step->twist, table + tiling->twist_roots * size);
}

void tw_gpu_roots(tw_type type, const tw_pass *pass, const tw_gpu_config *config, void *table)
{
    for (int i = 0; i < tw_pass_steps(pass); i++)
        write_roots(type, &pass->step[i], &config->tiling[i], table);
}

static void print_tile(FILE *out, const tw_tiling *tiling, bool with_lines)
{
    if (with_lines)
        fprintf(out, "%d ", tiling->lines);
    fprintf(out, "%s of ", tiling->src.across ? "columns" : "rows");
    for (int s = 0; s < tiling->stages; s++)
        fprintf(out, "%s%d", s ? "x" : "", tiling->radix[s]);
}

void tw_gpu_method(tw_type type, const tw_gpu_config *config, char *text, size_t size)
{
    const tw_gpu_choice *choice = &config->choice;
    FILE *out = fmemopen(text, size - 1, "w");
    if (!out)
        return;
    fprintf(out, "%s: ", kernels[choice->kernel].entry);
    for (int i = 0; i < 2 && config->tiling[i].stages > 0; i++) {
        print_tile(out, &config->tiling[i], choice->kernel != TW_GPU_RESIDENT);
        fputs(i == 0 && config->tiling[1].stages > 0 ? ", then " : "; ", out);
    }
    if (choice->kernel == TW_GPU_RESIDENT)
        fputs("a plane stays in shared memory; ", out);
    else if (choice->ring)
        fprintf(
            out, "planes pass through a ring of %s in L2; ",
            tw_format_size(config->ring_planes * config->ring_pitch * tw_complex_size(type)).text);
    else if (choice->kernel == TW_GPU_RELAY)
        fputs("planes pass through L2; ", out);
    fprintf(out, "%lld blocks of %d threads and %s", (long long)config->grid.blocks,
            choice->threads, tw_format_size(config->grid.shared_bytes).text);
    fclose(out);
}
