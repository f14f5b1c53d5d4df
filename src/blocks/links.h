/* The edges between the groups of every tier of a tree, as sparse rows.
 *
 * These are hard counts of the visible edges, in the tree's numbering, over ordered pairs: an
 * undirected edge stands in both rows, and twice in the cell of a group with itself. Directed rows
 * are outward. The rows spill to a file, so nothing of size k need be resident. For one thread at a
 * time. */
#ifndef SBM_BLOCKS_LINKS_H
#define SBM_BLOCKS_LINKS_H

#include "blocks/tree.h"

struct sbm_graph;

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

/* Without any row yet. NULL means that the job has failed. */
sbm_link_rows *sbm_links_create(struct sbm_graph *graph, const sbm_tree *tree);

enum { SBM_LINK_PAGE_BYTES = 16384 };

/* Each thread that adds rows has one of these, which starts as zeros. Failures are the job's. */
typedef struct sbm_link_writer {
    uint64_t offset; /* of the page */
    uint32_t used;   /* 0 if there is no page */
    bool within_row;
    sbm_block_id previous;
    uint8_t page[SBM_LINK_PAGE_BYTES];
} sbm_link_writer;

/* Rows come in any order, each through one writer, with rising columns, and then its end. */
void sbm_links_add(sbm_link_rows *links, sbm_link_writer *writer, unsigned tier, sbm_block_id from,
                   const sbm_link *cells, uint32_t count);
void sbm_links_end_row(sbm_link_writer *writer);
/* Makes the writer's rows readable. It may go on afterwards. */
void sbm_links_flush(sbm_link_rows *links, const sbm_link_writer *writer);

/* For a graph that ranks share. Each has added rows of its own, and flushed its writers. This gives
 * every rank the rows of all, and those that follow must then be added by all, with new writers. */
sbm_status sbm_links_share(sbm_link_rows *links, struct sbm_graph *graph);

#endif
