/* All that is known about a finished fit. */
#ifndef SBM_ANALYSIS_FINISHED_FIT_H
#define SBM_ANALYSIS_FINISHED_FIT_H

#include "analysis/diagnostics.h"
#include "analysis/enumerate.h"
#include "analysis/holdout.h"
#include "analysis/ranking.h"
#include "store/names.h"

enum { SBM_HUBS = 5, SBM_CERTAINTY_BINS = 20 };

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
    sbm_fit_result *result;
    sbm_holdout_scores holdout;   /* if options->holdout */
    sbm_enumeration *enumeration; /* or NULL */
    double started, fitted;       /* by sbm_seconds */

    sbm_estimates estimates;
    sbm_diagnostics diagnostics;
    sbm_check checks[SBM_CHECKS];
    char scope[512];

    sbm_block_summary *blocks;
    sbm_ranked (*hubs)[SBM_HUBS]; /* each block's members of highest degree */
    double certainty;
    /* Nodes by the probability of their likeliest block. Bins are equal, and hold their top end. */
    uint32_t certainty_bins[SBM_CERTAINTY_BINS];
} sbm_finished_fit;

/* A node's id, and its result->slots memberships. Returns false to end the walk. */
typedef bool sbm_node_step(void *user, sbm_name name, const sbm_slot *slots);

/* finished_fit.c: takes the step for each node, in order. */
sbm_status sbm_walk_nodes(const sbm_finished_fit *fit, sbm_node_step *step, void *user);

/* profile.c: fills in `blocks`, `hubs` and the certainty. */
sbm_status sbm_profile_blocks(sbm_finished_fit *fit);

/* checks.c: fills in `estimates`, `diagnostics`, `checks` and `scope`. */
sbm_status sbm_run_checks(sbm_finished_fit *fit);

#endif
