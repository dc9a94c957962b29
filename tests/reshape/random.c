/* Seeded random reshapes. Every process draws all the boxes, and works out each result point by
 * point from a gathered array. Bytes that belong to no point must stay as they were. */
#include <stdlib.h>
#include <string.h>

#include "support/boxes.h"
#include "support/fixture.h"

enum { MOST_RANKS = 9, UNTOUCHED = 0xA5, GUARD = 48 };

typedef struct {
    uint64_t state;
    int ranks;
    tw_reshape_desc desc;
    tw_box from[MOST_RANKS], to[MOST_RANKS];
    bool in_place;
} problem;

static int below(problem *p, int64_t count)
{
    return random_below(&p->state, (int)count);
}

static void add_ghosts(problem *p, tw_box *box)
{
    for (int d = 0; d < p->desc.ndim; d++) {
        const int64_t n = p->desc.shape[d], reach = p->desc.periodic[d] ? n : 0;
        box->lower[d] = tw_max(box->lower[d] - below(p, 4), -reach);
        box->upper[d] = tw_min(box->upper[d] + below(p, 4), n + reach);
    }
}

static void draw_boxes(problem *p)
{
    tw_box *plain = p->desc.sum ? p->to : p->from, *ghosted = p->desc.sum ? p->from : p->to;
    random_partition(&p->state, p->desc.ndim, p->desc.shape, 0, plain, p->ranks);
    if (p->in_place)
        memcpy(ghosted, plain, sizeof p->from);
    else
        random_partition(&p->state, p->desc.ndim, p->desc.shape, 0, ghosted, p->ranks);
    const bool ghosts = p->in_place || below(p, 3);
    for (int r = 0; r < p->ranks; r++) {
        if (ghosts)
            add_ghosts(p, &ghosted[r]);
        random_strides(&p->state, p->desc.ndim, &ghosted[r]);
        if (p->in_place)
            memcpy(plain[r].stride, ghosted[r].stride, sizeof plain->stride);
        else
            random_strides(&p->state, p->desc.ndim, &plain[r]);
    }
}

static void draw(problem *p)
{
    static const int sizes[] = {1, 2, 3, 4, 8, 12, 16, 48}, longest[] = {3000, 90, 36, 9};
    tw_reshape_desc *desc = &p->desc;
    desc->ndim = 1 + below(p, TW_MAX_NDIM);
    for (int d = 0; d < desc->ndim; d++) {
        desc->shape[d] = 1 + below(p, below(p, 5) ? longest[desc->ndim - 1] : 3);
        desc->periodic[d] = below(p, 2);
    }
    desc->sum = below(p, 3) == 0;
    desc->type = below(p, 2) ? TW_F32 : TW_F64;
    desc->element_size = desc->sum ? tw_real_size(desc->type) * (1 + below(p, 3))
                                   : sizes[below(p, TW_LENGTH(sizes))];
    p->in_place = below(p, 4) == 0;
    draw_boxes(p);
}

/* Where point number `i` of a box is in its buffer, and in the whole array; in bytes. */
static void locate(const problem *p, const tw_box *box, int64_t i, int64_t *own, int64_t *global)
{
    int64_t pitch = p->desc.element_size;
    *own = *global = 0;
    for (int d = 0; d < p->desc.ndim; d++) {
        const int64_t n = p->desc.shape[d], length = box->upper[d] - box->lower[d];
        *own += i % length * box->stride[d] * p->desc.element_size;
        *global += (box->lower[d] + i % length + n) % n * pitch;
        pitch *= n;
        i /= length;
    }
}

static int64_t buffer_bytes(const problem *p, const tw_box *box)
{
    int64_t last = 0, global;
    if (tw_box_points(*box) > 0)
        locate(p, box, tw_box_points(*box) - 1, &last, &global);
    return GUARD + last + p->desc.element_size + GUARD;
}

static char *untouched(int64_t bytes)
{
    return memset(host_array(bytes, 1), UNTOUCHED, (size_t)bytes);
}

/* Makes an element of a source, and enters it in the whole array. Sums of small integers are exact
 * in any order. */
static void make_element(problem *p, char *element, char *total)
{
    const int64_t step = p->desc.sum ? tw_real_size(p->desc.type) : 1;
    for (int64_t at = 0; at < p->desc.element_size; at += step) {
        const int value = below(p, 100);
        const float number = -(float)value; /* -0 too */
        if (!p->desc.sum)
            total[at] = element[at] = (char)value;
        else if (p->desc.type == TW_F32)
            *(float *)(total + at) += *(float *)(element + at) = number;
        else
            *(double *)(total + at) += *(double *)(element + at) = number;
    }
}

/* One rank's memory on the host and on its device. In place, its two sides share theirs. */
typedef struct {
    int64_t bytes, corner;
    char *host, *device;
    bool in_window;
} side;

static void open_sides(const problem *p, int r, side *from, side *to)
{
    side *outer = p->desc.sum ? from : to, *inner = p->desc.sum ? to : from;
    const tw_box *large = p->desc.sum ? &p->from[r] : &p->to[r],
                 *small = p->desc.sum ? &p->to[r] : &p->from[r];
    *outer = (side){buffer_bytes(p, large), GUARD, untouched(buffer_bytes(p, large)), NULL, false};
    *inner = p->in_place ? *outer
                         : (side){buffer_bytes(p, small), GUARD, untouched(buffer_bytes(p, small)),
                                  NULL, false};
    for (int d = 0; p->in_place && tw_box_points(*small) > 0 && d < p->desc.ndim; d++)
        inner->corner +=
            (small->lower[d] - large->lower[d]) * large->stride[d] * p->desc.element_size;
}

