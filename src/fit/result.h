/* What stands behind a fit's result. */
#ifndef SBM_FIT_RESULT_H
#define SBM_FIT_RESULT_H

#include "fit/fit.h"
#include "fit/journal.h"

typedef struct sbm_fit_state {
    sbm_job *job;
    sbm_fit_options options; /* with the range of blocks filled in */
    sbm_graph graph;
    sbm_block_state block_state;
    sbm_journal journal;

    sbm_fit_result result;
    sbm_column labels, slots;      /* as the estimator left them */
    uint16_t rank[SBM_MAX_BLOCKS]; /* each of its blocks' number in the result */
} sbm_fit_state;

/* Checks the options against the store, and fills in the range of blocks. */
sbm_status sbm_fit_settle_options(sbm_job *job, const sbm_fit_request *request,
                                  sbm_fit_options *options);

/* Fills in the result from the estimator, and closes that. */
sbm_status sbm_fit_conclude(sbm_fit_state *state);

#endif
