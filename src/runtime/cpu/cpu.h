/* The CPU as a device: what the layers above need beyond the table of operations. */
#ifndef TW_RUNTIME_CPU_CPU_H
#define TW_RUNTIME_CPU_CPU_H

#include "runtime/device.h"

typedef enum { TW_ISA_BASELINE, TW_ISA_AVX2, TW_ISA_AVX512 } tw_isa;

/* The widest SIMD that the processor has and TILEWAVE_CPU_ISA allows. AVX2 includes FMA. */
tw_status tw_cpu_isa(tw_isa *isa);

/* The default number of threads, when `sharers` processes run on this one's cores. */
int tw_cpu_threads(int sharers);

tw_device_info tw_cpu_describe(void);

enum { TW_TASK_ARGS_SIZE = 384 };

/* Calls `task` in stream order, on a copy of at most TW_TASK_ARGS_SIZE bytes of arguments. */
void tw_cpu_enqueue(tw_stream stream, void (*task)(const void *args), const void *args,
                    size_t size);

extern const tw_device_ops tw_cpu_ops;

#endif
