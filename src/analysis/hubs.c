#include "analysis/hubs.h"

#include <stdlib.h>

#include "analysis/ranking.h"
#include "base/budget.h"
#include "fit/node_range.h"

typedef struct hub_search {
    const uint32_t *blocks;
    unsigned levels, places;
    sbm_ranked *rankings[SBM_MAX_HEIGHT]; /* `places` for each block */
} hub_search;

static sbm_status rank_nodes(const hub_search *search, sbm_node_range *range)
{
    sbm_hierarchy *hierarchy = range->result->hierarchy;
    for (uint32_t node = 0; node < range->result->nodes; node++) {
        if (!sbm_node_range_holds(range, node))
            SBM_TRY(sbm_node_range_load(range, node));
        const sbm_fitted_node fitted = sbm_node_range_get(range, node);
        /* One more than the degree, so that a node without edges has a place too. */
        const double weight = 1.0 + fitted.degrees[0] + fitted.degrees[1];
        sbm_block_id group = fitted.shares->block;
        for (unsigned level = 0; level < search->levels; level++) {
            group = level ? sbm_tree_parent(&hierarchy->tree, level, group) : group;
            const size_t number = sbm_number_of(hierarchy, level + 1, group);
            if (number < search->blocks[level])
                sbm_rank(search->rankings[level] + number * search->places, search->places, weight,
                         node);
        }
    }
    return SBM_OK;
}

static int by_node(const void *left, const void *right)
{
    const sbm_hub *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->level > b->level) - (a->level < b->level);
}

static size_t list_hubs(const hub_search *search, sbm_hub *hubs)
{
    size_t count = 0;
    for (unsigned level = 0; level < search->levels; level++)
        for (uint32_t i = 0; i < search->blocks[level] * search->places; i++) {
            const sbm_ranked ranked = search->rankings[level][i];
            if (ranked.weight > 0)
                hubs[count++] = (sbm_hub){ranked.item, (uint32_t)(ranked.weight - 1), level,
                                          i / search->places};
        }
    qsort(hubs, count, sizeof *hubs, by_node);
    return count;
}

sbm_status sbm_find_hubs(const sbm_fit_result *result, const uint32_t *blocks, unsigned places,
                         sbm_hub **hubs, size_t *count)
{
    sbm_job *job = result->job;
    hub_search search = {blocks, sbm_tree_levels(&result->hierarchy->tree), places, {NULL}};
    size_t most = 0;
    for (unsigned level = 0; level < search.levels; level++) {
        const size_t size = (size_t)blocks[level] * places;
        search.rankings[level] = sbm_alloc(job, size, sizeof(sbm_ranked), "the blocks' hubs");
        most += size;
    }
    *hubs = sbm_alloc(job, most, sizeof **hubs, "the blocks' hubs");
    *count = 0;
    sbm_node_range range;
    (void)sbm_node_range_create(result, SBM_BY_TREE, SBM_STREAMED_NODES, &range);
    if (*hubs && sbm_job_status(job) == SBM_OK && rank_nodes(&search, &range) == SBM_OK)
        *count = list_hubs(&search, *hubs);
    sbm_node_range_free(&range);
    for (unsigned level = 0; level < search.levels; level++)
        sbm_free(job, search.rankings[level]);
    return sbm_job_status(job);
}
