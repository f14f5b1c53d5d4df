#include "search/nested/round.h"

#include "search/nested/dealt.h"
#include "search/nested/load.h"
#include "search/nested/top_tier.h"
#include "search/window/seed.h"

/* The most is what the lowest cap leaves. */
size_t sbm_task_bytes(const sbm_graph *graph)
{
    const sbm_shape *shape = &graph->shape;
    const uint64_t load = 2 * shape->edges + SBM_NODE_LOAD * (uint64_t)shape->nodes;
    return SBM_MIN(2 * SBM_MIB + (graph->weighting ? 100 : 28) * load, 19 * SBM_MIB);
}

sbm_subtree sbm_round_subtree(const sbm_round_settings *settings, const sbm_work_set *set,
                              void *memory)
{
    return (sbm_subtree){.job = settings->counting->job,
                         .arena = {memory, settings->task_bytes},
                         .counting = settings->counting,
                         .law = settings->law,
                         .cell_price = settings->cell_price,
                         .apart = settings->isolated > 0,
                         .nodes_wait = settings->nodes_wait,
                         .random = sbm_random_stream(settings->key, set->index)};
}

static sbm_status seed_set(void *context, sbm_work_set *set, void *memory)
{
    const sbm_shape *shape = &set->nesting->graph->shape;
    const sbm_round_settings *settings = context;
    sbm_subtree tree = sbm_round_subtree(settings, set, memory);
    const uint32_t linked = shape->nodes - settings->isolated;
    const uint64_t volume = 2 * shape->edges + linked;
    const sbm_seed_plan plan =
        sbm_plan_seed(SBM_MIN(volume, SBM_SET_LOAD), (double)volume / linked);
    if (!sbm_load_subtree(set, SBM_LOAD_BARE, &tree) || !sbm_seed_subtree(&tree, plan))
        return sbm_job_status(tree.job);
    return sbm_answer_with_subtree(set, &tree,
                                   (sbm_answer){.width = sizeof(sbm_placement), .detached = true});
}

static sbm_status split_mixed_set(void *context, sbm_work_set *set, void *memory)
{
    sbm_subtree tree = sbm_round_subtree(context, set, memory);
    if (!sbm_load_subtree(set, SBM_LOAD_MIXED, &tree))
        return sbm_job_status(tree.job);
    sbm_split_subtree_by_weights(&tree);
    sbm_subtree_link(&tree);
    return sbm_answer_with_subtree(set, &tree, (sbm_answer){.width = sizeof(sbm_placement)});
}

static sbm_status improve_set(void *context, sbm_work_set *set, void *memory)
{
    const sbm_round_settings *settings = context;
    sbm_subtree tree = sbm_round_subtree(settings, set, memory);
    if (tree.random.counter % (1U << settings->restraint))
        return SBM_OK;
    if (settings->places.count && set->first - settings->places.first >= settings->places.count)
        return SBM_OK;
    if (!sbm_load_subtree(set, SBM_LOAD_ALL, &tree))
        return sbm_job_status(tree.job);
    tree.polls = true;
    sbm_improve_subtree(&tree, settings->rounds);
    sbm_subtree_link(&tree);
    return sbm_answer_with_subtree(set, &tree, (sbm_answer){.width = sizeof(sbm_placement)});
}

static sbm_status refit(sbm_deal *deal, const sbm_round_settings *settings, sbm_refit how,
                        sbm_nesting *next)
{
    how.context = (void *)settings;
    how.progress = settings->progress;
    how.memory_bytes = settings->task_bytes;
    how.width = sizeof(sbm_placement);
    return sbm_deal_refit(deal, &how, next);
}

sbm_status sbm_round_seed(sbm_deal *deal, const sbm_round_settings *settings, sbm_nesting *next)
{
    return refit(deal, settings, (sbm_refit){.task = seed_set}, next);
}

sbm_status sbm_round_split_mixed(const sbm_nesting *nesting, sbm_round_settings settings,
                                 sbm_nesting *next)
{
    sbm_deal *deal = NULL;
    settings.progress = (sbm_stage_part){0};
    SBM_TRY(sbm_deal_open(nesting, settings.key, &deal));
    const sbm_status status = refit(deal, &settings, (sbm_refit){.task = split_mixed_set}, next);
    sbm_deal_close(deal);
    return status;
}

/* Every edge of a two-mode graph leaves its work set, so its two ends must not change together. */
static sbm_status improve_each_side(sbm_deal *deal, sbm_round_settings settings, sbm_nesting *next)
{
    const sbm_refit improve = {.task = improve_set};
    const sbm_sided nodes = sbm_shape_nodes(&deal->graph->shape);
    sbm_nesting halfway;
    sbm_deal *second = NULL;
    settings.progress.before *= 2;
    settings.progress.whole *= 2;
    settings.places = sbm_own_side(nodes, 0);
    SBM_TRY(refit(deal, &settings, improve, &halfway));
    settings.progress.before += settings.progress.size;
    settings.places = sbm_facing_side(nodes, 0);
    if (sbm_deal_open(&halfway, settings.key, &second) == SBM_OK)
        (void)refit(second, &settings, improve, next);
    sbm_deal_close(second);
    sbm_nesting_close(&halfway);
    return sbm_job_status(deal->graph->job);
}

sbm_status sbm_round_improve(sbm_deal *deal, const sbm_round_settings *settings, sbm_nesting *next)
{
    if (deal->graph->shape.left_nodes && deal->count > 1)
        return improve_each_side(deal, *settings, next);
    return refit(deal, settings, (sbm_refit){.task = improve_set}, next);
}

sbm_status sbm_round_top(const sbm_nesting *nesting, const sbm_round_settings *settings,
                         sbm_nesting *next)
{
    sbm_nesting_top top;
    if (sbm_nesting_top_open(nesting, &top) == SBM_OK &&
        sbm_improve_top(settings->counting, settings->key, settings->rounds, &top.top) == SBM_OK)
        (void)sbm_nesting_top_graft(&top, next);
    sbm_nesting_top_close(&top);
    return sbm_job_status(nesting->graph->job);
}
