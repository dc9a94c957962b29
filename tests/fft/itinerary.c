/* The exchanges that the planner takes, and what it says that they send. */
#include <stdlib.h>
#include <string.h>

#include "fft/itinerary.h"
#include "support/fixture.h"

enum { MOST_RANKS = 64 };

/* Boxes are split as the digits say: 0 for any parts, and 1 for a whole axis. NULL: the layout's.
 */
typedef struct {
    const char *problem;
    int ranks;
    const char *input, *output;
    int exchanges, moves; /* the stops with nothing to transform */
} route_case;

static const route_case cases[] = {
    {"c2c f32 16x16x16", 1, NULL, NULL, 0, 0},
    {"c2c f32 16x16x16", 4, NULL, NULL, 1, 0},
    {"r2c f32 16x16x16", 4, "001", "110", 1, 0},
    {"c2c f32 16x16x16", 4, "011", "011", 2, 0},
    {"r2c f32 15x14x13 layout=pencil", 6, NULL, NULL, 2, 0},
    {"c2c f32 16x16x16", 4, "001", "001", 2, 1},
    {"c2c f32 8x8x8", 64, "001", "001", 3, 1}, /* no slab can serve so many */
    {"c2c f32 16x16x16 layout=brick", 8, NULL, NULL, 3, 2},
    {"r2c f32 9x10x11 layout=brick", 60, NULL, NULL, 4, 2},
    {"c2c f32 16x16x16 batch=8 layout=brick", 8, NULL, NULL, 2, 2},
    {"c2c f32 16x16x16", 4, "110", "011", 1, 0},
    {"r2c f32 16x16x16", 4, "110", "101", 2, 1}, /* the real axis comes first */
    {"c2c f32 4099", 3, NULL, NULL, 2, 2},
    {"c2c f32 10000", 7, NULL, NULL, 3, 2},
    {"r2c f32 10000", 7, NULL, NULL, 3, 2},
    {"r2c f32 4200", 64, NULL, NULL, 3, 2},
};

static const tw_box *split(const tw_fft_desc *desc, const char *digits, bool output, int ranks,
                           tw_box *boxes)
{
    if (!digits)
        return NULL;
    const int64_t z = output && desc->kind == TW_FFT_REAL ? desc->shape[2] / 2 + 1 : desc->shape[2];
    for (int rank = 0; rank < ranks; rank++)
        assert_ok(tw_box_split(3, (int64_t[]){desc->shape[0], desc->shape[1], z},
                               (int[]){digits[0] - '0', digits[1] - '0', digits[2] - '0'}, ranks,
                               rank, &boxes[rank]));
    return boxes;
}

/* Compares every piece with every other. */
static void check_traffic(const tw_exchange *exchange, int sender)
{
    const tw_layout *from = exchange->from, *to = exchange->to;
    int64_t points[MOST_RANKS] = {0};
    for (const tw_piece *a = tw_layout_begin(from, sender); a < tw_layout_end(from, sender); a++) {
        for (const tw_piece *b = to->pieces; b < to->pieces + to->count; b++)
            points[b->rank] +=
                b->rank == sender ? 0 : tw_box_points(tw_box_common(&a->box, &b->box));
    }
    tw_traffic left = tw_exchange_traffic(exchange, sender);
    for (int rank = 0; rank < to->ranks; rank++) {
        left.messages -= points[rank] > 0;
        left.bytes -= points[rank] * to->array.element_size;
    }
    assert_int_equal(left.messages, 0);
    assert_int_equal(left.bytes, 0);
}

TEST(takes_the_fewest_exchanges_and_counts_them, .on = ON_CPU, .parts = TW_LENGTH(cases))
{
    const route_case *c = &cases[part];
    tw_fft_desc desc = describe_problem(c->problem, NULL);
    tw_box input[MOST_RANKS], output[MOST_RANKS];
    desc.input = split(&desc, c->input, false, c->ranks, input);
    desc.output = split(&desc, c->output, true, c->ranks, output);
    tw_problem problem;
    tw_itinerary itinerary;
    assert_ok(tw_problem_create(&desc, NULL, c->ranks, &problem));
    assert_ok(tw_itinerary_create(&problem, &itinerary));
    for (const tw_journey *way = itinerary.journeys; way < itinerary.journeys + 2; way++) {
        int moves = 0;
        for (int i = 0; i < way->count; i++)
            moves += way->stops[i].axes == 0;
        assert_int_equal(way->count - 1, c->exchanges);
        assert_int_equal(moves, c->moves);
        for (int i = 0; i < c->exchanges * c->ranks; i++)
            check_traffic(&way->exchanges[i / c->ranks], i % c->ranks);
    }
    tw_itinerary_destroy(&itinerary);
    tw_problem_destroy(&problem);
}

TEST(thousands_of_given_slabs_are_previewed, .on = ON_CPU)
{
    enum { RANKS = 4096 };
    tw_box *slabs = host_array(RANKS, sizeof *slabs);
    for (int rank = 0; rank < RANKS; rank++)
        slabs[rank] = (tw_box){.lower = {rank}, .upper = {rank + 1, RANKS}};
    tw_fft_desc desc = describe_problem("c2c f32 4096x4096", NULL);
    char *text;
    desc.input = slabs;
    assert_ok(tw_fft_preview(&desc, RANKS, &text));
    assert_non_null(strstr(text, "in 4095 messages"));
    slabs[RANKS - 1].upper[1]--;
    assert_fails(tw_fft_preview(&desc, RANKS, &text), TW_ERR_ARGUMENT,
                 "no rank holds [4095, 4096) x [4095, 4096)");
    free(text);
    free(slabs);
}

TEST(pencils_take_two_local_arrays, .on = ON_CPU | ON_CUDA)
{
    static const char *const problems[] = {"c2c f32 512x512x512 layout=pencil",
                                           "r2c f32 512x512x512 layout=pencil",
                                           "r2c f64 512x512x512 layout=pencil"};
    static const int64_t arrays[] = {1024 * TW_MIB, 514 * TW_MIB, 1028 * TW_MIB};
    for (int i = 0; i < 2 * TW_LENGTH(problems); i++) {
        tw_team *team = open_team(i % 2 ? "0000" : "00000000", TW_ROUTE_MAPPED);
        const tw_fft_desc desc = describe_problem(problems[i / 2], team);
        const int64_t local = arrays[i / 2] / tw_team_size(team);
        int64_t bytes;
        assert_ok(tw_fft_scratch_needed(&desc, &bytes));
        assert_in_range(bytes, 2 * local, 2 * local + 32 * TW_MIB);
        tw_team_destroy(team);
    }
}
