/* A two-mode graph has left and right nodes, and every edge joins one of each. No block mixes them.
 *
 * Whatever is numbered has its left side first: the nodes, a partition's blocks, and each tier of a
 * tree. So a side is a range. A one-mode graph has nothing on the left, which makes its one range
 * both a node's own side and the side that it faces. */
#ifndef SBM_BASE_TWO_MODE_H
#define SBM_BASE_TWO_MODE_H

#include <string.h>

#include "base/common.h"

#define SBM_LEFT_PREFIX "left:"
#define SBM_RIGHT_PREFIX "right:"

/* `id` may be NULL, for a number. */
static inline bool sbm_has_prefix(const char *id, size_t length, const char *prefix)
{
    return id && length >= strlen(prefix) && memcmp(id, prefix, strlen(prefix)) == 0;
}

static inline bool sbm_has_side_prefix(const char *id, size_t length)
{
    return sbm_has_prefix(id, length, SBM_LEFT_PREFIX) ||
           sbm_has_prefix(id, length, SBM_RIGHT_PREFIX);
}

/* A count of nodes, blocks or groups. */
typedef struct sbm_sided {
    uint32_t all, left;
} sbm_sided;

typedef struct sbm_side_range {
    uint32_t first, count;
} sbm_side_range;

static inline uint32_t sbm_right_of(sbm_sided items)
{
    return items.all - items.left;
}

static inline sbm_side_range sbm_own_side(sbm_sided items, uint32_t item)
{
    return item < items.left ? (sbm_side_range){0, items.left}
                             : (sbm_side_range){items.left, sbm_right_of(items)};
}

/* Those that `item` may link to. */
static inline sbm_side_range sbm_facing_side(sbm_sided items, uint32_t item)
{
    return sbm_own_side(items, item < items.left ? items.left : 0);
}

/* How many other nodes a node may link to. */
static inline uint32_t sbm_possible_partners(sbm_sided nodes, uint32_t node)
{
    return sbm_facing_side(nodes, node).count - !nodes.left;
}

static inline bool sbm_may_link(uint32_t left, uint32_t item, uint32_t other)
{
    return !left || (item < left) != (other < left);
}

/* The pairs of blocks that may have edges, each block with itself included in one mode. A two-mode
 * graph is undirected. */
static inline double sbm_block_pairs(sbm_sided blocks, bool directed)
{
    const double k = blocks.all;
    if (blocks.left)
        return (double)blocks.left * sbm_right_of(blocks);
    return directed ? k * k : k * (k + 1) / 2;
}

/* The pairs of nodes that may be edges. */
static inline uint64_t sbm_node_pairs(sbm_sided nodes, bool directed)
{
    if (nodes.left)
        return (uint64_t)nodes.left * sbm_right_of(nodes);
    return (uint64_t)nodes.all * (nodes.all - 1) / (directed ? 1 : 2);
}

#endif
