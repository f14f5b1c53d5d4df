/* A graph that passes can run over, with the per-node state that lives beside it.
 *
 * The nodes are cut into batches, and each batch into pieces. Results may depend on these, which
 * follow from the graph alone; they never depend on who runs which piece. */
#ifndef SBM_PASS_GRAPH_H
#define SBM_PASS_GRAPH_H

#include "base/pool.h"
#include "graph/feed.h"
#include "pass/column.h"
#include "sbm/fit.h"

typedef uint32_t sbm_degrees[2]; /* out and in; the degree and 0 if undirected */

typedef struct sbm_graph {
    sbm_job *job;
    sbm_shape shape;
    unsigned sides; /* lists per node: 2 if directed */
    /* Small enough for each node to see every change before it, one at a time. That is true
     * coordinate ascent, and finds better partitions than batches do. */
    bool small;
    /* Large enough that work in order is worth screening (pass.h), though what passes the screen is
     * then looked at twice. */
    bool screened;
    sbm_column degrees;
    /* If this is set, the rows have marks. */
    struct sbm_weighting *weighting;

    sbm_store *store;
    sbm_feed *feed;
    uint32_t batch_nodes, batches;
    uint32_t piece_nodes, batch_pieces;
    uint32_t run_pieces; /* that are screened together */
    sbm_pool *pool;
    unsigned workers;
    unsigned readers;       /* the workers whose cursors the current pass needs */
    const sbm_ranks *ranks; /* NULL unless several share the passes */
    bool among_ranks;       /* other ranks fit the same graph, whether they share it or not */
    unsigned holds;
    bool (*held_stop)(void *user);

    sbm_column *columns;
    bool in_pass;
    bool stops_in_passes; /* no checkpoint or other rank needs a pass to end */
    uint64_t writes;      /* passes and sweeps that have begun to write to a column */

    const char *stage; /* for progress; NULL reports none */
    uint32_t stage_start, stage_passes;
    uint32_t passes;
    uint64_t bytes_exchanged;
} sbm_graph;

/* The work of a pass, for choices of how much to try: an edge with a weight is as dear to price as
 * several without. */
static inline uint64_t sbm_graph_work(const sbm_graph *graph)
{
    enum { WEIGHTED_WORK = 8 };
    return graph->shape.edges * (graph->weighting ? WEIGHTED_WORK : 1);
}

/* Fills in the sizes that follow from the shape, and acquires nothing. */
void sbm_graph_plan(sbm_job *job, const sbm_shape *shape, sbm_graph *graph);

/* The graph must not move in memory, and may be closed even if it failed to open. Until it is
 * closed, it gives memory back to the job's other allocations. */
sbm_status sbm_graph_open(sbm_job *job, sbm_store *store, const sbm_ranks *ranks, sbm_graph *graph);
/* A part of `whole` that is one batch, and borrows its threads. The rows stay the caller's. Its
 * columns never spill, and it is never sampled. */
sbm_status sbm_graph_open_rows(const sbm_graph *whole, const sbm_graph_rows *rows,
                               sbm_graph *graph);
/* Gives a store's rows marks, or other ones. */
void sbm_graph_mark(sbm_graph *graph, struct sbm_weighting *weighting, sbm_marker marker);
/* Frees the threads, the cursors and the cache. The columns stay. */
void sbm_graph_end_passes(sbm_graph *graph);
void sbm_graph_close(sbm_graph *graph);

/* For work that reads no lists from the store. If `bytes` are not free, closes the cursors until
 * the next pass. Returns what allocations could then have, with all that would give way to them. */
size_t sbm_graph_make_room(sbm_graph *graph, size_t bytes);

/* Ranks must stop together, so between these two calls, which nest, a rank that is not alone
 * ignores a request to stop. */
void sbm_graph_hold_stops(sbm_graph *graph);
void sbm_graph_release_stops(sbm_graph *graph);

/* The first pass, which fills in `degrees`. */
sbm_status sbm_graph_survey(sbm_graph *graph);

/* The memory that a cache of this rank's lists would take. */
size_t sbm_graph_cache_bytes(const sbm_graph *graph);

/* Names the passes that follow, and says about how many they will be. */
void sbm_graph_begin_stage(sbm_graph *graph, const char *stage, uint32_t passes);
/* Tells how far the current pass is. A stage that has run over its forecast only counts passes. */
void sbm_graph_report(const sbm_graph *graph, uint64_t done, uint64_t total);

#endif
