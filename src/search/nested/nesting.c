#include "search/nested/nesting.h"

#include <string.h>

#include "pass/pass.h"

static const char what[] = "the hierarchy";

void sbm_nesting_close(sbm_nesting *nesting)
{
    sbm_column_close(&nesting->places);
    sbm_tree_close(&nesting->tree);
    *nesting = (sbm_nesting){0};
}

void sbm_nesting_move(sbm_nesting *to, sbm_nesting *from)
{
    sbm_nesting_close(to);
    if (!from->graph)
        return;
    to->graph = from->graph;
    to->tree = from->tree;
    sbm_column_move(&to->places, &from->places);
    *from = (sbm_nesting){0};
}

sbm_status sbm_nesting_begin(sbm_graph *graph, sbm_nesting *nesting)
{
    *nesting = (sbm_nesting){.graph = graph};
    return sbm_column_open(graph, sizeof(uint32_t), &nesting->places);
}

sbm_status sbm_nesting_finish(sbm_nesting *nesting, sbm_depth_reader *read, void *user)
{
    sbm_job *job = nesting->graph->job;
    if (sbm_job_status(job) == SBM_OK)
        (void)sbm_tree_build(job, nesting->graph->shape.nodes, read, user, &nesting->tree);
    if (sbm_job_status(job) != SBM_OK)
        sbm_nesting_close(nesting);
    return sbm_job_status(job);
}

static void add_loads(void *context, const sbm_chunk *chunk)
{
    uint64_t *load = context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        *load += sbm_node_load(chunk->degrees[node - chunk->first]);
}

sbm_status sbm_graph_load(sbm_graph *graph, uint64_t *load)
{
    *load = (uint64_t)SBM_NODE_LOAD * graph->shape.nodes + 2 * graph->shape.edges;
    if (graph->shape.max_degree <= SBM_HUB_LOAD)
        return SBM_OK;
    *load = 0;
    return sbm_sweep_run(graph, &(sbm_pass){.visit = add_loads, .context = load, .in_order = true});
}

typedef struct labelled {
    size_t width;     /* 0 if every label is 0 */
    uint32_t *places; /* each block's size, then its next place, and so at last its end */
    uint32_t block;   /* the first that the depths have not passed */
} labelled;

static uint32_t label_of(const labelled *blocks, const sbm_chunk *chunk, uint32_t node)
{
    const size_t i = node - chunk->first;
    switch (blocks->width) {
    case 0:
        return 0;
    case 1:
        return ((const uint8_t *)chunk->own[0])[i];
    case 2:
        return ((const uint16_t *)chunk->own[0])[i];
    default:
        return ((const uint32_t *)chunk->own[0])[i];
    }
}

static void count_labels(void *context, const sbm_chunk *chunk)
{
    labelled *blocks = context;
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        blocks->places[label_of(blocks, chunk, node)]++;
}

static void place_by_label(void *context, const sbm_chunk *chunk)
{
    labelled *blocks = context;
    uint32_t *places = chunk->own[1];
    for (uint32_t node = chunk->begin; node < chunk->end; node++)
        places[node - chunk->first] = blocks->places[label_of(blocks, chunk, node)]++;
}

static sbm_status read_block_ends(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    labelled *blocks = user;
    memset(depths, 0, count);
    if (first == 0)
        blocks->block = 0;
    for (; blocks->places[blocks->block] - first < count; blocks->block++)
        depths[blocks->places[blocks->block] - first] = 1;
    return SBM_OK;
}

