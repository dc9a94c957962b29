/* A job is a list of steps that all processes take together. They agree after each, so a failure
 * anywhere stops every process at the same step, with the same message. Whatever can be refused
 * quickly is tried before any data moves, and the output appears in the last step. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "draft.h"
#include "error.h"
#include "recipe.h"
#include "transfer.h"

typedef enum phase { PREPARE, PLAN, READ, TRANSFORM, WRITE, PHASES } phase;

typedef struct job {
    const options *given;
    tw_bootstrap bootstrap;
    tw_team *peers;
    bool leads; /* process 0 owns the output and speaks for all */

    file input;
    recipe recipe;
    draft output;

    tw_device *device;
    tw_team *team;
    tw_fft *fft;
    tw_fft_part part;
    void *host; /* this rank's part of the array */
    void *data; /* the same on the device; on the CPU it is `host` */

    double milliseconds[PHASES];
} job;

bool job_agree(tw_team *peers, bool ok)
{
    if (tw_team_size(peers) == 1)
        return ok;
    return succeeded(tw_team_agree(peers, ok ? TW_OK : TW_ERR_ARGUMENT, error_message()));
}

/* Each rank's allocation alone might succeed, and the kernel would then kill one of them. */
static bool fits_in_memory(const job *self, double bytes)
{
    const double gib = 1 << 30, present = (double)tw_device_describe(NULL).memory;
    return bytes <= present || fail("%s needs %.1f GiB of memory, and this machine has %.1f GiB",
                                    self->input.name, bytes / gib, present / gib);
}

static bool open_input(job *self)
{
    npy_array array;
    return npy_open(self->given->operands[0], &self->input, &array) &&
           recipe_make(&array, self->given, &self->recipe) &&
           fits_in_memory(self, recipe_bytes(&self->recipe));
}

static bool create_output(job *self)
{
    return !self->leads || draft_create(self->given->operands[1], &self->output);
}

/* The leader's draft, and what a plan's description leaves out and the library cannot compare. */
typedef struct offer {
    char address[PATH_MAX], output[PATH_MAX];
    struct stat input;
    bool inverse;
} offer;

static const char *difference(const offer *a, const offer *b)
{
    if (a->input.st_dev != b->input.st_dev || a->input.st_ino != b->input.st_ino)
        return "the input file";
    if (strcmp(a->output, b->output) != 0)
        return "the output file";
    return a->inverse != b->inverse ? "--inverse" : NULL;
}

static bool share_output(job *self)
{
    offer mine = {.inverse = self->given->inverse};
    memcpy(mine.address, self->output.address, sizeof mine.address);
    snprintf(mine.output, sizeof mine.output, "%s", self->given->operands[1]);
    fstat(self->input.fd, &mine.input);
    offer *all = calloc((size_t)tw_team_size(self->peers), sizeof mine);
    bool ok = job_agree(self->peers, all || fail("out of memory")) && all &&
              succeeded(tw_team_allgather(self->peers, &mine, all, sizeof mine));
    if (ok && difference(all, &mine))
        ok = fail("the ranks disagree about %s", difference(all, &mine));
    if (ok && !self->leads)
        ok = draft_join(self->given->operands[1], all->address, &self->output);
    free(all);
    return ok;
}

static bool open_device(job *self)
{
    return options_open_device(self->given, self->bootstrap.process, &self->device);
}

static bool plan(job *self)
{
    const tw_team_desc team = {.bootstrap = self->bootstrap, .devices = &self->device};
    if (!succeeded(tw_team_create(&team, &self->team)))
        return false;
    self->recipe.desc.team = self->team;
    if (!succeeded(tw_fft_create(&self->recipe.desc, &self->fft)))
        return false;
    self->part = tw_fft_part_of(self->fft, tw_team_rank(self->team));
    return true;
}

static bool check_room(job *self)
{
    const bool on_host = tw_device_describe(self->device).kind == TW_DEVICE_CPU;
    const int64_t mine = self->part.input_bytes + (on_host ? tw_fft_scratch_bytes(self->fft) : 0);
    int64_t all[TW_MAX_RANKS];
    if (!succeeded(tw_team_allgather(self->team, &mine, all, sizeof mine)))
        return false;
    double total = 0;
    for (int rank = 0; rank < tw_team_size(self->team); rank++)
        total += (double)all[rank];
    return fits_in_memory(self, total);
}

