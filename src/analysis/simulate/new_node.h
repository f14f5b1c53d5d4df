/* Each node of a saved fit gives a new one, with its pulls and a block drawn from its memberships.
 * Where the ids are kept, so is the likeliest block. */
#ifndef SBM_ANALYSIS_SIMULATE_NEW_NODE_H
#define SBM_ANALYSIS_SIMULATE_NEW_NODE_H

#include "analysis/simulate/drawing.h"
#include "fit/law/pair_law.h"

typedef struct sbm_new_node {
    sbm_id id; /* its text is valid until the next node is read */
    sbm_block_id block;
    double source_pull, target_pull;
    bool right;                                  /* it is on that side of a two-mode graph */
    sbm_term_value values[SBM_MAX_TERM_COLUMNS]; /* as many as the law's covariates have */
} sbm_new_node;

/* A node that stays in its likeliest block would not quite keep its expected degree, since a pull
 * yields more edges in some blocks than in others. Under a matrix of odds, this finds each block's
 * yield, out and in, by which the pulls of the new nodes are then corrected. Free drawing->yields.
 */
sbm_status sbm_find_yields(sbm_drawing *drawing, const sbm_pair_law *law);

/* Reads the next node, which is number `index`. The same index always gives the same new node. */
sbm_status sbm_read_new_node(const sbm_drawing *drawing, const sbm_pair_law *law, uint32_t index,
                             sbm_new_node *node);

#endif
