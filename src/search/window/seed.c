#include "search/window/seed.h"

#include <math.h>

#include "search/window/plain.h"

/* Fitted blocks of real graphs have volumes of about 80 times the root of their nodes' mean, and
 * groups have three or four children. Merges mend a start more easily than splits do, so the
 * seed's groups are smaller. */
enum { FINEST_CAP = 55, PASSES = 3 };

/* How many times as large the next tier's groups are. A high tier pays for the far edges in all its
 * cells, so those tiers are fewer. */
static uint32_t growth_above(unsigned tier)
{
    return tier < 3 ? 4 : 8;
}

/* One tier in the making. A group is named by one of the items that it started from. */
typedef struct seeder {
    sbm_subtree *tree;
    uint32_t *items;
    uint32_t count;
    uint32_t cap;
    uint32_t *target; /* each leaf's group */
    uint32_t *volume; /* each group's */
    uint32_t *next;   /* each group's favourite, and then the one that it ends in */
    uint32_t *keys;
    const uint32_t *whole; /* by leaf: the community that it must stay in, if any; or NULL */
} seeder;

sbm_seed_plan sbm_plan_seed(uint64_t volume, double mean)
{
    sbm_seed_plan plan = {(uint32_t)(FINEST_CAP * sqrt(mean)), 1};
    for (uint64_t cap = plan.cap; cap < volume;)
        cap *= growth_above(plan.height++);
    return plan;
}

static uint32_t group_of(const seeder *self, uint32_t item)
{
    return self->target[sbm_first_under(self->tree, item, 0)];
}

/* The item joins the group that its edges favour most for that group's volume. */
static void place_item(seeder *self, uint32_t item)
{
    sbm_subtree *tree = self->tree;
    const uint32_t side = tree->directed;
    const uint32_t volume = sbm_volume_of(tree, item);
    const uint32_t own = group_of(self, item);
    self->volume[own] -= volume;
    SBM_EACH_UNDER (leaf, tree, item, 0)
        self->target[leaf] = tree->leaves;
    const uint32_t found = sbm_subtree_tally(tree, item, self->target, self->keys);
    const uint32_t salt = (uint32_t)sbm_random_bits(&tree->random);
    uint32_t best = own;
    float top = 0;
    float dearest = 0;
    for (const uint32_t *key = self->keys; key < self->keys + found; key++) {
        const uint32_t group = *key >> side;
        if (group >= tree->leaves)
            continue;
        const float links = (float)(tree->tally[*key] + side * tree->tally[*key ^ 1]);
        const uint32_t joint = self->volume[group] + volume;
        const float luck = (float)(1024 + ((group ^ salt) * 2654435761U >> 25));
        const float pull = links * links * luck / (float)joint;
        if (pull > top && (joint <= self->cap || group == own)) {
            top = pull;
            best = group;
        }
        if (pull > dearest && group != own) {
            dearest = pull;
            self->next[own] = group;
        }
    }
    for (const uint32_t *key = self->keys; key < self->keys + found; key++)
        tree->tally[*key] = 0;
    self->volume[best] += volume;
    SBM_EACH_UNDER (leaf, tree, item, 0)
        self->target[leaf] = best;
}

/* Groups that stayed small share a bin: with those that favour the same group, or else with any. */
static void sweep_up(seeder *self, uint32_t *bins, bool by_favourite)
{
    const uint32_t leaves = self->tree->leaves;
    for (uint32_t group = 0; group <= leaves; group++)
        bins[group] = leaves;
    for (uint32_t group = 0; group < leaves; group++) {
        const uint32_t volume = self->volume[group];
        uint32_t *bin = &bins[by_favourite ? self->next[group] : leaves];
        if (by_favourite)
            self->next[group] = group;
        if (volume == 0 || volume >= self->cap / 8)
            continue;
        if (*bin == leaves || self->volume[*bin] + volume > self->cap) {
            *bin = group;
            continue;
        }
        self->volume[*bin] += volume;
        self->volume[group] = 0;
        self->next[group] = *bin;
    }
}

