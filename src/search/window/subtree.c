#include "search/window/subtree.h"

bool sbm_subtree_open(sbm_subtree *tree, uint32_t leaves, size_t entries, uint32_t groups)
{
    sbm_arena *arena = &tree->arena;
    const uint32_t room = leaves + groups;
    tree->leaves = tree->vertices = leaves;
    tree->room = room;
    tree->root = tree->spare = SBM_NO_VERTEX;
    tree->start = sbm_arena_zeros(arena, leaves + 1, sizeof *tree->start);
    tree->marks = tree->weighting ? sbm_arena_take(arena, entries, sizeof *tree->marks) : NULL;
    tree->entries = sbm_arena_take(arena, entries, sizeof *tree->entries);
    tree->degree = sbm_arena_zeros(arena, leaves, sizeof *tree->degree);
    tree->stuck = sbm_arena_zeros(arena, leaves, sizeof *tree->stuck);
    tree->parent = sbm_arena_take(arena, room, sizeof *tree->parent);
    tree->sibling = sbm_arena_take(arena, room, sizeof *tree->sibling);
    tree->tally = sbm_arena_zeros(arena, (size_t)room << tree->directed, sizeof *tree->tally);
    tree->groups = sbm_arena_take(arena, groups, sizeof *tree->groups);
    return tree->groups && room <= SBM_MOST_VERTICES;
}

uint32_t sbm_subtree_add(sbm_subtree *tree, unsigned tier, unsigned flags)
{
    uint32_t vertex = tree->spare;
    if (vertex != SBM_NO_VERTEX)
        tree->spare = tree->sibling[vertex];
    else if (tree->vertices < tree->room)
        vertex = tree->vertices++;
    else
        return SBM_NO_VERTEX;
    *sbm_group_at(tree, vertex) = (sbm_group){.tier = (uint8_t)tier, .flags = (uint8_t)flags};
    tree->parent[vertex] = tree->sibling[vertex] = SBM_NO_VERTEX;
    return vertex;
}

void sbm_subtree_attach(sbm_subtree *tree, uint32_t vertex, uint32_t parent)
{
    tree->parent[vertex] = parent;
    sbm_group_at(tree, parent)->children++;
}

void sbm_subtree_detach(sbm_subtree *tree, uint32_t vertex)
{
    sbm_group_at(tree, tree->parent[vertex])->children--;
    tree->parent[vertex] = SBM_NO_VERTEX;
}

static void put_first(sbm_subtree *tree, uint32_t vertex)
{
    sbm_group *parent = sbm_group_at(tree, tree->parent[vertex]);
    tree->sibling[vertex] = parent->first_child;
    parent->first_child = vertex;
}

/* A stride that shares no factor with the count reaches every group once. */
static uint32_t random_stride(sbm_random *random, uint32_t count)
{
    for (;;) {
        const uint32_t stride = 1 + (uint32_t)sbm_random_below(random, count);
        uint32_t a = count;
        for (uint32_t b = stride; b;) {
            const uint32_t rest = a % b;
            a = b;
            b = rest;
        }
        if (a == 1)
            return stride;
    }
}

static void link_groups(sbm_subtree *tree, unsigned pins)
{
    const uint32_t count = tree->vertices - tree->leaves;
    const uint32_t stride = random_stride(&tree->random, count);
    uint32_t at = (uint32_t)sbm_random_below(&tree->random, count);
    for (uint32_t turn = 0; turn < count; turn++) {
        at += at + stride < count ? stride : stride - count;
        const sbm_group *group = &tree->groups[at];
        const unsigned pin = group->flags & SBM_PINNED_FIRST ? SBM_PINNED_FIRST : group->flags;
        if (group->children && pin == pins && tree->leaves + at != tree->root)
            put_first(tree, tree->leaves + at);
    }
}

void sbm_subtree_link(sbm_subtree *tree)
{
    tree->spare = SBM_NO_VERTEX;
    for (uint32_t vertex = tree->vertices; vertex-- > tree->leaves;) {
        sbm_group *group = sbm_group_at(tree, vertex);
        group->first_child = tree->sibling[vertex] = SBM_NO_VERTEX;
        group->volume = 0;
        if (!group->children && !(group->flags & SBM_FROZEN)) {
            tree->sibling[vertex] = tree->spare;
            tree->spare = vertex;
        }
    }
    for (uint32_t leaf = tree->leaves; leaf-- > 0;) {
        put_first(tree, leaf);
        sbm_group_at(tree, tree->parent[leaf])->volume += sbm_volume_of(tree, leaf);
    }
    link_groups(tree, SBM_PINNED_LAST);
    link_groups(tree, 0);
    link_groups(tree, SBM_PINNED_FIRST);
    if (tree->paired) {
        sbm_group_at(tree, tree->root)->first_child = SBM_NO_VERTEX;
        put_first(tree, tree->tops[1]);
        put_first(tree, tree->tops[0]);
    }
    for (unsigned tier = 1; tier < tree->height; tier++)
        SBM_EACH_UNDER (vertex, tree, tree->root, tier)
            sbm_group_at(tree, tree->parent[vertex])->volume += sbm_volume_of(tree, vertex);
}

