/* Boxes as cuFFTMp's programs give them. */
#ifndef TW_MP_BOX_H
#define TW_MP_BOX_H

#include <tilewave/reshape.h>

#include "result.h"

cufftResult tw_mp_box_read(int ndim, const long long *lower, const long long *upper,
                           const long long *strides, tw_box *box);

/* Refuses strides that are all 0, which the library would take to mean a dense box. */
cufftResult tw_mp_box_check_strides(const tw_box *box);

bool tw_mp_box_is_empty(const tw_box *box);

#endif
