#include "fit/member_links.h"

#include <string.h>

#include "base/budget.h"

typedef struct row_adder {
    const sbm_partition *totals;
    const sbm_block_id *leaves;
    const sbm_tree *tree;
    sbm_link_writer writer;
    sbm_block_id ancestors[SBM_MAX_BLOCKS]; /* of each leaf, in the current tier */
    uint64_t sums[SBM_MAX_BLOCKS];
} row_adder;

static void sum_row(row_adder *adder, unsigned tier, sbm_block_id from)
{
    const sbm_block_id *leaves = adder->leaves;
    const uint32_t count = adder->tree->count[1];
    memset(adder->sums, 0, adder->tree->count[tier] * sizeof *adder->sums);
    for (sbm_block_id source = 0; source < count; source++) {
        if (adder->ancestors[source] != from || leaves[source] == SBM_NO_BLOCK)
            continue;
        for (sbm_block_id target = 0; target < count; target++)
            if (leaves[target] != SBM_NO_BLOCK)
                adder->sums[adder->ancestors[target]] +=
                    (uint64_t)sbm_partition_links(adder->totals, leaves[source], leaves[target]);
    }
}

static void add_tier(row_adder *adder, unsigned tier, sbm_link_rows *links)
{
    const sbm_tree *tree = adder->tree;
    for (sbm_block_id leaf = 0; leaf < tree->count[1]; leaf++)
        adder->ancestors[leaf] =
            tier == 1 ? leaf : sbm_tree_parent(tree, tier - 1, adder->ancestors[leaf]);
    for (sbm_block_id from = 0; from < tree->count[tier]; from++) {
        sum_row(adder, tier, from);
        for (sbm_block_id to = 0; to < tree->count[tier]; to++)
            if (adder->sums[to])
                sbm_links_add(links, &adder->writer, tier, from, &(sbm_link){to, adder->sums[to]},
                              1);
        sbm_links_end_row(&adder->writer);
    }
}

sbm_status sbm_add_member_links(const sbm_partition *totals, const sbm_block_id *leaves,
                                const sbm_tree *tree, sbm_link_rows *links)
{
    row_adder *adder = sbm_alloc(tree->job, 1, sizeof *adder, "the edges between blocks");
    if (!adder)
        return SBM_ERROR_MEMORY;
    adder->totals = totals;
    adder->leaves = leaves;
    adder->tree = tree;
    for (unsigned tier = 1; tier <= tree->height; tier++)
        add_tier(adder, tier, links);
    sbm_links_flush(links, &adder->writer);
    sbm_free(tree->job, adder);
    return sbm_job_status(tree->job);
}
