/* Followers are nodes with one edge. Blocks of nothing else can be merged or cut by their hosts'
 * blocks without any change in the likelihood. */
#ifndef SBM_SEARCH_FOLLOWERS_H
#define SBM_SEARCH_FOLLOWERS_H

#include "search/labelling.h"

static inline bool sbm_holds_followers(const sbm_partition *totals, sbm_block_id r)
{
    return totals->ends[0][r] + totals->ends[1][r] == totals->size[r];
}

/* Cuts each block of followers by its hosts' blocks, where a piece has `least` nodes or more, and
 * until there are `most` blocks. */
sbm_status sbm_sort_followers(sbm_labelling *labelling, uint32_t least, uint32_t most);

#endif
