/* The rules that may overrule the description length. None applies under --hard. */
#ifndef SBM_FIT_RULES_H
#define SBM_FIT_RULES_H

#include "fit/flat/searcher.h"
#include "search/window/top.h"

/* A saving of this share of a description is worth a more complex answer. */
#define SBM_NOTABLE_SHARE 1e-3

/* Isolated nodes say nothing about any block that they join, so if they are too many for chance,
 * and k is free, they get their own. The other rules and the estimator leave it alone. */
void sbm_rule_on_isolated(sbm_searcher *self);

/* It can shorten the description to give hubs, or any range of degrees, blocks of their own. Those
 * say nothing about who links to whom, so this merges them. True if they were most of what the
 * search had found. */
bool sbm_rule_on_degrees(sbm_searcher *self);

/* Where memberships are uncertain, blocks can be real and not repay their labels, so the marginal
 * likelihood chooses k. True if it chose more blocks. */
bool sbm_rule_on_uncertainty(sbm_searcher *self);

/* The likelihood is the same whether nodes with one edge share a block, or have one for each block
 * of their hosts. The first is shorter, but says nothing of them, so large sets of them get the
 * second. */
void sbm_rule_on_followers(sbm_searcher *self);

typedef struct sbm_pruning {
    bool pruned;
    double cost;   /* in nats; negative if the tiers that went did not even beat a single root */
    double saving; /* by the tiers that are left, over a single root */
} sbm_pruning;

/* Takes away the top's highest tiers if they do not pay. The whole description has `length`.
 *
 * Under --hard, tiers must only beat a single root. But the nested prior invents them over equal,
 * unrelated communities, just to tell the diagonal from the rest. So by default they must also beat
 * a flat prior with a separate total for the diagonal, or save a notable share of the length. And
 * where a tier's groups form unrelated communities, those replace the tiers above it. */
sbm_status sbm_prune_top(const sbm_counting *counting, double length, bool hard, sbm_top *top,
                         sbm_pruning *pruning);

/* Records the `cost` of pruning the levels that are written, if they would have paid. */
void sbm_note_pruning(sbm_journal *journal, uint32_t blocks, double cost);

#endif
