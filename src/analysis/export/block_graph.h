/* One level of a saved fit, as a graph of its blocks. Blocks go by the numbers that users see. */
#ifndef SBM_ANALYSIS_EXPORT_BLOCK_GRAPH_H
#define SBM_ANALYSIS_EXPORT_BLOCK_GRAPH_H

#include "analysis/ancestors.h"
#include "fit/weights/saved.h"

/* Each edge counts once. If the graph is undirected, `from` is at most `to`. */
typedef struct sbm_block_link {
    uint32_t from, to;
    double edges;
    double rate;        /* E/N or E/D, and 0 without edges */
    double mean_weight; /* NaN without edges or weights */
} sbm_block_link;

typedef void sbm_block_link_visitor(void *user, sbm_block_link link);

/* It must not move in memory. */
typedef struct sbm_block_graph {
    sbm_job *job;
    const char *directory;
    sbm_saved_reader saved;
    uint32_t level, blocks;
    sbm_paged members; /* a uint32_t for each block */
    bool expected;     /* the fit has no counts, only rates */

    sbm_saved_weights weights;

    /* These belong to counted.c or expected.c. */
    sbm_paged groups, cells;
    sbm_ancestors ancestors;
} sbm_block_graph;

/* Close the graph even after a failure. */
sbm_status sbm_block_graph_open(sbm_job *job, const char *directory, uint32_t level,
                                sbm_block_graph *graph);
void sbm_block_graph_close(sbm_block_graph *graph);

/* Visits every pair of blocks that has edges, and every block with itself. */
sbm_status sbm_block_graph_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit, void *user);

#endif
