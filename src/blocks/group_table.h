/* A record for each group of a tree, in a fixed amount of memory. Every tier from 1 up has one
 * more after its last group, to mark its end. */
#ifndef SBM_BLOCKS_GROUP_TABLE_H
#define SBM_BLOCKS_GROUP_TABLE_H

#include "base/paged.h"
#include "blocks/tree.h"

typedef struct sbm_group_table {
    sbm_paged records; /* close this */
    uint64_t first[SBM_MAX_HEIGHT + 2];
} sbm_group_table;

static inline sbm_status sbm_group_table_open(const sbm_tree *tree, size_t width, size_t memory,
                                              sbm_group_table *table)
{
    table->first[1] = 0;
    for (unsigned tier = 1; tier <= tree->height; tier++)
        table->first[tier + 1] = table->first[tier] + tree->count[tier] + 1;
    return sbm_paged_open(tree->job, table->first[tree->height + 1], width, memory,
                          "the table of blocks", &table->records);
}

/* Tiers that are read together, a stripe of blocks and their ancestors at a time, would evict each
 * other from one table. This is a tier's part of the memory, if each has its own. */
static inline size_t sbm_tier_share(const sbm_tree *tree, unsigned tier, size_t memory)
{
    double groups = 0;
    for (unsigned each = 1; each <= tree->height; each++)
        groups += tree->count[each];
    const size_t even = memory / 32;
    return even / tree->height + (size_t)((double)(memory - even) * tree->count[tier] / groups);
}

static inline const void *sbm_group_get(sbm_group_table *table, unsigned tier, sbm_block_id group)
{
    return sbm_paged_get(&table->records, table->first[tier] + group);
}

static inline void *sbm_group_edit(sbm_group_table *table, unsigned tier, sbm_block_id group)
{
    return sbm_paged_edit(&table->records, table->first[tier] + group);
}

#endif
