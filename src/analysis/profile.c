#include "analysis/profile.h"

#include <math.h>

#include "analysis/ranking.h"
#include "fit/cells.h"

/* A heat map of up to this many blocks has room for their numbers. */
enum { READABLE_BLOCKS = 100 };

/* A group's edges in one direction. Partners go by their numbers. */
typedef struct group_links {
    double all, inside;
    sbm_ranked partners[SBM_PARTNERS];
} group_links;

typedef struct link_counter {
    sbm_profile *profile;
    unsigned tier;
    uint64_t first, stripe; /* the targets whose inward links are being counted */
} link_counter;

static void rank_partner(const link_counter *counter, group_links *links, sbm_block_id other,
                         double edges)
{
    if (edges >= links->partners[SBM_PARTNERS - 1].weight && edges > 0)
        sbm_rank(links->partners, SBM_PARTNERS, edges,
                 sbm_number_of(counter->profile->result->hierarchy, counter->tier, other));
}

static void count_outward(const link_counter *counter, sbm_block_id from, const sbm_fit_cell *cells,
                          uint32_t count)
{
    group_links *links = sbm_group_edit(&counter->profile->links[0], counter->tier, from);
    double all = links->all;
    for (const sbm_fit_cell *cell = cells; cell < cells + count; cell++) {
        all += cell->edges;
        if (cell->to == from)
            links->inside = cell->edges;
        else
            rank_partner(counter, links, cell->to, cell->edges);
    }
    links->all = all;
}

static void count_cells(void *user, sbm_block_id from, const sbm_fit_cell *cells, uint32_t count)
{
    const link_counter *counter = user;
    if (counter->first == 0)
        count_outward(counter, from, cells, count);
    if (!counter->profile->result->directed)
        return;
    for (const sbm_fit_cell *cell = cells; cell < cells + count; cell++) {
        if (cell->to - counter->first >= counter->stripe)
            continue;
        group_links *links = sbm_group_edit(&counter->profile->links[1], counter->tier, cell->to);
        links->all += cell->edges;
        if (cell->to == from)
            links->inside = cell->edges;
        else
            rank_partner(counter, links, from, cell->edges);
    }
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static sbm_status profile_level(sbm_profile *profile, unsigned level)
{
    const sbm_fit_result *result = profile->result;
    sbm_hierarchy *hierarchy = result->hierarchy;
    const unsigned tier = level + 1;
    const uint32_t groups = hierarchy->tree.count[tier];
    link_counter counter = {profile, tier, 0,
                            result->directed ? profile->links[1].records.stripe : groups};
    for (; counter.first < groups; counter.first += counter.stripe) {
        SBM_TRY(sbm_job_poll(result->job));
        SBM_TRY(sbm_fit_visit_cells(result, tier, 0, groups, count_cells, &counter));
    }
    double all = 0, inside = 0, chance = 0;
    for (sbm_block_id group = 0; group < groups; group++) {
        const group_links out =
            *(const group_links *)sbm_group_get(&profile->links[0], tier, group);
        const group_links *in = sbm_group_get(&profile->links[result->directed], tier, group);
        all += out.all;
        inside += out.inside;
        chance += out.all * in->all;
    }
    const uint32_t used = sbm_used_blocks(hierarchy, tier);
    profile->level[level] = (sbm_level_summary){
        .blocks = groups,
        .largest = sbm_profile_block(profile, level, 0).members,
        .median = sbm_profile_block(profile, level, used / 2).members,
        .smallest = sbm_profile_block(profile, level, used - 1).members,
        .inside = ratio(inside, all),
        .inside_by_chance = ratio(chance, all * all),
    };
    return sbm_job_status(result->job);
}

sbm_status sbm_profile_open(const sbm_fit_result *result, sbm_profile *profile)
{
    const sbm_tree *tree = &result->hierarchy->tree;
    const sbm_group_totals root = sbm_totals_of(result->hierarchy, tree->height, 0);
    *profile = (sbm_profile){.result = result,
                             .levels = sbm_tree_levels(tree),
                             .certainty = (double)root.certainty / SBM_ONE / result->nodes};
    while (profile->overview + 1 < profile->levels &&
           tree->count[profile->overview + 1] > READABLE_BLOCKS)
        profile->overview++;
    const size_t room = sbm_fit_room(result);
    for (unsigned side = 0; side <= result->directed; side++)
        SBM_TRY(sbm_group_table_open(tree, sizeof(group_links), room / 4, &profile->links[side]));
    for (unsigned level = 0; level < profile->levels; level++)
        SBM_TRY(profile_level(profile, level));
    return SBM_OK;
}

void sbm_profile_close(sbm_profile *profile)
{
    sbm_paged_close(&profile->links[0].records);
    sbm_paged_close(&profile->links[1].records);
}

sbm_block_summary sbm_profile_block(sbm_profile *profile, unsigned level, uint32_t number)
{
    sbm_hierarchy *hierarchy = profile->result->hierarchy;
    const unsigned tier = level + 1;
    const sbm_block_id group = sbm_group_numbered(hierarchy, tier, number);
    const sbm_group_totals totals = sbm_totals_of(hierarchy, tier, group);
    sbm_block_summary block = {
        .members = totals.members,
        .mean_degree = {ratio((double)totals.degrees[0], totals.members),
                        ratio((double)totals.degrees[1], totals.members)},
        .certainty = ratio((double)totals.certainty / SBM_ONE, totals.members),
    };
    if (tier < hierarchy->tree.height)
        block.parent =
            sbm_number_of(hierarchy, tier + 1, sbm_tree_parent(&hierarchy->tree, tier, group));
    double all = 0, inside = 0;
    for (unsigned side = 0; side <= profile->result->directed; side++) {
        const group_links *links = sbm_group_get(&profile->links[side], tier, group);
        all += links->all;
        inside += links->inside;
        for (int place = 0; place < SBM_PARTNERS && links->partners[place].weight > 0; place++)
            block.partners[side][place] = (sbm_partner){links->partners[place].item,
                                                        links->partners[place].weight / links->all};
    }
    block.inside = ratio(inside, all);
    return block;
}
