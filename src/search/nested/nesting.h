/* A hierarchy over a graph's nodes: the tree, and each node's place in it. */
#ifndef SBM_SEARCH_NESTED_NESTING_H
#define SBM_SEARCH_NESTED_NESTING_H

#include "blocks/tree.h"
#include "pass/graph.h"

/* A set of nodes has the sum of their loads. A work set of SBM_SET_LOAD fits under the lowest cap,
 * and the search reads no more than SBM_HUB_LOAD of a hub's list. */
enum { SBM_SET_LOAD = 1 << 21, SBM_NODE_LOAD = 8, SBM_HUB_LOAD = 1 << 18 };

static inline uint32_t sbm_node_load(const sbm_degrees degrees)
{
    return SBM_NODE_LOAD + SBM_MIN((uint64_t)degrees[0] + degrees[1], SBM_HUB_LOAD);
}

/* It must not move in memory, but by sbm_nesting_move. Each call that makes one needs the graph's
 * degrees, and leaves it closed after a failure. */
typedef struct sbm_nesting {
    sbm_graph *graph;
    sbm_column places; /* uint32_t per node */
    sbm_tree tree;
} sbm_nesting;

/* A pass may move the column between memory and disk, which leaves the nesting as it is. */
static inline sbm_column *sbm_nesting_places(const sbm_nesting *nesting)
{
    return (sbm_column *)&nesting->places;
}

static inline sbm_sided sbm_nesting_tier(const sbm_nesting *nesting, unsigned tier)
{
    return sbm_tree_tier(&nesting->tree, nesting->graph->shape.left_nodes, tier);
}

/* The load of all the nodes. */
sbm_status sbm_graph_load(sbm_graph *graph, uint64_t *load);

/* The two ends of making a nesting. The first opens the places. The second builds the tree, or
 * closes the nesting if the job has failed. */
sbm_status sbm_nesting_begin(sbm_graph *graph, sbm_nesting *nesting);
sbm_status sbm_nesting_finish(sbm_nesting *nesting, sbm_depth_reader *read, void *user);

/* Takes a zeroed one. */
void sbm_nesting_close(sbm_nesting *nesting);
/* Closes `to` first, and leaves `from` closed. */
void sbm_nesting_move(sbm_nesting *to, sbm_nesting *from);

/* The start: one tier of blocks, each a well-knit set of nodes with a load of at most SBM_SET_LOAD
 * and as near to that as is natural, with as few edges between them as a few passes can manage. A
 * graph that fits in one work set gets one block, at no cost. */
sbm_status sbm_nesting_from_clusters(sbm_graph *graph, uint64_t key, sbm_nesting *nesting);

/* One tier, from a column of labels below `blocks`, of 1, 2 or 4 bytes each. The blocks are few,
 * and of any size. Empty ones are dropped, and the others keep their order. Without a
 * column, every label is 0. */
sbm_status sbm_nesting_from_labels(sbm_graph *graph, sbm_column *labels, uint32_t blocks,
                                   sbm_nesting *nesting);

/* Reorders the groups of `tier` and replaces all that is above them: order[i] is the old number of
 * the i-th group, and depths[i] is the depth of its first place: under `tier` to
 * join it to the one before. */
sbm_status sbm_nesting_regraft(const sbm_nesting *nesting, unsigned tier, const sbm_block_id *order,
                               const uint8_t *depths, sbm_nesting *next);

#endif
