/* The totals of a hard partition: all that its description length depends on. */
#ifndef SBM_BLOCKS_PARTITION_H
#define SBM_BLOCKS_PARTITION_H

#include "base/two_mode.h"
#include "blocks/degree_classes.h"
#include "blocks/matrix.h"
#include "sbm/fit.h"

/* The search overshoots before it merges. */
#define SBM_MAX_SEARCH_BLOCKS (2 * SBM_MAX_BLOCKS)

typedef struct sbm_partition {
    sbm_job *job;
    const struct sbm_counting *counting;
    const sbm_degree_classes *classes;
    uint32_t nodes, left_nodes;
    uint64_t edges;
    unsigned sides;
    const struct sbm_model *model; /* whose terms `cost` holds */

    uint32_t blocks, left_blocks, stride;
    uint32_t occupied; /* blocks that are not empty */
    uint32_t room;     /* the stride that the arrays could hold */
    int64_t *size;     /* n_r */
    int64_t *ends[2];  /* e_r, out and in */
    sbm_matrix links;  /* e_rs over ordered pairs: an undirected edge within r counts twice */
    /* With a weighting, the sums of each power of the marks, as the links have the edges. Their
     * words follow those of the links. */
    const struct sbm_weighting *weighting;
    unsigned powers;
    sbm_matrix marks[2];
    uint64_t cells;      /* the pairs of blocks that have edges, as of when `cost` is */
    int64_t mark_total;  /* likewise, of the first power */
    uint32_t *by_degree; /* η, a row of blocks per tabled degree class */
    double *cost;        /* each block's own terms, as of sbm_price_blocks or a change since */
} sbm_partition;

/* A node, as far as the totals are concerned. */
typedef struct sbm_node {
    uint32_t degree[2];
    uint32_t class[2];
} sbm_node;

static inline sbm_node sbm_describe_node(const sbm_partition *partition, const uint32_t degree[2])
{
    sbm_node node = {{degree[0], degree[1]}, {sbm_class_of(partition->classes, 0, degree[0]), 0}};
    if (partition->sides == 2)
        node.class[1] = sbm_class_of(partition->classes, 1, degree[1]);
    return node;
}

static inline int64_t sbm_partition_links(const sbm_partition *partition, sbm_block_id from,
                                          sbm_block_id to)
{
    return sbm_matrix_at(partition->links, from, to);
}

/* The edges from r to t, or for side 1 from t to r. */
static inline int64_t sbm_side_links(const sbm_partition *partition, unsigned side, sbm_block_id r,
                                     sbm_block_id t)
{
    return side ? sbm_partition_links(partition, t, r) : sbm_partition_links(partition, r, t);
}

/* η of one tabled degree class, by block. */
static inline const uint32_t *sbm_class_counts(const sbm_partition *partition, size_t class)
{
    return partition->by_degree + class * partition->stride;
}

/* Adds nodes of one degree class to a block, or takes them out. A directed node has a class on each
 * side, and needs a call for each. The edges are counted apart. */
static inline void sbm_partition_place(sbm_partition *partition, uint32_t class, sbm_block_id block,
                                       int64_t nodes)
{
    const sbm_degree_class kind = partition->classes->list[class];
    partition->ends[kind.side][block] += nodes * kind.degree;
    if (class < partition->classes->tabled)
        partition->by_degree[(size_t) class * partition->stride + block] += nodes;
    if (kind.side == 0) {
        partition->occupied -= partition->size[block] > 0;
        partition->size[block] += nodes;
        partition->occupied += partition->size[block] > 0;
    }
}

/* The blocks that are not empty. */
sbm_sided sbm_partition_occupied(const sbm_partition *partition);

size_t sbm_partition_bytes(uint32_t blocks, uint32_t tabled_classes, unsigned powers);

/* Of the links and the marks, which a pass sums into. */
static inline size_t sbm_partition_words(const sbm_partition *partition)
{
    return (1 + partition->powers) * sbm_matrix_words(partition->links);
}

/* The matrix of one power in such sums. */
SBM_INLINE sbm_matrix sbm_marks_in(sbm_matrix links, int64_t *sums, unsigned power)
{
    return sbm_matrix_like(links, sums + (1 + power) * sbm_matrix_words(links));
}

/* Gives it `blocks` empty blocks. */
sbm_status sbm_partition_reset(sbm_partition *partition, uint32_t blocks);
void sbm_partition_release(sbm_partition *partition);

/* Moves all of `from` into `to`. */
void sbm_partition_join(sbm_partition *partition, sbm_block_id to, sbm_block_id from);

/* Drops the empty blocks, and gives each other one's new number in `renumbered`. */
void sbm_partition_compact(sbm_partition *partition, sbm_label *renumbered);

#endif