static bool allocate(job *self)
{
    if (!succeeded(tw_alloc(NULL, self->part.input_bytes, &self->host)))
        return false;
    if (tw_device_describe(self->device).kind != TW_DEVICE_CPU)
        return succeeded(tw_alloc(self->device, self->part.input_bytes, &self->data));
    self->data = self->host;
    return true;
}

static bool start_output(job *self)
{
    const npy_array *result = &self->recipe.result;
    return !self->leads || (draft_reserve(&self->output, result->offset + npy_data_bytes(result)) &&
                            npy_write_header(self->output.file, result));
}

static bool copy_part(const job *self, void *to, const void *from)
{
    return to == from ||
           (succeeded(tw_copy(self->device, to, from, self->part.input_bytes, NULL)) &&
            succeeded(tw_stream_sync(self->device, NULL)));
}

static bool read_part(job *self)
{
    const recipe *how = &self->recipe;
    if (self->host && how->held.scalars > how->from.type.scalars)
        memset(self->host, 0, (size_t)self->part.input_bytes);
    const tw_box box = self->given->inverse ? self->part.output : self->part.input;
    return transfer_read(self->input, &how->from, box, how->held, self->host) &&
           copy_part(self, self->data, self->host);
}

static bool transform(job *self)
{
    return succeeded((self->given->inverse ? tw_fft_inverse : tw_fft_forward)(self->fft, self->data,
                                                                              self->data, NULL)) &&
           succeeded(tw_stream_sync(self->device, NULL));
}

static bool write_part(job *self)
{
    const tw_box box = self->given->inverse ? self->part.input : self->part.output;
    return copy_part(self, self->host, self->data) &&
           transfer_write(self->output.file, &self->recipe.to, box, self->host) &&
           draft_flush(&self->output);
}

static bool publish(job *self)
{
    return !self->leads || draft_publish(&self->output);
}

static const struct step {
    bool (*take)(job *self);
    phase phase;
} steps[] = {
    {open_input, PREPARE},
    {create_output, PREPARE},
    {share_output, PREPARE},
    {open_device, PREPARE},
    {plan, PLAN},
    {check_room, PREPARE},
    {allocate, PREPARE},
    {start_output, PREPARE},
    {read_part, READ},
    {transform, TRANSFORM},
    {write_part, WRITE},
    {publish, WRITE},
};

static double now_in_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static void report(const job *self)
{
    const tw_device_info device = tw_device_describe(self->device);
    const int ranks = tw_team_size(self->team);
    const double *ms = self->milliseconds;
    fprintf(stderr,
            "tilewave: transformed in %.3f ms on %s (%s), %d rank%s; "
            "set-up %.0f ms, plan %.0f ms, read %.0f ms, write %.0f ms\n",
            ms[TRANSFORM], device_kind_name(device.kind), device.name, ranks, ranks == 1 ? "" : "s",
            ms[PREPARE], ms[PLAN], ms[READ], ms[WRITE]);
}

static void release(job *self)
{
    draft_close(&self->output);
    file_close(&self->input);
    tw_fft_destroy(self->fft);
    if (self->data != self->host)
        tw_free(self->device, self->data);
    tw_free(NULL, self->host);
    tw_team_destroy(self->team);
    tw_device_close(self->device);
}

bool job_run(const options *given, tw_bootstrap bootstrap, tw_team *peers)
{
    job self = {.given = given,
                .bootstrap = bootstrap,
                .peers = peers,
                .leads = bootstrap.process == 0,
                .input.fd = -1,
                .output = DRAFT_NONE};
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof steps / sizeof *steps; i++) {
        const double start = now_in_milliseconds();
        ok = job_agree(peers, steps[i].take(&self));
        self.milliseconds[steps[i].phase] += now_in_milliseconds() - start;
    }
    if (ok && self.leads)
        report(&self);
    release(&self);
    return ok;
}
