/* Blocks too large to meet in a window are never offered to each other there. Those whose nodes
 * mostly share a label of the flat search, which takes blocks of any size, are joined here. */
#ifndef SBM_SEARCH_NESTED_JOIN_H
#define SBM_SEARCH_NESTED_JOIN_H

#include "search/nested/nesting.h"

/* Finds the first flat label from `*label` on that has such blocks, makes `next` with them as one,
 * and sets `*label` past it. Leaves `next` closed if there is none. If `apart`, blocks of
 * isolated nodes take no part. */
sbm_status sbm_join_large_blocks(const sbm_nesting *nesting, sbm_column *labels, bool apart,
                                 uint32_t *label, sbm_nesting *next);

#endif
