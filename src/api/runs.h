/* --runs: several fits from different seeds, of which the shortest is kept.
 *
 * Each run has a checkpoint of its own, which it leaves finished. So a resumed fit replays the runs
 * that were done, and the best one is had back in the same way. */
#ifndef SBM_API_RUNS_H
#define SBM_API_RUNS_H

#include "analysis/succession/stability.h"

enum { SBM_RUN_SUFFIX_BYTES = 8 };

static inline unsigned sbm_count_runs(const sbm_fit_options *options)
{
    return SBM_MAX(options->runs, 1);
}

/* The first run's is `checkpoint` itself. */
void sbm_name_run_checkpoint(const char *checkpoint, unsigned run, char *path, size_t bytes);

/* As sbm_fit_run, which is all that a single run is. */
sbm_status sbm_fit_runs(sbm_job *job, const sbm_fit_request *request, sbm_fit_result **result,
                        sbm_stability *stability);

#endif
