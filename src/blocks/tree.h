/* A hierarchy of blocks, in about two bits per node.
 *
 * Tier 0 holds the nodes, tier 1 the finest blocks, and tier `height` the single root. Every tier
 * is numbered depth first, so a group's children are consecutive, and a node's number in tier 0 is
 * its *place*. A bit marks each child that is the first of its parent. */
#ifndef SBM_BLOCKS_TREE_H
#define SBM_BLOCKS_TREE_H

#include "base/job.h"
#include "base/two_mode.h"
#include "blocks/block.h"

enum { SBM_MAX_HEIGHT = 24 };

typedef struct sbm_tree_word {
    uint32_t firsts;
    uint32_t before; /* the bits that are set in the earlier words */
} sbm_tree_word;

typedef struct sbm_tree {
    sbm_job *job; /* NULL when closed, so a zeroed tree may be closed */
    unsigned height;
    uint32_t count[SBM_MAX_HEIGHT + 1];
    sbm_tree_word *words[SBM_MAX_HEIGHT]; /* for each tier below the root */
} sbm_tree;

/* A place's *depth* is the number of tiers, from 1 up, in which it starts a new group: 0 if it
 * shares its block with the place before it. The depths in order describe the whole tree. A reader
 * gives `count` of them from `first` on. That of place 0 is not used. */
typedef sbm_status sbm_depth_reader(void *user, uint32_t first, uint32_t count, uint8_t *depths);

/* Reads the depths twice, in order. The height is the least that leaves a single root: 1 if all
 * the nodes share a block. Close the tree even after a failure. */
sbm_status sbm_tree_build(sbm_job *job, uint32_t nodes, sbm_depth_reader *read, void *user,
                          sbm_tree *tree);
void sbm_tree_close(sbm_tree *tree);

/* For a copy of another's words: gives a tree that has its job, height and counts room for them. */
sbm_status sbm_tree_allocate(sbm_tree *tree);

static inline size_t sbm_tree_bytes(const sbm_tree *tree, unsigned tier)
{
    return sbm_divide_up(tree->count[tier], 32) * sizeof(sbm_tree_word);
}

/* `tier` is below the height. */
static inline sbm_block_id sbm_tree_parent(const sbm_tree *tree, unsigned tier, uint32_t child)
{
    const sbm_tree_word word = tree->words[tier][child / 32];
    return word.before + sbm_count_bits(word.firsts << (31 - child % 32)) - 1;
}

/* The group of `tier` that a place lies in. */
static inline sbm_block_id sbm_tree_ancestor(const sbm_tree *tree, unsigned tier, uint32_t place)
{
    for (unsigned below = 0; below < tier; below++)
        place = sbm_tree_parent(tree, below, place);
    return place;
}

/* For a group of `tier`, from 1 up. One past the last group gives one past the last child. */
uint32_t sbm_tree_first_child(const sbm_tree *tree, unsigned tier, sbm_block_id group);
uint32_t sbm_tree_first_place(const sbm_tree *tree, unsigned tier, sbm_block_id group);

static inline uint32_t sbm_tree_children(const sbm_tree *tree, unsigned tier, sbm_block_id group)
{
    return sbm_tree_first_child(tree, tier, group + 1) - sbm_tree_first_child(tree, tier, group);
}

/* Place 0, and the one past the last, have the height for their depth. */
unsigned sbm_tree_depth(const sbm_tree *tree, uint32_t place);

/* A tier's groups, if the first `left` places are the left side. Only the root holds both. */
static inline sbm_sided sbm_tree_tier(const sbm_tree *tree, uint32_t left, unsigned tier)
{
    for (unsigned below = 0; below < tier; below++)
        left = sbm_tree_parent(tree, below, left);
    return (sbm_sided){tree->count[tier], left};
}

/* The levels that users see: every tier of groups but the root, unless that is the only one. */
static inline unsigned sbm_tree_levels(const sbm_tree *tree)
{
    return SBM_MAX(tree->height - 1, 1);
}

#endif
