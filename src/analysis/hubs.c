#include "analysis/hubs.h"

#include <stdlib.h>

#include "base/budget.h"

/* For each block. A node may take a step for each place, so they are few. */
enum { FEWEST_PLACES = 5, MOST_PLACES = 100 };

typedef struct hub_search {
    sbm_member_reader members;
    unsigned tier; /* 0 if every node has a place */
    uint32_t places;
    sbm_member *hubs; /* `places` for each group of the tier; a free one has a weight of 0 */
} hub_search;

/* Of equal degrees, the earlier node stays ahead. */
static void rank_hub(sbm_member *ranking, uint32_t places, sbm_member hub)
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
    const sbm_fit_result *result = search->members.range.result;
    for (uint32_t node = 0; node < result->nodes; node++) {
        sbm_member member;
        SBM_TRY(sbm_member_next(&search->members, &member));
        size_t group = search->tier ? member.likeliest.block : node;
        for (unsigned tier = 1; tier < search->tier; tier++)
            group = sbm_tree_parent(&result->hierarchy->tree, tier, (sbm_block_id)group);
        rank_hub(search->hubs + group * search->places, search->places, member);
    }
    return SBM_OK;
}

static int by_node(const void *left, const void *right)
{
    const sbm_member *a = left, *b = right;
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

sbm_status sbm_find_hubs(const sbm_finished_fit *fit, uint32_t most, sbm_member **hubs,
                         size_t *count)
{
    sbm_job *job = fit->job;
    hub_search search = {0};
    const size_t places = choose_places(&search, fit->result, most);
    *hubs = search.hubs = sbm_alloc(job, places, sizeof **hubs, "the blocks' hubs");
    *count = 0;
    (void)sbm_member_reader_open(&fit->profile, fit->store, &search.members);
    if (search.hubs && sbm_job_status(job) == SBM_OK && rank_nodes(&search) == SBM_OK) {
        for (size_t i = 0; i < places; i++)
            if (search.hubs[i].likeliest.weight)
                search.hubs[(*count)++] = search.hubs[i];
        qsort(search.hubs, *count, sizeof **hubs, by_node);
    }
    sbm_member_reader_close(&search.members);
    return sbm_job_status(job);
}
