#include "search/window/plain.h"

#include <math.h>

enum {
    SAMPLE = 24, /* of a leaf's entries: enough for a majority, and for the shares of the tiers */
    MOST_PASSES = 24,
    SETTLED = 200 /* the passes end when under one leaf in this many changes */
};

typedef struct sample {
    const sbm_entry *at, *end;
    uint32_t step;
} sample;

static sample sample_list(sbm_subtree *tree, uint32_t leaf)
{
    const uint32_t step = (tree->start[leaf + 1] - tree->start[leaf]) / SAMPLE + 1;
    const uint32_t first = step > 1 ? (uint32_t)sbm_random_below(&tree->random, step) : 0;
    return (sample){tree->entries + tree->start[leaf] + first,
                    tree->entries + tree->start[leaf + 1], step};
}

static uint32_t vertex_of(const sbm_subtree *tree, sbm_entry entry)
{
    return entry >> SBM_WEIGHT_BITS >> tree->directed;
}

/* Ties go by chance, or else two halves of a community could hold each other for ever. */
static uint32_t commonest_label(sbm_subtree *tree, const uint32_t *labels, uint32_t leaf)
{
    uint32_t met[SAMPLE];
    uint32_t count = 0;
    for (sample list = sample_list(tree, leaf); list.at < list.end; list.at += list.step) {
        const uint32_t other = vertex_of(tree, *list.at);
        if (other < tree->leaves)
            tree->tally[met[count++] = labels[other]]++;
    }
    const uint32_t salt = (uint32_t)sbm_random_bits(&tree->random);
    uint32_t best = labels[leaf];
    uint32_t top = 0xffff;
    for (const uint32_t *label = met; label < met + count; label++) {
        const uint32_t votes = tree->tally[*label] << 16 | (*label ^ salt) * 2654435761U >> 16;
        tree->tally[*label] = 0;
        best = votes > top ? *label : best;
        top = SBM_MAX(votes, top);
    }
    return best;
}

static void propagate_labels(sbm_subtree *tree, uint32_t *labels)
{
    for (uint32_t leaf = 0; leaf < tree->leaves; leaf++)
        labels[leaf] = leaf;
    uint32_t changed = tree->leaves;
    for (unsigned pass = 0; pass < MOST_PASSES && changed > tree->leaves / SETTLED; pass++) {
        changed = 0;
        for (uint32_t leaf = 0; leaf < tree->leaves; leaf++) {
            const uint32_t label = commonest_label(tree, labels, leaf);
            changed += label != labels[leaf];
            labels[leaf] = label;
        }
    }
}

/* One community, as the subtree's groups cut it. Each array is by tier. */
typedef struct cuts {
    double nodes, volume, edges;
    double met[SBM_MAX_HEIGHT + 1];    /* edges whose ends first share a group there */
    double chance[SBM_MAX_HEIGHT + 1]; /* that two ends, drawn by volume, share one by then */
    double labels[SBM_MAX_HEIGHT + 1]; /* the nats that name each node's group */
} cuts;

static void count_leaf(sbm_subtree *tree, const uint32_t *labels, uint32_t leaf, cuts *found)
{
    for (sample list = sample_list(tree, leaf); list.at < list.end; list.at += list.step) {
        uint32_t other = vertex_of(tree, *list.at);
        if (other >= tree->leaves || labels[other] != labels[leaf])
            continue;
        unsigned tier = 0;
        for (uint32_t own = leaf; own != other; own = tree->parent[own], tier++)
            other = tree->parent[other];
        found->met[tier] += list.step / 2.0;
        found->edges += list.step / 2.0;
    }
    for (uint32_t up = tree->parent[leaf]; up != SBM_NO_VERTEX; up = tree->parent[up]) {
        sbm_group_at(tree, up)->covered++;
        sbm_group_at(tree, up)->touches += sbm_volume_of(tree, leaf);
    }
}

/* Adds up what count_leaf left in a leaf's ancestors, and clears it. */
static void count_groups(sbm_subtree *tree, uint32_t leaf, cuts *found)
{
    for (uint32_t up = tree->parent[leaf]; up != SBM_NO_VERTEX; up = tree->parent[up]) {
        sbm_group *group = sbm_group_at(tree, up);
        if (group->covered == 0)
            break;
        const double share = group->touches / found->volume;
        found->chance[group->tier] += share * share;
        found->labels[group->tier] += group->covered * log(found->nodes / group->covered);
        group->covered = group->touches = 0;
    }
}

static double surprise(double edges, double expected)
{
    return edges > 0 && expected > 0 ? edges * log(edges / expected) : 0;
}

/* What the groups from some tier up save is the divergence of the edges' shares from chance's. */
static bool cuts_pay(const cuts *found, unsigned height)
{
    double above = 0;
    double within = found->edges;
    for (unsigned tier = height - 1; tier > 0; tier--) {
        within -= found->met[tier + 1];
        above += surprise(found->met[tier + 1],
                          found->edges * (found->chance[tier + 1] - found->chance[tier]));
        const double saving = above + surprise(within, found->edges * found->chance[tier]);
        if (saving > found->labels[tier] + log(found->nodes))
            return true;
    }
    return false;
}

/* `next` chains the community's leaves from `first`. */
static bool is_plain(sbm_subtree *tree, const uint32_t *labels, const uint32_t *next,
                     uint32_t first, uint32_t least)
{
    cuts found = {0};
    for (uint32_t leaf = first; leaf != SBM_NO_VERTEX; leaf = next[leaf]) {
        found.nodes++;
        found.volume += sbm_volume_of(tree, leaf);
    }
    if (found.volume <= least || 2 * found.nodes > tree->leaves)
        return false;
    for (uint32_t leaf = first; leaf != SBM_NO_VERTEX; leaf = next[leaf])
        count_leaf(tree, labels, leaf, &found);
    for (uint32_t leaf = first; leaf != SBM_NO_VERTEX; leaf = next[leaf])
        count_groups(tree, leaf, &found);
    return !cuts_pay(&found, tree->height);
}

bool sbm_find_plain_communities(sbm_subtree *tree, sbm_arena scratch, uint32_t least,
                                uint32_t *community)
{
    const uint32_t leaves = tree->leaves;
    uint32_t *labels = sbm_arena_take(&scratch, leaves, sizeof *labels);
    uint32_t *first = sbm_arena_take(&scratch, leaves, sizeof *first);
    uint32_t *next = sbm_arena_take(&scratch, leaves, sizeof *next);
    if (!next)
        return false;
    propagate_labels(tree, labels);
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        first[leaf] = community[leaf] = SBM_NO_VERTEX;
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        next[leaf] = first[labels[leaf]];
        first[labels[leaf]] = leaf;
    }
    bool any = false;
    for (uint32_t label = 0; label < leaves; label++) {
        if (first[label] == SBM_NO_VERTEX || !is_plain(tree, labels, next, first[label], least))
            continue;
        for (uint32_t leaf = first[label]; leaf != SBM_NO_VERTEX; leaf = next[leaf])
            community[leaf] = first[label];
        any = true;
    }
    return any;
}
