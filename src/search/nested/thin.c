#include "search/nested/thin.h"

#include "base/budget.h"

/* A tier is thin if it has over this share of the groups below it. */
#define THIN 0.75

unsigned sbm_find_thin_tier(const sbm_tree *tree, unsigned above)
{
    for (unsigned tier = (above ? above : tree->height) - 1; tier > 1; tier--)
        if (tree->count[tier] > THIN * tree->count[tier - 1])
            return tier;
    return 0;
}

sbm_status sbm_drop_tier(const sbm_nesting *nesting, unsigned tier, sbm_nesting *next)
{
    const sbm_tree *tree = &nesting->tree;
    const uint32_t groups = tree->count[tier - 1];
    sbm_block_id *order = sbm_alloc(tree->job, groups, sizeof *order + 1, "the hierarchy");
    if (!order)
        return SBM_ERROR_MEMORY;
    uint8_t *depths = (uint8_t *)(order + groups);
    for (sbm_block_id group = 0; group < groups; group++) {
        const unsigned depth = sbm_tree_depth(tree, sbm_tree_first_place(tree, tier - 1, group));
        order[group] = group;
        depths[group] = (uint8_t)(depth - (depth >= tier));
    }
    const sbm_status status = sbm_nesting_regraft(nesting, tier - 1, order, depths, next);
    sbm_free(tree->job, order);
    return status;
}
