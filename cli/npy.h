/* The header of NumPy's .npy format, in versions 1.0, 2.0 and 3.0. */
#ifndef CLI_NPY_H
#define CLI_NPY_H

#include "dtype.h"
#include "file.h"

enum { NPY_MAX_NDIM = 64 };

typedef struct npy_array {
    dtype type;
    bool fortran_order;
    int ndim;
    int64_t shape[NPY_MAX_NDIM];
    int64_t offset; /* of the data in the file */
} npy_array;

/* Opens a file and reads its header. On success the file is known to hold all the data. The caller
 * closes the file either way. */
bool npy_open(const char *name, file *opened, npy_array *array);

/* The size of the data, or -1 if that overflows. */
int64_t npy_data_bytes(const npy_array *array);

/* The size of the header that npy_write_header writes. */
int64_t npy_header_bytes(const npy_array *array);

/* Writes the header of a C-order array whose type came from dtype_of. */
bool npy_write_header(file to, const npy_array *array);

#endif
