/* The two inner loops form a plane, for which there is a routine for each kind of piece. Vectors
 * are 16 bytes wide, which every processor has and which is enough to keep up with memory. The
 * hardware does not prefetch short strided runs in time, so the routines do. */
#include "reshape/pieces.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/size.h"

enum {
    VECTOR = 16,
    CACHE_LINE = TW_CACHE_LINE,
    LEAD_BYTES = 2048,               /* how far ahead to prefetch */
    LEAST_STREAMED = 2 * CACHE_LINE, /* such a piece is sure to hold a whole line */
};

typedef char vector __attribute__((vector_size(VECTOR)));

typedef struct {
    const char *from;
    char *to;
    tw_pieces_loop inner, outer;
} plane;

/* From a piece to what is prefetched while it moves. */
typedef struct {
    int64_t from, to;
} lead;

static lead lead_of(const plane *p, int64_t bytes)
{
    if (bytes > LEAD_BYTES)
        return (lead){LEAD_BYTES, LEAD_BYTES};
    const int64_t piece = tw_max(bytes, tw_min(p->inner.from, CACHE_LINE)),
                  row = piece * p->inner.count;
    if (row > LEAD_BYTES || p->outer.count == 1)
        return (lead){LEAD_BYTES / piece * p->inner.from, LEAD_BYTES / piece * p->inner.to};
    return (lead){LEAD_BYTES / row * p->outer.from, LEAD_BYTES / row * p->outer.to};
}

/* Copies from one to two times `step` bytes, as two moves that overlap. */
TW_FN void copy_ends(char *to, const char *from, int64_t bytes, int64_t step)
{
    memcpy(to, from, (size_t)step);
    memcpy(to + bytes - step, from + bytes - step, (size_t)step);
}

TW_FN void copy_lines(char *to, const char *from, int64_t bytes, lead ahead)
{
    for (int64_t at = 0; at < bytes - CACHE_LINE; at += CACHE_LINE) {
        __builtin_prefetch(from + at + ahead.from);
        memcpy(to + at, from + at, CACHE_LINE);
    }
    memcpy(to + bytes - CACHE_LINE, from + bytes - CACHE_LINE, CACHE_LINE);
}

/* Writes whole cache lines without reading them first. Only the lines at the ends are fetched. */
TW_FN void stream_lines(char *to, const char *from, int64_t bytes, lead ahead)
{
#ifdef __SSE2__
    const int64_t head = (int64_t)(-(uintptr_t)to % CACHE_LINE);
    int64_t at = head;
    for (; at + CACHE_LINE <= bytes; at += CACHE_LINE) {
        __builtin_prefetch(from + at + ahead.from);
        TW_UNROLL
        for (int i = 0; i < CACHE_LINE; i += VECTOR)
            _mm_stream_si128((__m128i *)(to + at + i),
                             _mm_loadu_si128((const __m128i *)(from + at + i)));
    }
    for (int64_t end = ahead.to; end <= ahead.to + bytes; end += bytes) {
        if (((uintptr_t)to + (uintptr_t)end) % CACHE_LINE != 0)
            __builtin_prefetch(to + end);
    }
    if (head > 0)
        memcpy(to, from, (size_t)head);
    if (at < bytes)
        memcpy(to + at, from + at, (size_t)(bytes - at));
#else
    copy_lines(to, from, bytes, ahead);
#endif
}