static bool make_groups(seeder *self, unsigned tier, uint32_t *vertex_of)
{
    sbm_subtree *tree = self->tree;
    for (uint32_t group = 0; group < tree->leaves; group++)
        vertex_of[group] = SBM_NO_VERTEX;
    uint32_t made = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t item = self->items[i];
        uint32_t *vertex = &vertex_of[self->next[self->next[group_of(self, item)]]];
        if (*vertex == SBM_NO_VERTEX) {
            *vertex = self->items[made++] = sbm_subtree_add(tree, tier, 0);
            if (*vertex == SBM_NO_VERTEX)
                return false;
            sbm_group_at(tree, *vertex)->first_child = SBM_NO_VERTEX;
        }
        sbm_group *group = sbm_group_at(tree, *vertex);
        sbm_subtree_attach(tree, item, *vertex);
        tree->sibling[item] = group->first_child;
        group->first_child = item;
        group->volume += sbm_volume_of(tree, item);
    }
    self->count = made;
    return true;
}

static bool is_bound(const seeder *self, uint32_t item)
{
    return self->whole && item < self->tree->leaves && self->whole[item] != SBM_NO_VERTEX;
}

static void bind_item(seeder *self, uint32_t leaf)
{
    const uint32_t volume = sbm_volume_of(self->tree, leaf);
    self->volume[self->target[leaf]] -= volume;
    self->target[leaf] = self->target[self->whole[leaf]];
    self->volume[self->target[leaf]] += volume;
}

static bool seed_tier(seeder *self, unsigned tier, bool last)
{
    sbm_subtree *tree = self->tree;
    memset(self->volume, 0, tree->leaves * sizeof *self->volume);
    for (uint32_t group = 0; group < tree->leaves; group++)
        self->next[group] = last ? 0 : tree->leaves;
    for (uint32_t i = 0; i < self->count; i++) {
        const uint32_t other = (uint32_t)sbm_random_below(&tree->random, i + 1);
        const uint32_t item = self->items[i];
        self->items[i] = self->items[other];
        self->items[other] = item;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        self->volume[i] = sbm_volume_of(tree, self->items[i]);
        SBM_EACH_UNDER (leaf, tree, self->items[i], 0)
            self->target[leaf] = i;
    }
    for (uint32_t i = 0; i < self->count; i++)
        if (is_bound(self, self->items[i]))
            bind_item(self, self->items[i]);
    for (unsigned pass = 0; !last && pass < PASSES; pass++)
        for (uint32_t i = 0; i < self->count; i++)
            if (!is_bound(self, self->items[i]))
                place_item(self, self->items[i]);
    if (!last) {
        sweep_up(self, self->keys, true);
        sweep_up(self, self->keys, false);
    }
    return make_groups(self, tier, self->keys);
}

static bool seed_tiers(sbm_subtree *tree, sbm_arena arena, sbm_seed_plan plan,
                       const uint32_t *whole)
{
    const uint32_t leaves = tree->leaves;
    seeder self = {.tree = tree, .count = leaves, .cap = plan.cap, .whole = whole};
    self.items = sbm_arena_take(&arena, leaves, sizeof *self.items);
    self.target = sbm_arena_take(&arena, leaves, sizeof *self.target);
    self.volume = sbm_arena_take(&arena, leaves, sizeof *self.volume);
    self.next = sbm_arena_take(&arena, leaves, sizeof *self.next);
    self.keys = sbm_arena_take(&arena, (leaves + 2) << tree->directed, sizeof *self.keys);
    if (!self.keys)
        return false;
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        self.items[leaf] = leaf;
    tree->vertices = leaves;
    for (unsigned tier = 1; tier <= plan.height; self.cap *= growth_above(tier++))
        if (!seed_tier(&self, tier, tier == plan.height))
            return false;
    tree->root = self.items[0];
    tree->height = plan.height;
    return true;
}

/* The first seed shows which communities do not repay being cut. */
bool sbm_seed_subtree(sbm_subtree *tree, sbm_seed_plan plan)
{
    sbm_arena arena = tree->arena;
    uint32_t *plain = sbm_arena_take(&arena, tree->leaves, sizeof *plain);
    return seed_tiers(tree, arena, plan, NULL) &&
           (!sbm_find_plain_communities(tree, arena, plan.cap, plain) ||
            seed_tiers(tree, arena, plan, plain));
}
