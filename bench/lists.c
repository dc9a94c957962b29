/* A list is every combination of a word from each of its parts. */
#include "lists.h"

#include <string.h>

typedef const char *const *words; /* ends with NULL */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CUBE(n) #n "x" #n "x" #n
#define TRANSFORMS WORDS("fft c2c f32", "fft c2c f64", "fft r2c f32", "fft r2c f64")

enum { MOST_PARTS = 4 };

struct list {
    const char *name, *about;
    words parts[MOST_PARTS]; /* those that it has come first */
};

#define INTO WORDS("into=window", "into=buffer")

static const list lists[] = {
    {"fft-large",
     "cubes of 256 to 1024",
     {TRANSFORMS, WORDS(CUBE(256), CUBE(300), CUBE(384), CUBE(420), CUBE(512), CUBE(640), CUBE(768),
                        CUBE(1024))}},
    {"fft-small",
     "cubes of 44 to 200",
     {TRANSFORMS,
      WORDS(CUBE(44), CUBE(64), CUBE(96), CUBE(128), CUBE(160), CUBE(200), "100x84x120")}},
    {"fft-awkward",
     "cubes with large prime factors",
     {TRANSFORMS, WORDS(CUBE(251), CUBE(374), CUBE(509))}},
    {"fft-shapes",
     "lines, planes and batches",
     {TRANSFORMS, WORDS("256x256 batch=1024", "1080x1920 batch=32", "8192x8192", "10000x10000",
                        "64x64x64 batch=256", "1024 batch=65536", "1009 batch=65536",
                        "65536 batch=1024", "67108864")}},
    {"fft-ranks",
     "a cube of 512 on 1 to 8 ranks that share a GPU",
     {TRANSFORMS, WORDS(CUBE(512)), WORDS("ranks=1", "ranks=2", "ranks=4", "ranks=8")}},
    {"fft-pencils",
     "the same in pencils, on 4 and 8 ranks",
     {TRANSFORMS, WORDS(CUBE(512) " layout=pencil"), WORDS("ranks=4", "ranks=8")}},
    {"fft-cpu",
     "sizes for --device cpu, on 1 and 2 threads",
     {TRANSFORMS, WORDS(CUBE(64), CUBE(96), CUBE(128), CUBE(200), CUBE(256), "2048x2048"),
      WORDS("threads=1", "threads=2")}},
    {"fft-cpu-ranks",
     "cubes of 128 to 256 for --device cpu, on 2 processes",
     {TRANSFORMS, WORDS(CUBE(128), CUBE(200), CUBE(256)), WORDS("ranks=2")}},
    {"reshape-large",
     "1 GiB in slabs and pencils that share a GPU",
     {WORDS("reshape c32 512x512x512"), WORDS("ranks=4", "ranks=8 from=xy to=yz"),
      WORDS("order=xyz", "order=xzy", "order=zyx"), INTO}},
    {"reshape-awkward",
     "about 1 GiB of odd lengths and elements, thin arrays and ghost cells",
     {WORDS("reshape"),
      WORDS("c32 511x513x509 ranks=7 to=z", "c32 511x513x509 ranks=5 order=zyx",
            "f32 1021x511x513 ranks=4 order=zyx",
            "c32 107x109x105x111 ranks=6 from=xy to=zw order=ywxz",
            "f32 89478485x3 ranks=4 to=x order=yx", "f64 4096x4096x8 ranks=4 to=z",
            "b1 1024x1024x1024 ranks=4 order=zyx", "b1 1021x1023x1025 ranks=4 order=zyx",
            "b2 1021x1023x513 ranks=4 order=zyx", "b3 709x711x713 ranks=4 order=zyx",
            "b12 448x448x448 ranks=4 order=zyx", "b33 320x320x320 ranks=4 order=zyx",
            "b64 256x256x256 ranks=4 order=zyx", "f64 512x512x512 ranks=8 from=xyz halo=2",
            "f32 640x640x640 ranks=8 from=xyz halo=2 op=sum"),
      WORDS("into=window")}},
    {"reshape-processes",
     "1 GiB on 2 and 4 processes that share a GPU",
     {WORDS("reshape c32 512x512x512 processes=yes"), WORDS("ranks=2", "ranks=4"),
      WORDS("order=zyx"), INTO}},
    {"reshape-cpu",
     "layouts and sizes for --device cpu, on 2 processes",
     {WORDS("reshape"),
      WORDS("c64 256x256x256", "c64 256x256x256 order=zyx", "c32 256x256x256 to=z order=xzy",
            "f32 257x255x511 order=yzx", "c32 63x65x61x67 order=wzyx", "b1 511x513x257 order=zyx",
            "b3 257x255x259 order=zyx", "f64 1024x2048x8 to=z", "f32 8000000x3 to=x order=yx",
            "f64 256x256x256 from=z halo=2 place=in", "f32 256x256x256 halo=2 op=sum",
            "c64 64x64x64", "c64 64x64x64 order=zyx"),
      WORDS("ranks=2"), INTO}},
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
    size_t length = 0;
    for (int i = 0; i < MOST_PARTS && l->parts[i] && length < size; i++)
        length += (size_t)snprintf(text + length, size - length, "%s%s", i ? " " : "",
                                   pick(l->parts[i], &index));
    return index == 0;
}

void lists_describe(FILE *file)
{
    for (int i = 0; i < LISTS; i++)
        fprintf(file, "  %-19s%s\n", lists[i].name, lists[i].about);
}
