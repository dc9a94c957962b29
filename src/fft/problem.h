/* A checked description of a transform, and how its two sides lie on the ranks. */
#ifndef TW_FFT_PROBLEM_H
#define TW_FFT_PROBLEM_H

#include <tilewave/fft.h>

#include "reshape/layout.h"

/* In layouts the batch is a fourth axis. */
enum { TW_BATCH = 3 };

enum { TW_INPUT, TW_OUTPUT };

typedef struct {
    tw_type type;
    tw_fft_norm norm;
    tw_fft_layout layout; /* never TW_FFT_LAYOUT_AUTO */
    bool real, in_place;
    bool custom[2]; /* by side: the boxes are the user's */
    int ndim, ranks;
    int64_t shape[TW_MAX_NDIM], spectrum[TW_MAX_NDIM]; /* of the input and the output */

    tw_fft_part *parts; /* by rank */
    tw_layout sides[2];
} tw_problem;

/* Collective if there is a team, whose size `ranks` then is. Destroy it after a failure too; a
 * zeroed struct is accepted. */
tw_status tw_problem_create(const tw_fft_desc *desc, tw_team *team, int ranks, tw_problem *problem);
void tw_problem_destroy(tw_problem *problem);

/* But for their boxes, two problems are equal if their names are: "real f32 64x64x64, batch 1,
 * ...".
 */
typedef struct {
    char text[224];
} tw_problem_name;

tw_problem_name tw_problem_name_of(const tw_problem *problem);

double tw_problem_scale(const tw_problem *problem, bool inverse);

/* The array of all real or all complex points, with any axis free to be divided. */
tw_array tw_problem_array(const tw_problem *problem, bool real);

/* Whether the real side's buffers may start in the middle of a complex number, as those of boxes
 * with ghost cells do. */
static inline bool tw_problem_is_loose(const tw_problem *problem)
{
    return problem->real && problem->custom[TW_INPUT] && !problem->in_place;
}

/* From sides.c. Fills in the parts and the layouts. */
tw_status tw_problem_place(tw_problem *problem, const tw_fft_desc *desc, tw_team *team);

/* The half spectra of a box of whole real rows, each where its row is, if their padding has room.
 */
bool tw_half_spectra_in_place(const tw_box *reals, int axis, tw_box *spectra);

#endif
