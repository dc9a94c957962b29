/* `tilewave plan`: explains a transform without compiling, allocating or running it. */
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "error.h"
#include "problem.h"

static bool read_problem(const options *given, problem *out)
{
    char message[ERROR_SIZE];
    if (!problem_parse(given->operands[0], out, message, sizeof message))
        return fail("%s", message);
    if (given->ranks && out->ranks > 1 && given->ranks != out->ranks)
        return fail("--ranks %d conflicts with ranks=%d", given->ranks, out->ranks);
    if (given->layout && out->desc.layout && given->layout != out->desc.layout)
        return fail("--layout conflicts with layout=");
    if (given->ranks)
        out->ranks = given->ranks;
    if (given->layout)
        out->desc.layout = given->layout;
    return true;
}

static int plan_main(int argc, char **argv)
{
    options given;
    problem asked;
    if (!options_parse(&plan_command, argc, argv, &given) || !read_problem(&given, &asked))
        return error_report(EXIT_USAGE);

    char *text = NULL;
    const bool ok = given.h100 ? succeeded(tw_fft_preview_h100(&asked.desc, asked.ranks, &text))
                               : options_open_device(&given, 0, &asked.desc.device) &&
                                     succeeded(tw_fft_preview(&asked.desc, asked.ranks, &text));
    if (ok)
        fputs(text, stdout);
    if (ok && !given.h100 && given.device == TW_DEVICE_AUTO &&
        tw_device_describe(asked.desc.device).kind == TW_DEVICE_CPU)
        puts("This is the CPU's plan, as there is no GPU here. To size a job for GPUs, add "
             "--device h100.");
    free(text);
    tw_device_close(asked.desc.device);
    return ok ? EXIT_SUCCESS : error_report(EXIT_FAILURE);
}

const command plan_command = {
    .name = "plan",
    .synopsis = " \"PROBLEM\" [--ranks N] [--layout KIND] [--device auto|cpu|cuda|h100]",
    .summary = "Explain a transform's passes, bytes moved and scratch",
    .details =
        "PROBLEM is one string, such as \"r2c f32 512x512x512\": a kind (c2c, r2c or c2r), a\n"
        "type (f32 or f64), one to three lengths, and any of batch=N, ranks=N, threads=N,\n"
        "place=in|out, layout=KIND and, for c2c, direction=forward|inverse.\n\n"
        "  -n, --ranks N   explain rank 0 of N, and size them all (default 1)\n"
        "  --layout KIND   how the ranks share the array: slab, pencil, brick or auto (the\n"
        "                  default: slabs, or pencils once the ranks outnumber the planes)\n"
        "  --device KIND   auto (the default: a GPU if there is one), cpu, cuda, or h100\n"
        "                  for a model of that GPU, on any machine\n",
    .options = "nld",
    .most_ranks = TW_FFT_MAX_PREVIEW_RANKS,
    .operands = 1,
    .models = true,
    .main = plan_main,
};
