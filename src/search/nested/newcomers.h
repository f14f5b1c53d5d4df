/* A hierarchy for a graph that has changed since most of its nodes were given blocks. */
#ifndef SBM_SEARCH_NESTED_NEWCOMERS_H
#define SBM_SEARCH_NESTED_NEWCOMERS_H

#include "search/nested/nesting.h"

/* `blocks` has a block of a tree for each node, or SBM_NO_BLOCK. A node without one gets the block
 * around which its neighbours' lie thickest, if at least half of them have one. In a two-mode graph
 * those are its neighbours' neighbours. The rest are *strangers*, and are counted. */
sbm_status sbm_place_newcomers(sbm_graph *graph, sbm_column *blocks, uint64_t *strangers);

/* `tree` has one place for each block, and keeps its shape, less the groups that are now empty. The
 * strangers get groups of their own beside it: those of `seed`, or without one a single block. */
sbm_status sbm_nesting_from_tree(sbm_column *blocks, const sbm_tree *tree, const sbm_nesting *seed,
                                 sbm_nesting *nesting);

#endif