void tw_pieces_flush(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

TW_FN void move_piece(tw_pieces_op op, char *restrict to, const char *restrict from, int64_t bytes,
                      int64_t step, lead ahead)
{
    __builtin_prefetch(from + ahead.from);
    if (op != TW_PIECES_STREAM)
        __builtin_prefetch(to + ahead.to);
    if (op == TW_PIECES_COPY && step == CACHE_LINE) {
        copy_lines(to, from, bytes, ahead);
    } else if (op == TW_PIECES_COPY) {
        copy_ends(to, from, bytes, step);
    } else if (op == TW_PIECES_STREAM) {
        stream_lines(to, from, bytes, ahead);
    } else if (op == TW_PIECES_ADD_F32 || op == TW_PIECES_CLEAR_F32) {
        float *sums = (float *)to;
        for (int64_t i = 0; i < bytes / (int64_t)sizeof *sums; i++)
            sums[i] = op == TW_PIECES_ADD_F32 ? sums[i] + ((const float *)from)[i] : -0.0f;
    } else {
        double *sums = (double *)to;
        for (int64_t i = 0; i < bytes / (int64_t)sizeof *sums; i++)
            sums[i] = op == TW_PIECES_ADD_F64 ? sums[i] + ((const double *)from)[i] : -0.0;
    }
}

/* `op` and `step` are constants, so each use is a loop of plain loads and stores. */
TW_FN void each_piece(plane p, tw_pieces_op op, int64_t bytes, int64_t step)
{
    const lead ahead = lead_of(&p, bytes);
    for (int64_t j = 0; j < p.outer.count; j++) {
        const char *from = p.from + j * p.outer.from;
        char *to = p.to + j * p.outer.to;
        for (int64_t i = 0; i < p.inner.count; i++)
            move_piece(op, to + i * p.inner.to, from + i * p.inner.from, bytes, step, ahead);
    }
}

/* Byte `i` of the low or high halves of two vectors, when pieces of `size` alternate. */
#define ZIPPED(i, size, half) \
    ((i) / (size) % 2 * VECTOR + (half)*VECTOR / 2 + (i) / (2 * (size)) * (size) + (i) % (size))
#define ZIPPED_4(i, ...)                                                                \
    ZIPPED(i, __VA_ARGS__), ZIPPED((i) + 1, __VA_ARGS__), ZIPPED((i) + 2, __VA_ARGS__), \
        ZIPPED((i) + 3, __VA_ARGS__)
#define ZIPPED_16(...)                                                            \
    ZIPPED_4(0, __VA_ARGS__), ZIPPED_4(4, __VA_ARGS__), ZIPPED_4(8, __VA_ARGS__), \
        ZIPPED_4(12, __VA_ARGS__)
#ifdef __clang__
#define ZIP(a, b, ...) __builtin_shufflevector(a, b, ZIPPED_16(__VA_ARGS__))
#else
#define ZIP(a, b, ...) __builtin_shuffle(a, b, (vector){ZIPPED_16(__VA_ARGS__)})
#endif
#define ZIP_ANY(a, b, size, half)       \
    ((size) == 1   ? ZIP(a, b, 1, half) \
     : (size) == 2 ? ZIP(a, b, 2, half) \
     : (size) == 4 ? ZIP(a, b, 4, half) \
                   : ZIP(a, b, 8, half))

/* A square of n vectors is transposed by log2(n) perfect shuffles. */
TW_FN void transpose_square(char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
                            int size)
{
    const int n = VECTOR / size;
    vector rows[VECTOR], zipped[VECTOR];
    TW_UNROLL
    for (int i = 0; i < n; i++)
        memcpy(&rows[i], from + i * from_pitch, VECTOR);
    TW_UNROLL
    for (int round = 0; round < __builtin_ctz(n); round++) {
        TW_UNROLL
        for (int i = 0; i < n; i += 2) {
            zipped[i] = ZIP_ANY(rows[i / 2], rows[(i + n) / 2], size, 0);
            zipped[i + 1] = ZIP_ANY(rows[i / 2], rows[(i + n) / 2], size, 1);
        }
        TW_UNROLL
        for (int i = 0; i < n; i++)
            rows[i] = zipped[i];
    }
    TW_UNROLL
    for (int i = 0; i < n; i++)
        memcpy(to + i * to_pitch, &rows[i], VECTOR);
}

/* For pieces of a constant power of two. The last squares overlap the ones before. */
TW_FN void copy_words(plane p, int size)
{
    const int64_t n = VECTOR / size;
    if (n == 1 || p.inner.from != size || p.outer.to != size ||
        tw_min(p.inner.count, p.outer.count) < n) {
        each_piece(p, TW_PIECES_COPY, size, size);
        return;
    }
    const int64_t rows_ahead = tw_max(n, LEAD_BYTES / (p.inner.count * size));
    for (int64_t j = 0; j < p.outer.count; j += n) {
        const int64_t row = tw_min(j, p.outer.count - n);
        for (int64_t i = 0; i < p.inner.count; i += n) {
            const int64_t column = tw_min(i, p.inner.count - n);
            const char *from = p.from + row * p.outer.from + column * size;
            if (i * size % CACHE_LINE == 0 || i + n >= p.inner.count) {
                for (int64_t k = rows_ahead; k < rows_ahead + n; k++)
                    __builtin_prefetch(from + k * p.outer.from + VECTOR - 1);
            }
            transpose_square(p.to + column * p.inner.to + row * size, p.inner.to, from,
                             p.outer.from, size);
        }
    }
}

static void copy_plane(plane p, int64_t bytes)
{
    if (bytes == 1)
        copy_words(p, 1);
    else if (bytes == 2)
        copy_words(p, 2);
    else if (bytes == 4)
        copy_words(p, 4);
    else if (bytes == 8)
        copy_words(p, 8);
    else if (bytes == 16)
        copy_words(p, 16);
    else if (bytes == 3)
        each_piece(p, TW_PIECES_COPY, 3, 2);
    else if (bytes < 8)
        each_piece(p, TW_PIECES_COPY, bytes, 4);
    else if (bytes < 16)
        each_piece(p, TW_PIECES_COPY, bytes, 8);
    else if (bytes <= 32)
        each_piece(p, TW_PIECES_COPY, bytes, 16);
    else if (bytes <= CACHE_LINE)
        each_piece(p, TW_PIECES_COPY, bytes, 32);
    else
        each_piece(p, TW_PIECES_COPY, bytes, CACHE_LINE);
}

static void move_plane(plane p, tw_pieces_op op, int64_t bytes)
{
    if (op == TW_PIECES_STREAM && bytes >= LEAST_STREAMED)
        each_piece(p, TW_PIECES_STREAM, bytes, 0);
    else if (op == TW_PIECES_STREAM || op == TW_PIECES_COPY)
        copy_plane(p, bytes);
    else if (op == TW_PIECES_ADD_F32)
        each_piece(p, TW_PIECES_ADD_F32, bytes, 0);
    else if (op == TW_PIECES_ADD_F64)
        each_piece(p, TW_PIECES_ADD_F64, bytes, 0);
    else
        each_piece(p, op, bytes, 0);
}

static void swap(tw_pieces_loop *a, tw_pieces_loop *b)
{
    const tw_pieces_loop first = *a;
    *a = *b;
    *b = first;
}

/* The source is read in order: its innermost loop goes before the destination's, unless it covers
 * less than a vector. */
static void arrange(tw_pieces *pieces)
{
    tw_pieces_loop *loops = pieces->loops;
    for (int i = TW_LENGTH(pieces->loops) - 1; i > 0; i--) {
        if (loops[i].count > 1 && (loops[i - 1].count == 1 || loops[i].from < loops[i - 1].from))
            swap(&loops[i], &loops[i - 1]);
    }
    if (loops[0].count * pieces->bytes < VECTOR && loops[0].count < loops[1].count)
        swap(&loops[0], &loops[1]);
}

void tw_pieces_move(tw_pieces pieces, const char *from, char *to)
{
    arrange(&pieces);
    const tw_pieces_loop *loops = pieces.loops;
    for (int64_t j = 0; j < loops[3].count; j++) {
        for (int64_t i = 0; i < loops[2].count; i++)
            move_plane((plane){from + j * loops[3].from + i * loops[2].from,
                               to + j * loops[3].to + i * loops[2].to, loops[0], loops[1]},
                       pieces.op, pieces.bytes);
    }
}
