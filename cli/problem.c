/* Parses a problem string word by word. It depends on no other file of the command, so that the
 * benchmark can compile it too. */
#include "problem.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 255, MAX_AXES = 3 };

/* Reads a number from 1 to `most`. Returns what follows it, or NULL. */
static const char *scan_count(const char *text, int64_t most, int64_t *count)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return errno == 0 && *count >= 1 && *count <= most ? end : NULL;
}

static bool parse_count(const char *text, int64_t most, int64_t *count)
{
    const char *end = scan_count(text, most, count);
    return end && !*end;
}

static bool parse_int(const char *text, int most, int *count)
{
    int64_t wide = 0;
    const bool valid = parse_count(text, most, &wide);
    *count = (int)wide;
    return valid;
}

static bool parse_choice(const char *text, const char *yes, const char *no, bool *choice)
{
    *choice = strcmp(text, yes) == 0;
    return *choice || strcmp(text, no) == 0;
}

bool problem_parse_layout(const char *text, tw_fft_layout *layout)
{
    static const char *const names[] = {[TW_FFT_LAYOUT_AUTO] = "auto",
                                        [TW_FFT_LAYOUT_SLAB] = "slab",
                                        [TW_FFT_LAYOUT_PENCIL] = "pencil",
                                        [TW_FFT_LAYOUT_BRICK] = "brick"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(text, names[i]) == 0) {
            *layout = (tw_fft_layout)i;
            return true;
        }
    }
    return false;
}

/* Each parser of a word returns NULL, or what the word should have been. */

static const char *parse_kind(const char *word, problem *out)
{
    if (strcmp(word, "c2c") == 0)
        return NULL;
    out->desc.kind = TW_FFT_REAL;
    return parse_choice(word, "c2r", "r2c", &out->inverse) ? NULL : "a kind: c2c, r2c or c2r";
}

static const char *parse_type(const char *word, problem *out)
{
    bool single;
    if (!parse_choice(word, "f32", "f64", &single))
        return "a type: f32 or f64";
    out->desc.type = single ? TW_F32 : TW_F64;
    return NULL;
}

static const char *parse_shape(const char *word, problem *out)
{
    for (int axis = 0; axis < MAX_AXES; axis++) {
        word = scan_count(word, INT64_MAX, &out->desc.shape[axis]);
        out->desc.ndim = axis + 1;
        if (word && !*word)
            return NULL;
        if (!word || *word++ != 'x')
            break;
    }
    return "a shape: one to three positive 64-bit lengths, as in 512x512x512";
}

static const char *value_of(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

#define QUOTE(text) #text
#define QUOTE_VALUE(macro) QUOTE(macro)

static const char *parse_option(const char *word, problem *out)
{
    tw_fft_desc *desc = &out->desc;
    const char *value;
    if ((value = value_of(word, "batch")))
        return parse_count(value, INT64_MAX, &desc->batch) ? NULL : "a positive 64-bit batch";
    if ((value = value_of(word, "threads")))
        return parse_int(value, INT_MAX, &desc->threads) ? NULL : "a positive number of threads";
    if ((value = value_of(word, "ranks")))
        return parse_int(value, TW_MAX_RANKS, &out->ranks)
                   ? NULL
                   : "from 1 to " QUOTE_VALUE(TW_MAX_RANKS) " ranks";
    if ((value = value_of(word, "place")))
        return parse_choice(value, "in", "out", &desc->in_place) ? NULL : "place=in or place=out";
    if ((value = value_of(word, "layout")))
        return problem_parse_layout(value, &desc->layout) ? NULL : "layout=slab, pencil or brick";
    if ((value = value_of(word, "direction"))) {
        if (desc->kind == TW_FFT_REAL)
            return "no direction, since r2c and c2r name their own";
        return parse_choice(value, "inverse", "forward", &out->inverse)
                   ? NULL
                   : "direction=forward or direction=inverse";
    }
    return "an option: batch=, ranks=, threads=, place=, layout= or direction=";
}

bool problem_parse(const char *text, problem *out, char *error, size_t size)
{
    static const char *(*const required[])(const char *, problem *) = {parse_kind, parse_type,
                                                                       parse_shape};
    const size_t nrequired = sizeof required / sizeof *required;
    char words[LONGEST_TEXT + 1];
    if (snprintf(words, sizeof words, "%s", text) > LONGEST_TEXT) {
        snprintf(error, size, "the problem is longer than %d characters", LONGEST_TEXT);
        return false;
    }

    problem parsed = {.desc = {.batch = 1, .in_place = true}, .ranks = 1};
    char *rest;
    const char *word = strtok_r(words, " \t", &rest);
    if (word && strcmp(word, "fft") == 0)
        word = strtok_r(NULL, " \t", &rest);
    for (size_t i = 0; word || i < nrequired; i++, word = strtok_r(NULL, " \t", &rest)) {
        const char *wanted =
            (i < nrequired ? required[i] : parse_option)(word ? word : "", &parsed);
        if (!wanted)
            continue;
        if (word)
            snprintf(error, size, "'%s' in \"%s\": expected %s", word, text, wanted);
        else
            snprintf(error, size, "\"%s\" ends early: expected %s", text, wanted);
        return false;
    }
    *out = parsed;
    return true;
}
