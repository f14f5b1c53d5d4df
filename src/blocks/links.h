/* The edges between the groups of every tier of a tree, as sparse rows.
 *
 * These are hard counts of the visible edges, in the tree's numbering, over ordered pairs: an
 * undirected edge stands in both rows, and twice in the cell of a group with itself. Directed rows
 * are outward. The rows spill to a file, so nothing of size k need be resident. For one thread at a
 * time. */
#ifndef SBM_BLOCKS_LINKS_H
#define SBM_BLOCKS_LINKS_H

#include "blocks/tree.h"

typedef struct sbm_link_rows sbm_link_rows;

typedef struct sbm_link {
    sbm_block_id to;
    uint64_t edges;
} sbm_link;

/* Some of a row's cells. A long row comes in several calls, and an empty one in none. Columns rise
 * throughout. */
typedef sbm_status sbm_link_visitor(void *user, sbm_block_id from, const sbm_link *cells,
                                    uint32_t count);

/* Rows [first, first + count) of a tier from 1 to the tree's height, in order. Any single row is
 * cheap. */
sbm_status sbm_links_visit(sbm_link_rows *links, unsigned tier, sbm_block_id first, uint32_t count,
                           sbm_link_visitor *visit, void *user);

/* Takes NULL. */
void sbm_links_close(sbm_link_rows *links);

#endif
