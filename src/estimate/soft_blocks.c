/* The sweeps of a soft count: each node's shares go to its work set, and are summed by block. */
#include "estimate/soft_count.h"

#include "base/trays.h"
#include "pass/pass.h"

enum { RECORD_WORDS = sizeof(sbm_placed_shares) / sizeof(uint32_t), PLACES = 0, SHARES = 1 };

static const char what[] = "the blocks' sizes";

typedef struct sweeper {
    sbm_soft_count *count;
    sbm_pass sweep;
    sbm_trays trays;
    uint32_t *filed; /* nodes per set */
    sbm_block_id first;
    uint32_t window;
    sbm_soft_block *blocks; /* [first, first + window) */
} sweeper;

static sbm_placed_shares shares_of(const sbm_deal *deal, const sbm_chunk *chunk, uint32_t i)
{
    sbm_placed_shares node = {.place = ((const uint32_t *)chunk->own[PLACES])[i]};
    const sbm_share *shares = chunk->own[SHARES];
    for (unsigned slot = 0; shares && slot < SBM_NESTED_SLOTS; slot++) {
        node.shares.block[slot] = shares[i * SBM_NESTED_SLOTS + slot].block;
        node.shares.weight[slot] = shares[i * SBM_NESTED_SLOTS + slot].weight;
    }
    if (!shares)
        node.shares =
            (sbm_packed_shares){{sbm_tree_parent(&deal->nesting->tree, 0, node.place)}, {SBM_ONE}};
    return node;
}

static double x_log_x(double x)
{
    return x > 0 && x != 1 ? x * log(x) : 0;
}

/* Σ_edges ln d_i d_j has each degree as many times as it says. */
static void file_nodes(void *context, const sbm_chunk *chunk)
{
    sweeper *sums = context;
    const sbm_deal *deal = sums->count->deal;
    sbm_soft_totals *totals = &sums->count->totals;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const sbm_placed_shares node = shares_of(deal, chunk, i);
        const uint32_t set = sbm_deal_set_of(deal, node.place);
        const uint64_t at = (uint64_t)deal->sets[set].first + sums->filed[set]++;
        memcpy(sbm_trays_room(&sums->trays, set, at * RECORD_WORDS, &(uint32_t){RECORD_WORDS}),
               &node, sizeof node);
        for (unsigned slot = 0; slot < SBM_NESTED_SLOTS; slot++)
            totals->entropy -= x_log_x((double)node.shares.weight[slot] / SBM_ONE);
        if (totals->model->degree_corrected)
            totals->degree_term += x_log_x(chunk->degrees[i][0]) + x_log_x(chunk->degrees[i][1]);
    }
}

static bool strays(const sbm_deal *deal, uint32_t place, sbm_block_id block)
{
    const uint32_t set = sbm_deal_set_of(deal, place);
    return block < sbm_deal_first_block(deal, set) || block >= sbm_deal_first_block(deal, set + 1);
}

static void add_shares(void *context, const sbm_chunk *chunk)
{
    const sweeper *sums = context;
    const sbm_deal *deal = sums->count->deal;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const sbm_placed_shares node = shares_of(deal, chunk, i);
        for (unsigned slot = 0; slot < SBM_NESTED_SLOTS && node.shares.weight[slot]; slot++) {
            if (node.shares.block[slot] - sums->first >= sums->window)
                continue;
            sbm_soft_block *block = &sums->blocks[node.shares.block[slot] - sums->first];
            block->size += node.shares.weight[slot];
            block->strays += strays(deal, node.place, node.shares.block[slot]);
            for (unsigned side = 0; side < 2; side++)
                block->weight[side] +=
                    node.shares.weight[slot] *
                    (int64_t)sbm_soft_weight(&sums->count->totals, chunk->degrees[i], side);
        }
    }
}

static sbm_status file_all(sweeper *sums)
{
    sbm_soft_count *count = sums->count;
    sbm_graph *graph = count->deal->graph;
    SBM_TRY(
        sbm_spool_open(graph->job, graph->shape.nodes * sizeof(sbm_placed_shares), &count->nodes));
    SBM_TRY(sbm_trays_open(&count->nodes, count->deal->count, &sums->trays));
    sums->filed = sbm_alloc(graph->job, count->deal->count, sizeof *sums->filed, what);
    if (!sums->filed)
        return SBM_ERROR_MEMORY;
    sums->sweep.visit = file_nodes;
    SBM_TRY(sbm_sweep_run(graph, &sums->sweep));
    count->bound += sbm_to_exact(count->totals.entropy + count->totals.degree_term);
    return sbm_trays_flush(&sums->trays);
}

/* The bound has n Σ π ln π. */
static sbm_status sum_by_block(sweeper *sums)
{
    sbm_soft_count *count = sums->count;
    sbm_graph *graph = count->deal->graph;
    const uint32_t blocks = count->totals.blocks;
    const size_t width = sizeof(sbm_soft_block);
    const uint32_t room = SBM_MIN(blocks, graph->job->runtime.memory / 6 / width);
    SBM_TRY(sbm_spool_open(graph->job, blocks * width, &count->blocks));
    sums->blocks = sbm_alloc(graph->job, room, width, what);
    if (!sums->blocks)
        return SBM_ERROR_MEMORY;
    sums->sweep.visit = add_shares;
    for (; sums->first < blocks; sums->first += sums->window) {
        sums->window = SBM_MIN(room, blocks - sums->first);
        memset(sums->blocks, 0, sums->window * width);
        SBM_TRY(sbm_sweep_run(graph, &sums->sweep));
        SBM_TRY(sbm_spool_write(&count->blocks, sums->first * width, sums->blocks,
                                sums->window * width));
        for (uint32_t i = 0; i < sums->window; i++) {
            const uint32_t nodes = sbm_nodes_beside(&count->totals, sums->first + i);
            const double share = (double)sums->blocks[i].size / SBM_ONE / nodes;
            count->bound += sbm_to_exact(nodes * x_log_x(share));
        }
    }
    return SBM_OK;
}

sbm_status sbm_soft_count_blocks(sbm_soft_count *count, sbm_column *shares)
{
    sweeper sums = {.count = count};
    sums.sweep =
        (sbm_pass){.context = &sums,
                   .columns = {[PLACES] = {sbm_nesting_places(count->deal->nesting), SBM_READ},
                               [SHARES] = {shares, SBM_READ}},
                   .in_order = true};
    sbm_status status = file_all(&sums);
    sbm_trays_close(&sums.trays);
    if (status == SBM_OK)
        status = sum_by_block(&sums);
    sbm_free(count->deal->graph->job, sums.filed);
    sbm_free(count->deal->graph->job, sums.blocks);
    return status;
}
