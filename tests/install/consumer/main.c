/* A program from outside the project, in the common subset of C and C++. */
#include <stdio.h>
#include <string.h>
#include <tilewave/tilewave.h>

int main(void)
{
    double data[2][2] = {{3, 0}, {1, 0}};
    tw_fft_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.ndim = 1;
    desc.shape[0] = 2;
    desc.in_place = true;
    tw_fft *fft;
    if (tw_fft_create(&desc, &fft) != TW_OK || tw_fft_forward(fft, data, data, NULL) != TW_OK) {
        fprintf(stderr, "%s\n", tw_last_error());
        return 1;
    }
    tw_fft_destroy(fft);
    printf("%d.%d.%d: %g %g\n", TW_VERSION_MAJOR, TW_VERSION_MINOR, TW_VERSION_PATCH, data[0][0],
           data[1][0]);
    return tw_version() != TW_VERSION;
}
