/* The runs of an axis. */
#include "reshape/box.h"
#include "support/test.h"

TEST(slabs_cover_an_axis_evenly, .on = ON_CPU)
{
    static const int64_t lengths[] = {1, 3, 8, 181, ((int64_t)1 << 40) + 1};
    for (int i = 0; i < TW_LENGTH(lengths); i++) {
        for (int ranks = 1; ranks <= 9; ranks++) {
            int64_t end = 0;
            for (int rank = 0; rank < ranks; rank++) {
                const tw_slab slab = tw_slab_of(lengths[i], ranks, rank);
                assert_int_equal(slab.start, end);
                assert_int_equal(slab.count, lengths[i] / ranks + (rank < lengths[i] % ranks));
                if (slab.count > 0) {
                    assert_int_equal(tw_slab_owner(lengths[i], ranks, slab.start), rank);
                    assert_int_equal(tw_slab_owner(lengths[i], ranks, slab.start + slab.count - 1),
                                     rank);
                }
                end += slab.count;
            }
            assert_int_equal(end, lengths[i]);
        }
    }
}
