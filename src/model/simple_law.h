/* The degree-corrected law of a simple graph: for nodes i in r and j in s,
 *
 *     odds of an edge = θ_i θ_j ω_rs.
 *
 * Poisson's law expects hubs to repeat their edges, and takes the missing repeats for a pattern.
 * This one does not. At its maximum, every node's expected degree and every pair of blocks'
 * expected edges are the observed ones. Nodes of one block and about one degree are a *kind*, and
 * share their θ, so the law is fitted without reading the edges. */
#ifndef SBM_MODEL_SIMPLE_LAW_H
#define SBM_MODEL_SIMPLE_LAW_H

#include "blocks/partition.h"

typedef struct sbm_kind {
    double nodes, ends;
    double theta;
} sbm_kind;

typedef struct sbm_simple_law {
    const sbm_partition *totals;
    uint32_t bins; /* of degrees: the kinds that a block has room for, on each side */
    /* Both have a last block, of twice the room, for the union of the two in `joined`. */
    sbm_kind *kinds;
    float *rates; /* ω, by source and target */
    sbm_block_id joined[2];
    bool fitted;
} sbm_simple_law;

/* Every node must then be added. Close it even after a failure. */
sbm_status sbm_simple_law_open(const sbm_partition *totals, uint32_t max_degree,
                               sbm_simple_law *law);
void sbm_simple_law_close(sbm_simple_law *law);

void sbm_simple_law_add(sbm_simple_law *law, sbm_block_id block, const uint32_t degree[2]);

/* The share of their degrees that two blocks have in common, from 0 to 1, on the side where it is
 * least. */
double sbm_degree_overlap(const sbm_simple_law *law, sbm_block_id r, sbm_block_id s);

/* About how many of block r's edges Poisson's law expects to be repeats. */
double sbm_expected_repeats(const sbm_simple_law *law, sbm_block_id r);

/* The log-likelihood that is lost if r and s share their rates, while their nodes keep their own θ:
 * under this law, and under Poisson's. */
double sbm_simple_merge_loss(sbm_simple_law *law, sbm_block_id r, sbm_block_id s);
double sbm_poisson_merge_loss(const sbm_partition *totals, sbm_block_id r, sbm_block_id s);

/* Follows sbm_partition_join. */
void sbm_simple_law_join(sbm_simple_law *law, sbm_block_id to, sbm_block_id from);

#endif
