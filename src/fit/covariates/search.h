/* A fit with covariates. The usual search finds all the structure that there is. The effects are
 * then fitted, and the blocks that only stood for them are merged. */
#ifndef SBM_FIT_COVARIATES_SEARCH_H
#define SBM_FIT_COVARIATES_SEARCH_H

#include "fit/result.h"

/* Takes the place of the search and the estimator. `has_start` says that the labels are given. */
sbm_ending sbm_search_with_covariates(sbm_journal *journal, bool has_start);

/* conclude.c: takes the place of sbm_fit_conclude. */
sbm_status sbm_fit_conclude_covariates(sbm_fit_state *state);

#endif
