/* A list is every combination of its shapes, operations and options. */
#include "lists.h"

#include <string.h>

typedef const char *const *words; /* ends with NULL */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CUBE(n) #n "x" #n "x" #n
#define TRANSFORMS WORDS("fft c2c f32", "fft c2c f64", "fft r2c f32", "fft r2c f64")

struct list {
    const char *name, *about;
    words operations, shapes, options;
};

static const list lists[] = {
    {"fft-large", "cubes of 256 to 1024", TRANSFORMS,
     WORDS(CUBE(256), CUBE(300), CUBE(384), CUBE(420), CUBE(512), CUBE(640), CUBE(768), CUBE(1024)),
     WORDS("")},
    {"fft-small", "cubes of 44 to 200", TRANSFORMS,
     WORDS(CUBE(44), CUBE(64), CUBE(96), CUBE(128), CUBE(160), CUBE(200), "100x84x120"), WORDS("")},
    {"fft-awkward", "cubes with large prime factors", TRANSFORMS,
     WORDS(CUBE(251), CUBE(374), CUBE(509)), WORDS("")},
    {"fft-shapes", "lines, planes and batches", TRANSFORMS,
     WORDS("256x256 batch=1024", "1080x1920 batch=32", "8192x8192", "10000x10000",
           "64x64x64 batch=256", "1024 batch=65536", "1009 batch=65536", "65536 batch=1024",
           "67108864"),
     WORDS("")},
    {"fft-ranks", "a cube of 512 on 1 to 8 ranks that share a GPU", TRANSFORMS, WORDS(CUBE(512)),
     WORDS(" ranks=1", " ranks=2", " ranks=4", " ranks=8")},
    {"fft-cpu", "sizes for --device cpu, on 1 and 2 threads", TRANSFORMS,
     WORDS(CUBE(64), CUBE(96), CUBE(128), CUBE(200), CUBE(256), "2048x2048"),
     WORDS(" threads=1", " threads=2")},
    {"fft-cpu-ranks", "cubes of 128 to 256 for --device cpu, on 2 processes", TRANSFORMS,
     WORDS(CUBE(128), CUBE(200), CUBE(256)), WORDS(" ranks=2")},
};

enum { LISTS = sizeof lists / sizeof lists[0] };

const list *list_find(const char *name)
{
    for (int i = 0; i < LISTS; i++)
        if (strcmp(lists[i].name, name) == 0)
            return &lists[i];
    return NULL;
}

/* Takes the lowest digit off `index`, in the base that is the number of choices. */
static const char *pick(words choices, int *index)
{
    int count = 1;
    while (choices[count])
        count++;
    const char *choice = choices[*index % count];
    *index /= count;
    return choice;
}

bool list_case(const list *l, int index, char *text, size_t size)
{
    const char *operation = pick(l->operations, &index);
    const char *shape = pick(l->shapes, &index);
    const char *option = pick(l->options, &index);
    snprintf(text, size, "%s %s%s", operation, shape, option);
    return index == 0;
}

void lists_describe(FILE *file)
{
    for (int i = 0; i < LISTS; i++)
        fprintf(file, "  %-15s%s\n", lists[i].name, lists[i].about);
}