bool sbm_subtree_pair(sbm_subtree *tree, uint32_t left, uint32_t right)
{
    tree->root = sbm_subtree_add(tree, tree->height + 1, 0);
    tree->paired = tree->root != SBM_NO_VERTEX;
    tree->tops[0] = left;
    tree->tops[1] = right;
    for (unsigned side = 0; tree->paired && side < 2; side++)
        sbm_subtree_attach(tree, tree->tops[side], tree->root);
    return tree->paired;
}

void sbm_subtree_count(sbm_subtree *tree, uint32_t top)
{
    tree->count[tree->height] = 1;
    for (unsigned tier = 0; tier < tree->height; tier++) {
        tree->count[tier] = 0;
        SBM_EACH_UNDER (group, tree, top, tier + 1)
            tree->count[tier] += sbm_group_at(tree, group)->children;
    }
}

static bool raise_pair(sbm_subtree *tree)
{
    uint32_t tops[2];
    for (unsigned side = 0; side < 2; side++) {
        tops[side] = sbm_subtree_add(tree, tree->height + 1, 0);
        if (tops[side] == SBM_NO_VERTEX)
            return false;
    }
    for (unsigned side = 0; side < 2; side++) {
        sbm_subtree_detach(tree, tree->tops[side]);
        sbm_subtree_attach(tree, tree->tops[side], tops[side]);
        sbm_subtree_attach(tree, tree->tops[side] = tops[side], tree->root);
    }
    sbm_group_at(tree, tree->root)->tier = (uint8_t)(++tree->height + 1);
    return true;
}

bool sbm_subtree_raise(sbm_subtree *tree)
{
    if (tree->paired)
        return raise_pair(tree);
    const uint32_t root = sbm_subtree_add(tree, tree->height + 1, 0);
    if (root == SBM_NO_VERTEX)
        return false;
    sbm_subtree_attach(tree, tree->root, root);
    tree->root = root;
    tree->count[++tree->height] = 1;
    return true;
}

static bool repeats_tier_below(const sbm_subtree *tree, unsigned tier)
{
    SBM_EACH_UNDER (group, tree, tree->root, tier)
        if (sbm_group_at(tree, group)->children > 1)
            return false;
    return true;
}

/* Each group of the tier gives way to its only child. */
static void remove_tier(sbm_subtree *tree, unsigned tier)
{
    for (uint32_t vertex = tree->leaves; vertex < tree->vertices; vertex++) {
        sbm_group *group = sbm_group_at(tree, vertex);
        if (group->tier == tier && group->children) {
            tree->parent[group->first_child] = tree->parent[vertex];
            tree->parent[vertex] = SBM_NO_VERTEX;
            group->children = 0;
        }
        group->tier -= group->tier > tier;
    }
    for (unsigned side = 0; tier == tree->height && side < 2; side++)
        tree->tops[side] = sbm_group_at(tree, tree->tops[side])->first_child;
    tree->height--;
    sbm_subtree_link(tree);
}

/* Groups of two modes often pay to merge only if their partners do too. So a tier that says nothing
 * would seldom shrink away by itself. */
void sbm_subtree_lower(sbm_subtree *tree)
{
    sbm_subtree_link(tree);
    for (unsigned tier = tree->height; tree->paired && tier > 1; tier--)
        if (repeats_tier_below(tree, tier))
            remove_tier(tree, tier);
    while (tree->height > 1 && sbm_group_at(tree, tree->root)->children == 1) {
        tree->root = sbm_group_at(tree, tree->root)->first_child;
        sbm_subtree_detach(tree, tree->root);
        tree->height--;
    }
}

void sbm_subtree_aim(const sbm_subtree *tree, unsigned tier, uint32_t *target)
{
    for (uint32_t vertex = tree->leaves; vertex < tree->vertices; vertex++) {
        uint32_t up = vertex;
        while (sbm_group_at(tree, up)->tier < tier && tree->parent[up] != SBM_NO_VERTEX)
            up = tree->parent[up];
        target[vertex] = up;
    }
    for (uint32_t leaf = 0; leaf < tree->leaves; leaf++)
        target[leaf] = tier ? target[tree->parent[leaf]] : leaf;
}

uint32_t sbm_subtree_tally(const sbm_subtree *tree, uint32_t top, const uint32_t *target,
                           uint32_t *keys)
{
    const uint32_t side = tree->directed;
    uint32_t *tally = tree->tally;
    uint32_t count = 0;
    SBM_EACH_UNDER (leaf, tree, top, 0) {
        const sbm_entry *end = tree->entries + tree->start[leaf + 1];
        for (const sbm_entry *entry = tree->entries + tree->start[leaf]; entry < end; entry++) {
            const uint32_t from = *entry >> SBM_WEIGHT_BITS;
            const uint32_t key = target[from >> side] << side | (from & side);
            const uint32_t before = tally[key];
            keys[count] = key;
            count += before == 0;
            tally[key] = before + (*entry & SBM_ENTRY_WEIGHT);
        }
    }
    return count;
}
