/* The ways of cutting blocks. A round is one of them and then sbm_search_refine, which keeps the
 * result only if its description is the shortest so far. */
#ifndef SBM_FIT_FLAT_OPERATORS_H
#define SBM_FIT_FLAT_OPERATORS_H

#include "fit/flat/searcher.h"

typedef enum sbm_operator {
    SBM_CUT_ACROSS,
    SBM_CUT_WITHIN,
    SBM_CUT_BY_PROFILE,
    SBM_CUT_BY_DEGREE,
    SBM_CUT_INTO_CLIQUES,
    SBM_CUT_BY_WEIGHTS,
    SBM_CUT_BY_WEIGHT_PROFILE,
    SBM_OPERATORS
} sbm_operator;

/* Returns the gain, which is 0 if the operator has nothing to offer these blocks. */
double sbm_search_round(sbm_searcher *self, sbm_operator kind);

#endif
