/* Arithmetic on sizes, which are 64-bit and never negative. */
#ifndef TW_CORE_SIZE_H
#define TW_CORE_SIZE_H

#include <tilewave/core.h>

#define TW_KIB ((int64_t)1 << 10)
#define TW_MIB ((int64_t)1 << 20)
#define TW_LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t tw_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tw_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t tw_largest(const int64_t *sizes, int count)
{
    int64_t largest = 0;
    for (int i = 0; i < count; i++)
        largest = tw_max(largest, sizes[i]);
    return largest;
}

static inline int64_t tw_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t tw_round_up(int64_t a, int64_t multiple)
{
    return tw_ceil_div(a, multiple) * multiple;
}

static inline int64_t tw_gcd(int64_t a, int64_t b)
{
    return b == 0 ? a : tw_gcd(b, a % b);
}

/* The product, or INT64_MAX if it overflows, so that one comparison checks a chain of products. */
static inline int64_t tw_saturating_mul(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t tw_real_size(tw_type type)
{
    return type == TW_F32 ? 4 : 8;
}

static inline int64_t tw_complex_size(tw_type type)
{
    return 2 * tw_real_size(type);
}

/* A size as people read it, "1.5 GiB". It is a value, so a call can be an argument of printf. */
typedef struct {
    char text[24];
} tw_size_text;

tw_size_text tw_format_size(int64_t bytes);

#endif
