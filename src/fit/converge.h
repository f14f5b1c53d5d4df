/* Taking a partition to a converged fit. Each of these starts from the labels as they stand. */
#ifndef SBM_FIT_CONVERGE_H
#define SBM_FIT_CONVERGE_H

#include "fit/journal.h"

/* Estimates as the options say, with a trace, and leaves the estimator open with exact totals. */
sbm_ending sbm_converge(sbm_journal *journal, uint32_t min_blocks);

/* Belief propagation, to compare partitions whose memberships are uncertain. Returns the
 * parameters' penalty less the marginal log-likelihood, and leaves each node in its likeliest
 * block. It gives up early if that is far above a finite `bar`. */
double sbm_soft_score(sbm_journal *journal, double bar);

#endif
