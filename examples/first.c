/* Transforms an impulse, on the GPU if there is one, and checks that it becomes a plane wave. */
#include <complex.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <tilewave/tilewave.h>

int main(void)
{
    static double complex data[64 * 64 * 64];
    tw_fft_desc desc = {.type = TW_F64, .ndim = 3, .shape = {64, 64, 64}, .in_place = true};
    tw_fft *fft;
    void *buffer;
    data[1] = 1;
    if (tw_device_open(TW_DEVICE_AUTO, 0, &desc.device) || tw_fft_create(&desc, &fft) ||
        tw_alloc(desc.device, sizeof data, &buffer) ||
        tw_copy(desc.device, buffer, data, sizeof data, NULL) ||
        tw_fft_forward(fft, buffer, buffer, NULL) ||
        tw_copy(desc.device, data, buffer, sizeof data, NULL) || tw_stream_sync(desc.device, NULL))
        errx(1, "%s", tw_last_error());
    int wrong = 0;
    for (int i = 0; i < 64 * 64 * 64; i++)
        wrong += !(cabs(data[i] - cexp(-2 * acos(-1) * I * (i % 64) / 64)) < 1e-14);
    printf("%s on %s\n", wrong ? "WRONG" : "verified", tw_device_describe(desc.device).name);
    tw_free(desc.device, buffer);
    tw_fft_destroy(fft);
    tw_device_close(desc.device);
    return wrong != 0;
}
