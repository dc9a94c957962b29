/* Making and destroying plans and reshapes, even bad ones, leaves nothing behind. */
#include <dirent.h>
#include <malloc.h>

#include "field.h"

enum { WARM_UP = 3, ROUNDS = 12 };

static void use_a_plan(field f)
{
    cufftHandle plan;
    cudaLibXtDesc *x, *y;
    size_t work;
    OK(cufftCreate(&plan));
    REFUSED(cufftMpMakePlan3d(plan, 0, 1, 1, f.type, &world, CUFFT_COMM_MPI, &work),
            CUFFT_INVALID_SIZE, "length 0");
    OK(cufftMpMakePlan3d(plan, f.n[0], f.n[1], f.n[2], f.type, &world, CUFFT_COMM_MPI, &work));
    OK(cufftXtMalloc(plan, &x, CUFFT_XT_FORMAT_INPLACE));
    OK(cufftXtMalloc(plan, &y, CUFFT_XT_FORMAT_INPLACE_SHUFFLED));
    put_part(f, SIGNAL, x_slab(f), x->descriptor->data[0]);
    OK(cufftXtMemcpy(plan, y, x, CUFFT_COPY_DEVICE_TO_DEVICE));
    OK(cufftXtExecDescriptor(plan, y, y, CUFFT_FORWARD));
    expect_part(f, SPECTRUM, x_slab(f), y->descriptor->data[0]);
    OK(cufftXtFree(x));
    OK(cufftDestroy(plan));
    OK(cufftXtFree(y));
}

static void make_a_reshape(box in, box out)
{
    cufftReshapeHandle reshape;
    OK(cufftMpCreateReshape(&reshape));
    OK(cufftMpMakeReshape(reshape, 8, 3, in.lower, in.upper, in.strides, out.lower, out.upper,
                          out.strides, &world, CUFFT_COMM_MPI));
    OK(cufftMpDestroyReshape(reshape));
}

static void repeat(int rounds)
{
    const field f = {CUFFT_Z2Z, 3, {64, 64, 32}};
    for (int i = 0; i < rounds; i++) {
        use_a_plan(f);
        make_a_reshape(x_slab(f), y_slab(f));
    }
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    EXPECT(folder);
    int count = 0;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

typedef struct {
    long long gpu, heap;
    int files, threads;
} holdings;

static holdings measure(void)
{
    const long long gpu = gpu_memory_used();
    return (holdings){gpu, (long long)mallinfo2().uordblks, count_entries("/proc/self/fd"),
                      count_entries("/proc/self/task")};
}

int main(void)
{
    start();
    repeat(WARM_UP);
    const holdings before = measure();
    repeat(ROUNDS);
    const holdings after = measure();
    /* The driver and MPI keep pools of their own, so the heap may grow a little. */
    if (after.gpu > before.gpu || after.heap - before.heap > ROUNDS * 4096LL ||
        after.files > before.files || after.threads > before.threads)
        FAIL("gained %lld bytes on the GPU, %lld on the heap, %d files and %d threads",
             after.gpu - before.gpu, after.heap - before.heap, after.files - before.files,
             after.threads - before.threads);
    return finish();
}
