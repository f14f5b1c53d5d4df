#include "analysis/profile.h"
#include "fit/weights/cells.h"

#include <math.h>

#include "analysis/whole_counts.h"

/* On a laptop's screen, a map of up to this many blocks has room for a line of text beside each. */
enum { READABLE_BLOCKS = 60 };

typedef struct link_counter {
    sbm_profile *profile;
    unsigned tier;
    uint64_t first, stripe; /* the targets whose inward links are being counted */
} link_counter;

static inline void add_link(const link_counter *counter, sbm_group_links *links, sbm_block_id own,
                            sbm_block_id other, uint64_t edges)
{
    const double weight = (double)(int64_t)edges;
    links->all += edges;
    if (other == own)
        links->inside = edges;
    else if (weight >= links->partners[SBM_PARTNERS - 1].weight)
        sbm_rank(links->partners, SBM_PARTNERS, weight,
                 sbm_number_of(counter->profile->result->hierarchy, counter->tier, other));
}

static sbm_status count_cells(void *user, sbm_block_id from, const sbm_link *cells, uint32_t count)
{
    const link_counter *counter = user;
    sbm_group_table *tables = counter->profile->links;
    if (counter->first == 0) {
        sbm_group_links *links = sbm_group_edit(&tables[0], counter->tier, from);
        for (const sbm_link *cell = cells; cell < cells + count; cell++)
            add_link(counter, links, from, cell->to, cell->edges);
    }
    if (!counter->profile->result->directed)
        return SBM_OK;
    for (const sbm_link *cell = cells; cell < cells + count; cell++)
        if (cell->to - counter->first < counter->stripe)
            add_link(counter, sbm_group_edit(&tables[1], counter->tier, cell->to), cell->to, from,
                     cell->edges);
    return SBM_OK;
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* The size of the block of this rank, where 0 is the largest. Numbers need not go by size, so it is
 * found a byte at a time, from the highest. */
static uint32_t size_ranked(sbm_hierarchy *hierarchy, unsigned tier, uint32_t rank)
{
    uint64_t size = 0;
    for (int shift = 24; shift >= 0; shift -= 8) {
        uint32_t blocks[256] = {0};
        for (sbm_block_id group = 0; group < hierarchy->tree.count[tier]; group++) {
            const uint64_t members = sbm_totals_of(hierarchy, tier, group).members >> shift;
            blocks[members & 255] += members >> 8 == size;
        }
        unsigned byte = 255;
        for (; byte > 0 && rank >= blocks[byte]; byte--)
            rank -= blocks[byte];
        size = size << 8 | byte;
    }
    return (uint32_t)size;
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
        SBM_TRY(sbm_links_visit(profile->counts, tier, 0, groups, count_cells, &counter));
    }
    double all = 0, inside = 0, chance = 0;
    uint32_t used = 0, largest = 0, smallest = UINT32_MAX;
    for (sbm_block_id group = 0; group < groups; group++) {
        const sbm_group_links out = sbm_profile_links(profile, false, tier, group);
        const sbm_group_links in = sbm_profile_links(profile, result->directed, tier, group);
        const uint32_t members = sbm_totals_of(hierarchy, tier, group).members;
        all += (double)out.all;
        inside += (double)out.inside;
        chance += (double)out.all * (double)in.all;
        used += members > 0;
        largest = SBM_MAX(largest, members);
        smallest = members ? SBM_MIN(smallest, members) : smallest;
    }
    profile->level[level] = (sbm_level_summary){
        .blocks = groups,
        .largest = largest,
        .median = size_ranked(hierarchy, tier, used / 2),
        .smallest = smallest,
        .inside = ratio(inside, all),
        .inside_by_chance = result->left_nodes ? 0 : ratio(chance, all * all),
        .left_blocks = sbm_tree_tier(&hierarchy->tree, result->left_blocks, tier).left,
    };
    return sbm_job_status(result->job);
}

sbm_status sbm_profile_open(const sbm_fit_result *result, sbm_holdout *holdout,
                            sbm_profile *profile)
{
    const sbm_tree *tree = &result->hierarchy->tree;
    const sbm_group_totals root = sbm_totals_of(result->hierarchy, tree->height, 0);
    *profile = (sbm_profile){.result = result,
                             .levels = sbm_tree_levels(tree),
                             .certainty = (double)root.certainty / SBM_ONE / result->nodes};
    if (holdout)
        SBM_TRY(sbm_count_whole_links(holdout, result, &profile->whole));
    profile->counts = holdout ? profile->whole : sbm_visible_links(result);
    while (profile->overview + 1 < profile->levels &&
           tree->count[profile->overview + 1] > READABLE_BLOCKS)
        profile->overview++;
    const size_t room = sbm_fit_room(result);
    for (unsigned side = 0; side <= result->directed; side++)
        SBM_TRY(
            sbm_group_table_open(tree, sizeof(sbm_group_links), room / 4, &profile->links[side]));
    for (unsigned level = 0; level < profile->levels; level++)
        SBM_TRY(profile_level(profile, level));
    return SBM_OK;
}

void sbm_profile_close(sbm_profile *profile)
{
    sbm_links_close(profile->whole);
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
        .mean_degree = {ratio(0, totals.members), ratio(0, totals.members)},
        .certainty = ratio((double)totals.certainty / SBM_ONE, totals.members),
        .mean_weight = sbm_group_mean_weight(profile->result->weights, tier, group, false),
        .mean_weight_inside = sbm_group_mean_weight(profile->result->weights, tier, group, true),
    };
    if (hierarchy->left_blocks)
        block.side = sbm_number_is_left(hierarchy, tier, number) ? SBM_SIDE_LEFT : SBM_SIDE_RIGHT;
    if (tier < hierarchy->tree.height)
        block.parent =
            sbm_number_of(hierarchy, tier + 1, sbm_tree_parent(&hierarchy->tree, tier, group));
    double all = 0, inside = 0;
    for (unsigned side = 0; side <= profile->result->directed; side++) {
        const sbm_group_links links = sbm_profile_links(profile, side, tier, group);
        all += (double)links.all;
        inside += (double)links.inside;
        block.mean_degree[side] = ratio((double)links.all, totals.members);
        for (int place = 0; place < SBM_PARTNERS && links.partners[place].weight > 0; place++)
            block.partners[side][place] = (sbm_partner){
                links.partners[place].item, links.partners[place].weight / (double)links.all};
    }
    block.inside = ratio(inside, all);
    return block;
}
