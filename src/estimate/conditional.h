/* Memberships for a nested fit, in one exact pass over the work sets.
 *
 * Each node in turn is taken out, and its probability of each block is proportional to e to the
 * minus the description length with it there. That is its posterior given all the other labels,
 * with every rate integrated out under the levels above: a rate is so shrunk to its parent pair's,
 * and owes nothing to the node's own edges. The node goes to its likeliest block. */
#ifndef SBM_ESTIMATE_CONDITIONAL_H
#define SBM_ESTIMATE_CONDITIONAL_H

#include "estimate/soft_figures.h"
#include "search/nested/round.h"

/* Fills `shares`, an open column of SBM_NESTED_SLOTS per node, in the numbering of `next`, which
 * has as many groups in each tier as the deal's nesting. Counts the nodes that are `unsure`. */
sbm_status sbm_estimate_shares(sbm_deal *deal, const sbm_round_settings *settings,
                               sbm_nesting *next, sbm_column *shares, uint64_t *unsure);

#endif
