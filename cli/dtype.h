/* NumPy's numeric element types, and their conversion to the precision that transforms them. */
#ifndef CLI_DTYPE_H
#define CLI_DTYPE_H

#include <tilewave/core.h>

/* Converts `count` scalars in this machine's byte order. The strides are in bytes. */
typedef void scalar_converter(const char *from, int64_t from_stride, char *to, int64_t to_stride,
                              int64_t count);

typedef struct dtype {
    int scalar_bytes;
    int scalars;               /* in one element: 2 if it is complex, otherwise 1 */
    bool swapped;              /* its byte order is not this machine's */
    tw_type precision;         /* of its transform */
    scalar_converter *convert; /* to that precision */
} dtype;

enum { DTYPE_TEXT_SIZE = 16 };

/* Reads a type as .npy files spell it, such as "<f4". Returns false if it is not a number. */
bool dtype_parse(const char *text, dtype *out);

/* The type that the library computes with. */
dtype dtype_of(tw_type precision, bool is_complex);

/* Spells a type that came from dtype_of. */
void dtype_format(dtype type, char text[DTYPE_TEXT_SIZE]);

/* Reverses the byte order of each scalar in `bytes` of data. */
void dtype_swap(dtype type, char *data, int64_t bytes);

static inline int64_t dtype_bytes(dtype type)
{
    return (int64_t)type.scalar_bytes * type.scalars;
}

#endif
