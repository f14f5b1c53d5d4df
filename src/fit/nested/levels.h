/* The levels above a few flat blocks. */
#ifndef SBM_FIT_NESTED_LEVELS_H
#define SBM_FIT_NESTED_LEVELS_H

#include "blocks/partition.h"
#include "fit/earlier.h"
#include "fit/rules.h"

/* The most blocks that a nested fit's flat search may have: their tables fit under any cap. */
enum { SBM_FIRST_STAGE_BLOCKS = 384 };

typedef struct sbm_levels {
    uint32_t blocks;
    sbm_block_id order[SBM_FIRST_STAGE_BLOCKS]; /* as in sbm_top */
    uint8_t depths[SBM_FIRST_STAGE_BLOCKS];
    double saving;  /* over the flat length; 0 if there is one level */
    double sharing; /* what the levels then add to the weights' length */
    double forgone; /* by levels that paid, but said nothing */
    bool inherited; /* the search starts from these */
    bool fixed;     /* and takes no round */
} sbm_levels;

/* lineage.c: the start that an earlier fit with a `lineage` gives. The labelling is counted. */
sbm_status sbm_inherit_levels(const sbm_labelling *labelling, const sbm_earlier *earlier,
                              sbm_levels *levels);

/* `totals` is counted, and has no empty block. `levels` is zeroed, or inherited. */
sbm_status sbm_find_levels(const sbm_partition *totals, const sbm_fit_options *options,
                           sbm_levels *levels);

/* A tree with one leaf for each block. Close it even after a failure. */
sbm_status sbm_levels_tree(sbm_job *job, const sbm_levels *levels, sbm_tree *tree);

#endif
