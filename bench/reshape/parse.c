/* "TYPE SHAPE [NAME=VALUE]...", as --help explains it. Axes are named x, y, z and w. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "reshape/job.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { LONGEST_TEXT = 255, UNSET = -1 };

static const char axis_names[] = "xyzw";

typedef struct {
    bool numeric;
    const char *splits[2], *order;
    int halo, window, sum, in_place, processes;
} options;

/* Reads a positive number. Returns what follows it, or NULL. */
static const char *scan(const char *text, int64_t largest, int64_t *number)
{
    char *end;
    *number = strtoll(text, &end, 10);
    return isdigit((unsigned char)*text) && *number >= 1 && *number <= largest ? end : NULL;
}

static bool read_number(const char *text, int largest, int *number)
{
    int64_t wide;
    const char *end = scan(text, largest, &wide);
    *number = (int)wide;
    return end && !*end;
}

static bool read_choice(const char *text, const char *const *words, int *choice)
{
    for (*choice = 0; words[*choice]; ++*choice)
        if (strcmp(text, words[*choice]) == 0)
            return true;
    return false;
}

static bool read_type(const char *word, tw_reshape_desc *desc, options *o)
{
    int number = 0;
    o->numeric = read_choice(word, WORDS("f32", "f64", "c32", "c64"), &number);
    desc->type = number % 2 ? TW_F64 : TW_F32;
    if (o->numeric)
        desc->element_size = (1 + number / 2) * real_bytes(desc->type);
    else if (*word == 'b' && read_number(word + 1, INT32_MAX, &number))
        desc->element_size = number;
    return desc->element_size > 0;
}

static bool read_shape(const char *word, tw_reshape_desc *desc)
{
    for (int64_t room = TW_RESHAPE_MAX_BYTES / desc->element_size; desc->ndim < TW_MAX_NDIM;) {
        word = scan(word, room, &desc->shape[desc->ndim]);
        if (!word || *word != 'x')
            return word && !*word && ++desc->ndim;
        room /= desc->shape[desc->ndim++];
        word++;
    }
    return false;
}

/* Accepts distinct axes, at least `fewest` of them. */
static bool read_axes(const char *text, int ndim, int fewest, const char **axes)
{
    for (const char *letter = *axes = text; *letter; letter++)
        if (!memchr(axis_names, *letter, (size_t)ndim) || strchr(letter + 1, *letter))
            return false;
    return (int)strlen(text) >= fewest;
}

static bool read_option(const char *word, reshape_job *job, options *o)
{
    const char *value = strchr(word, '=');
    const int ndim = job->desc.ndim;
    if (!value++)
        return false;
#define IS(name) (strncmp(word, name "=", sizeof(name)) == 0)
    return (IS("ranks") && read_number(value, TW_MAX_RANKS, &job->ranks)) ||
           (IS("threads") && read_number(value, INT32_MAX, &job->desc.threads)) ||
           (IS("from") && read_axes(value, ndim, 1, &o->splits[FROM])) ||
           (IS("to") && read_axes(value, ndim, 1, &o->splits[TO])) ||
           (IS("order") && read_axes(value, ndim, ndim, &o->order)) ||
           (IS("halo") && read_number(value, INT32_MAX, &o->halo)) ||
           (IS("into") && read_choice(value, WORDS("buffer", "window"), &o->window)) ||
           (IS("op") && read_choice(value, WORDS("copy", "sum"), &o->sum)) ||
           (IS("place") && read_choice(value, WORDS("out", "in"), &o->in_place)) ||
           (IS("processes") && read_choice(value, WORDS("no", "yes"), &o->processes)) ||
           (IS("peer") && read_choice(value, WORDS("copy", "alltoallw", "alltoallv"), &job->peer));
#undef IS
}

static bool make_box(const reshape_job *job, const options *o, int side, int rank, tw_box *box)
{
    const tw_reshape_desc *desc = &job->desc;
    int parts[TW_MAX_NDIM];
    for (int d = 0; d < desc->ndim; d++)
        parts[d] = !strchr(o->splits[side], axis_names[d]);
    if (!succeeded(tw_box_split(desc->ndim, desc->shape, parts, job->ranks, rank, box)))
        return false;
    const int halo = side == ghosted_side(job) && tw_box_points(*box) > 0 ? o->halo : 0;
    axis_order order = {{0, 1, 2, 3}};
    for (int d = 0; d < desc->ndim; d++) {
        box->lower[d] -= halo;
        box->upper[d] += halo;
        if (side == TO && o->order)
            order.axes[d] = (int)(strchr(axis_names, o->order[d]) - axis_names);
    }
    *box = box_packed(*box, order);
    return true;
}

static bool make_boxes(reshape_job *job, const options *o)
{
    const int outer = ghosted_side(job);
    for (int rank = 0; rank < job->ranks; rank++) {
        for (int side = FROM; side <= TO; side++)
            if (!make_box(job, o, side, rank, &job->boxes[side][rank]))
                return false;
        if (job->in_place)
            memcpy(job->boxes[!outer][rank].stride, job->boxes[outer][rank].stride,
                   sizeof job->boxes[0][0].stride);
    }
    return true;
}

static bool settle(reshape_job *job, options *o, bool gpu)
{
    job->desc.sum = o->sum;
    job->into_window = o->window;
    job->in_place = o->in_place;
    for (int d = 0; d < job->desc.ndim; d++)
        job->desc.periodic[d] = o->halo > 0;
    if (!o->splits[TO])
        o->splits[TO] = o->halo || job->desc.ndim == 1 ? o->splits[FROM] : "y";
    job->processes = o->processes;
    const bool mpi = !gpu && job->processes && job->ranks > 1;
    if (job->peer == UNSET)
        job->peer = !mpi ? PEER_COPY : o->window && !o->sum ? PEER_ALLTOALLW : PEER_ALLTOALLV;

    if (o->sum && (!o->numeric || job->peer == PEER_ALLTOALLW))
        return fail("a sum needs a type of numbers, and MPI_Alltoallw cannot add");
    if (job->peer != PEER_COPY && !mpi)
        return fail("the MPI peers need several processes on the CPU");
    if (o->in_place && (o->order || strcmp(o->splits[FROM], o->splits[TO]) != 0))
        return fail("in place, both sides have the same split and order");
    return make_boxes(job, o);
}

bool reshape_parse(const char *arguments, bool gpu, reshape_job *job)
{
    char words[LONGEST_TEXT + 1], *rest;
    if (snprintf(words, sizeof words, "%s", arguments) > LONGEST_TEXT)
        return fail("the case is longer than %d characters", LONGEST_TEXT);
    *job = (reshape_job){.ranks = 1, .peer = UNSET};
    options o = {.splits = {"x"}, .processes = !gpu};
    const char *word = strtok_r(words, " ", &rest);
    if (!word || !read_type(word, &job->desc, &o))
        return fail("expected a type: f32, f64, c32, c64, or bN for N bytes");
    word = strtok_r(NULL, " ", &rest);
    if (!word || !read_shape(word, &job->desc))
        return fail("expected a shape: one to four lengths, as in 256x256x256");
    while ((word = strtok_r(NULL, " ", &rest)))
        if (!read_option(word, job, &o))
            return fail("'%s' is not a valid option of this reshape; see --help", word);
    return settle(job, &o, gpu);
}
