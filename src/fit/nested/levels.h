/* The levels above a few flat blocks, and whether any hierarchy's levels are worth keeping. */
#ifndef SBM_FIT_NESTED_LEVELS_H
#define SBM_FIT_NESTED_LEVELS_H

#include "blocks/partition.h"
#include "search/window/top.h"

/* The most blocks that a nested fit's flat search may have: their tables fit under any cap. */
enum { SBM_FIRST_STAGE_BLOCKS = 384 };

/* A saving of this share of a description is worth a more complex answer. */
#define SBM_NOTABLE_SHARE 1e-3

typedef struct sbm_levels {
    uint32_t blocks;
    sbm_block_id order[SBM_FIRST_STAGE_BLOCKS]; /* as in sbm_top */
    uint8_t depths[SBM_FIRST_STAGE_BLOCKS];
    double saving; /* over the flat length; 0 if there is one level */
} sbm_levels;

typedef struct sbm_pruning {
    bool pruned;
    double cost;   /* in nats; negative if the tiers that went did not even beat a single root */
    double saving; /* by the tiers that are left, over a single root */
} sbm_pruning;

/* Takes away the top's highest tiers if they do not pay. The whole description has `length`.
 *
 * Under --hard, tiers must only beat a single root. But the nested prior invents them over equal,
 * unrelated communities, just to tell the diagonal from the rest. So by default they must also beat
 * a flat prior with a separate total for the diagonal, or save a notable share of the length. */
sbm_status sbm_prune_top(const sbm_counting *counting, double length, bool hard, sbm_top *top,
                         sbm_pruning *pruning);

/* `totals` is counted, and has no empty block. */
sbm_status sbm_find_levels(const sbm_partition *totals, const sbm_fit_options *options,
                           sbm_levels *levels);

/* A tree with one leaf for each block. Close it even after a failure. */
sbm_status sbm_levels_tree(sbm_job *job, const sbm_levels *levels, sbm_tree *tree);

#endif
