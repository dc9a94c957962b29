/* All checking is done on host copies of the buffers, so it is the same for every device. */
#include "support/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 4096, POISON = 0xff /* as a float or a double, a NaN */ };

/* One rank's buffer for one side, with its guards, and a copy of it on the host. */
typedef struct {
    tw_device *device;
    tw_type type;
    tw_box box;
    int reals; /* in a point */
    int64_t distance, bytes;
    int64_t lead, total; /* the bytes before the array, and in all */
    char *host;
} image;

static bool reads_spectrum(const trial *t)
{
    return t->direction == INVERSE;
}

static image layout_of(const fixture *f, int local, bool spectrum)
{
    const tw_fft_part part = tw_fft_part_of(f->fft, f->first_rank + local);
    const tw_type type = f->desc.type;
    const bool loose =
        f->desc.input && f->desc.kind == TW_FFT_REAL && !f->desc.in_place && !spectrum;
    const int64_t alignment =
        target == ON_CPU || loose ? tw_real_size(type) : tw_complex_size(type);
    image i = {.device = f->devices[local],
               .type = type,
               .box = spectrum ? part.output : part.input,
               .reals = spectrum || f->desc.kind == TW_FFT_COMPLEX ? 2 : 1,
               .distance = spectrum ? part.output_distance : part.input_distance,
               .bytes = spectrum ? part.output_bytes : part.input_bytes,
               .lead = GUARD_BYTES + (f->setup.skewed ? alignment : 0)};
    i.total = i.lead + i.bytes + GUARD_BYTES;
    return i;
}

static image poisoned(const fixture *f, int local, bool spectrum)
{
    image i = layout_of(f, local, spectrum);
    i.host = memset(host_array(i.total, 1), POISON, (size_t)i.total);
    return i;
}

static void copy_and_wait(const image *i, void *to, const void *from)
{
    assert_ok(tw_copy(i->device, to, from, i->total, NULL));
    assert_ok(tw_stream_sync(i->device, NULL));
}

/* An empty side has no buffer, and the library is given NULL. */
static void upload(image i, char *buffer)
{
    if (buffer)
        copy_and_wait(&i, buffer - i.lead, i.host);
    free(i.host);
}

static image download(const fixture *f, int local, bool spectrum, const char *buffer)
{
    const image i = poisoned(f, local, spectrum);
    if (buffer)
        copy_and_wait(&i, i.host, buffer - i.lead);
    return i;
}

/* Calls `visit` for each real in the image's box, with the value that `array`, if any, has for it.
 */
typedef void visitor(void *real, tw_type type, long double value, void *context);

static void for_each_real(const image *i, const whole_array *array, int64_t batch, visitor *visit,
                          void *context)
{
    const int64_t *lower = i->box.lower, *upper = i->box.upper, *stride = i->box.stride;
    const int64_t size = tw_real_size(i->type);
    for (int64_t b = 0; b < batch; b++) {
        for (int64_t x = lower[0]; x < upper[0]; x++) {
            for (int64_t y = lower[1]; y < upper[1]; y++) {
                const int64_t start =
                    b * i->distance + (x - lower[0]) * stride[0] + (y - lower[1]) * stride[1];
                for (int64_t z = lower[2]; z < upper[2]; z++) {
                    const exact point =
                        array ? array->points[((b * array->shape[0] + x) * array->shape[1] + y) *
                                                  array->shape[2] +
                                              z]
                              : (exact){0};
                    const int64_t at = (start + (z - lower[2]) * stride[2]) * i->reals * size;
                    assert_true(at + i->reals * size <= i->bytes);
                    visit(i->host + i->lead + at, i->type, point.re, context);
                    if (i->reals == 2)
                        visit(i->host + i->lead + at + size, i->type, point.im, context);
                }
            }
        }
    }
}

static void store(void *real, tw_type type, long double value, void *context)
{
    (void)context;
    if (type == TW_F32)
        *(float *)real = (float)value;
    else
        *(double *)real = (double)value;
}

static void add_squared_error(void *real, tw_type type, long double value, void *sum)
{
    const long double error = (type == TW_F32 ? *(float *)real : *(double *)real) - value;
    *(long double *)sum += error * error;
}

static image source_image(const trial *t, int local)
{
    const image i = poisoned(t->fixture, local, reads_spectrum(t));
    for_each_real(&i, &t->source, t->source.batch, store, NULL);
    return i;
}

void trial_load(trial *t)
{
    const fixture *f = t->fixture;
    for (int local = 0; local < f->ranks; local++) {
        upload(source_image(t, local), t->from[local]);
        if (!f->desc.in_place)
            upload(poisoned(f, local, !reads_spectrum(t)), t->to[local]);
    }
}

/* In [-1, 1), and exact in the type. */
static long double random_real(uint64_t *state, tw_type type)
{
    const double value = (double)(int64_t)random_bits(state) * 0x1p-63;
    return type == TW_F32 ? (float)value : value;
}

void trial_reseed(trial *t, uint64_t seed)
{
    const tw_fft_desc *desc = &t->fixture->desc;
    const bool real = desc->kind == TW_FFT_REAL && !reads_spectrum(t);
    for (int64_t i = 0; i < oracle_points(&t->source); i++) {
        t->source.points[i].re = random_real(&seed, desc->type);
        t->source.points[i].im = real ? 0 : random_real(&seed, desc->type);
    }
    trial_load(t);
}

