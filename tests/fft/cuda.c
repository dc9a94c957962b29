/* Living inside a CUDA program: its buffers, streams, graphs and contexts. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "support/trial.h"

#define PROBLEM "r2c f32 12x10x18"
#define assert_cuda(call) assert_int_equal(call, 0)

TEST(buffers_and_streams_may_be_the_users, .on = ON_CUDA)
{
    fixture f = fixture_open((setup){.problem = PROBLEM " place=out"});
    trial t = trial_open(&f, FORWARD, 0);
    const tw_fft_part p = tw_fft_part_of(f.fft, 0);
    cudaStream_t stream;
    void *from, *to;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    assert_cuda(cudaMalloc(&from, (size_t)p.input_bytes));
    assert_cuda(cudaMallocAsync(&to, (size_t)p.output_bytes, stream));
    assert_cuda(cudaMemcpyAsync(from, t.from[0], (size_t)p.input_bytes, cudaMemcpyDefault, stream));
    assert_ok(tw_fft_forward(f.fft, from, to, stream));
    assert_cuda(cudaMemcpyAsync(t.to[0], to, (size_t)p.output_bytes, cudaMemcpyDefault, stream));
    trial_check(&t, stream);

    tw_fft_desc on_cpu = f.desc;
    tw_fft *fft;
    on_cpu.device = NULL;
    assert_ok(tw_fft_create(&on_cpu, &fft));
    assert_fails(tw_fft_forward(fft, from, to, NULL), TW_ERR_ARGUMENT, "host memory");
    tw_fft_destroy(fft);

    assert_cuda(cudaFree(to));
    assert_cuda(cudaFree(from));
    assert_cuda(cudaStreamDestroy(stream));
    trial_close(&t);
    fixture_close(&f);
}

static cudaGraphExec_t capture(const trial *forward, const trial *inverse, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    assert_ok(trial_enqueue(forward, stream));
    assert_ok(trial_enqueue(inverse, stream));
    assert_cuda(cudaStreamEndCapture(stream, &graph));
    assert_cuda(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
    return executable;
}

/* Every replay has new data and another late process, so one that did not wait would be wrong.
 * Ordinary runs come before and after. */
static void check_replays(setup s)
{
    fixture f = fixture_open(s);
    trial forward = trial_open(&f, FORWARD, 0), inverse = trial_open(&f, INVERSE, 0);
    cudaStream_t stream;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check_both_ways(&f, stream);
    cudaGraphExec_t graph = capture(&forward, &inverse, stream);
    for (int replay = 0; replay < 3; replay++) {
        trial_reseed(&forward, 10 + (uint64_t)replay);
        trial_reseed(&inverse, 20 + (uint64_t)replay);
        assert_ok(tw_team_agree(f.desc.team, TW_OK, NULL));
        if (test_bootstrap().process == replay)
            usleep(100000);
        assert_cuda(cudaGraphLaunch(graph, stream));
        trial_check(&forward, stream);
        trial_check(&inverse, stream);
    }
    check_both_ways(&f, stream);
    assert_cuda(cudaGraphExecDestroy(graph));
    assert_cuda(cudaStreamDestroy(stream));
    trial_close(&inverse);
    trial_close(&forward);
    fixture_close(&f);
}

static const setup captured[] = {
    {.problem = "c2c f64 3x512x512"},
    {.problem = PROBLEM " ranks=3"},
    {.problem = PROBLEM " ranks=8 layout=brick"},
    {.problem = PROBLEM " ranks=3", .devices = "202", .route = TW_ROUTE_STAGED},
};

TEST(a_graph_replays_within_a_process, .on = ON_CUDA, .parts = TW_LENGTH(captured))
{
    check_replays(captured[part]);
}

TEST(a_graph_replays_with_a_late_process, .on = ON_CUDA, .parts = 4, .processes = 4)
{
    check_replays(
        (setup){part < 2 ? PROBLEM : PROBLEM " layout=brick", .route = (tw_route)(part % 2)});
}

/* Opened at run time, so that this program starts on machines without a driver. */
static struct {
    CUresult (*create)(CUcontext *context, unsigned flags, CUdevice device);
    CUresult (*destroy)(CUcontext context);
    CUresult (*get_current)(CUcontext *context);
} driver;

static void open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    assert_non_null(library);
    *(void **)&driver.create = dlsym(library, "cuCtxCreate_v2");
    *(void **)&driver.destroy = dlsym(library, "cuCtxDestroy_v2");
    *(void **)&driver.get_current = dlsym(library, "cuCtxGetCurrent");
}

static CUcontext current_context(void)
{
    CUcontext context;
    assert_cuda(driver.get_current(&context));
    return context;
}

#define KEEPS(context, statement)                     \
    do {                                              \
        statement;                                    \
        assert_ptr_equal(current_context(), context); \
    } while (0)

static void use_a_plan(CUcontext own, tw_team *team, tw_device *device)
{
    tw_fft_desc desc = describe_problem(PROBLEM, team);
    tw_fft *fft;
    tw_stream stream;
    void *buffer;
    char *text;
    float word = 0;
    KEEPS(own, assert_ok(tw_fft_create(&desc, &fft)));
    KEEPS(own, assert_ok(tw_fft_describe(fft, &text)));
    KEEPS(own, assert_ok(tw_stream_create(device, &stream)));
    KEEPS(own, assert_fails(tw_alloc(device, (int64_t)1 << 50, &buffer), TW_ERR_MEMORY, ""));
    KEEPS(own, assert_ok(tw_alloc(device, tw_fft_part_of(fft, 0).input_bytes, &buffer)));
    KEEPS(own, assert_ok(tw_copy(device, buffer, &word, sizeof word, stream)));
    KEEPS(own, assert_ok(tw_fft_forward(fft, buffer, buffer, stream)));
    KEEPS(own, assert_ok(tw_fft_inverse(fft, buffer, buffer, NULL)));
    KEEPS(own, assert_ok(tw_stream_sync(device, NULL)));
    KEEPS(own, assert_ok(tw_team_agree(team, TW_OK, NULL)));
    /* The slower rank may hear of the other's bad buffer before it looks at its own. */
    KEEPS(own, assert_int_not_equal(tw_fft_forward(fft, &word, &word, stream), TW_OK));
    KEEPS(own, tw_free(device, buffer));
    KEEPS(own, tw_stream_destroy(device, stream));
    KEEPS(own, tw_fft_destroy(fft));
    free(text);
}

/* First with no context, then with one that is not the primary. */
TEST(the_callers_context_is_kept, .on = ON_CUDA, .parts = 2, .processes = 2)
{
    CUcontext own = NULL;
    tw_device *device;
    tw_team *team;
    int count;
    open_driver();
    assert_null(current_context());
    if (part == 1)
        assert_cuda(driver.create(&own, 0, 0));
    KEEPS(own, assert_ok(tw_device_count(TW_DEVICE_CUDA, &count)));
    KEEPS(own, assert_ok(tw_device_open(TW_DEVICE_CUDA, 0, &device)));
    const tw_team_desc desc = {.bootstrap = test_bootstrap(), .devices = &device};
    KEEPS(own, assert_ok(tw_team_create(&desc, &team)));
    use_a_plan(own, team, device);
    KEEPS(own, tw_team_destroy(team));
    KEEPS(own, tw_device_close(device));
    if (own)
        assert_cuda(driver.destroy(own));
    /* Nothing was left beneath it on the thread's stack. */
    assert_null(current_context());
}
