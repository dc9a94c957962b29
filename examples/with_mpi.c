/* A team of MPI processes on one machine: `mpirun -n 4 with_mpi`. Each fills its slab of a real
 * cosine along X, and checks its slab of the spectrum, which is zero but for two peaks. */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <tilewave/mpi.h>
#include <tilewave/tilewave.h>

enum { N = 48, WAVENUMBER = 5 };

static void check(tw_status status)
{
    if (status != TW_OK) {
        fprintf(stderr, "%s\n", tw_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void fill(double *field, tw_box box)
{
    for (int64_t x = box.lower[0]; x < box.upper[0]; x++)
        for (int64_t i = 0; i < box.stride[0]; i++)
            *field++ = cos(2 * M_PI * WAVENUMBER * (double)x / N);
}

static int count_wrong(const double complex *spectrum, tw_box box)
{
    int wrong = 0;
    for (int64_t x = box.lower[0]; x < box.upper[0]; x++) {
        for (int64_t y = box.lower[1]; y < box.upper[1]; y++) {
            for (int64_t z = box.lower[2]; z < box.upper[2]; z++) {
                const bool peak = (x == WAVENUMBER || x == N - WAVENUMBER) && y == 0 && z == 0;
                wrong += !(cabs(*spectrum++ - (peak ? 0.5 : 0)) < 1e-14);
            }
        }
    }
    return wrong;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm world = MPI_COMM_WORLD;
    tw_fft_desc desc = {
        .kind = TW_FFT_REAL, .norm = TW_FFT_NORM_FORWARD, .ndim = 3, .shape = {N, N, N}};
    check(tw_team_create(&(tw_team_desc){.bootstrap = tw_bootstrap_mpi(&world)}, &desc.team));
    tw_fft *fft = NULL;
    check(tw_fft_create(&desc, &fft));

    const tw_fft_part part = tw_fft_part_of(fft, tw_team_rank(desc.team));
    void *field = NULL, *spectrum = NULL;
    check(tw_alloc(NULL, part.input_bytes, &field));
    check(tw_alloc(NULL, part.output_bytes, &spectrum));
    fill(field, part.input);
    check(tw_fft_forward(fft, field, spectrum, NULL));

    int wrong = count_wrong(spectrum, part.output);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, world);
    if (tw_team_rank(desc.team) == 0)
        printf("%s on %d MPI processes\n", wrong ? "WRONG" : "verified", tw_team_size(desc.team));

    tw_free(NULL, spectrum);
    tw_free(NULL, field);
    tw_fft_destroy(fft);
    tw_team_destroy(desc.team);
    MPI_Finalize();
    return wrong != 0;
}
