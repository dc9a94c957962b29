/* Runs a routine. Each thread takes an even share of its panels, planes or results. The shares are
 * fixed, so threads need no locks and one run gives the same bits as the next. */
#include "fft/cpu/map.h"
#include "fft/cpu/routine.h"
#include "fft/map.h"
#include "runtime/cpu/cpu.h"

typedef struct {
    const tw_cpu_routine *routine;
    tw_operands operands;
} cpu_run;

/* The buffers of a thread, as if the pass were one sweep. */
static tw_cpu_buffers find_buffers(const cpu_run *run, int thread)
{
    const tw_cpu_routine *routine = run->routine;
    const tw_cpu_sweep *last = &routine->sweep[routine->sweeps - 1];
    tw_cpu_buffers buffers = {
        (tw_cpu_address)run->operands.src, (tw_cpu_address)run->operands.dst, last->dst.points,
        (char *)run->operands.scratch + thread * tw_cpu_thread_bytes(routine)};
    if (routine->peers_bytes) {
        const tw_cpu_address *peers = run->operands.dst;
        tw_cpu_address *points =
            (tw_cpu_address *)(buffers.work + routine->work_bytes + routine->plane_bytes);
        for (int64_t i = 0; i < tw_form_elements(last->dst.format.form, last->step.n); i++)
            points[i] = peers[tw_cpu_sweep_output(last, i)];
        buffers.dst = 0;
        buffers.dst_points = points;
    }
    return buffers;
}

static void run_planes(const cpu_run *run, const tw_cpu_buffers *whole, int64_t begin, int64_t end)
{
    const tw_cpu_routine *routine = run->routine;
    const tw_cpu_sweep *sweep = routine->sweep;
    const void *middle =
        routine->plane_bytes ? whole->work + routine->work_bytes : run->operands.mid;
    tw_cpu_buffers buffers[2] = {*whole, *whole};
    buffers[0].dst = buffers[1].src = (tw_cpu_address)middle;
    buffers[0].dst_points = sweep[0].dst.points;
    for (int64_t plane = begin; plane < end; plane++) {
        for (int s = 0; s < 2; s++) {
            const int64_t panels = sweep[s].panels_per_run;
            tw_cpu_sweep_run(&sweep[s], &buffers[s], plane * panels, (plane + 1) * panels);
        }
    }
}

static void run_share(const cpu_run *run, int thread)
{
    const tw_cpu_routine *routine = run->routine;
    const tw_pass *pass = &routine->base.pass;
    const int64_t share = routine->tasks / routine->threads;
    const int64_t extra = routine->tasks % routine->threads;
    const int64_t begin = thread * share + tw_min(thread, extra);
    const int64_t end = begin + share + (thread < extra);
    if (pass->kind == TW_PASS_MAP) {
        const tw_map_args map = tw_map_arguments(pass, &run->operands);
        tw_cpu_map(routine->kernels, routine->base.target.type, &map, begin, end);
        return;
    }
    const tw_cpu_buffers buffers = find_buffers(run, thread);
    if (pass->kind == TW_PASS_PLANES)
        run_planes(run, &buffers, begin, end);
    else
        tw_cpu_sweep_run(routine->sweep, &buffers, begin, end);
}

/* A loop over the shares is right however many threads OpenMP grants. */
static void run_shares(const void *args)
{
    const cpu_run *run = args;
    const int threads = run->routine->threads;
    if (threads == 1) {
        run_share(run, 0);
        return;
    }
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) schedule(static)
#endif
    for (int thread = 0; thread < threads; thread++)
        run_share(run, thread);
}

tw_status tw_cpu_routine_run(const tw_routine *routine, const tw_operands *operands,
                             tw_stream stream)
{
    const cpu_run run = {(const tw_cpu_routine *)routine, *operands};
    tw_cpu_enqueue(stream, run_shares, &run, sizeof run);
    return TW_OK;
}
