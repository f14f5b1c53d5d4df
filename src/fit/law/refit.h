/* What the parts of sbm_refit_law share. A round tallies the nodes' θ by block, turns the tallies
 * into each block's curve of expected degrees, and steps each θ towards its node's degree. */
#ifndef SBM_FIT_LAW_REFIT_H
#define SBM_FIT_LAW_REFIT_H

#include "fit/law/fitted_law.h"
#include "fit/law/ladder.h"
#include "fit/node_range.h"

typedef struct sbm_refit {
    const sbm_fit_result *result;
    sbm_fitted_law *law;
    unsigned sides;
    sbm_ladder ladder;
    sbm_paged tiers[SBM_MAX_HEIGHT + 1]; /* each group's sbm_rungs, out and then in */
    sbm_node_range range;
    bool started; /* the pulls have values */

    /* Only with a matrix of odds: what the tallies count for the pairs of a node with itself. */
    double *loops;
} sbm_refit;

static inline sbm_rungs *sbm_side_of(const sbm_refit *refit, void *record, unsigned side)
{
    return (sbm_rungs *)((char *)record + side * sbm_rungs_bytes(&refit->ladder));
}

/* Valid until the tier's next access. */
static inline sbm_rungs *sbm_rungs_of(sbm_refit *refit, unsigned tier, sbm_block_id group,
                                      unsigned side)
{
    return sbm_side_of(refit, sbm_paged_edit(&refit->tiers[tier], group), side);
}

/* pulls.c: the two passes over the nodes. The first gives the blocks their masses. The second goes
 * all or half of the way, and gives the share of the edge ends that were amiss before it. */
sbm_status sbm_tally_pulls(sbm_refit *refit);
sbm_status sbm_step_pulls(sbm_refit *refit, bool half, double *amiss);

/* Each builds the ladder and the tiers, and makes the rounds. */
sbm_status sbm_refit_matrix(sbm_refit *refit);
sbm_status sbm_refit_hierarchy(sbm_refit *refit);

/* The octave above the largest θ that a node starts with. */
int sbm_top_octave(const sbm_refit *refit);

#endif
