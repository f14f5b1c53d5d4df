#include "search/nested/round.h"

#include "search/nested/load.h"
#include "search/nested/top_tier.h"
#include "search/window/seed.h"

/* The most is what the lowest cap leaves. */
size_t sbm_task_bytes(const sbm_shape *shape)
{
    const uint64_t load = 2 * shape->edges + SBM_NODE_LOAD * (uint64_t)shape->nodes;
    return SBM_MIN(2 * SBM_MIB + 28 * load, 19 * SBM_MIB);
}

sbm_subtree sbm_round_subtree(const sbm_round_settings *settings, const sbm_work_set *set,
                              void *memory)
{
    return (sbm_subtree){.job = settings->counting->job,
                         .arena = {memory, settings->task_bytes},
                         .counting = settings->counting,
                         .law = settings->law,
                         .random = sbm_random_stream(settings->key, set->index)};
}

static sbm_status seed_set(void *context, sbm_work_set *set, void *memory)
{
    const sbm_shape *shape = &set->nesting->graph->shape;
    sbm_subtree tree = sbm_round_subtree(context, set, memory);
    const uint64_t volume = 2 * shape->edges + shape->nodes;
    const sbm_seed_plan plan =
        sbm_plan_seed(SBM_MIN(volume, SBM_SET_LOAD), (double)volume / shape->nodes);
    if (!sbm_load_subtree(set, true, &tree) || !sbm_seed_subtree(&tree, plan))
        return sbm_job_status(tree.job);
    return sbm_answer_with_subtree(set, &tree,
                                   (sbm_answer){.width = sizeof(sbm_placement), .detached = true});
}

static sbm_status improve_set(void *context, sbm_work_set *set, void *memory)
{
    const sbm_round_settings *settings = context;
    sbm_subtree tree = sbm_round_subtree(settings, set, memory);
    if (tree.random.counter % (1U << settings->restraint))
        return SBM_OK;
    if (!sbm_load_subtree(set, false, &tree))
        return sbm_job_status(tree.job);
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

sbm_status sbm_round_improve(sbm_deal *deal, const sbm_round_settings *settings, sbm_nesting *next)
{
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
