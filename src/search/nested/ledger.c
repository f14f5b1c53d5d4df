#include "search/nested/ledger.h"

#include "model/nested_prior.h"
#include "pass/exchange.h"

enum {
    /* Stirling's series is as exact as a table, and a larger table would not repay its making. */
    FACTORIALS = 2048,
    SMALL_CELL_BITS = 20
};

static const char what[] = "the edges between blocks";

static void measure_groups(sbm_ledger *ledger, unsigned tier)
{
    const sbm_tree *tree = ledger->tree;
    for (uint32_t group = 0, first = 0; group < tree->count[tier]; group++) {
        const uint32_t size = sbm_tree_first_child(tree, tier, group + 1) - first;
        first += size;
        if (ledger->sizes[tier])
            ledger->sizes[tier][group] = size <= UINT8_MAX ? size : 0;
        if (tier > 1)
            ledger->totals.tiers[tier] -= sbm_to_exact(sbm_log_factorial(&ledger->counting, size));
    }
}

sbm_status sbm_ledger_open(const sbm_nesting *nesting, bool with_links, sbm_census *census,
                           sbm_ledger *ledger)
{
    sbm_graph *graph = nesting->graph;
    const sbm_tree *tree = &nesting->tree;
    sbm_job *job = graph->job;
    *census = (sbm_census){.job = job};
    *ledger = (sbm_ledger){.census = census,
                           .tree = tree,
                           .shape = &graph->shape,
                           .sides = graph->sides,
                           .halved = graph->sides == 1 && !with_links};
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++)
        ledger->models[kind] = sbm_model_of(job, (sbm_model_kind)kind);
    SBM_TRY(sbm_counting_open(job, FACTORIALS, &ledger->counting));
    for (size_t tier = 1, left = job->runtime.memory / 16; tier <= tree->height; tier++) {
        if (tree->count[tier] <= left) {
            ledger->sizes[tier] = sbm_alloc(job, tree->count[tier], 1, what);
            left -= tree->count[tier];
        }
        measure_groups(ledger, tier);
    }
    if (!sbm_ranks_first(graph->ranks))
        ledger->totals = (sbm_ledger_totals){0};
    if (with_links)
        census->links = sbm_links_create(graph, tree);
    return sbm_job_status(job);
}

void sbm_ledger_close(sbm_ledger *ledger)
{
    if (!ledger->counting.job)
        return;
    for (unsigned tier = 1; tier <= SBM_MAX_HEIGHT; tier++)
        sbm_free(ledger->counting.job, ledger->sizes[tier]);
    sbm_counting_close(&ledger->counting);
}

static inline uint64_t size_of(const sbm_ledger *ledger, unsigned tier, sbm_block_id group)
{
    const uint32_t size = ledger->sizes[tier] ? ledger->sizes[tier][group] : 0;
    return size ? size : sbm_tree_children(ledger->tree, tier, group);
}

static void price_between(const sbm_ledger *ledger, unsigned tier, sbm_cell cell,
                          sbm_exact cost[SBM_MODEL_KINDS])
{
    const sbm_counting *counting = &ledger->counting;
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++) {
        const sbm_model *model = tier == 1 ? ledger->models[kind] : NULL;
        cost[kind] = model ? sbm_to_exact(model->off_diagonal_cost(counting, &cell, 1)) : 0;
    }
    if (tier > 1)
        cost[0] = sbm_to_exact(sbm_nested_cell_cost(counting, cell.pairs, cell.edges));
}

static void add_costs(sbm_ledger_totals *totals, unsigned tier, const sbm_exact *cost)
{
    for (unsigned kind = 0; tier == 1 && kind < SBM_MODEL_KINDS; kind++)
        totals->cells[kind] += cost[kind];
    if (tier > 1)
        totals->tiers[tier] += cost[0];
}

