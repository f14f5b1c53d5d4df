/* --enumerate: the likelihood of a tiny graph, as a sum over all k^n labellings. */
#ifndef SBM_ANALYSIS_ENUMERATE_H
#define SBM_ANALYSIS_ENUMERATE_H

#include "fit/fit.h"

/* The limit is k^n ≤ 2^22, where one block counts as two. */
#define SBM_ENUMERATE_MAX_NODES 22
#define SBM_ENUMERATE_MAX_LABELLINGS (UINT32_C(1) << SBM_ENUMERATE_MAX_NODES)

/* Logarithms are natural. Blocks are the fit's, and matrices are k×k, source by row. */
typedef struct sbm_enumeration {
    uint32_t labellings; /* k^n, or in two modes that of one side times that of the other */

    /* At the fit's parameters. A rate that no pair informs is taken as the whole graph's. */
    double log_likelihood;
    double divergence; /* KL(memberships ‖ exact posterior) = log_likelihood − the lower bound */
    double *posterior; /* n×k: the exact probability that a node is in a block */

    /* The maximum-likelihood estimate: the best that exact EM reaches from `starts` starts. */
    double max_log_likelihood;
    double *proportions;
    double *connectivity; /* NaN where no pair informs it */
    unsigned starts;
    bool converged;
} sbm_enumeration;

/* Before the fit: refuses a graph that is past the limit at the fewest blocks that the options
 * allow, and --holdout. */
sbm_status sbm_enumerate_check(sbm_job *job, const sbm_shape *shape,
                               const sbm_fit_options *options);

/* After the fit. Checks the limit again, for the k that was chosen. Free with sbm_free. */
sbm_status sbm_enumerate(sbm_job *job, sbm_store *store, const sbm_fit_result *result,
                         sbm_enumeration **enumeration);

#endif