static void upload(tw_device *device, side *s)
{
    if (!s->in_window)
        assert_ok(tw_alloc(device, s->bytes, (void **)&s->device));
    assert_ok(tw_copy(device, s->device, s->host, s->bytes, NULL));
    assert_ok(tw_stream_sync(device, NULL));
}

static void check_side(tw_device *device, const side *s)
{
    char *actual = host_array(s->bytes, 1);
    assert_ok(tw_copy(device, actual, s->device, s->bytes, NULL));
    assert_ok(tw_stream_sync(device, NULL));
    assert_true(memcmp(actual, s->host, (size_t)s->bytes) == 0);
    tw_free(device, s->in_window ? NULL : s->device);
    free(actual);
}

static void run_and_check(problem *p, tw_reshape *reshape, const char *devices)
{
    const int first = tw_team_rank(p->desc.team), count = (int)strlen(devices);
    int64_t points = 1, own, global;
    for (int d = 0; d < p->desc.ndim; d++)
        points *= p->desc.shape[d];
    char *whole = host_array(points, (size_t)p->desc.element_size);
    for (int64_t at = 0; p->desc.sum && at < points * p->desc.element_size;
         at += tw_real_size(p->desc.type))
        memcpy(whole + at, p->desc.type == TW_F32 ? (void *)&(float){-0.0f} : &(double){-0.0},
               (size_t)tw_real_size(p->desc.type));
    side from[MOST_RANKS] = {{0}}, to[MOST_RANKS] = {{0}};
    for (int r = 0; r < p->ranks; r++) {
        open_sides(p, r, &from[r], &to[r]);
        for (int64_t i = 0; i < tw_box_points(p->from[r]); i++) {
            locate(p, &p->from[r], i, &own, &global);
            make_element(p, from[r].host + from[r].corner + own, whole + global);
        }
    }
    void *sources[MOST_RANKS], *destinations[MOST_RANKS];
    for (int local = 0, r = first; local < count; local++, r++) {
        to[r].device = tw_window_memory(p->desc.window, r);
        if ((to[r].in_window = p->desc.window))
            to[r].device += p->desc.offset - to[r].corner;
        upload(test_device(devices[local] - '0'), &to[r]);
        from[r].device = to[r].device;
        if (!p->in_place)
            upload(test_device(devices[local] - '0'), &from[r]);
        sources[local] = from[r].device + from[r].corner;
        destinations[local] = to[r].device + to[r].corner;
    }
    assert_ok(tw_reshape_run_all(reshape, sources, destinations, NULL));
    assert_ok(tw_stream_sync(test_device(devices[0] - '0'), NULL));
    for (int local = 0, r = first; local < count; local++, r++) {
        for (int64_t i = 0; i < tw_box_points(p->to[r]); i++) {
            locate(p, &p->to[r], i, &own, &global);
            memcpy(to[r].host + to[r].corner + own, whole + global, (size_t)p->desc.element_size);
        }
        check_side(test_device(devices[local] - '0'), &to[r]);
        if (!p->in_place)
            check_side(test_device(devices[local] - '0'), &from[r]);
    }
    for (int r = 0; r < p->ranks; r++) {
        free(from[r].host);
        free(p->in_place ? NULL : to[r].host);
    }
    free(whole);
}

/* Half the plans have their destinations in a window, and a third have scratch of the least size.
 */
static void draw_memory(problem *p)
{
    int64_t bytes = 0;
    for (int r = 0; r < p->ranks; r++)
        bytes = tw_max(bytes, tw_max(buffer_bytes(p, &p->from[r]), buffer_bytes(p, &p->to[r])));
    p->desc.offset = tw_round_up(bytes, GUARD) + (int64_t)GUARD * tw_team_rank(p->desc.team);
    if (below(p, 2))
        assert_ok(tw_window_create(p->desc.team, p->desc.offset + bytes, &p->desc.window));
    if (below(p, 3) > 0)
        return;
    assert_ok(tw_reshape_scratch_needed(&p->desc, &bytes));
    assert_ok(
        tw_scratch_create(&(tw_scratch_desc){p->desc.team, .bytes = bytes}, &p->desc.scratch));
}

static void check_random(int part)
{
    const tw_bootstrap job = test_bootstrap();
    const int processes = (int)tw_max(job.processes, 1);
    problem p = {.state = test_seed * 7919 + (uint64_t)part};
    const int count = 1 + below(&p, MOST_RANKS / processes);
    char devices[MOST_RANKS + 1] = "";
    for (int local = 0; local < count; local++)
        devices[local] = (char)('0' + below(&p, 4));
    tw_team *team = open_team(devices, below(&p, 3) ? TW_ROUTE_MAPPED : TW_ROUTE_STAGED);
    for (int round = 0; round < 4; round++) {
        p = (problem){.state = p.state, .ranks = count * processes, .desc.team = team};
        draw(&p);
        p.desc.from = &p.from[tw_team_rank(team)];
        p.desc.to = &p.to[tw_team_rank(team)];
        draw_memory(&p);
        tw_reshape *reshape;
        assert_ok(tw_reshape_create(&p.desc, &reshape));
        run_and_check(&p, reshape, devices);
        run_and_check(&p, reshape, devices);
        tw_reshape_destroy(reshape);
        tw_scratch_destroy(p.desc.scratch);
        tw_window_destroy(p.desc.window);
    }
    tw_team_destroy(team);
}

TEST(in_one_process, .random = true, .parts = 24)
{
    check_random(part);
}

TEST(between_processes, .random = true, .parts = 6, .processes = 3)
{
    check_random(part);
}
