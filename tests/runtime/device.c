/* Devices, memory, copies and streams. */
#include <string.h>

#include "support/gate.h"
#include "support/test.h"

TEST(a_device_describes_itself)
{
    const tw_device_info info = tw_device_describe(test_device(0));
    assert_int_equal(info.kind, target == ON_CPU ? TW_DEVICE_CPU : TW_DEVICE_CUDA);
    assert_true(info.memory > 0 && *info.name && *info.compiler);
}

TEST(a_device_that_does_not_exist_is_refused, .on = ON_CPU | ON_CUDA)
{
    const tw_device_kind kind = tw_device_describe(test_device(0)).kind;
    tw_device *device = NULL;
    int count;
    assert_ok(tw_device_count(kind, &count));
    assert_fails(tw_device_open(kind, count, &device), TW_ERR_ARGUMENT, "no device");
    assert_fails(tw_device_open(kind, -1, &device), TW_ERR_ARGUMENT, "no device");
    assert_fails(tw_device_open((tw_device_kind)9, 0, &device), TW_ERR_ARGUMENT, "kind");
    assert_fails(tw_device_open(kind, 0, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_null(device);
}

TEST(only_auto_falls_back_to_the_cpu, .on = ON_CPU | ON_CUDA)
{
    tw_device *gpu = NULL, *chosen;
    const tw_status status = tw_device_open(TW_DEVICE_CUDA, 0, &gpu);
    if (status != TW_OK)
        assert_fails(status, TW_ERR_UNAVAILABLE, "");
    assert_ok(tw_device_open(TW_DEVICE_AUTO, 0, &chosen));
    assert_int_equal(tw_device_describe(chosen).kind, gpu ? TW_DEVICE_CUDA : TW_DEVICE_CPU);
    tw_device_close(chosen);
    tw_device_close(gpu);
}

TEST(the_instruction_set_can_be_capped, .on = ON_CPU)
{
    tw_device *device;
    test_setenv("TILEWAVE_CPU_ISA", "baseline");
    assert_non_null(strstr(tw_device_describe(NULL).compiler, "baseline"));
    test_setenv("TILEWAVE_CPU_ISA", "mmx");
    assert_fails(tw_device_open(TW_DEVICE_CPU, 0, &device), TW_ERR_ARGUMENT, "TILEWAVE_CPU_ISA");
}

TEST(allocations_of_no_size_or_an_impossible_one)
{
    tw_device *device = test_device(0);
    void *memory = &memory;
    assert_ok(tw_alloc(device, 0, &memory));
    assert_null(memory);
    assert_fails(tw_alloc(device, -1, &memory), TW_ERR_ARGUMENT, "-1");
    assert_fails(tw_alloc(device, (int64_t)1 << 50, &memory), TW_ERR_MEMORY, "memory");
    assert_fails(tw_alloc(device, INT64_MAX, &memory), TW_ERR_MEMORY, "memory");
    assert_null(memory);
    assert_ok(tw_alloc(device, 1, &memory));
    assert_int_equal((uintptr_t)memory % 16, 0);
    tw_free(device, memory);
}

TEST(bad_copies_are_refused)
{
    char byte = 0;
    assert_ok(tw_copy(test_device(0), NULL, NULL, 0, NULL));
    assert_fails(tw_copy(test_device(0), NULL, &byte, 1, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_copy(test_device(0), &byte, NULL, 1, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_copy(test_device(0), &byte, &byte, -1, NULL), TW_ERR_ARGUMENT, "-1");
}

/* Each copy moves a word one slot on, so it arrives only if they all run, and in order. */
TEST(a_stream_runs_its_work_in_order)
{
    enum { STEPS = 100 };
    tw_device *device = test_device(0);
    const int64_t sent = 0x0123456789abcdef;
    int64_t received = 0;
    void *memory;
    assert_ok(tw_alloc(device, (STEPS + 1) * sizeof sent, &memory));
    int64_t *slots = memory;
    assert_ok(tw_copy(device, slots, &sent, sizeof sent, NULL));
    assert_ok(tw_stream_sync(device, NULL));

    gate g;
    gate_create(&g, device);
    gate_shut(&g);
    for (int i = 0; i < STEPS; i++) {
        assert_ok(tw_copy(device, slots + i + 1, slots + i, sizeof sent, g.stream));
        if (i == STEPS / 10)
            gate_open(&g);
    }
    assert_ok(tw_copy(device, &received, slots + STEPS, sizeof sent, g.stream));
    assert_ok(tw_stream_sync(device, g.stream));
    assert_int_equal(received, sent);
    gate_destroy(&g);
    tw_free(device, memory);
}
