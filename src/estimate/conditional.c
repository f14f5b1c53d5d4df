#include "estimate/conditional.h"

#include "pass/pass.h"
#include "search/nested/load.h"
#include "search/window/operators.h"

_Static_assert(SBM_NESTED_SLOTS == SBM_RIVALS + 1, "a node has its own block and its rivals");

/* A block that costs this many nats more than the best is dropped, as in the dense estimator. */
#define REACH 6.0

typedef struct rival {
    uint16_t group; /* its vertex, less the leaves */
    uint16_t weight;
} rival;

typedef struct weigher {
    sbm_subtree *tree;
    rival (*rivals)[SBM_RIVALS]; /* of each leaf */
} weigher;

/* The rivals' weights are rounded down, which keeps the node's own block first. */
static void weigh_window(void *context, sbm_window *window)
{
    const weigher *self = context;
    for (uint32_t item = 0; item < window->item_count; item++) {
        const sbm_rivals found = sbm_weigh_item(window, item, REACH);
        double total = 1;
        for (unsigned i = 0; i < found.count; i++)
            total += found.odds[i];
        for (unsigned i = 0; i < found.count; i++)
            self->rivals[window->items[item].vertex][i] = (rival){
                (uint16_t)(window->layer[0].rows[found.rows[i]].vertex - self->tree->leaves),
                (uint16_t)(found.odds[i] / total * SBM_ONE)};
    }
}

/* Each block's `touches` holds its number. */
static void write_shares(void *context, uint32_t leaf, void *payload)
{
    const weigher *self = context;
    const sbm_subtree *tree = self->tree;
    sbm_share shares[SBM_NESTED_SLOTS] = {
        {sbm_group_at(tree, tree->parent[leaf])->touches, SBM_ONE}};
    for (unsigned i = 0; i < SBM_RIVALS && self->rivals[leaf][i].weight; i++) {
        const rival other = self->rivals[leaf][i];
        shares[i + 1] = (sbm_share){tree->groups[other.group].touches, other.weight};
        shares[0].weight -= other.weight;
    }
    memcpy(payload, shares, sizeof shares);
}

static sbm_status weigh_set(void *context, sbm_work_set *set, void *memory)
{
    sbm_subtree tree = sbm_round_subtree(context, set, memory);
    weigher self = {&tree, sbm_arena_zeros(&tree.arena, set->count, sizeof *self.rivals)};
    if (!sbm_load_subtree(set, SBM_LOAD_ALL, &tree))
        return sbm_job_status(tree.job);
    if (tree.height > 1)
        (void)sbm_each_window(&tree, 1, 0, weigh_window, &self);
    sbm_subtree_link(&tree);
    sbm_block_id number = sbm_tree_parent(&set->nesting->tree, 0, set->first);
    SBM_EACH_UNDER (block, &tree, tree.root, 1)
        sbm_group_at(&tree, block)->touches = number++;
    return sbm_answer_with_subtree(
        set, &tree,
        (sbm_answer){sizeof(sbm_placement) + SBM_NESTED_SLOTS * sizeof(sbm_share), write_shares,
                     &self, false});
}

/* The nodes of a set that was too large to load are wholly in their blocks. */
static void complete_shares(void *context, const sbm_chunk *chunk)
{
    const sbm_tree *tree = context;
    const uint32_t *places = chunk->own[0];
    sbm_share(*shares)[SBM_NESTED_SLOTS] = chunk->own[1];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        if (!shares[i][0].weight)
            shares[i][0] = (sbm_share){sbm_tree_parent(tree, 0, places[i]), SBM_ONE};
        chunk->sums[0] += shares[i][0].weight < SBM_ONE;
    }
}

sbm_status sbm_estimate_shares(sbm_deal *deal, const sbm_round_settings *settings,
                               sbm_nesting *next, sbm_column *shares, uint64_t *unsure)
{
    const sbm_refit refit = {.task = weigh_set,
                             .context = (void *)settings,
                             .memory_bytes = settings->task_bytes,
                             .width = sizeof(sbm_placement) + shares->width,
                             .payload = shares,
                             .progress = settings->progress};
    SBM_TRY(sbm_deal_refit(deal, &refit, next));
    int64_t count = 0;
    sbm_pass sweep = {.visit = complete_shares,
                      .context = &next->tree,
                      .columns = {{&next->places, SBM_READ}, {shares, SBM_WRITE}},
                      .sums = &count,
                      .sum_count = 1};
    SBM_TRY(sbm_sweep_run(next->graph, &sweep));
    *unsure = (uint64_t)count;
    return SBM_OK;
}
