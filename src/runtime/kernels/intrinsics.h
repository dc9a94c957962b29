/* All that a kernel needs of CUDA and PTX, behind names. The emulated device has a plain C twin of
 * this file. */
#ifndef TW_RUNTIME_KERNELS_INTRINSICS_H
#define TW_RUNTIME_KERNELS_INTRINSICS_H

#include "runtime/kernels/hint.h"
#include "runtime/kernels/prelude.h"

/* Opens a kernel, for `blocks` of `threads` on a multiprocessor at once. */
#define TW_KERNEL(name, threads, blocks, parameter) \
    extern "C" __global__ __launch_bounds__(threads, blocks) void name(const parameter args)

/* These take a pointer to a number, or to a float2 or double2, in global memory. */
#define TW_LOAD(address, hint)                        \
    ((hint) == TW_HINT_WIDE   ? tw_load_wide(address) \
     : (hint) == TW_HINT_ONCE ? __ldcs(address)       \
     : (hint) == TW_HINT_L2   ? __ldcg(address)       \
                              : __ldca(address))
#define TW_LOAD_CONSTANT(address) __ldg(address)
#define TW_STORE(address, value, hint) \
    ((hint) == TW_HINT_ONCE ? __stcs(address, value) : __stcg(address, value))

#if __CUDA_ARCH__ >= 800
#define TW_LD_WIDE "ld.global.cs.L2::256B"
#else
#define TW_LD_WIDE "ld.global.cs"
#endif

TW_FN float2 tw_load_wide(const float2 *address)
{
    float2 pair;
    asm volatile(TW_LD_WIDE ".v2.f32 {%0, %1}, [%2];"
                 : "=f"(pair.x), "=f"(pair.y)
                 : "l"(address)
                 : "memory");
    return pair;
}

TW_FN double2 tw_load_wide(const double2 *address)
{
    double2 pair;
    asm volatile(TW_LD_WIDE ".v2.f64 {%0, %1}, [%2];"
                 : "=d"(pair.x), "=d"(pair.y)
                 : "l"(address)
                 : "memory");
    return pair;
}

TW_FN float tw_load_wide(const float *address)
{
    return __ldcs(address);
}
TW_FN double tw_load_wide(const double *address)
{
    return __ldcs(address);
}

TW_FN unsigned tw_thread(void)
{
    return threadIdx.x;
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

TW_FN void tw_barrier(void)
{
    __syncthreads();
}

/* Every kernel calls this before it touches memory that another may write, since launches overlap
 * the end of the kernel before. It also lets the next kernel start. */
TW_FN void tw_await_earlier_kernels(void)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#ifndef X_NO_TRIGGER
    asm volatile("griddepcontrol.launch_dependents;");
#endif
#endif
}

/* Counters in global memory, shared by the blocks of one GPU. */

TW_FN unsigned tw_counter_take(unsigned *counter)
{
    return atomicAdd(counter, 1);
}

/* Adds 1, after the stores that this thread has made or seen through a barrier. */
TW_FN void tw_counter_release(unsigned *counter)
{
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}

/* Whether the counter has reached a value. If so, the stores before its releases are visible. */
TW_FN bool tw_counter_reached(const unsigned *counter, unsigned value)
{
    unsigned seen;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    return seen >= value;
}

/* Orders this thread's accesses before and after, as the GPU sees them. */
TW_FN void tw_fence(void)
{
    __threadfence();
}

#endif
