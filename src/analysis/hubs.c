#include "analysis/hubs.h"

#include <stdlib.h>

#include "analysis/whole_counts.h"
#include "base/budget.h"
#include "fit/node_range.h"

/* For each block. A node may take a step for each place, so they are few. */
enum { FEWEST_PLACES = 5, MOST_PLACES = 100 };

typedef struct hub_search {
    sbm_node_range range;
    sbm_cursor *whole; /* NULL if the fit saw every edge */
    unsigned tier;     /* 0 if every node has a place */
    uint32_t places;
    sbm_hub *hubs; /* `places` for each group of the tier; a free one has a weight of 0 */
} hub_search;

/* Of equal degrees, the earlier node stays ahead. */
static void rank_hub(sbm_hub *ranking, uint32_t places, sbm_hub hub)
{
    uint32_t place = places;
    while (place > 0 &&
           (!ranking[place - 1].likeliest.weight || ranking[place - 1].degree < hub.degree))
        place--;
    if (place == places)
        return;
    memmove(ranking + place + 1, ranking + place, (places - place - 1) * sizeof *ranking);
    ranking[place] = hub;
}

static sbm_status rank_nodes(hub_search *search)
{
    const sbm_fit_result *result = search->range.result;
    if (search->whole)
        SBM_TRY(sbm_cursor_seek(search->whole, 0));
    for (uint32_t node = 0; node < result->nodes; node++) {
        if (!sbm_node_range_holds(&search->range, node))
            SBM_TRY(sbm_node_range_load(&search->range, node));
        const sbm_fitted_node fitted = sbm_node_range_get(&search->range, node);
        uint32_t degrees[] = {fitted.degrees[0], fitted.degrees[1]};
        if (search->whole)
            SBM_TRY(sbm_next_degrees(search->whole, degrees));
        size_t group = search->tier ? fitted.shares->block : node;
        for (unsigned tier = 1; tier < search->tier; tier++)
            group = sbm_tree_parent(&result->hierarchy->tree, tier, (sbm_block_id)group);
        rank_hub(search->hubs + group * search->places, search->places,
                 (sbm_hub){node, degrees[0] + degrees[1], *fitted.shares});
    }
    return SBM_OK;
}

static int by_node(const void *left, const void *right)
{
    const sbm_hub *a = left, *b = right;
    return (a->node > b->node) - (a->node < b->node);
}

/* Returns the places in all. */
static size_t choose_places(hub_search *search, const sbm_fit_result *result, uint32_t most)
{
    const sbm_tree *tree = &result->hierarchy->tree;
    search->places = 1;
    if (result->nodes <= most)
        return result->nodes;
    search->tier = 1;
    while (tree->count[search->tier] > most / FEWEST_PLACES &&
           (search->tier < sbm_tree_levels(tree) || tree->count[search->tier] > most))
        search->tier++;
    search->places = SBM_MIN(most / tree->count[search->tier], MOST_PLACES);
    return (size_t)search->places * tree->count[search->tier];
}

sbm_status sbm_find_hubs(const sbm_finished_fit *fit, uint32_t most, sbm_hub **hubs, size_t *count)
{
    sbm_job *job = fit->job;
    hub_search search = {0};
    const size_t places = choose_places(&search, fit->result, most);
    *hubs = search.hubs = sbm_alloc(job, places, sizeof **hubs, "the blocks' hubs");
    *count = 0;
    (void)sbm_node_range_create(fit->result, SBM_BY_TREE, SBM_STREAMED_NODES, &search.range);
    if (fit->profile.whole)
        (void)sbm_cursor_open(fit->store, &search.whole);
    if (search.hubs && sbm_job_status(job) == SBM_OK && rank_nodes(&search) == SBM_OK) {
        for (size_t i = 0; i < places; i++)
            if (search.hubs[i].likeliest.weight)
                search.hubs[(*count)++] = search.hubs[i];
        qsort(search.hubs, *count, sizeof **hubs, by_node);
    }
    sbm_cursor_close(search.whole);
    sbm_node_range_free(&search.range);
    return sbm_job_status(job);
}