static void *allocate(const fixture *f, int local, bool spectrum)
{
    const image i = layout_of(f, local, spectrum);
    void *memory;
    if (i.bytes == 0)
        return NULL;
    assert_ok(tw_alloc(i.device, i.total, &memory));
    return (char *)memory + i.lead;
}

static void release(const fixture *f, int local, char *buffer)
{
    const image i = layout_of(f, local, false);
    if (buffer)
        tw_free(i.device, buffer - i.lead);
}

trial trial_open(const fixture *f, direction d, uint64_t seed)
{
    trial t = {.fixture = f, .direction = d, .source = oracle_array(&f->desc, d == INVERSE)};
    for (int local = 0; local < f->ranks; local++) {
        t.from[local] = allocate(f, local, d == INVERSE);
        t.to[local] = f->desc.in_place ? t.from[local] : allocate(f, local, d == FORWARD);
    }
    trial_reseed(&t, seed);
    return t;
}

void trial_close(trial *t)
{
    for (int local = 0; local < t->fixture->ranks; local++) {
        release(t->fixture, local, t->from[local]);
        if (!t->fixture->desc.in_place)
            release(t->fixture, local, t->to[local]);
    }
    free(t->source.points);
}

tw_status trial_enqueue(const trial *t, tw_stream stream)
{
    tw_fft *fft = t->fixture->fft;
    const bool forward = t->direction == FORWARD;
    if (t->fixture->ranks == 1)
        return (forward ? tw_fft_forward : tw_fft_inverse)(fft, t->from[0], t->to[0], stream);
    return (forward ? tw_fft_forward_all : tw_fft_inverse_all)(fft, t->from, t->to, stream);
}

static void poison(void *real, tw_type type, long double value, void *context)
{
    (void)value, (void)context;
    memset(real, POISON, (size_t)tw_real_size(type));
}

/* In place, the source's points may change too, and so may the padding of a real row. */
static bool only_points_changed(const trial *t, int local, image result)
{
    const tw_fft_desc *desc = &t->fixture->desc;
    for (int spectrum = 0; spectrum < 2; spectrum++) {
        if (!desc->in_place && spectrum == reads_spectrum(t))
            continue;
        image side = layout_of(t->fixture, local, spectrum);
        const int last = desc->ndim - 1;
        side.host = result.host;
        for_each_real(&side, NULL, desc->batch, poison, NULL);
        if (desc->in_place && side.reals == 1 &&
            side.box.upper[last] - side.box.lower[last] == desc->shape[last]) {
            side.box.stride[last] = 1;
            side.box.lower[last] = desc->shape[last];
            side.box.upper[last] = desc->shape[last] / 2 * 2 + 2;
            side.lead += desc->shape[last] * tw_real_size(desc->type);
            side.bytes = INT64_MAX;
            for_each_real(&side, NULL, desc->batch, poison, NULL);
        }
    }
    bool hold = true;
    for (int64_t at = 0; at < result.total; at++)
        hold &= (unsigned char)result.host[at] == POISON;
    return hold;
}

static bool source_is_intact(const trial *t, int local)
{
    const image before = source_image(t, local);
    const image after = download(t->fixture, local, reads_spectrum(t), t->from[local]);
    const bool intact = memcmp(before.host, after.host, (size_t)before.total) == 0;
    free(after.host);
    free(before.host);
    return intact;
}

static void require(const trial *t, bool holds, const char *complaint)
{
    const setup *s = &t->fixture->setup;
    if (!holds)
        fail_msg("%s, %s (devices %s, route %d, norm %d, skewed %d, from rank %d): %s", s->problem,
                 t->direction == FORWARD ? "forward" : "inverse", s->devices ? s->devices : "0",
                 s->route, s->norm, s->skewed, t->fixture->first_rank, complaint);
}

void trial_expect(const trial *t, tw_stream stream, const whole_array *expected)
{
    const fixture *f = t->fixture;
    assert_ok(tw_stream_sync(f->devices[0], stream));
    long double errors = 0, squares = 0;
    for (int local = 0; local < f->ranks; local++) {
        const image result = download(f, local, !reads_spectrum(t), t->to[local]);

        require(t, f->desc.in_place || source_is_intact(t, local), "changed its input");
        for_each_real(&result, expected, expected->batch, add_squared_error, &errors);
        require(t, only_points_changed(t, local, result), "wrote outside its boxes");
        free(result.host);
    }
    const exact *end = expected->points + oracle_points(expected);
    for (const exact *point = expected->points; point < end; point++)
        squares += point->re * point->re + point->im * point->im;
    const double error = (double)sqrtl(errors / squares), limit = oracle_tolerance(&f->desc);
    char complaint[64];
    snprintf(complaint, sizeof complaint, "the error is %.3g, over %.3g", error, limit);
    require(t, error <= limit, complaint);
}

void trial_check(const trial *t, tw_stream stream)
{
    const whole_array expected = oracle_transform(&t->fixture->desc, reads_spectrum(t), &t->source);
    trial_expect(t, stream, &expected);
    free(expected.points);
}

void check_both_ways(const fixture *f, tw_stream stream)
{
    for (direction d = FORWARD; d <= INVERSE; d++) {
        trial t = trial_open(f, d, d);
        assert_ok(trial_enqueue(&t, stream));
        trial_check(&t, stream);
        trial_close(&t);
    }
}

void check_fft(setup s)
{
    fixture f = fixture_open(s);
    check_both_ways(&f, NULL);
    fixture_close(&f);
}
