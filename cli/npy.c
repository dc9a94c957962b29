/* A .npy file is a magic string, a version, the length of a header, the header and the data. The
 * header is a Python literal, padded with spaces:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (181, 217, 181), }
 *
 * Nothing in it is trusted. */
#include "npy.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    LENGTH_AT = MAGIC_BYTES + 2, /* after the major and the minor version */
    LONGEST_HEADER = 1 << 20,    /* far beyond any that describes an array of numbers */
    WORD_SIZE = 32,
    ALIGNMENT = 64,
    WRITTEN_HEADER_SIZE = 2048, /* the fixed text, and NPY_MAX_NDIM lengths of 19 digits */
};

/* Each take_ function moves `at` past what it names, and returns false if that is not next. */

static bool take(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

static bool take_string(const char **at, char word[WORD_SIZE])
{
    if (!take(at, "'") && !take(at, "\""))
        return false;
    const char quote[] = {(*at)[-1], '\0'};
    int length = 0;
    while (length < WORD_SIZE - 1 && **at != *quote && isprint((unsigned char)**at))
        word[length++] = *(*at)++;
    word[length] = '\0';
    return take(at, quote);
}

static bool take_bool(const char **at, bool *value)
{
    *value = take(at, "True");
    return *value || take(at, "False");
}

/* A length past 64 bits saturates, and is then refused as too large. */
static bool take_length(const char **at, int64_t *length)
{
    char *end;
    *length = strtoll(*at, &end, 10);
    if (end == *at || *length < 0)
        return false;
    *at = end + (*end == 'L'); /* as Python 2 wrote long integers */
    return true;
}

static bool take_shape(const char **at, npy_array *array)
{
    if (!take(at, "("))
        return false;
    for (array->ndim = 0; !take(at, ")");) {
        if (array->ndim == NPY_MAX_NDIM || !take_length(at, &array->shape[array->ndim++]))
            return false;
        if (!take(at, ","))
            return array->ndim > 1 && take(at, ")");
    }
    return true;
}

static bool parse_header(const char *name, const char *at, npy_array *array)
{
    char descr[WORD_SIZE];
    bool has_descr = false, has_order = false, has_shape = false;
    bool valid = take(&at, "{");
    for (bool more = true; valid && !take(&at, "}"); more = take(&at, ",")) {
        char key[WORD_SIZE];
        valid = more && take_string(&at, key) && take(&at, ":");
        if (valid && strcmp(key, "descr") == 0) {
            if (take(&at, "["))
                return fail("%s holds a structured type, not numbers", name);
            valid = has_descr = take_string(&at, descr);
        } else if (valid && strcmp(key, "fortran_order") == 0) {
            valid = has_order = take_bool(&at, &array->fortran_order);
        } else if (valid && strcmp(key, "shape") == 0) {
            if (!take_shape(&at, array))
                return fail("%s has an invalid shape in its header", name);
            has_shape = true;
        } else {
            valid = false;
        }
    }
    if (!valid || !has_descr || !has_order || !has_shape || at[strspn(at, " \t\r\n")])
        return fail("%s has a damaged .npy header", name);
    if (!dtype_parse(descr, &array->type))
        return fail("%s holds the unsupported type '%s'; expected bool, integer, float or complex",
                    name, descr);
    return true;
}

/* Checks what precedes the header, and finds where the header starts and ends. */
static bool read_preamble(file from, int64_t file_bytes, int64_t *start, int64_t *end)
{
    unsigned char bytes[LENGTH_AT + 4] = {0};
    if (!file_read(from, bytes, file_bytes < MAGIC_BYTES ? file_bytes : MAGIC_BYTES, 0))
        return false;
    if (memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return fail("%s is not a .npy file%s", from.name,
                    file_bytes == 0               ? ": it is empty"
                    : memcmp(bytes, "PK", 2) == 0 ? ": it is a zip archive, such as .npz"
                                                  : "");
    if (!file_read(from, bytes, sizeof bytes, 0))
        return false;
    const int major = bytes[MAGIC_BYTES], minor = bytes[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return fail("%s has the unknown .npy version %d.%d", from.name, major, minor);

    *start = LENGTH_AT + (major == 1 ? 2 : 4);
    int64_t length = 0;
    for (int64_t i = *start - 1; i >= LENGTH_AT; i--)
        length = length << 8 | bytes[i];
    if (length > LONGEST_HEADER)
        return fail("%s claims an absurd header of %" PRId64 " bytes", from.name, length);
    *end = *start + length;
    return true;
}

static bool read_header(file from, int64_t file_bytes, npy_array *array)
{
    int64_t start = 0;
    if (!read_preamble(from, file_bytes, &start, &array->offset))
        return false;
    char *header = calloc((size_t)(array->offset - start) + 1, 1);
    if (!header)
        return fail("out of memory");
    const bool ok = file_read(from, header, array->offset - start, start) &&
                    parse_header(from.name, header, array);
    free(header);
    return ok;
}

bool npy_open(const char *name, file *opened, npy_array *array)
{
    int64_t file_bytes = 0;
    if (!file_open(name, opened, &file_bytes) || !read_header(*opened, file_bytes, array))
        return false;
    const int64_t needed = npy_data_bytes(array), held = file_bytes - array->offset;
    if (needed < 0)
        return fail("%s claims a shape so large that its size overflows", name);
    if (held < needed)
        return fail("%s is truncated: its shape needs %" PRId64
                    " bytes of data, and it has %" PRId64,
                    name, needed, held);
    return true;
}

int64_t npy_data_bytes(const npy_array *array)
{
    int64_t bytes = dtype_bytes(array->type);
    for (int axis = 0; axis < array->ndim; axis++)
        if (__builtin_mul_overflow(bytes, array->shape[axis], &bytes))
            return -1;
    return bytes;
}

/* Formats a version 1.0 header with all that precedes it, and returns the size. */
static int format_header(const npy_array *array, char text[WRITTEN_HEADER_SIZE])
{
    const int start = LENGTH_AT + 2;
    char descr[DTYPE_TEXT_SIZE];
    dtype_format(array->type, descr);
    char *end = text + start;
    end += sprintf(end, "{'descr': '%s', 'fortran_order': False, 'shape': (", descr);
    for (int axis = 0; axis < array->ndim; axis++)
        end += sprintf(end, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    end += sprintf(end, "%s), }", array->ndim == 1 ? "," : "");
    while ((end + 1 - text) % ALIGNMENT)
        *end++ = ' ';
    *end++ = '\n';

    const int size = (int)(end - text), length = size - start;
    const unsigned char fields[] = {1, 0, length & 0xff, length >> 8};
    memcpy(mempcpy(text, MAGIC, MAGIC_BYTES), fields, sizeof fields);
    return size;
}

int64_t npy_header_bytes(const npy_array *array)
{
    char text[WRITTEN_HEADER_SIZE];
    return format_header(array, text);
}

bool npy_write_header(file to, const npy_array *array)
{
    char text[WRITTEN_HEADER_SIZE];
    return file_write(to, text, format_header(array, text), 0);
}
