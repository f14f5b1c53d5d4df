/* Which blocks of two partitions of the same nodes are the same ones, for any number of blocks in a
 * fixed amount of memory. The two that share most nodes are matched, then the next two of those
 * that are left, and so on. */
#ifndef SBM_ANALYSIS_SUCCESSION_OVERLAP_H
#define SBM_ANALYSIS_SUCCESSION_OVERLAP_H

#include "analysis/compare/adjusted_information.h"
#include "base/paged.h"
#include "base/sort.h"
#include "blocks/block.h"

/* Zeroed, or after a failure to open, it may be closed. */
typedef struct sbm_overlap {
    sbm_job *job;
    uint32_t counts[2];
    sbm_paged blocks[2];
    sbm_sorter *by_blocks, *by_size;
    struct sbm_recent_cell *recent;
    uint64_t agreeing; /* the nodes whose two blocks are matched */
    uint32_t matches;
} sbm_overlap;

/* The partitions have `counts` blocks. Takes about `memory` at most. */
sbm_status sbm_overlap_open(sbm_job *job, const uint32_t counts[2], uint32_t nodes, size_t memory,
                            sbm_overlap *overlap);
void sbm_overlap_close(sbm_overlap *overlap);

/* For each node. A failure is the job's. */
void sbm_overlap_add(sbm_overlap *overlap, sbm_block_id first, sbm_block_id second);

/* Follows the last node. Also fills in `sizes`, unless that is NULL. */
sbm_status sbm_overlap_match(sbm_overlap *overlap, sbm_overlap_sizes *sizes);

/* The match of a block of the first partition (side 0) or the second, or SBM_NO_BLOCK. */
sbm_block_id sbm_overlap_partner(sbm_overlap *overlap, unsigned side, sbm_block_id block);

#endif