static void enter_within(const sbm_ledger *ledger, sbm_ledger_page *page, unsigned tier,
                         double size, uint64_t counted)
{
    const sbm_counting *counting = &ledger->counting;
    const sbm_cell cell = {size * size, (int64_t)counted << ledger->halved};
    sbm_exact cost[SBM_MODEL_KINDS] = {0};
    for (unsigned kind = 0; tier == 1 && kind < SBM_MODEL_KINDS; kind++)
        if (ledger->models[kind])
            cost[kind] = sbm_to_exact(
                ledger->models[kind]->diagonal_cost(counting, ledger->sides, &cell, 1));
    if (tier > 1)
        cost[0] = sbm_to_exact(sbm_nested_cell_cost(
            counting, sbm_nested_inner_pairs(ledger->sides, size), cell.edges * ledger->sides / 2));
    add_costs(&page->totals, tier, cost);
}

/* NULL if the cell is too large to be worth remembering. */
static inline const sbm_price *recall_price(const sbm_ledger *ledger, sbm_ledger_page *page,
                                            unsigned tier, uint64_t pairs, uint64_t edges)
{
    if ((pairs | edges) >> SMALL_CELL_BITS)
        return NULL;
    const uint64_t cell = pairs << SMALL_CELL_BITS | edges;
    sbm_price *price = &page->prices[tier > 1][cell * 0x9E3779B97F4A7C15 >> (64 - SBM_PRICE_BITS)];
    if (price->cell != cell) {
        sbm_exact cost[SBM_MODEL_KINDS];
        price_between(ledger, tier, (sbm_cell){(double)pairs, (int64_t)edges}, cost);
        price->cell = cell;
        for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++)
            price->cost[kind] = (int64_t)cost[kind];
    }
    return price;
}

static void price_cells(const sbm_ledger *ledger, sbm_ledger_page *page, unsigned tier,
                        sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    const uint64_t size = size_of(ledger, tier, from);
    const sbm_block_id least = ledger->sides == 2 ? 0 : from;
    sbm_exact sum[SBM_MODEL_KINDS] = {0};
    for (const sbm_link *cell = cells; cell < cells + count; cell++) {
        if (cell->to == from)
            enter_within(ledger, page, tier, (double)size, cell->edges);
        if (cell->to == from || cell->to < least)
            continue;
        const uint64_t pairs = size * size_of(ledger, tier, cell->to);
        const sbm_price *price = recall_price(ledger, page, tier, pairs, cell->edges);
        for (unsigned kind = 0; price && kind < SBM_MODEL_KINDS; kind++)
            sum[kind] += price->cost[kind];
        if (!price) {
            sbm_exact cost[SBM_MODEL_KINDS];
            price_between(ledger, tier, (sbm_cell){(double)pairs, (int64_t)cell->edges}, cost);
            add_costs(&page->totals, tier, cost);
        }
    }
    add_costs(&page->totals, tier, sum);
}

void sbm_ledger_enter_cells(const sbm_ledger *ledger, sbm_ledger_page *page, unsigned tier,
                            sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    const sbm_census *census = ledger->census;
    price_cells(ledger, page, tier, from, cells, count);
    if (census->links)
        sbm_links_add(census->links, &page->writer, tier, from, cells, count);
}

void sbm_ledger_enter_class(const sbm_ledger *ledger, sbm_ledger_page *page, uint32_t degree,
                            uint32_t nodes)
{
    page->totals.degrees += nodes * sbm_to_exact(sbm_log_factorial(&ledger->counting, degree));
    page->totals.classes += sbm_to_exact(sbm_log_factorial(&ledger->counting, nodes));
}

void sbm_ledger_enter_block(const sbm_ledger *ledger, sbm_ledger_page *page, uint32_t size,
                            const int64_t ends[2])
{
    const sbm_counting *counting = &ledger->counting;
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++)
        if (ledger->models[kind])
            page->totals.blocks[kind] += sbm_to_exact(
                ledger->models[kind]->block_cost(counting, ledger->sides, size, ends[0], ends[1]));
    page->totals.ends +=
        sbm_to_exact(sbm_log_factorial(counting, ends[0]) + sbm_log_factorial(counting, ends[1]));
}

