#include "pass/graph.h"

#include "pass/exchange.h"
#include "pass/pass.h"

enum {
    /* A small graph's hottest state fits under the lowest cap. */
    SMALL_NODES = 1 << 19,
    SMALL_EDGES = 3 << 20,
    SCREENED_EDGES = 3 << 16,
    BATCHES = 32,
    MAX_BATCH_NODES = 1 << 18,
    /* Up to here batches are half that, so that their buffers leave the lowest cap room for tables.
     * Beyond, it counts for more that spilled state is read once per batch. */
    FRUGAL_NODES = 1 << 24,
    PIECE_ENTRIES = 1 << 15,
    MAX_BATCH_PIECES = 256,
    LEAST_RUN_PIECES = 4,
    /* About the most that the columns of one fit come to. */
    STATE_BYTES_PER_NODE = 34
};

void sbm_graph_plan(sbm_job *job, const sbm_shape *shape, sbm_graph *graph)
{
    *graph = (sbm_graph){.job = job, .shape = *shape, .sides = shape->directed ? 2 : 1};
    graph->small = shape->nodes <= SMALL_NODES && shape->edges <= SMALL_EDGES;
    graph->screened = shape->edges >= SCREENED_EDGES;
    const uint32_t batch = sbm_divide_up(shape->nodes, graph->small ? 1 : BATCHES);
    const uint32_t most = MAX_BATCH_NODES >> (graph->small + (shape->nodes <= FRUGAL_NODES));
    graph->batch_nodes = SBM_MIN(batch, most);
    graph->batches = sbm_divide_up(shape->nodes, graph->batch_nodes);

    const uint64_t work = (2 * shape->edges + 4 * (uint64_t)shape->nodes) / graph->batches;
    const uint32_t pieces = SBM_MIN(work / PIECE_ENTRIES + 1, MAX_BATCH_PIECES);
    graph->piece_nodes = sbm_divide_up(graph->batch_nodes, pieces);
    graph->batch_pieces = sbm_divide_up(graph->batch_nodes, graph->piece_nodes);
    /* A screen does not see the changes within its run, so that is about an eighth of a batch. */
    graph->run_pieces = LEAST_RUN_PIECES * sbm_divide_up(graph->batch_pieces, 8 * LEAST_RUN_PIECES);

    /* The workers' shards and buffers get at most a fifth of the cap. */
    const size_t affordable = job->runtime.memory / 5 / SBM_FEED_WORKER_BYTES;
    graph->workers = SBM_MIN(SBM_MIN(job->runtime.threads, affordable), graph->batch_pieces);
}

static bool reclaim(void *owner)
{
    sbm_graph *graph = owner;
    return sbm_columns_give_way(graph, true) ||
           (!graph->in_pass && graph->feed &&
            sbm_feed_rest(graph->feed, SBM_MAX(graph->readers, 1)));
}

size_t sbm_graph_cache_bytes(const sbm_graph *graph)
{
    const size_t all =
        sbm_graph_rows_bytes(graph->shape.nodes, 2 * graph->shape.edges, graph->weighting);
    const size_t mine = graph->ranks ? all / graph->ranks->count * 9 / 8 : all;
    return mine + mine / 32 + 64 * SBM_KIB;
}

/* The cache gets what the columns and the k×k tables are not likely to need. */
static void start_cache(sbm_graph *graph)
{
    const size_t left = sbm_budget_left(graph->job);
    const size_t kept = (size_t)graph->shape.nodes * STATE_BYTES_PER_NODE + left / 8 + 8 * SBM_MIB;
    if (left > kept)
        sbm_feed_start_cache(graph->feed, SBM_MIN(left - kept, sbm_graph_cache_bytes(graph)));
}

