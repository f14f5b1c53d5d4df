/* What stands behind a fit's result. */
#ifndef SBM_FIT_RESULT_H
#define SBM_FIT_RESULT_H

#include "fit/fit.h"
#include "fit/journal.h"
#include "fit/law/fitted_law.h"
#include "fit/weights/cells.h"
#include "search/nested/census.h"

/* What the work sets leave. A node's first share is its block in the tree. */
typedef struct sbm_nested_fit {
    sbm_model_kind model;
    sbm_nesting nesting;
    sbm_column shares; /* SBM_NESTED_SLOTS per node, in the tree's numbering; closed under --hard */
    sbm_census census; /* with its links */
    sbm_soft_figures figures;
} sbm_nested_fit;

typedef struct sbm_fit_state {
    sbm_job *job;
    sbm_fit_options options; /* with the range of blocks filled in */
    sbm_graph graph;
    sbm_weighting weighting; /* zeroed, unless the graph points to it */
    sbm_block_state block_state;
    sbm_journal journal;

    sbm_nested_fit nested; /* zeroed, unless the work sets ran; sbm_fit_free closes it */

    sbm_fit_result result;
    sbm_hierarchy hierarchy;
    sbm_weight_cells weights;
    sbm_fitted_law law;
    sbm_column labels, slots;       /* as the dense estimator left them */
    uint16_t group[SBM_MAX_BLOCKS]; /* each of its blocks' place in the tree */
} sbm_fit_state;

/* Checks the options against the store, and fills in the range of blocks. */
sbm_status sbm_fit_settle_options(sbm_job *job, const sbm_fit_request *request,
                                  sbm_fit_options *options);

/* A fit ends with one of these two calls, which fill in all of the result but `ending`.
 *
 * The first takes the dense estimator's result, and for a nested fit finds the levels above it. The
 * second takes state->nested. */
sbm_status sbm_fit_conclude(sbm_fit_state *state);
sbm_status sbm_fit_conclude_nested(sbm_fit_state *state);

/* Frees the result and state->nested, however far they came. */
void sbm_fit_release_result(sbm_fit_state *state);

#endif
