/* Each node of a saved fit gives a new one, with its degrees and a block drawn from its
 * memberships. */
#ifndef SBM_ANALYSIS_SIMULATE_NEW_NODE_H
#define SBM_ANALYSIS_SIMULATE_NEW_NODE_H

#include "analysis/simulate/drawing.h"
#include "fit/saved/reader.h"

typedef struct sbm_new_node {
    sbm_block_id block;
    uint32_t source_pull, target_pull;
} sbm_new_node;

/* Reads the next node, which is number `index`. The same index always gives the same new node. */
sbm_status sbm_read_new_node(const sbm_drawing *drawing, sbm_saved_reader *saved, uint32_t index,
                             sbm_new_node *node);

#endif
