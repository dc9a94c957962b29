/* One process's share of transforming a file. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include <tilewave/comm.h>

#include "command.h"

/* Transforms the file that `given` names. `peers` is a team of all the processes on the CPU,
 * through which they agree; `bootstrap` makes their team on the device. It fails on all or on none.
 */
bool job_run(const options *given, tw_bootstrap bootstrap, tw_team *peers);

/* Returns whether every process passed true. If not, each has the message of the first that did
 * not. Collective. */
bool job_agree(tw_team *peers, bool ok);

#endif
