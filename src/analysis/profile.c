/* What each block is like: its members' degrees and certainty, its hubs and its partners. */
#include <math.h>

#include "analysis/finished_fit.h"
#include "analysis/node_range.h"
#include "base/budget.h"

typedef struct block_totals {
    uint64_t degrees[2], weight;
    double links[2];
    sbm_ranked partners[2][SBM_PARTNERS];
} block_totals;

static sbm_status add_nodes(sbm_finished_fit *fit, block_totals *totals, sbm_node_range *range)
{
    for (uint32_t node = 0; node < range->nodes; node++) {
        if (!sbm_node_range_holds(range, node))
            SBM_TRY(sbm_node_range_load(range, node));
        const sbm_fitted_node fitted = sbm_node_range_get(range, node);
        const sbm_slot likeliest = fitted.slots[0];
        block_totals *block = &totals[likeliest.block];
        block->degrees[0] += fitted.degrees[0];
        block->degrees[1] += fitted.degrees[1];
        block->weight += likeliest.weight;
        fit->certainty_bins[(likeliest.weight * SBM_CERTAINTY_BINS - 1) / SBM_ONE]++;
        /* One more than the degree, so that a node without edges has a place too. */
        sbm_rank(fit->hubs[likeliest.block], SBM_HUBS, 1.0 + fitted.degrees[0] + fitted.degrees[1],
                 node);
    }
    return SBM_OK;
}

static void add_link(block_totals *totals, int direction, uint32_t block, uint32_t other,
                     double edges)
{
    totals[block].links[direction] += edges;
    if (other != block)
        sbm_rank(totals[block].partners[direction], SBM_PARTNERS, edges, other);
}

static void add_links(const sbm_fit_result *result, bool directed, block_totals *totals)
{
    const double *edges = result->edges;
    for (uint32_t from = 0; from < result->blocks; from++)
        for (uint32_t to = 0; to < result->blocks; to++, edges++) {
            add_link(totals, 0, from, to, *edges);
            if (directed)
                add_link(totals, 1, to, from, *edges);
        }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static sbm_block_summary summarise(const block_totals *totals, uint32_t members, double ends_inside)
{
    sbm_block_summary block = {
        .members = members,
        .certainty = ratio((double)totals->weight / SBM_ONE, members),
        .inside = ratio(ends_inside, totals->links[0] + totals->links[1]),
    };
    for (int direction = 0; direction < 2; direction++) {
        block.mean_degree[direction] = ratio((double)totals->degrees[direction], members);
        const sbm_ranked *partners = totals->partners[direction];
        for (int place = 0; place < SBM_PARTNERS && partners[place].weight > 0; place++)
            block.partners[direction][place] = (sbm_partner){
                partners[place].item, partners[place].weight / totals->links[direction]};
    }
    return block;
}

sbm_status sbm_profile_blocks(sbm_finished_fit *fit)
{
    sbm_job *job = fit->job;
    const sbm_fit_result *result = fit->result;
    const sbm_shape *shape = sbm_store_shape(fit->store);
    const char *what = "the table of blocks";
    fit->blocks = sbm_alloc(job, result->blocks, sizeof *fit->blocks, what);
    fit->hubs = sbm_alloc(job, result->blocks, sizeof *fit->hubs, what);
    block_totals *totals = sbm_alloc(job, result->blocks, sizeof *totals, what);
    sbm_node_range range;
    (void)sbm_node_range_create(job, result, shape->nodes, SBM_STREAMED_NODES, &range);

    if (sbm_job_status(job) == SBM_OK && add_nodes(fit, totals, &range) == SBM_OK) {
        add_links(result, shape->directed, totals);
        uint64_t weight = 0;
        for (size_t block = 0; block < result->blocks; block++) {
            const double inside = result->edges[block * result->blocks + block];
            fit->blocks[block] = summarise(&totals[block], result->members[block],
                                           shape->directed ? 2 * inside : inside);
            weight += totals[block].weight;
        }
        fit->certainty = (double)weight / SBM_ONE / shape->nodes;
    }
    sbm_free(job, totals);
    sbm_free(job, range.degrees);
    return sbm_job_status(job);
}
