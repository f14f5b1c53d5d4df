#include "search/nested/top_tier.h"

#include "pass/pass.h"

static void find_groups(void *context, const sbm_chunk *chunk)
{
    const sbm_nesting_top *top = context;
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        uint32_t group = ((const uint32_t *)chunk->own[0])[i];
        for (unsigned tier = 0; tier < top->tier; tier++)
            group = sbm_tree_parent(&top->nesting->tree, tier, group);
        ((uint16_t *)chunk->own[1])[i] = (uint16_t)group;
    }
}

static void count_links(void *context, const sbm_chunk *chunk)
{
    const sbm_nesting_top *top = context;
    const size_t groups = top->top.groups;
    const uint16_t *own = chunk->own[0];
    const uint16_t *near = chunk->near[0];
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        int64_t *links = chunk->sums + own[row->node - chunk->first] * groups;
        for (const uint32_t *end = index + row->length[0]; index < end; index++) {
            __builtin_prefetch(near + index[SBM_LOOKAHEAD]);
            links[near[*index]]++;
        }
        index += row->length[1];
    }
}

static sbm_status count_top(sbm_nesting_top *top)
{
    const sbm_nesting *nesting = top->nesting;
    const size_t count = top->top.groups;
    sbm_column groups;
    sbm_pass sweep = {.visit = find_groups,
                      .context = top,
                      .columns = {{sbm_nesting_places(nesting), SBM_READ}, {&groups, SBM_WRITE}}};
    sbm_pass pass = {.visit = count_links,
                     .context = top,
                     .columns = {{&groups, SBM_NEAR}},
                     .sums = top->links,
                     .sum_count = count * count};
    if (sbm_column_open(nesting->graph, sizeof(uint16_t), &groups) == SBM_OK &&
        sbm_sweep_run(nesting->graph, &sweep) == SBM_OK)
        (void)sbm_pass_run(nesting->graph, &pass);
    sbm_column_close(&groups);
    return sbm_job_status(nesting->graph->job);
}

sbm_status sbm_nesting_top_open(const sbm_nesting *nesting, sbm_nesting_top *top)
{
    const sbm_tree *tree = &nesting->tree;
    *top = (sbm_nesting_top){.job = tree->job, .nesting = nesting, .tier = 1};
    while (tree->count[top->tier] > SBM_TOP_GROUPS)
        top->tier++;
    const uint32_t groups = tree->count[top->tier];
    for (uint32_t group = 0; group < groups; group++) {
        const uint32_t place = sbm_tree_first_place(tree, top->tier, group);
        top->order[group] = group;
        top->depths[group] = (uint8_t)(sbm_tree_depth(tree, place) - top->tier);
    }
    top->links =
        sbm_alloc(tree->job, groups * groups, sizeof *top->links, "the top of the hierarchy");
    top->top = (sbm_top){groups,
                         nesting->graph->shape.directed,
                         (const uint64_t *)top->links,
                         top->order,
                         top->depths,
                         sbm_nesting_tier(nesting, top->tier).left};
    return top->links ? count_top(top) : SBM_ERROR_MEMORY;
}

sbm_status sbm_nesting_top_graft(const sbm_nesting_top *top, sbm_nesting *next)
{
    uint8_t depths[SBM_TOP_GROUPS];
    for (uint32_t i = 0; i < top->top.groups; i++)
        depths[i] = (uint8_t)(top->depths[i] + top->tier);
    return sbm_nesting_regraft(top->nesting, top->tier, top->order, depths, next);
}

void sbm_nesting_top_close(sbm_nesting_top *top)
{
    sbm_free(top->job, top->links);
}