static sbm_status place_blocks(sbm_nesting *nesting, sbm_column *labels, uint32_t count,
                               labelled *blocks)
{
    sbm_graph *graph = nesting->graph;
    blocks->places = sbm_alloc(graph->job, count, sizeof(uint32_t), what);
    if (!blocks->places)
        return SBM_ERROR_MEMORY;
    sbm_pass sweep = {.visit = count_labels,
                      .context = blocks,
                      .columns = {{labels, SBM_READ}, {&nesting->places, SBM_WRITE}},
                      .in_order = true};
    SBM_TRY(sbm_sweep_run(graph, &sweep));
    for (uint32_t block = 0, place = 0; block < count; block++) {
        const uint32_t size = blocks->places[block];
        blocks->places[block] = place;
        place += size;
    }
    sweep.visit = place_by_label;
    return sbm_sweep_run(graph, &sweep);
}

sbm_status sbm_nesting_from_labels(sbm_graph *graph, sbm_column *labels, uint32_t blocks,
                                   sbm_nesting *nesting)
{
    labelled found = {.width = labels ? labels->width : 0};
    if (sbm_nesting_begin(graph, nesting) == SBM_OK)
        (void)place_blocks(nesting, labels, blocks, &found);
    const sbm_status status = sbm_nesting_finish(nesting, read_block_ends, &found);
    sbm_free(graph->job, found.places);
    return status;
}

typedef struct graft {
    const sbm_tree *tree;
    unsigned tier;
    const sbm_block_id *order;
    const uint8_t *depths;
    uint32_t *shifts;             /* by old group: the new place less the old, modulo 2^32 */
    uint32_t next, place, finish; /* the depths' progress: a group, and the old places before it */
} graft;

static void shift_places(void *context, const sbm_chunk *chunk)
{
    const graft *plan = context;
    const uint32_t *old = chunk->own[0];
    uint32_t *places = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        uint32_t group = old[i];
        for (unsigned tier = 0; tier < plan->tier; tier++)
            group = sbm_tree_parent(plan->tree, tier, group);
        places[i] = old[i] + plan->shifts[group];
    }
}

static sbm_status read_grafted(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    graft *plan = user;
    if (first == 0)
        plan->next = plan->place = plan->finish = 0;
    for (uint32_t i = 0; i < count; i++, plan->place++) {
        if (plan->place < plan->finish) {
            depths[i] = (uint8_t)sbm_tree_depth(plan->tree, plan->place);
            continue;
        }
        const sbm_block_id group = plan->order[plan->next];
        plan->place = sbm_tree_first_place(plan->tree, plan->tier, group);
        plan->finish = sbm_tree_first_place(plan->tree, plan->tier, group + 1);
        depths[i] = plan->depths[plan->next++];
    }
    return SBM_OK;
}

static sbm_status place_groups(const sbm_nesting *nesting, graft *plan, sbm_nesting *next)
{
    const uint32_t groups = plan->tree->count[plan->tier];
    plan->shifts = sbm_alloc(nesting->graph->job, groups, sizeof(uint32_t), what);
    if (!plan->shifts)
        return SBM_ERROR_MEMORY;
    for (uint32_t i = 0, place = 0; i < groups; i++) {
        const sbm_block_id group = plan->order[i];
        const uint32_t old = sbm_tree_first_place(plan->tree, plan->tier, group);
        plan->shifts[group] = place - old;
        place += sbm_tree_first_place(plan->tree, plan->tier, group + 1) - old;
    }
    sbm_pass sweep = {
        .visit = shift_places,
        .context = plan,
        .columns = {{sbm_nesting_places(nesting), SBM_READ}, {&next->places, SBM_WRITE}}};
    return sbm_sweep_run(nesting->graph, &sweep);
}

sbm_status sbm_nesting_regraft(const sbm_nesting *nesting, unsigned tier, const sbm_block_id *order,
                               const uint8_t *depths, sbm_nesting *next)
{
    graft plan = {.tree = &nesting->tree, .tier = tier, .order = order, .depths = depths};
    if (sbm_nesting_begin(nesting->graph, next) == SBM_OK)
        (void)place_groups(nesting, &plan, next);
    sbm_free(nesting->graph->job, plan.shifts);
    return sbm_nesting_finish(next, read_grafted, &plan);
}
