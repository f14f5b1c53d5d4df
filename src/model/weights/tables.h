/* The weights' part in a node's score for every block, which is linear in its tallies:
 *
 *     Σ_v a[v] each(u, v) + (Σ x)[v] first(u, v) + (Σ x²)[v] second(u, v)
 *
 * where a[v] counts its edges with block v, and the sums are over their marks. */
#ifndef SBM_MODEL_WEIGHTS_TABLES_H
#define SBM_MODEL_WEIGHTS_TABLES_H

#include "blocks/tally.h"
#include "model/weights/law.h"

/* By side. Each has a row per neighbour's block v, and a column per u. An undirected graph's two
 * sides are one. */
typedef struct sbm_mark_tables {
    float *powers[2][SBM_MOST_POWERS];
} sbm_mark_tables;

/* With a last row of zeros, for neighbours in no block. */
static inline size_t sbm_mark_tables_bytes(uint32_t blocks, unsigned sides, unsigned powers)
{
    return (size_t)sides * powers * (blocks + 1) * sbm_stride(blocks) * sizeof(float);
}

sbm_mark_tables sbm_mark_tables_in(float *memory, uint32_t blocks, unsigned sides, unsigned powers);

/* The sums of the edges from one block to another, over ordered pairs. */
typedef struct sbm_cell_source {
    sbm_mark_sums (*sums)(const void *totals, sbm_block_id from, sbm_block_id to);
    const void *totals;
    uint32_t blocks;
    unsigned sides;
} sbm_cell_source;

/* Fills in the tables at sbm_shrunk_means, and adds `each` to `link`. Returns the log-likelihood of
 * the weights there, less what the shrinking's own edges lose by not being fitted, and without
 * sbm_weights_constant. */
double sbm_fill_mark_tables(const sbm_weighting *weighting, sbm_cell_source source,
                            float *const link[2], const sbm_mark_tables *tables);

#endif
