/* Merging blocks, on the totals alone. */
#ifndef SBM_SEARCH_MERGE_H
#define SBM_SEARCH_MERGE_H

#include "base/cpu.h"
#include "search/labelling.h"

/* A second opinion on each block's best merge. The blocks keep their numbers from `begin` to `end`,
 * which follows even a failure. */
typedef struct sbm_merge_judge {
    void *context;
    sbm_status (*begin)(void *context);
    double (*review)(void *context, sbm_block_id r, sbm_block_id s, double change);
    void (*join)(void *context, sbm_block_id to, sbm_block_id from);
    void (*end)(void *context);
} sbm_merge_judge;

/* Makes the best merges in turn: any while there are more than `most` blocks, then those that
 * shorten the description, down to `fewest`. The labelling is counted before and after. `judge`
 * may be NULL. */
typedef sbm_status sbm_merge_kernel(sbm_labelling *labelling, uint32_t fewest, uint32_t most,
                                    const sbm_merge_judge *judge);
SBM_DECLARE_KERNEL(sbm_merge_kernel, sbm_merge_blocks);

#endif
