/* All that a kernel needs of CUDA and PTX, behind names. The emulated device has a plain C twin of
 * this file. */
#ifndef TW_RUNTIME_KERNELS_INTRINSICS_H
#define TW_RUNTIME_KERNELS_INTRINSICS_H

#include "runtime/kernels/hint.h"
#include "runtime/kernels/prelude.h"

/* Opens a kernel, for `blocks` of `threads` on a multiprocessor at once. */
#define TW_KERNEL(name, threads, blocks, parameter) \
    extern "C" __global__ __launch_bounds__(threads, blocks) void name(const parameter args)

/* Volatile, or every index that derives from it would be hoisted out of a kernel's main loop, and
 * spilled. */
TW_FN unsigned tw_thread(void)
{
    unsigned thread;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
}

TW_FN unsigned tw_block(void)
{
    return blockIdx.x;
}

TW_FN unsigned tw_blocks(void)
{
    return gridDim.x;
}

TW_FN void *tw_shared_memory(void)
{
    extern __shared__ __align__(16) char tw_shared[];
    return tw_shared;
}

/* Loads and stores of a number, a float2 or a double2 in global memory. */

#define TW_LOAD(address, hint)                \
    ((hint) == TW_HINT_ONCE ? __ldcs(address) \
     : (hint) == TW_HINT_L2 ? __ldcg(address) \
                            : __ldca(address))
#define TW_LOAD_CONSTANT(address) __ldg(address)
#define TW_STORE(address, value, hint) \
    ((hint) == TW_HINT_ONCE ? __stcs(address, value) : __stcg(address, value))

/* Loads of a float2 or a double2 that is used once, and whose 256 bytes other blocks are about to
 * load the rest of: L2 fetches them all. */

#if __CUDA_ARCH__ >= 800
#define TW_LD_WIDE "ld.global.cs.L2::256B"
#else
#define TW_LD_WIDE "ld.global.cs"
#endif

TW_FN float2 tw_load_wide_float(const float2 *address)
{
    float2 v;
    asm volatile(TW_LD_WIDE ".v2.f32 {%0, %1}, [%2];"
                 : "=f"(v.x), "=f"(v.y)
                 : "l"(address)
                 : "memory");
    return v;
}

TW_FN double2 tw_load_wide_double(const double2 *address)
{
    double2 v;
    asm volatile(TW_LD_WIDE ".v2.f64 {%0, %1}, [%2];"
                 : "=d"(v.x), "=d"(v.y)
                 : "l"(address)
                 : "memory");
    return v;
}

/* Starts to copy the first `bytes` of 16 from global to shared memory, both aligned to 16. The rest
 * of the 16 in shared memory become undefined. */
TW_FN void tw_copy_start(char *shared, const char *global, int bytes)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"((unsigned)__cvta_generic_to_shared(shared)), "l"(global), "r"(bytes)
                 : "memory");
#else
    if (bytes == 16)
        *(int4 *)shared = *(const int4 *)global;
    for (int i = 0; i < bytes % 16; i++)
        shared[i] = global[i];
#endif
}

/* Waits for the copies that this thread has started. */
TW_FN void tw_copies_wait(void)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* A block's numbered barriers. One opens when `threads` have come, in whole warps. Those that only
 * arrive do not wait. */

TW_FN void tw_barrier_wait(int barrier, int threads)
{
    asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

TW_FN void tw_barrier_arrive(int barrier, int threads)
{
    asm volatile("barrier.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/* A launch may overlap the end of the kernel before it. Every kernel awaits that one, as a rule
 * before it touches memory, and in any case before it ends. */
TW_FN void tw_await_earlier_kernel(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* Once every block has called this or ended, the next kernel may start. */
TW_FN void tw_admit_next_kernel(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Counters in global memory, shared by the blocks of one GPU. */

TW_FN unsigned long long tw_counter_take(unsigned long long *counter)
{
    return atomicAdd(counter, 1);
}

/* Adds 1, after the stores that this thread has made or seen through a barrier. */
TW_FN void tw_counter_release(unsigned *counter)
{
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

/* The counter's value. The stores before the releases that it counts are then visible. */
TW_FN unsigned tw_counter_acquire(const unsigned *counter)
{
    unsigned value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
}

#endif
