/* The FT problem of the NAS Parallel Benchmarks: the heat equation on a periodic box. A random
 * field is transformed once; each step damps its spectrum, transforms it back and takes a checksum,
 * which is verified against the published one. It runs alone or on a team:
 *
 *     nas_ft A
 *     tilewave run -n 4 nas_ft A --device cpu
 *
 * The transforms run on the device, and the rest is plain C on the host. The benchmark's x is its
 * fastest axis, so the shapes here are (NZ, NY, NX). */
#include <complex.h>
#include <err.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilewave/tilewave.h>

enum { MAX_STEPS = 20, MAX_LENGTH = 512, CHECKSUM_POINTS = 1024 };

static const double diffusivity = 1e-6, tolerance = 1e-12;

typedef struct problem_class {
    const char *name;
    int64_t shape[3];
    int steps;
    double complex checksums[MAX_STEPS];
} problem_class;

static const problem_class classes[] = {
    {"S",
     {64, 64, 64},
     6,
     {554.6087004964 + 484.5363331978 * I, 554.6385409189 + 486.5304269511 * I,
      554.6148406171 + 488.3910722336 * I, 554.5423607415 + 490.1273169046 * I,
      554.4255039624 + 491.7475857993 * I, 554.2683411902 + 493.2597244941 * I}},
    {"W",
     {32, 128, 128},
     6,
     {567.3612178944 + 529.3246849175 * I, 563.1436885271 + 528.2149986629 * I,
      559.4024089970 + 527.0996558037 * I, 556.0698047020 + 526.0027904925 * I,
      553.0898991250 + 524.9400845633 * I, 550.4159734538 + 523.9212247086 * I}},
    {"A",
     {128, 256, 256},
     6,
     {504.6735008193 + 511.4047905510 * I, 505.9412319734 + 509.8809666433 * I,
      506.9376896287 + 509.8144042213 * I, 507.7892868474 + 510.1336130759 * I,
      508.5233095391 + 510.4914655194 * I, 509.1487099959 + 510.7917842803 * I}},
    {"B",
     {256, 256, 512},
     20,
     {517.7643571579 + 507.7803458597 * I, 515.4521291263 + 508.8249431599 * I,
      514.6409228649 + 509.6208912659 * I, 514.2378756213 + 510.1023387619 * I,
      513.9626667737 + 510.3976610617 * I, 513.7423460082 + 510.5948019802 * I,
      513.5547056878 + 510.7404165783 * I, 513.3910925466 + 510.8576573661 * I,
      513.2470705390 + 510.9577278523 * I, 513.1197729984 + 511.0460304483 * I,
      513.0070319283 + 511.1252433800 * I, 512.9070537032 + 511.1968077718 * I,
      512.8182883502 + 511.2616233064 * I, 512.7393733383 + 511.3203605551 * I,
      512.6691062020 + 511.3735928093 * I, 512.6064276004 + 511.4218460548 * I,
      512.5504076570 + 511.4656139760 * I, 512.5002331720 + 511.5053595966 * I,
      512.4551951846 + 511.5415130407 * I, 512.4146770029 + 511.5744692211 * I}},
};

static void check(tw_status status)
{
    if (status != TW_OK)
        errx(EXIT_FAILURE, "%s", tw_last_error());
}

/* The benchmark's generator is s' = 5^13 s mod 2^46, so a rank can jump to its own part of it. */
static const uint64_t multiplier = 1220703125, modulus = UINT64_C(1) << 46;

static uint64_t state_after(int64_t draws)
{
    uint64_t state = 314159265;
    for (uint64_t power = multiplier; draws; draws /= 2, power *= power)
        if (draws % 2)
            state *= power;
    return state;
}

static double draw(uint64_t *state)
{
    *state = *state * multiplier % modulus;
    return (double)*state / (double)modulus;
}

static int64_t index_in(const tw_box *box, int64_t z, int64_t y, int64_t x)
{
    return (z - box->lower[0]) * box->stride[0] + (y - box->lower[1]) * box->stride[1] +
           (x - box->lower[2]) * box->stride[2];
}

static void fill_randomly(double complex *field, tw_box box, const int64_t shape[3])
{
    for (int64_t z = box.lower[0]; z < box.upper[0]; z++) {
        for (int64_t y = box.lower[1]; y < box.upper[1]; y++) {
            uint64_t state = state_after(2 * ((z * shape[1] + y) * shape[2] + box.lower[2]));
            for (int64_t x = box.lower[2]; x < box.upper[2]; x++) {
                const double real = draw(&state);
                field[index_in(&box, z, y, x)] = real + draw(&state) * I;
            }
        }
    }
}

