/* Passes that move single nodes between blocks. */
#ifndef SBM_SEARCH_MOVE_H
#define SBM_SEARCH_MOVE_H

#include "base/cpu.h"
#include "search/labelling.h"

typedef struct sbm_move_settings {
    /* Above 0, a move that lengthens the description by x happens with odds exp(−x/temperature). */
    float temperature;
    unsigned tries;      /* how many of the likeliest blocks get an exact look */
    uint32_t min_blocks; /* no block is emptied at this many */
    uint64_t key;
} sbm_move_settings;

/* A linear score picks each node's best other blocks, and the exact change in description length
 * decides. The labelling is counted before and after. */
typedef sbm_status sbm_move_kernel(sbm_labelling *labelling, sbm_move_settings settings,
                                   uint64_t *moved);
SBM_DECLARE_KERNEL(sbm_move_kernel, sbm_move_nodes);

/* Gives each node the block of `model`, a partition of some subgraph, that best explains its
 * labelled neighbours. The label model->blocks means none yet; the `last` pass leaves none. */
typedef sbm_status sbm_extend_kernel(sbm_labelling *labelling, const sbm_partition *model,
                                     bool last);
SBM_DECLARE_KERNEL(sbm_extend_kernel, sbm_extend_labels);

#endif
