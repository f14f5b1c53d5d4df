/* A tree that joins the blocks with the most alike links first, to order the heat map. */
#ifndef SBM_OUTPUT_MERGE_TREE_H
#define SBM_OUTPUT_MERGE_TREE_H

#include "analysis/diagnostics.h"

/* The leaves in order describe the whole tree: a branch is a run of leaves, and it divides where
 * the likeness is least. */
typedef struct sbm_leaf {
    uint32_t block;
    float likeness; /* of the two branches that meet just after this leaf, from 0 to 1 */
} sbm_leaf;

/* Fills in one leaf per block. Takes O(k²) time, and 4k² bytes while it runs. */
sbm_status sbm_merge_tree(sbm_job *job, const sbm_estimates *estimates, sbm_leaf *leaves);

#endif