sbm_status sbm_ledger_correct(sbm_ledger *ledger, const int64_t *size, const int64_t *ends,
                              uint32_t count)
{
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++) {
        const sbm_model *model = ledger->models[kind];
        double change = 0;
        if (model && model->correct_costs)
            SBM_TRY(model->correct_costs(&ledger->counting, size, ends, count, &change));
        ledger->totals.blocks[kind] += sbm_to_exact(change);
    }
    return SBM_OK;
}

void sbm_ledger_add_page(sbm_ledger *ledger, const sbm_ledger_page *page)
{
    sbm_ledger_totals *totals = &ledger->totals;
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++) {
        totals->cells[kind] += page->totals.cells[kind];
        totals->blocks[kind] += page->totals.blocks[kind];
    }
    for (unsigned tier = 2; tier <= SBM_MAX_HEIGHT; tier++)
        totals->tiers[tier] += page->totals.tiers[tier];
    totals->ends += page->totals.ends;
    totals->degrees += page->totals.degrees;
    totals->classes += page->totals.classes;
    if (ledger->census->links)
        sbm_links_flush(ledger->census->links, &page->writer);
}

sbm_status sbm_ledger_share(sbm_ledger *ledger, sbm_graph *graph)
{
    sbm_ledger_totals *totals = &ledger->totals;
    const sbm_census *census = ledger->census;
    sbm_exchange_exact_sums(graph, totals->cells, SBM_MODEL_KINDS);
    sbm_exchange_exact_sums(graph, totals->blocks, SBM_MODEL_KINDS);
    sbm_exchange_exact_sums(graph, totals->tiers, ledger->tree->height + 1);
    sbm_exchange_exact_sums(graph, &totals->ends, 1);
    sbm_exchange_exact_sums(graph, &totals->degrees, 1);
    sbm_exchange_exact_sums(graph, &totals->classes, 1);
    return census->links ? sbm_links_share(census->links, graph) : SBM_OK;
}

static sbm_sided groups_of(const sbm_ledger *ledger, unsigned tier)
{
    return sbm_tree_tier(ledger->tree, ledger->shape->left_nodes, tier);
}

static double tier_length(const sbm_ledger *ledger, unsigned tier)
{
    const sbm_sided items = groups_of(ledger, tier - 1);
    if (items.left && tier == ledger->tree->height)
        return sbm_two_mode_root_cost(&ledger->counting, items, ledger->shape->edges);
    return sbm_from_exact(ledger->totals.tiers[tier]) +
           sbm_sided_labels_cost(&ledger->counting, items, groups_of(ledger, tier));
}

void sbm_ledger_conclude(const sbm_ledger *ledger)
{
    const sbm_ledger_totals *totals = &ledger->totals;
    sbm_census *census = ledger->census;
    double prior =
        sbm_sided_labels_cost(&ledger->counting, groups_of(ledger, 0), groups_of(ledger, 1));
    for (unsigned tier = 2; tier <= ledger->tree->height; tier++) {
        census->tier_length[tier] = tier_length(ledger, tier);
        /* A flat description need not say that the blocks have one parent. */
        if (ledger->tree->height == 2)
            census->tier_length[tier] -= sbm_root_labels_cost(groups_of(ledger, 1));
        prior += census->tier_length[tier];
    }
    for (unsigned kind = 0; kind < SBM_MODEL_KINDS; kind++) {
        const sbm_model *model = ledger->models[kind];
        const sbm_exact named =
            model && model->degree_corrected ? totals->degrees + totals->classes : 0;
        if (model)
            census->length[kind] =
                prior + sbm_from_exact(totals->blocks[kind] + totals->cells[kind] - named);
    }
    /* The two models' cells differ by the crowding. The saving is at most the wiring: the cost of
     * placing the edges, given the degrees. */
    const sbm_exact cells = totals->cells[SBM_MODEL_DEGREE_CORRECTED];
    census->credit = sbm_from_exact(SBM_MIN(cells - totals->cells[SBM_MODEL_BERNOULLI],
                                            totals->ends + cells - totals->degrees));
}
