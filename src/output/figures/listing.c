#include "output/figures/listing.h"

#include "base/budget.h"

unsigned sbm_lowest_fitting_grade(const uint64_t items[SBM_GRADES], uint64_t *room)
{
    unsigned grade = SBM_GRADES;
    while (grade > 0 && items[grade - 1] <= *room)
        *room -= items[--grade];
    return grade;
}

static unsigned grade_of_group(const sbm_listing *listing, unsigned tier, sbm_block_id group)
{
    return sbm_grade_of(sbm_totals_of(listing->hierarchy, tier, group).members);
}

/* Lists the groups from the grade `least` on, and `*spare` of the grade below. */
static sbm_status choose_groups(sbm_listing *listing, unsigned tier, unsigned least,
                                uint64_t *spare)
{
    const sbm_tree *tree = &listing->hierarchy->tree;
    sbm_tree_word *words = listing->words[tier] =
        sbm_alloc(tree->job, 1, sbm_tree_bytes(tree, tier), "the report's blocks");
    if (!words)
        return SBM_ERROR_MEMORY;
    listing->count[tier] = 0;
    for (sbm_block_id group = 0; group < tree->count[tier]; group++) {
        const unsigned grade = grade_of_group(listing, tier, group);
        const bool tied = grade + 1 == least && *spare > 0;
        const bool listed = grade >= least || tied;
        if (group % 32 == 0)
            words[group / 32].before = listing->count[tier];
        words[group / 32].firsts |= (uint32_t)listed << group % 32;
        listing->count[tier] += listed;
        *spare -= tied;
    }
    return SBM_OK;
}

sbm_status sbm_listing_open(sbm_hierarchy *hierarchy, uint32_t most, sbm_listing *listing)
{
    const sbm_tree *tree = &hierarchy->tree;
    *listing = (sbm_listing){.hierarchy = hierarchy};
    for (unsigned tier = 1; tier <= sbm_tree_levels(tree); tier++) {
        listing->count[tier] = tree->count[tier];
        for (sbm_block_id group = 0; group < tree->count[tier]; group++)
            listing->sizes[grade_of_group(listing, tier, group)]++;
    }
    uint64_t spare = most;
    const unsigned least = sbm_lowest_fitting_grade(listing->sizes, &spare);
    /* From the top, so that a parent comes before a child of its own grade. */
    for (unsigned tier = sbm_tree_levels(tree); least > 0 && tier > 0; tier--)
        SBM_TRY(choose_groups(listing, tier, least, &spare));
    return sbm_job_status(tree->job);
}

void sbm_listing_close(sbm_listing *listing)
{
    for (unsigned tier = 1; tier <= SBM_MAX_HEIGHT; tier++)
        sbm_free(listing->hierarchy->tree.job, listing->words[tier]);
}
