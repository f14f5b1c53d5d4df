/* Merging blocks, on the totals alone. */
#ifndef SBM_SEARCH_MERGE_H
#define SBM_SEARCH_MERGE_H

#include "base/cpu.h"
#include "search/labelling.h"

/* Makes the best merges in turn: any while there are more than `most` blocks, then those that
 * shorten the description, down to `fewest`. The labelling is counted before and after. */
typedef sbm_status sbm_merge_kernel(sbm_labelling *labelling, uint32_t fewest, uint32_t most);
SBM_DECLARE_KERNEL(sbm_merge_kernel, sbm_merge_blocks);

#endif
