/* Speed-up is the peer's time over ours, and "/floor" is ours over the floor. */
#include "report.h"

#include <inttypes.h>
#include <math.h>

static void json_text(FILE *file, const char *before, const char *name, const char *text)
{
    fprintf(file, "%s\"%s\": ", before, name);
    if (!*text) {
        fputs("null", file);
        return;
    }
    fputc('"', file);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            fprintf(file, "\\u%04x", *text);
        else
            fputc(*text, file);
    }
    fputc('"', file);
}

static void json_number(FILE *file, const char *name, double value)
{
    if (isfinite(value))
        fprintf(file, ", \"%s\": %.6g", name, value);
    else
        fprintf(file, ", \"%s\": null", name);
}

static void json_row(const report *out, const char *text, const result *m, bool wrong)
{
    FILE *file = out->json;
    const tw_device_info info = tw_device_describe(out->rig->device);
    json_text(file, "{", "case", text);
    json_text(file, ", ", "device", out->rig->backend->name);
    json_text(file, ", ", "device_name", info.name);
    json_number(file, "ms", m->ms);
    json_number(file, "opposite_ms", m->opposite_ms);
    json_text(file, ", ", "peer", m->peer);
    json_number(file, "peer_ms", m->peer_ms);
    json_number(file, "floor_ms", m->floor_ms);
    json_number(file, "plan_ms", m->plan_ms);
    json_number(file, "error", m->error);
    fprintf(file, ", \"scratch_bytes\": %" PRId64 ", \"wrong\": %s}\n", m->scratch_bytes,
            wrong ? "true" : "false");
    fflush(file);
}

void report_begin(report *out, const rig *r, FILE *json)
{
    const tw_device_info info = tw_device_describe(r->device);
    *out = (report){.rig = r, .json = json};
    printf("Tilewave %s on %s (%s)\n", tw_version_string(), info.name, info.compiler);
}

void report_row(report *out, const char *text, const result *m)
{
    const double speedup = m->peer_ms / m->ms;
    const bool wrong = *m->peer && !(m->error <= m->tolerance);
    if (out->rows++ == 0)
        printf("\n%-72s %9s %9s %9s %8s %6s %7s %11s %7s  %s\n", "case", "ms", "opposite",
               "peer ms", "speed-up", "/floor", "plan ms", "scratch MiB", "error", "peer");
    printf("%-72s %9.4f %9.4f %9.4f %8.2f %6.2f %7.0f %11.1f %7.1e  %s%s\n", text, m->ms,
           m->opposite_ms, m->peer_ms, speedup, m->ms / m->floor_ms, m->plan_ms,
           (double)m->scratch_bytes / (1 << 20), m->error, *m->peer ? m->peer : "none: unchecked",
           wrong ? "  WRONG" : "");
    fflush(stdout);
    if (out->json)
        json_row(out, text, m, wrong);

    out->wrong += wrong;
    if (!*m->peer)
        return;
    out->log_speedups += log(speedup);
    if (out->compared++ == 0 || speedup < out->worst_speedup) {
        out->worst_speedup = speedup;
        snprintf(out->worst_case, sizeof out->worst_case, "%s", text);
    }
}

void report_summary(report *out)
{
    if (out->compared > 0)
        printf("geometric mean of %d: %.2fx; worst case: %.2fx (%s)\n", out->compared,
               exp(out->log_speedups / out->compared), out->worst_speedup, out->worst_case);
    out->rows = out->compared = 0;
    out->log_speedups = 0;
}
