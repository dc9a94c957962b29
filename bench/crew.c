#include "crew.h"

#ifdef _OPENMP
#include <omp.h>
#endif

#include "failure.h"

static int default_threads(int ranks)
{
#ifdef _OPENMP
    if (ranks == 1)
        return omp_get_max_threads();
#endif
    (void)ranks;
    return 1;
}

bool crew_open(crew *c, rig *r, int ranks, int threads)
{
    *c = (crew){.rig = r,
                .team = r->world,
                .first = tw_team_rank(r->world),
                .ranks = r->world ? 1 : ranks,
                .threads = threads ? threads : default_threads(ranks)};
    if (r->world)
        return true;
    tw_device *devices[TW_MAX_RANKS];
    for (int i = 0; i < ranks; i++)
        devices[i] = r->device;
    const tw_team_desc desc = {.devices = devices, .ndevices = ranks};
    return succeeded(tw_team_create(&desc, &c->team));
}

void crew_close(crew *c)
{
    if (c->rig && c->team != c->rig->world)
        tw_team_destroy(c->team);
}

bool crew_floor(const crew *c, tw_type type, double bytes, double flops, double *ms)
{
    return rig_floor(c->rig, type, c->threads, bytes, flops, ms) && rig_max(c->rig, ms);
}
