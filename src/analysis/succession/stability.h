/* --runs: how far the other runs agree with the one that is kept. */
#ifndef SBM_ANALYSIS_SUCCESSION_STABILITY_H
#define SBM_ANALYSIS_SUCCESSION_STABILITY_H

#include <math.h>

#include "base/paged.h"
#include "fit/fit.h"

/* It must not move in memory. Zeroed, it may be closed. */
typedef struct sbm_stability {
    sbm_runs_summary summary; /* its count is 0 for a single run */
    sbm_run_summary run[SBM_MAX_RUNS];
    sbm_level_agreement level[SBM_MAX_HEIGHT];
    uint32_t histogram[SBM_MAX_RUNS]; /* the nodes, by their votes */
    /* A byte for each node: the other runs that have it in the match of its finest block. */
    sbm_paged votes;

    /* Each run's tree as its depths, and then each node's block in that. */
    sbm_file records;
    uint64_t starts[SBM_MAX_RUNS + 1];
} sbm_stability;

/* Records the next run. */
sbm_status sbm_stability_add(sbm_stability *stability, const sbm_fit_result *result, uint64_t seed);

/* Follows the last run, and takes the result of the best. */
sbm_status sbm_stability_measure(sbm_stability *stability, const sbm_fit_result *result);

void sbm_stability_close(sbm_stability *stability);

/* The share of the other runs, which is NaN without any. */
static inline double sbm_stability_of(sbm_stability *stability, uint32_t node)
{
    if (stability->summary.count < 2)
        return NAN;
    return *(const uint8_t *)sbm_paged_get(&stability->votes, node) /
           (stability->summary.count - 1.0);
}

#endif
