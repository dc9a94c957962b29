/* Arrays with more than 2^31 points, and more than 2^35 bytes. They never visit the host: the
 * spectrum is one point, so the inverse is a plane wave, and some of its rows are read back. */
#include <math.h>
#include <stdlib.h>

#include "support/trial.h"

static const int64_t wave[3] = {1291, 1000, 777};

static void copy(void *to, const void *from, int64_t bytes)
{
    assert_ok(tw_copy(test_device(0), to, from, bytes, NULL));
    assert_ok(tw_stream_sync(test_device(0), NULL));
}

static void *zeroed(int64_t bytes)
{
    static const char zeros[4096];
    void *memory;
    assert_ok(tw_alloc(test_device(0), bytes, &memory));
    copy(memory, zeros, sizeof zeros);
    for (int64_t done = sizeof zeros; done < bytes; done *= 2)
        assert_ok(tw_copy(test_device(0), (char *)memory + done, memory, tw_min(done, bytes - done),
                          NULL));
    return memory;
}

/* The address of a point, or NULL if it lies outside the box. */
static char *address_of(char *buffer, tw_box box, const int64_t point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        if (point[axis] < box.lower[axis] || point[axis] >= box.upper[axis])
            return NULL;
        buffer += (point[axis] - box.lower[axis]) * box.stride[axis] * sizeof(float[2]);
    }
    return buffer;
}

static void check_row(const fixture *f, const char *row, int64_t x, int64_t y)
{
    const int64_t *n = f->desc.shape, points = n[0] * n[1] * n[2];
    float(*values)[2] = host_array(n[2], sizeof *values);
    copy(values, row, n[2] * (int64_t)sizeof *values);
    for (int64_t z = 0; z < n[2]; z++) {
        const int64_t phase = x * wave[0] % n[0] * (points / n[0]) +
                              y * wave[1] % n[1] * (points / n[1]) +
                              z * wave[2] % n[2] * (points / n[2]);
        const exact expected = oracle_root(phase, points);
        const long double error = hypotl(values[z][0] * (long double)points - expected.re,
                                         values[z][1] * (long double)points - expected.im);
        assert_true(error < 4 * oracle_tolerance(&f->desc));
    }
    free(values);
}

static void check_plane_wave(const char *problem)
{
    fixture f = fixture_open((setup){.problem = problem});
    void *buffers[MAX_LOCAL_RANKS];
    for (int rank = 0; rank < f.ranks; rank++) {
        const tw_fft_part p = tw_fft_part_of(f.fft, rank);
        buffers[rank] = zeroed(p.output_bytes);
        char *peak = address_of(buffers[rank], p.output, wave);
        if (peak)
            copy(peak, &(float){1}, sizeof(float));
    }
    assert_ok(tw_fft_inverse_all(f.fft, buffers, buffers, NULL));
    for (int rank = 0; rank < f.ranks; rank++) {
        const tw_box box = tw_fft_part_of(f.fft, rank).input;
        for (int eighth = 0; eighth <= 8; eighth++) {
            const int64_t x = box.lower[0] + (box.upper[0] - 1 - box.lower[0]) * eighth / 8;
            const int64_t y = (box.upper[1] - 1) * eighth / 8;
            check_row(&f, address_of(buffers[rank], box, (int64_t[]){x, y, 0}), x, y);
        }
        tw_free(test_device(0), buffers[rank]);
    }
    fixture_close(&f);
}

/* One test, so that shards on one card do not hold these at the same time. */
TEST(no_index_or_scale_overflows, .on = ON_CUDA)
{
    if (tw_device_describe(test_device(0)).memory < 64 * TW_KIB * TW_MIB)
        test_skip("arrays of over 32 GiB need a GPU with 64 GiB");
    check_plane_wave("c2c f32 1292x1292x1292");
    check_plane_wave("c2c f32 1292x1292x1292 ranks=2");
    check_plane_wave("c2c f32 2100x2048x1024");
}
