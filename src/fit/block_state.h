/* Everything that the steps of a fit work on, and so all that a checkpoint must hold. */
#ifndef SBM_FIT_BLOCK_STATE_H
#define SBM_FIT_BLOCK_STATE_H

#include "estimate/effects/effects.h"
#include "estimate/estimator.h"
#include "fit/nested/state.h"
#include "search/embed.h"

typedef struct sbm_block_state {
    sbm_graph *graph;
    double visible; /* the share of the pairs that is not held out */
    sbm_labelling labelling;
    sbm_column kept; /* the labels of the best partition so far */
    uint32_t kept_blocks;
    sbm_embedding embedding;
    sbm_estimator estimator; /* while it is open, the labels are its own */
    sbm_nested_state nested;
    const sbm_covariates *covariates; /* or NULL */
    sbm_effects effects;              /* once it is open, it has the blocks */
} sbm_block_state;

/* It must not move in memory, and may be closed even if it failed to open. */
sbm_status sbm_block_state_open(sbm_graph *graph, sbm_model_kind model, double visible,
                                sbm_block_state *state);
void sbm_block_state_close(sbm_block_state *state);

/* Opens the estimator on the labels, with empty totals. */
sbm_status sbm_block_state_open_estimator(sbm_block_state *state, unsigned slot_count);

/* The result's copy of the parameters: three matrices and two vectors. */
static inline size_t sbm_result_table_bytes(size_t blocks)
{
    return (3 * blocks + 1) * blocks * sizeof(double);
}

#endif
