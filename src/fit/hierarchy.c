#include "fit/hierarchy.h"

#include "base/budget.h"
#include "base/sort.h"
#include "fit/node_range.h"

/* What a sorter takes for a record without bytes. */
enum { SORT_RECORD_BYTES = 64 };

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    const sbm_tree *fitted = user;
    for (uint32_t block = first; block < first + count; block++)
        *depths++ = fitted && block < fitted->count[1]
                        ? (uint8_t)sbm_tree_depth(fitted, sbm_tree_first_child(fitted, 1, block))
                        : 1;
    return SBM_OK;
}

void sbm_add_totals(sbm_group_totals *sum, const sbm_group_totals *part)
{
    if (part->members && (!sum->members || part->first_node < sum->first_node))
        sum->first_node = part->first_node;
    sum->members += part->members;
    sum->degrees[0] += part->degrees[0];
    sum->degrees[1] += part->degrees[1];
    sum->degree_products += part->degree_products;
    sum->certainty += part->certainty;
    sum->size += part->size;
}

void sbm_lift_totals(const sbm_tree *tree, sbm_group_table *totals)
{
    for (unsigned tier = 1; tier < tree->height; tier++)
        for (sbm_block_id group = 0; group < tree->count[tier]; group++) {
            const sbm_group_totals part =
                *(const sbm_group_totals *)sbm_group_get(totals, tier, group);
            sbm_add_totals(sbm_group_edit(totals, tier + 1, sbm_tree_parent(tree, tier, group)),
                           &part);
        }
}

/* Adds every node to the blocks from `first` on, as many as are resident together. */
static sbm_status count_stripe(sbm_hierarchy *hierarchy, sbm_node_range *range, uint64_t first)
{
    const sbm_fit_result *result = range->result;
    const uint64_t stripe = hierarchy->totals.records.stripe;
    for (uint32_t node = 0; node < result->nodes; node++) {
        if (!sbm_node_range_holds(range, node))
            SBM_TRY(sbm_node_range_load(range, node));
        const sbm_fitted_node fitted = sbm_node_range_get(range, node);
        const sbm_share *share = fitted.shares;
        if (share->block - first < stripe) {
            sbm_add_totals(sbm_group_edit(&hierarchy->totals, 1, share->block),
                           &(sbm_group_totals){.members = 1,
                                               .first_node = node,
                                               .degrees = {fitted.degrees[0], fitted.degrees[1]},
                                               .degree_products = (uint64_t)fitted.degrees[0] *
                                                                  fitted.degrees[result->directed],
                                               .certainty = share->weight});
            hierarchy->certainty_bins[(share->weight * SBM_CERTAINTY_BINS - 1) / SBM_ONE]++;
        }
        for (; share < fitted.shares + result->slots && share->weight; share++)
            if (share->block - first < stripe)
                ((sbm_group_totals *)sbm_group_edit(&hierarchy->totals, 1, share->block))->size +=
                    share->weight;
    }
    return sbm_job_status(hierarchy->tree.job);
}

static sbm_status count_totals(sbm_hierarchy *hierarchy, const sbm_fit_result *result)
{
    const sbm_tree *tree = &hierarchy->tree;
    sbm_node_range range;
    sbm_status status = sbm_node_range_create(result, SBM_BY_TREE, SBM_STREAMED_NODES, &range);
    for (uint64_t first = 0; status == SBM_OK && first < result->blocks;
         first += hierarchy->totals.records.stripe)
        status = count_stripe(hierarchy, &range, first);
    sbm_node_range_free(&range);
    SBM_TRY(status);
    sbm_lift_totals(tree, &hierarchy->totals);
    return sbm_job_status(tree->job);
}

static sbm_status number_tier(sbm_hierarchy *hierarchy, unsigned tier, sbm_sorter *sorter)
{
    for (sbm_block_id group = 0; group < hierarchy->tree.count[tier]; group++) {
        const sbm_group_totals totals = sbm_totals_of(hierarchy, tier, group);
        const uint64_t key =
            (uint64_t)~totals.members << 32 | (totals.members ? totals.first_node : group);
        SBM_TRY(sbm_sorter_add(sorter, &(sbm_sort_record){key, group, "", 0}));
    }
    sbm_sort_record record;
    for (uint32_t number = 0; sbm_sorter_next(sorter, &record); number++) {
        const sbm_block_id group = (sbm_block_id)record.value;
        *(uint32_t *)sbm_group_edit(&hierarchy->numbers, tier, group) = number;
        *(sbm_block_id *)sbm_group_edit(&hierarchy->groups, tier, number) = group;
    }
    return sbm_job_status(hierarchy->tree.job);
}

sbm_status sbm_hierarchy_open(sbm_job *job, const sbm_fit_result *result, const sbm_tree *fitted,
                              sbm_hierarchy *hierarchy)
{
    *hierarchy = (sbm_hierarchy){.left_blocks = result->left_blocks};
    const sbm_tree *tree = &hierarchy->tree;
    SBM_TRY(sbm_tree_build(job, result->blocks, read_depths, (void *)fitted, &hierarchy->tree));
    /* The numbers are looked up for every node, in no order, so they get the most. */
    const size_t room = sbm_fit_room(result);
    SBM_TRY(sbm_group_table_open(tree, sizeof(uint32_t), room / 4, &hierarchy->numbers));
    SBM_TRY(sbm_group_table_open(tree, sizeof(sbm_block_id), room / 32, &hierarchy->groups));
    SBM_TRY(sbm_group_table_open(tree, sizeof(sbm_group_totals), room / 6, &hierarchy->totals));
    SBM_TRY(count_totals(hierarchy, result));
    /* The root's number is 0, as the tables start. */
    for (unsigned tier = 1; tier < tree->height; tier++) {
        sbm_sorter *sorter = sbm_sorter_create(
            job, SBM_MIN((size_t)tree->count[tier] * SORT_RECORD_BYTES, room / 4));
        const sbm_status status = sorter ? number_tier(hierarchy, tier, sorter) : SBM_ERROR_MEMORY;
        sbm_sorter_destroy(sorter);
        SBM_TRY(status);
    }
    return SBM_OK;
}

void sbm_hierarchy_close(sbm_hierarchy *hierarchy)
{
    sbm_paged_close(&hierarchy->totals.records);
    sbm_paged_close(&hierarchy->numbers.records);
    sbm_paged_close(&hierarchy->groups.records);
    sbm_tree_close(&hierarchy->tree);
}

uint32_t sbm_used_blocks(sbm_hierarchy *hierarchy, unsigned tier)
{
    uint32_t used = hierarchy->tree.count[tier];
    while (used > 1 &&
           !sbm_totals_of(hierarchy, tier, sbm_group_numbered(hierarchy, tier, used - 1)).members)
        used--;
    return used;
}
