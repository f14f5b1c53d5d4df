#include "blocks/tree.h"

#include <string.h>

#include "base/budget.h"

/* Goes through the places, counting each tier, and marks the first children if `marking`. */
static sbm_status walk_depths(sbm_tree *tree, uint32_t nodes, sbm_depth_reader *read, void *user,
                              bool marking)
{
    enum { STEP = 16384 };
    uint8_t depths[STEP];
    uint32_t *count = tree->count;
    for (unsigned tier = 0; tier <= SBM_MAX_HEIGHT; tier++)
        count[tier] = 1;
    for (uint64_t first = 0; first < nodes; first += STEP) {
        const uint32_t part = SBM_MIN(STEP, nodes - first);
        SBM_TRY(read(user, first, part, depths));
        for (uint32_t i = first == 0; i < part; i++) {
            const unsigned depth = SBM_MIN(depths[i], SBM_MAX_HEIGHT - 1);
            for (unsigned tier = 0; marking && tier < depth; tier++)
                tree->words[tier][count[tier] / 32].firsts |= 1U << count[tier] % 32;
            for (unsigned tier = 0; tier <= depth; tier++)
                count[tier]++;
        }
    }
    return SBM_OK;
}

sbm_status sbm_tree_allocate(sbm_tree *tree)
{
    for (unsigned tier = 0; tier < tree->height; tier++) {
        tree->words[tier] = sbm_alloc(tree->job, 1, sbm_tree_bytes(tree, tier), "the hierarchy");
        if (!tree->words[tier])
            return SBM_ERROR_MEMORY;
        tree->words[tier][0].firsts = 1;
    }
    return SBM_OK;
}

sbm_status sbm_tree_build(sbm_job *job, uint32_t nodes, sbm_depth_reader *read, void *user,
                          sbm_tree *tree)
{
    *tree = (sbm_tree){.job = job, .height = 1};
    SBM_TRY(walk_depths(tree, nodes, read, user, false));
    while (tree->count[tree->height] > 1)
        tree->height++;
    SBM_TRY(sbm_tree_allocate(tree));
    SBM_TRY(walk_depths(tree, nodes, read, user, true));
    for (unsigned tier = 0; tier < tree->height; tier++) {
        sbm_tree_word *words = tree->words[tier];
        for (uint32_t w = 1; w < sbm_divide_up(tree->count[tier], 32); w++)
            words[w].before = words[w - 1].before + sbm_count_bits(words[w - 1].firsts);
    }
    return SBM_OK;
}

void sbm_tree_close(sbm_tree *tree)
{
    for (unsigned tier = 0; tree->job && tier < tree->height; tier++)
        sbm_free(tree->job, tree->words[tier]);
    *tree = (sbm_tree){0};
}

uint32_t sbm_tree_first_child(const sbm_tree *tree, unsigned tier, sbm_block_id group)
{
    if (group == tree->count[tier])
        return tree->count[tier - 1];
    const sbm_tree_word *words = tree->words[tier - 1];
    uint32_t w = 0;
    for (uint32_t left = sbm_divide_up(tree->count[tier - 1], 32); left > 1; left -= left / 2)
        w += words[w + left / 2].before <= group ? left / 2 : 0;
    uint32_t firsts = words[w].firsts;
    for (uint32_t skipped = words[w].before; skipped < group; skipped++)
        firsts &= firsts - 1;
    return 32 * w + (uint32_t)__builtin_ctz(firsts);
}

uint32_t sbm_tree_first_place(const sbm_tree *tree, unsigned tier, sbm_block_id group)
{
    for (; tier > 0; tier--)
        group = sbm_tree_first_child(tree, tier, group);
    return group;
}

unsigned sbm_tree_depth(const sbm_tree *tree, uint32_t place)
{
    if (place == tree->count[0])
        return tree->height;
    unsigned tier = 0;
    for (; tier < tree->height && tree->words[tier][place / 32].firsts >> place % 32 & 1; tier++)
        place = sbm_tree_parent(tree, tier, place);
    return tier;
}
