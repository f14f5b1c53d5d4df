/* The sequence of a soft count, and the cells that the work sets could not finish. */
#include "estimate/soft_figures.h"

#include "base/paged.h"
#include "estimate/soft_count.h"
#include "pass/exchange.h"

enum { MOST_BLOCKS = INT32_MAX }; /* that sbm_piece_key can name */

/* The cells ask for their columns in no order, so the blocks' weights come into memory, on each of
 * the graph's sides. They have half of what the window of shares has left. */
static sbm_status read_weights(const sbm_soft_count *count, sbm_paged *weights)
{
    sbm_job *job = count->deal->graph->job;
    const uint32_t blocks = count->totals.blocks;
    SBM_TRY(sbm_paged_open(job, blocks, count->totals.sides * sizeof(int64_t),
                           job->runtime.memory / 8, "the table of blocks", weights));
    char buffer[16 * SBM_KIB];
    sbm_range_reader reader =
        sbm_spool_range(&count->blocks, 0, blocks * sizeof(sbm_soft_block), buffer, sizeof buffer);
    for (sbm_block_id number = 0; number < blocks; number++) {
        sbm_soft_block block;
        SBM_TRY(sbm_range_copy(&reader, &block, sizeof block));
        memcpy(sbm_paged_edit(weights, number), block.weight, weights->width);
    }
    return sbm_job_status(job);
}

static int64_t weight_of(sbm_paged *weights, sbm_block_id block, unsigned side)
{
    return ((const int64_t *)sbm_paged_get(weights, block))[side];
}

static void put_cell(const sbm_soft_totals *totals, sbm_soft_figures *figures, size_t u, size_t v,
                     sbm_rate rate)
{
    if (!sbm_may_link(totals->left_blocks, u, v))
        rate = (sbm_rate){0, 0, NAN};
    const size_t cell = u * totals->blocks + v;
    const size_t mirror = totals->sides == 2 ? cell : v * totals->blocks + u;
    figures->pairs[cell] = figures->pairs[mirror] = rate.pairs;
    figures->connectivity[cell] = figures->connectivity[mirror] = rate.rate;
}

/* Every cell starts as one without edges or a self term. */
static sbm_status start_tables(const sbm_soft_count *count, sbm_soft_figures *figures)
{
    const size_t k = count->totals.blocks;
    sbm_soft_block blocks[SBM_DENSE_FIGURE_BLOCKS];
    SBM_TRY(sbm_spool_read(&count->blocks, 0, blocks, k * sizeof *blocks));
    figures->pairs = sbm_alloc(figures->job, 2 * k * k, sizeof(double), "the k×k tables");
    if (!figures->pairs)
        return SBM_ERROR_MEMORY;
    figures->connectivity = figures->pairs + k * k;
    for (size_t u = 0; u < k; u++)
        for (size_t v = count->totals.sides == 2 ? 0 : u; v < k; v++)
            put_cell(&count->totals, figures, u, v,
                     sbm_soft_rate(&count->totals, 0, blocks[u].weight[0], blocks[v].weight[1], 0));
    return SBM_OK;
}

static sbm_status finish_pieces(sbm_soft_count *count, sbm_paged *weights,
                                sbm_soft_figures *figures)
{
    uint64_t key = 0;
    __uint128_t sum = 0;
    for (bool more = sbm_keyed_sums_next(&count->pieces, &key, &sum); more;) {
        const sbm_block_id u = key >> 33, v = key >> 2 & MOST_BLOCKS;
        __uint128_t pieces[4] = {0};
        for (const uint64_t cell = key >> 2; more && key >> 2 == cell;
             more = sbm_keyed_sums_next(&count->pieces, &key, &sum))
            pieces[key & 3] = sum;
        const int64_t out = weight_of(weights, u, 0);
        const int64_t in = weight_of(weights, v, count->totals.sides - 1);
        const __int128_t self =
            (__int128_t)(pieces[SBM_PIECE_SELF_LOW] + (pieces[SBM_PIECE_SELF_HIGH] << 64));
        const sbm_rate rate =
            sbm_soft_rate(&count->totals, (double)pieces[SBM_PIECE_EDGES], out, in, self);
        count->bound += sbm_soft_cell_bound(&count->totals, rate, u == v);
        if (count->dense)
            put_cell(&count->totals, figures, u, v, rate);
    }
    return sbm_job_status(figures->job);
}

static sbm_status count_all(sbm_soft_count *count, sbm_column *shares, sbm_soft_figures *figures)
{
    sbm_graph *graph = count->deal->graph;
    if (count->totals.blocks > MOST_BLOCKS)
        return sbm_fail(graph->job, SBM_ERROR_USAGE,
                        "there are too many blocks to count; use --flat");
    (void)sbm_graph_make_room(graph, SBM_MIN_MEMORY);
    SBM_TRY(sbm_soft_count_blocks(count, shares));
    SBM_TRY(sbm_keyed_sums_open(graph->job, graph->shape.edges, &count->pieces));
    if (!sbm_ranks_first(graph->ranks))
        count->bound = 0;
    SBM_TRY(sbm_soft_count_rows(count));
    if (graph->ranks) {
        sbm_exchange_exact_sums(graph, &count->bound, 1);
        SBM_TRY(sbm_keyed_sums_share(&count->pieces, graph));
    }
    if (count->dense)
        SBM_TRY(start_tables(count, figures));
    sbm_paged weights;
    if (read_weights(count, &weights) == SBM_OK)
        (void)finish_pieces(count, &weights, figures);
    sbm_paged_close(&weights);
    SBM_TRY(sbm_job_status(graph->job));
    figures->lower_bound = sbm_from_exact(count->bound);
    figures->entropy = count->totals.entropy;
    figures->icl = figures->lower_bound - figures->entropy - sbm_parameter_penalty(&count->totals);
    return SBM_OK;
}

sbm_status sbm_soft_figures_count(sbm_deal *deal, sbm_column *shares, sbm_model_kind model,
                                  double visible, sbm_soft_figures *figures)
{
    sbm_graph *graph = deal->graph;
    const sbm_sided blocks = sbm_nesting_tier(deal->nesting, 1);
    sbm_soft_count count = {.deal = deal,
                            .totals = {.model = sbm_model_of(graph->job, model),
                                       .nodes = graph->shape.nodes,
                                       .sides = graph->sides,
                                       .visible = visible,
                                       .left_nodes = graph->shape.left_nodes,
                                       .blocks = blocks.all,
                                       .left_blocks = blocks.left},
                            .dense = blocks.all <= SBM_DENSE_FIGURE_BLOCKS};
    *figures = (sbm_soft_figures){.job = graph->job};
    sbm_graph_hold_stops(graph);
    const sbm_status status = count_all(&count, shares, figures);
    sbm_graph_release_stops(graph);
    sbm_keyed_sums_close(&count.pieces);
    sbm_spool_close(&count.nodes);
    sbm_spool_close(&count.blocks);
    if (status != SBM_OK)
        sbm_soft_figures_close(figures);
    return status;
}

void sbm_soft_figures_close(sbm_soft_figures *figures)
{
    if (!figures->job)
        return;
    sbm_free(figures->job, figures->pairs);
    *figures = (sbm_soft_figures){0};
}
