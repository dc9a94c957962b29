/* One table lists each scalar type with its precision and its converter. A complex element is two
 * scalars, so it needs no entries of its own. As in NumPy, halves and floats are transformed in
 * single precision, and booleans and integers in double. */
#include "dtype.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

/* Moved into a float's fields, a half's bits are the same number but for the exponent's bias. */
static float widen_half(uint16_t half)
{
    const uint32_t magnitude = half & 0x7fffU, infinity = 0x7c00U;
    const uint32_t bits = magnitude << 13 | (magnitude >= infinity ? 0x7f800000U : 0);
    float value;
    memcpy(&value, &bits, sizeof value);
    return (half & 0x8000U ? -value : value) * 0x1p112F;
}

#define CONVERTER(name, source, target, expression)                                      \
    static void name(const char *from, int64_t from_stride, char *to, int64_t to_stride, \
                     int64_t count)                                                      \
    {                                                                                    \
        for (int64_t i = 0; i < count; i++) {                                            \
            source x;                                                                    \
            memcpy(&x, from + i * from_stride, sizeof x);                                \
            const target y = (target)(expression);                                       \
            memcpy(to + i * to_stride, &y, sizeof y);                                    \
        }                                                                                \
    }

CONVERTER(from_bool, uint8_t, double, x != 0)
CONVERTER(from_i8, int8_t, double, x)
CONVERTER(from_i16, int16_t, double, x)
CONVERTER(from_i32, int32_t, double, x)
CONVERTER(from_i64, int64_t, double, x)
CONVERTER(from_u8, uint8_t, double, x)
CONVERTER(from_u16, uint16_t, double, x)
CONVERTER(from_u32, uint32_t, double, x)
CONVERTER(from_u64, uint64_t, double, x)
CONVERTER(from_half, uint16_t, float, widen_half(x))
CONVERTER(from_float, float, float, x)
CONVERTER(from_double, double, double, x)
CONVERTER(from_long_double, long double, double, x)

static const struct scalar_type {
    char kind;
    int bytes;
    tw_type precision;
    scalar_converter *convert;
} scalar_types[] = {
    {'b', 1, TW_F64, from_bool},
    {'i', 1, TW_F64, from_i8},
    {'i', 2, TW_F64, from_i16},
    {'i', 4, TW_F64, from_i32},
    {'i', 8, TW_F64, from_i64},
    {'u', 1, TW_F64, from_u8},
    {'u', 2, TW_F64, from_u16},
    {'u', 4, TW_F64, from_u32},
    {'u', 8, TW_F64, from_u64},
    {'f', 2, TW_F32, from_half},
    {'f', 4, TW_F32, from_float},
    {'f', 8, TW_F64, from_double},
    {'f', sizeof(long double), TW_F64, from_long_double},
};

static bool look_up(char kind, long bytes, int scalars, dtype *out)
{
    for (size_t i = 0; i < sizeof scalar_types / sizeof *scalar_types; i++) {
        const struct scalar_type *type = &scalar_types[i];
        if (type->kind == kind && (long)type->bytes * scalars == bytes) {
            *out = (dtype){type->bytes, scalars, false, type->precision, type->convert};
            return true;
        }
    }
    return false;
}

bool dtype_parse(const char *text, dtype *out)
{
    const char order = text[0];
    if (!order || !strchr("<>|=", order) || !text[1] || !isdigit((unsigned char)text[2]))
        return false;
    char *end;
    const long bytes = strtol(text + 2, &end, 10);
    if (*end || !(text[1] == 'c' ? look_up('f', bytes, 2, out) : look_up(text[1], bytes, 1, out)))
        return false;
    out->swapped = (order == '<' || order == '>') && order != NATIVE_ORDER;
    return true;
}

dtype dtype_of(tw_type precision, bool is_complex)
{
    const int scalars = is_complex ? 2 : 1;
    return precision == TW_F32 ? (dtype){sizeof(float), scalars, false, TW_F32, from_float}
                               : (dtype){sizeof(double), scalars, false, TW_F64, from_double};
}

void dtype_format(dtype type, char text[DTYPE_TEXT_SIZE])
{
    snprintf(text, DTYPE_TEXT_SIZE, "%c%c%d", NATIVE_ORDER, type.scalars == 2 ? 'c' : 'f',
             (int)dtype_bytes(type));
}

void dtype_swap(dtype type, char *data, int64_t bytes)
{
    for (char *scalar = data; scalar < data + bytes; scalar += type.scalar_bytes) {
        for (char *low = scalar, *high = scalar + type.scalar_bytes - 1; low < high;) {
            const char byte = *low;
            *low++ = *high;
            *high-- = byte;
        }
    }
}