/* Damps each wave by exp(-4 pi^2 diffusivity |k|^2 time), which has one factor for each axis. */
static void evolve(const double complex *from, double complex *to, tw_box box,
                   const int64_t shape[3], int time)
{
    double decay[3][MAX_LENGTH] = {0};
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i < shape[axis]; i++) {
            const double k = (double)(2 * i < shape[axis] ? i : i - shape[axis]);
            decay[axis][i] = exp(-4 * M_PI * M_PI * diffusivity * k * k * time);
        }
    }
    for (int64_t z = box.lower[0]; z < box.upper[0]; z++) {
        for (int64_t y = box.lower[1]; y < box.upper[1]; y++) {
            for (int64_t x = box.lower[2]; x < box.upper[2]; x++) {
                const int64_t i = index_in(&box, z, y, x);
                to[i] = from[i] * (decay[0][z] * decay[1][y] * decay[2][x]);
            }
        }
    }
}

static double complex checksum(tw_team *team, const double complex *field, tw_box box,
                               const int64_t shape[3])
{
    double complex mine = 0, all[TW_MAX_RANKS], sum = 0;
    for (int64_t j = 1; j <= CHECKSUM_POINTS; j++) {
        const int64_t point[3] = {5 * j % shape[0], 3 * j % shape[1], j % shape[2]};
        bool held = true;
        for (int axis = 0; axis < 3; axis++)
            held &= box.lower[axis] <= point[axis] && point[axis] < box.upper[axis];
        if (held)
            mine += field[index_in(&box, point[0], point[1], point[2])];
    }
    check(tw_team_allgather(team, &mine, all, sizeof mine));
    for (int rank = 0; rank < tw_team_size(team); rank++)
        sum += all[rank];
    return sum;
}

typedef struct transformer {
    tw_device *device;
    tw_fft *fft;
    void *buffer; /* on the device */
    int64_t bytes;
} transformer;

static void transform(const transformer *self, bool inverse, double complex *host)
{
    check(tw_copy(self->device, self->buffer, host, self->bytes, NULL));
    check((inverse ? tw_fft_inverse : tw_fft_forward)(self->fft, self->buffer, self->buffer, NULL));
    check(tw_copy(self->device, host, self->buffer, self->bytes, NULL));
    check(tw_stream_sync(self->device, NULL));
}

/* Returns whether every checksum is the published one. */
static bool solve(const problem_class *class, tw_team *team, tw_device *device)
{
    const int64_t *shape = class->shape;
    const tw_fft_desc desc = {
        .team = team, .ndim = 3, .shape = {shape[0], shape[1], shape[2]}, .in_place = true};
    transformer plan = {.device = device};
    check(tw_fft_create(&desc, &plan.fft));
    const tw_fft_part part = tw_fft_part_of(plan.fft, tw_team_rank(team));
    plan.bytes = part.input_bytes;
    void *spectrum, *field;
    check(tw_alloc(device, plan.bytes, &plan.buffer));
    check(tw_alloc(NULL, plan.bytes, &spectrum));
    check(tw_alloc(NULL, plan.bytes, &field));

    fill_randomly(spectrum, part.input, shape);
    transform(&plan, false, spectrum);
    bool verified = true;
    for (int step = 1; step <= class->steps; step++) {
        evolve(spectrum, field, part.output, shape, step);
        transform(&plan, true, field);
        const double complex sum = checksum(team, field, part.input, shape);
        const double complex published = class->checksums[step - 1];
        verified &= cabs(sum - published) <= tolerance * cabs(published);
        if (tw_team_rank(team) == 0)
            printf("step %2d  checksum %.10f %.10f\n", step, creal(sum), cimag(sum));
    }

    tw_free(NULL, field);
    tw_free(NULL, spectrum);
    tw_free(device, plan.buffer);
    tw_fft_destroy(plan.fft);
    return verified;
}

_Noreturn static void usage(void)
{
    errx(2, "usage: nas_ft S|W|A|B [--device auto|cpu|cuda]");
}

static const problem_class *parse_arguments(int argc, char **argv, tw_device_kind *kind)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'}, {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (letter == 'd' && strcmp(optarg, "cpu") == 0)
            *kind = TW_DEVICE_CPU;
        else if (letter == 'd' && strcmp(optarg, "cuda") == 0)
            *kind = TW_DEVICE_CUDA;
        else if (letter != 'd' || strcmp(optarg, "auto") != 0)
            usage();
    }
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (optind == argc - 1 && strcmp(argv[optind], classes[i].name) == 0)
            return &classes[i];
    usage();
}

int main(int argc, char **argv)
{
    tw_device_kind kind = TW_DEVICE_AUTO;
    const problem_class *class = parse_arguments(argc, argv, &kind);

    tw_device *device;
    tw_team_desc desc = {.devices = &device};
    tw_team *team;
    int devices;
    check(tw_bootstrap_launcher(&desc.bootstrap));
    check(tw_device_count(kind, &devices));
    check(tw_device_open(kind, desc.bootstrap.process % devices, &device));
    check(tw_team_create(&desc, &team));

    const bool verified = solve(class, team, device);
    if (tw_team_rank(team) == 0)
        printf("NAS FT class %s, %d rank%s on %s: %s\n", class->name, tw_team_size(team),
               tw_team_size(team) == 1 ? "" : "s", tw_device_describe(device).name,
               verified ? "verified" : "WRONG");
    tw_team_destroy(team);
    tw_device_close(device);
    return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
