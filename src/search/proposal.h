/* Tables for a linear estimate of what a node would save by joining each block. */
#ifndef SBM_SEARCH_PROPOSAL_H
#define SBM_SEARCH_PROPOSAL_H

#include "base/cpu.h"
#include "blocks/partition.h"
#include "model/weights/tables.h"

/* The saving is prior + Σ_sides (by_class[the node's class] + Σ_v a[v] link[v]), where a[v] counts
 * the node's neighbours in block v, and every term is a row with a column per block. */
typedef struct sbm_proposal {
    float *prior; /* two rows: see sbm_part_prior */
    float *link[2];
    float *by_class;       /* see sbm_move_tables; NULL if the degree does not matter */
    sbm_mark_tables marks; /* with a weighting, but not for merges */
} sbm_proposal;

typedef enum sbm_proposal_use {
    SBM_PROPOSE_MOVES,
    SBM_PROPOSE_EXTENSION, /* for nodes that the totals do not count, with some neighbours unknown
                            */
    SBM_PROPOSE_MERGES     /* `link` has the square roots of the blocks' shares of their edges */
} sbm_proposal_use;

/* Rows that are needed only while the tables are filled. */
enum { SBM_SIZE_ROW, SBM_ENDS_ROW, SBM_MODEL_ROW, SBM_SPARE_ROWS };

static inline size_t sbm_proposal_bytes(uint32_t blocks, unsigned sides, uint32_t tabled_classes,
                                        unsigned powers)
{
    const size_t rows = 2 + SBM_SPARE_ROWS + sides * (blocks + (size_t)1) + tabled_classes + sides;
    return rows * sbm_stride(blocks) * sizeof(float) + sbm_mark_tables_bytes(blocks, sides, powers);
}

/* Freeing `prior` frees them all. */
typedef sbm_status sbm_proposal_kernel(const sbm_partition *totals, sbm_proposal_use use,
                                       sbm_proposal *proposal);
SBM_DECLARE_KERNEL(sbm_proposal_kernel, sbm_propose);

#endif
