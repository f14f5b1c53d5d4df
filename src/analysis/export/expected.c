/* A file of version 1 has no edges, only the rates and the memberships τ. But a rate is the ratio
 * of the edges to the pairs under those memberships, so the edges between blocks u and v come back
 * as
 *
 *     Σ_ij A_ij τ_iu τ_jv = rate_uv Σ_i≠j τ_iu w_i τ_jv w_j
 *
 * where a node's weight w is 1 or its degree. If every membership is certain, that is the count. */
#include "analysis/export/sources.h"
#include "base/budget.h"
#include "fit/cells.h"

typedef struct finest_block {
    sbm_group_weights weights; /* under τ */
    uint32_t ancestor;
} finest_block;

/* One for each ordered pair of finest blocks. */
typedef struct cell {
    double rate;
    double own; /* off the diagonal, Σ τ_iu τ_iv w_i w_i: the pairs of a node with itself */
} cell;

typedef struct link_sum {
    double edges, pairs;
} link_sum;

static finest_block block_at(sbm_block_graph *graph, uint32_t block)
{
    return *(const finest_block *)sbm_paged_get(&graph->groups, block);
}

static sbm_status find_ancestors(sbm_block_graph *graph)
{
    for (uint32_t block = 0; block < graph->saved.header.blocks; block++) {
        uint32_t ancestor = block;
        SBM_TRY(sbm_ancestors_lift(&graph->ancestors, &ancestor));
        ((finest_block *)sbm_paged_edit(&graph->groups, block))->ancestor = ancestor;
        graph->blocks = SBM_MAX(graph->blocks, ancestor + 1);
    }
    return SBM_OK;
}

static sbm_status read_rates(sbm_block_graph *graph)
{
    const size_t k = graph->saved.header.blocks;
    double *row = sbm_alloc(graph->job, k, sizeof *row, "a row of rates");
    for (size_t from = 0; row && from < k && sbm_saved_read_row(&graph->saved, row) == SBM_OK;
         from++)
        for (size_t to = 0; to < k; to++)
            ((cell *)sbm_paged_edit(&graph->cells, from * k + to))->rate = row[to];
    sbm_free(graph->job, row);
    return sbm_job_status(graph->job);
}

static void add_node(sbm_block_graph *graph, const sbm_saved_node *node)
{
    const sbm_saved_header *header = &graph->saved.header;
    const sbm_group_totals alone = {.members = 1,
                                    .degrees = {node->degrees[0], node->degrees[1]},
                                    .degree_products = (uint64_t)node->degrees[0] *
                                                       node->degrees[header->directed]};
    const sbm_group_weights weights =
        sbm_weights_of(&alone, header->degree_corrected, header->directed);
    const sbm_share *end = node->shares + node->share_count;
    ++*(uint32_t *)sbm_paged_edit(&graph->members, block_at(graph, node->shares[0].block).ancestor);
    for (const sbm_share *u = node->shares; u < end; u++) {
        const double share = (double)u->weight / SBM_ONE;
        finest_block *block = sbm_paged_edit(&graph->groups, u->block);
        block->weights.out += share * weights.out;
        block->weights.in += share * weights.in;
        block->weights.own += share * share * weights.own;
        for (const sbm_share *v = node->shares; v < end; v++)
            if (v != u)
                ((cell *)sbm_paged_edit(&graph->cells,
                                        (size_t)u->block * header->blocks + v->block))
                    ->own += share * v->weight / SBM_ONE * weights.own;
    }
}

sbm_status sbm_expected_links_open(sbm_block_graph *graph, const char *directory)
{
    sbm_job *job = graph->job;
    const uint64_t k = graph->saved.header.blocks;
    SBM_TRY(sbm_ancestors_open(job, directory, graph->level, &graph->ancestors));
    const size_t room = sbm_budget_left(job);
    SBM_TRY(sbm_paged_open(job, k, sizeof(finest_block), room / 8, "the table of blocks",
                           &graph->groups));
    SBM_TRY(find_ancestors(graph));
    SBM_TRY(sbm_paged_open(job, graph->blocks, sizeof(uint32_t), room / 8, "the table of blocks",
                           &graph->members));
    SBM_TRY(sbm_paged_open(job, k * k, sizeof(cell), room / 2, "the k×k tables", &graph->cells));
    SBM_TRY(read_rates(graph));
    sbm_saved_rewind(&graph->saved);
    for (uint32_t left = graph->saved.header.nodes; left > 0; left--) {
        sbm_saved_node node;
        SBM_TRY(sbm_saved_read_node(&graph->saved, &node));
        add_node(graph, &node);
    }
    return sbm_job_status(job);
}

/* Adds a finest block's row to the sums for its ancestor, over ordered pairs. */
static void add_row(sbm_block_graph *graph, uint32_t u, link_sum *sums)
{
    const size_t k = graph->saved.header.blocks;
    const finest_block from = block_at(graph, u);
    for (uint32_t v = 0; v < k; v++) {
        const finest_block to = block_at(graph, v);
        const cell *between = sbm_paged_get(&graph->cells, u * k + v);
        const double pairs = sbm_weighted_pairs(&from.weights, &to.weights, u == v) - between->own;
        sums[to.ancestor].pairs += pairs;
        sums[to.ancestor].edges += between->rate * pairs;
    }
}

sbm_status sbm_expected_links_visit(sbm_block_graph *graph, sbm_block_link_visitor *visit,
                                    void *user)
{
    const bool directed = graph->saved.header.directed;
    link_sum *sums = sbm_alloc(graph->job, graph->blocks, sizeof *sums, "a row of links");
    for (uint32_t from = 0; sums && from < graph->blocks && sbm_job_poll(graph->job) == SBM_OK;
         from++) {
        memset(sums, 0, graph->blocks * sizeof *sums);
        for (uint32_t block = 0; block < graph->saved.header.blocks; block++)
            if (block_at(graph, block).ancestor == from)
                add_row(graph, block, sums);
        for (uint32_t to = directed ? 0 : from; to < graph->blocks; to++) {
            const link_sum sum = sums[to];
            const double times_counted = to == from && !directed ? 2 : 1;
            if (sum.edges > 0)
                visit(user, (sbm_block_link){from, to, sum.edges / times_counted,
                                             sum.edges / sum.pairs, NAN});
            else if (to == from)
                visit(user, (sbm_block_link){from, to, 0, 0, NAN});
        }
    }
    sbm_free(graph->job, sums);
    return sbm_job_status(graph->job);
}