sbm_status sbm_graph_open(sbm_job *job, sbm_store *store, const sbm_ranks *ranks, sbm_graph *graph)
{
    sbm_graph_plan(job, sbm_store_shape(store), graph);
    graph->store = store;
    graph->among_ranks = ranks && ranks->count > 1;
    /* A small graph's passes are sequential, so each rank makes them alone. */
    graph->ranks = graph->among_ranks && !graph->small ? ranks : NULL;
    if (graph->among_ranks && graph->small)
        sbm_note(job, "this graph is too small to share, so each rank fits it alone");
    graph->pool = sbm_pool_create(job, graph->workers);
    if (graph->pool)
        graph->feed =
            sbm_feed_from_store(job, store, graph->batches * graph->batch_pieces, graph->workers);
    if (!graph->feed)
        return sbm_job_status(job);
    job->reclaim = reclaim;
    job->reclaim_owner = graph;
    start_cache(graph);
    return sbm_column_open(graph, sizeof(sbm_degrees), &graph->degrees);
}

sbm_status sbm_graph_open_rows(const sbm_graph *whole, const sbm_graph_rows *rows, sbm_graph *graph)
{
    sbm_shape shape = {
        .nodes = rows->row_count, .edges = rows->id_count / 2, .directed = whole->shape.directed};
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++)
        shape.max_degree = SBM_MAX(shape.max_degree, row->length[0] + row->length[1]);
    sbm_graph_plan(whole->job, &shape, graph);
    graph->weighting = whole->weighting;
    graph->stops_in_passes = whole->stops_in_passes;
    graph->pool = whole->pool;
    graph->workers = SBM_MIN(graph->workers, whole->workers);
    graph->feed = sbm_feed_from_rows(whole->job, rows, graph->piece_nodes);
    if (!graph->feed)
        return SBM_ERROR_MEMORY;
    return sbm_column_open(graph, sizeof(sbm_degrees), &graph->degrees);
}

void sbm_graph_mark(sbm_graph *graph, struct sbm_weighting *weighting, sbm_marker marker)
{
    graph->weighting = weighting;
    sbm_feed_mark(graph->feed, marker);
    start_cache(graph);
}

void sbm_graph_end_passes(sbm_graph *graph)
{
    sbm_feed_close(graph->feed);
    if (graph->store)
        sbm_pool_destroy(graph->pool);
    graph->feed = NULL;
    graph->pool = NULL;
}

void sbm_graph_close(sbm_graph *graph)
{
    if (!graph->job)
        return;
    if (graph->job->reclaim_owner == graph)
        graph->job->reclaim = NULL;
    sbm_column_close(&graph->degrees);
    sbm_graph_end_passes(graph);
    graph->job = NULL;
}

size_t sbm_graph_make_room(sbm_graph *graph, size_t bytes)
{
    if (sbm_budget_left(graph->job) < bytes)
        sbm_feed_rest(graph->feed, 0);
    return graph->store ? sbm_columns_room(graph) : sbm_budget_left(graph->job);
}

void sbm_graph_hold_stops(sbm_graph *graph)
{
    if (graph->among_ranks && graph->holds++ == 0) {
        graph->held_stop = graph->job->runtime.should_stop;
        graph->job->runtime.should_stop = NULL;
    }
}

void sbm_graph_release_stops(sbm_graph *graph)
{
    if (graph->among_ranks && --graph->holds == 0)
        graph->job->runtime.should_stop = graph->held_stop;
}

static void add_lengths(void *context, const sbm_chunk *chunk)
{
    (void)context;
    sbm_degrees *degrees = chunk->own[0];
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        degrees[row->node - chunk->first][0] += row->length[0];
        degrees[row->node - chunk->first][1] += row->length[1];
    }
}

sbm_status sbm_graph_survey(sbm_graph *graph)
{
    sbm_pass pass = {.visit = add_lengths, .columns = {{&graph->degrees, SBM_WRITE}}};
    return sbm_pass_run(graph, &pass);
}

void sbm_graph_begin_stage(sbm_graph *graph, const char *stage, uint32_t passes)
{
    graph->stage = stage;
    graph->stage_start = graph->passes;
    graph->stage_passes = passes;
}

void sbm_graph_report(const sbm_graph *graph, uint64_t done, uint64_t total)
{
    const uint64_t passes = graph->passes - graph->stage_start;
    if (passes < graph->stage_passes)
        sbm_progress(graph->job, graph->stage, passes * total + done, graph->stage_passes * total);
    else
        sbm_progress_count(graph->job, graph->stage, passes, "passes over the graph");
}
