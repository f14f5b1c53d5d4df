/* All that is known about a finished fit. */
#ifndef SBM_ANALYSIS_FINISHED_FIT_H
#define SBM_ANALYSIS_FINISHED_FIT_H

#include "analysis/attributes/attributes.h"
#include "analysis/describe/descriptions.h"
#include "analysis/diagnostics.h"
#include "analysis/enumerate.h"
#include "analysis/holdout.h"
#include "analysis/profile.h"
#include "analysis/succession/stability.h"
#include "store/names.h"

typedef enum sbm_check_kind {
    SBM_CHECK_CONVERGED,
    SBM_CHECK_BLOCK_LIMIT,
    SBM_CHECK_A1,
    SBM_CHECK_A2,
    SBM_CHECK_A3,
    SBM_CHECK_FEW_BLOCKS,
    SBM_CHECK_NO_EMPTY_BLOCK,
    SBM_CHECK_DISTINCT_DEGREES,
    SBM_CHECK_NO_SYMMETRY,
    SBM_CHECKS
} sbm_check_kind;

typedef struct sbm_finished_fit {
    sbm_job *job;
    const sbm_fit_options *options;
    const char *store_path, *output_path;
    sbm_store *store; /* the whole graph, with any hidden edges */
    sbm_names *names;
    sbm_attributes *attributes; /* or NULL */
    sbm_fit_result *result;
    sbm_holdout_scores holdout;   /* if options->holdout */
    sbm_enumeration *enumeration; /* or NULL */
    const sbm_changes *changes;   /* or NULL */
    sbm_stability *stability;     /* NULL for a single run */
    double started, fitted;       /* by sbm_seconds */

    sbm_profile profile;
    sbm_descriptions *descriptions; /* NULL without attributes */
    sbm_estimates estimates;
    sbm_diagnostics diagnostics; /* only `gamma`, if the result has no connectivity */
    sbm_check checks[SBM_CHECKS];
    char scope[512];
    sbm_applied_rule rules[SBM_RULES];
    unsigned rule_count;
} sbm_finished_fit;

/* A node's id, its likeliest memberships that are not 0, and its stability or NaN. Returns false to
 * end the walk. */
typedef bool sbm_node_step(void *user, sbm_name name, const sbm_share *shares, unsigned count,
                           double stability);

/* Takes the step for each node, in order, with up to `slots` of its memberships. */
sbm_status sbm_walk_nodes(const sbm_finished_fit *fit, unsigned slots, sbm_node_step *step,
                          void *user);

/* checks.c: fills in `estimates`, `diagnostics`, `checks` and `scope`. */
sbm_status sbm_run_checks(sbm_finished_fit *fit);

/* rulings.c: fills in `rules`. */
void sbm_word_rulings(sbm_finished_fit *fit);

#endif
