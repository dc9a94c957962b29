/* Every point holds a hash of its place in the whole array, so any box can be written out without
 * moving anything. In a sum the hash gives small integers, which add up exactly in any order. */
#include <string.h>

#include "reshape/job.h"

static uint64_t hash(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* How often the sources hold a point, as itself or as a periodic image. */
static int copies_of(const reshape_job *job, const int64_t *point)
{
    int total = 0;
    for (const tw_box *box = job->boxes[FROM]; box < job->boxes[FROM] + job->ranks; box++) {
        int copies = 1;
        for (int d = 0; d < job->desc.ndim && copies; d++) {
            const int64_t period = job->desc.shape[d];
            int images = 0;
            for (int64_t i = point[d] - period; i <= point[d] + period; i += period)
                images += box->lower[d] <= i && i < box->upper[d];
            copies *= images;
        }
        total += copies;
    }
    return total;
}

static void write_point(const reshape_job *job, int side, const int64_t *point, char *element)
{
    const tw_reshape_desc *desc = &job->desc;
    int64_t place = 0;
    for (int d = 0; d < desc->ndim; d++) {
        const int64_t n = desc->shape[d];
        place = place * n + point[d] + (point[d] < 0 ? n : point[d] >= n ? -n : 0);
    }
    const int copies = desc->sum && side == TO ? copies_of(job, point) : 1;
    const int64_t step = desc->sum ? real_bytes(desc->type) : (int64_t)sizeof(uint64_t);
    for (int64_t at = 0; at < desc->element_size; at += step) {
        const uint64_t bits = hash((uint64_t)(place * desc->element_size + at + 1));
        const int number = copies * (1 + (uint8_t)bits);
        if (!desc->sum)
            memcpy(element + at, &bits, (size_t)least(step, desc->element_size - at));
        else if (desc->type == TW_F32)
            *(float *)(element + at) = (float)number;
        else
            *(double *)(element + at) = number;
    }
}

void reshape_oracle(const reshape_job *job, int side, int rank, char *corner)
{
    const tw_box box = job->boxes[side][rank];
    const axis_order order = box_order(box);
    const int inner = order.axes[TW_MAX_NDIM - 1];
    const int64_t size = job->desc.element_size,
                  rows = tw_box_points(box) / most(box_extent(box, inner), 1);
#pragma omp parallel for
    for (int64_t row = 0; row < rows; row++) {
        int64_t point[TW_MAX_NDIM], rest = row;
        point[inner] = box.lower[inner];
        for (int i = TW_MAX_NDIM - 2; i >= 0; i--) {
            const int d = order.axes[i];
            point[d] = box.lower[d] + rest % box_extent(box, d);
            rest /= box_extent(box, d);
        }
        char *element = corner + box_offset(box, point) * size;
        for (; point[inner] < box.upper[inner]; point[inner]++, element += box.stride[inner] * size)
            write_point(job, side, point, element);
    }
}
