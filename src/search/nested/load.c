#include "search/nested/load.h"

#include <math.h>

enum {
    MOST_GROUPS = 1 << 16,
    MOST_FROZEN = 1 << 14,
    COUNTER_BITS = 21,
    TABLE_BITS = 16,
    ANSWERED = 256, /* records at a time */
    /* The edges that leave climb the whole tree this many at a time, so that their waits for
     * memory overlap. */
    CLIMBERS = 256
};

typedef struct known {
    uint64_t key; /* 0 if free */
    uint32_t vertex;
} known;

typedef struct loader {
    const sbm_work_set *set;
    const sbm_tree *whole;
    sbm_subtree *tree;
    bool bare, failed;
    uint32_t left_nodes;                    /* 0 for one mode */
    uint32_t inside[SBM_MAX_HEIGHT + 1][2]; /* each tier's first and last group in the set */
    uint8_t *counters; /* of the edges to each group outside, by hash; NULL if there is none */
    unsigned least;    /* edges that earn such a group a vertex */
    known *table;      /* the frozen vertices */
    uint32_t frozen;
    uint32_t filled;                      /* of the list being read */
    uint32_t climbers[CLIMBERS], waiting; /* places outside that are yet to be counted */
} loader;

static uint64_t key_of(unsigned kind, uint32_t number)
{
    return (uint64_t)(kind + 1) << 32 | number;
}

static uint32_t hash_of(uint64_t key, unsigned bits)
{
    return (uint32_t)(key * 0x9E3779B97F4A7C15U >> (64 - bits));
}

static sbm_sided groups_in(const loader *self, unsigned tier)
{
    return sbm_tree_tier(self->whole, self->left_nodes, tier);
}

static bool is_hub(const sbm_dealt_row *row)
{
    return (uint64_t)row->degree[0] + row->degree[1] > SBM_HUB_LOAD;
}

static bool has_classes(const loader *self)
{
    return !self->bare && !self->tree->law->sized;
}

static uint8_t *counter_of(const loader *self, unsigned tier, sbm_block_id group)
{
    return &self->counters[hash_of(key_of(tier, group), COUNTER_BITS)];
}

static void climb(const loader *self, unsigned tier, uint32_t *restrict groups, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = sbm_tree_parent(self->whole, tier - 1, groups[i]);
        __builtin_prefetch(counter_of(self, tier, groups[i]));
    }
}

/* An edge goes no higher than a group whose counter is full. */
static void count_outside(loader *self)
{
    uint32_t *groups = self->climbers, count = self->waiting;
    for (unsigned tier = 1; count > 0 && tier < self->whole->height; tier++) {
        climb(self, tier, groups, count);
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint8_t *counter = counter_of(self, tier, groups[i]);
            const bool open = *counter < UINT8_MAX;
            *counter += open;
            groups[kept] = groups[i];
            kept += open;
        }
        count = kept;
    }
    self->waiting = 0;
}

/* A hub keeps only its edges within the set. */
static void count_row(void *user, const sbm_dealt_row *row)
{
    loader *self = user;
    const uint32_t first = self->set->first, count = self->set->count;
    const uint32_t leaf = row->place - first, length = row->length[0] + row->length[1];
    const bool leaving = self->counters && !is_hub(row);
    uint32_t kept = leaving ? length : 0;
    for (uint32_t i = 0; !leaving && i < length; i++)
        kept += row->places[i] - first < count;
    for (uint32_t i = 0; leaving && i < length;) {
        uint32_t waiting = self->waiting;
        for (; i < length && waiting < CLIMBERS; i++) {
            self->climbers[waiting] = row->places[i];
            waiting += row->places[i] - first >= count;
        }
        self->waiting = waiting;
        if (waiting == CLIMBERS)
            count_outside(self);
    }
    if (!row->continues && has_classes(self))
        kept += 1 + self->tree->directed;
    self->tree->start[leaf + 1] += kept;
    memcpy(self->tree->degree[leaf], row->degree, sizeof row->degree);
    self->tree->stuck[leaf] = self->counters && is_hub(row);
}

static unsigned least_edges(const uint8_t *counters)
{
    uint32_t groups[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < 1 << COUNTER_BITS; i++)
        if (counters[i] > 1)
            groups[counters[i]]++;
    unsigned least = UINT8_MAX;
    for (uint32_t kept = groups[least]; least > 2 && kept + groups[least - 1] <= MOST_FROZEN;)
        kept += groups[--least];
    return least;
}

static known *look_up(const loader *self, uint64_t key)
{
    for (uint32_t at = hash_of(key, TABLE_BITS);; at++) {
        known *found = &self->table[at % (1 << TABLE_BITS)];
        if (found->key == key || !found->key)
            return found;
    }
}

static uint32_t add_frozen(loader *self, uint64_t key, unsigned tier, unsigned flags)
{
    const uint32_t vertex =
        self->frozen < 2 * MOST_FROZEN ? sbm_subtree_add(self->tree, tier, flags) : SBM_NO_VERTEX;
    if (vertex != SBM_NO_VERTEX) {
        self->frozen++;
        *look_up(self, key) = (known){key, vertex};
    }
    return vertex;
}

/* The children of a group that are not wholly in the set. The set's edges meet only the other side
 * of a two-mode graph's root. */
static uint32_t children_outside(const loader *self, unsigned tier, sbm_block_id group)
{
    const sbm_sided children = groups_in(self, tier - 1);
    if (children.left && tier == self->whole->height)
        return sbm_facing_side(children, self->inside[tier - 1][0]).count;
    const uint32_t first = sbm_tree_first_child(self->whole, tier, group);
    const uint32_t end = sbm_tree_first_child(self->whole, tier, group + 1);
    const uint32_t from = SBM_MAX(first, self->inside[tier - 1][0]);
    const uint32_t to = SBM_MIN(end, self->inside[tier - 1][1] + 1);
    return SBM_MAX(end - first - (to > from ? to - from : 0), 1);
}

static uint32_t frozen_group(loader *self, unsigned tier, sbm_block_id group)
{
    const known *found = look_up(self, key_of(tier, group));
    if (found->key)
        return found->vertex;
    const uint32_t parent =
        tier < self->whole->height
            ? frozen_group(self, tier + 1, sbm_tree_parent(self->whole, tier, group))
            : SBM_NO_VERTEX;
    const uint32_t vertex = add_frozen(self, key_of(tier, group), tier, SBM_FROZEN);
    if (vertex == SBM_NO_VERTEX)
        return parent;
    self->tree->parent[vertex] = parent;
    sbm_group_at(self->tree, vertex)->children = children_outside(self, tier, group);
    return vertex;
}

/* Replaces each place outside by the vertex of the lowest group above it that has earned one. */
static void freeze(loader *self, uint32_t *places, uint32_t count)
{
    uint32_t groups[CLIMBERS];
    uint8_t whose[CLIMBERS], tiers[CLIMBERS];
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = places[i];
        whose[i] = (uint8_t)i;
    }
    for (uint32_t tier = 1, left = count; left > 0; tier++) {
        climb(self, tier, groups, left);
        const unsigned least = tier < self->whole->height ? self->least : 0;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < left; i++) {
            const uint32_t group = groups[i], owner = whose[i];
            places[owner] = groups[kept] = group;
            tiers[owner] = (uint8_t)tier;
            whose[kept] = (uint8_t)owner;
            kept += *counter_of(self, tier, group) < least ? 1 : 0;
        }
        left = kept;
    }
    for (uint32_t i = 0; i < count; i++)
        places[i] = frozen_group(self, tiers[i], places[i]);
}

static uint32_t degree_class(loader *self, unsigned side, uint32_t degree)
{
    const uint64_t key = key_of(SBM_MAX_HEIGHT + 1 + side, degree);
    const known *found = look_up(self, key);
    return found->key ? found->vertex : add_frozen(self, key, 1, SBM_FROZEN | SBM_DEGREE_CLASS);
}

static sbm_entry entry_of(const loader *self, uint32_t vertex, unsigned side)
{
    return (vertex << self->tree->directed | side) << SBM_WEIGHT_BITS | 1;
}

static void put_entry(loader *self, sbm_entry *list, uint32_t vertex, unsigned side)
{
    self->failed |= vertex == SBM_NO_VERTEX;
    list[self->filled++] = entry_of(self, vertex, side);
}

/* Gives an entry to each of up to CLIMBERS places, in the set or not. */
static void put_entries(loader *self, sbm_entry *list, const uint32_t *places, uint32_t count,
                        unsigned side)
{
    const uint32_t first = self->set->first, inside = self->set->count;
    uint32_t outside[CLIMBERS], at[CLIMBERS], leaving = 0;
    list += self->filled;
    for (uint32_t i = 0; i < count; i++) {
        list[i] = entry_of(self, places[i] - first, side);
        outside[leaving] = places[i];
        at[leaving] = i;
        leaving += places[i] - first >= inside;
    }
    freeze(self, outside, leaving);
    for (uint32_t i = 0; i < leaving; i++) {
        self->failed |= outside[i] == SBM_NO_VERTEX;
        list[at[i]] = entry_of(self, outside[i], side);
    }
    self->filled += count;
}

/* For the entries that copy_row is about to make. */
static void copy_marks(const loader *self, const sbm_dealt_row *row, sbm_edge_mark *to)
{
    const bool leaving = self->counters && !is_hub(row);
    for (uint32_t side = 0, i = 0; side <= self->tree->directed; side++) {
        for (const uint32_t end = i + row->length[side]; i < end; i++)
            if (leaving || row->places[i] - self->set->first < self->set->count)
                *to++ = row->marks[i];
        if (!row->continues && has_classes(self))
            *to++ = 0;
    }
}

static void copy_row(void *user, const sbm_dealt_row *row)
{
    loader *self = user;
    const sbm_work_set *set = self->set;
    const sbm_subtree *tree = self->tree;
    sbm_entry *list = tree->entries + tree->start[row->place - set->first];
    const bool leaving = self->counters && !is_hub(row);
    const uint32_t *place = row->places;
    if (tree->marks)
        copy_marks(self, row, tree->marks + (list - tree->entries) + self->filled);
    for (unsigned side = 0; side <= tree->directed; side++) {
        const uint32_t length = row->length[side];
        for (uint32_t i = 0; leaving && i < length; i += CLIMBERS)
            put_entries(self, list, place + i, SBM_MIN(length - i, CLIMBERS), side);
        for (uint32_t i = 0; !leaving && i < length; i++)
            if (place[i] - set->first < set->count)
                put_entry(self, list, place[i] - set->first, side);
        place += length;
        if (!row->continues && has_classes(self))
            put_entry(self, list, degree_class(self, side, row->degree[side]), side);
    }
    if (!row->continues)
        self->filled = 0;
}

/* Gives the root's right children, of which `first` is the first vertex, a root of their own. */
static bool part_root(sbm_subtree *tree, uint32_t first, uint32_t count)
{
    const uint32_t right = sbm_subtree_add(tree, tree->height, 0);
    for (uint32_t child = first; right != SBM_NO_VERTEX && child < first + count; child++) {
        sbm_subtree_detach(tree, child);
        sbm_subtree_attach(tree, child, right);
    }
    return right != SBM_NO_VERTEX && sbm_subtree_pair(tree, tree->root, right);
}

/* Every group above the set's places gets a vertex, which has only its children in the set. */
static bool copy_groups(loader *self)
{
    sbm_subtree *tree = self->tree;
    const sbm_tree *whole = self->whole;
    const unsigned before = sbm_tree_depth(whole, self->set->first);
    const unsigned after = sbm_tree_depth(whole, self->set->first + self->set->count);
    uint32_t children = 0; /* the first vertex of the tier below */
    for (unsigned tier = 1; tier <= whole->height; tier++) {
        const uint32_t *range = self->inside[tier];
        const uint32_t first = tree->vertices;
        for (sbm_block_id group = range[0]; group <= range[1]; group++) {
            const unsigned pins = (group == range[0] && tier > before ? SBM_PINNED_FIRST : 0) |
                                  (group == range[1] && tier > after ? SBM_PINNED_LAST : 0);
            tree->root = sbm_subtree_add(tree, tier, pins);
            if (tree->root == SBM_NO_VERTEX)
                return false;
        }
        const uint32_t *below = self->inside[tier - 1];
        for (uint32_t child = below[0]; child <= below[1]; child++)
            sbm_subtree_attach(tree, children + child - below[0],
                               first + sbm_tree_parent(whole, tier - 1, child) - range[0]);
        children = first;
    }
    tree->height = whole->height;
    for (unsigned tier = 0; tier <= whole->height; tier++)
        tree->count[tier] = sbm_own_side(groups_in(self, tier), self->inside[tier][0]).count;
    const sbm_sided top = groups_in(self, whole->height - 1);
    return !top.left || !tree->whole ||
           part_root(tree, tree->root - sbm_right_of(top), sbm_right_of(top));
}

static bool read_lists(loader *self)
{
    sbm_subtree *tree = self->tree;
    sbm_arena scratch = tree->arena;
    const size_t room = (uint32_t *)tree->degree - tree->entries;
    const bool outside = !self->bare && !tree->whole;
    if (outside)
        self->counters = sbm_arena_zeros(&scratch, 1 << COUNTER_BITS, 1);
    self->table = sbm_arena_zeros(&scratch, 1 << TABLE_BITS, sizeof *self->table);
    if (!self->table || sbm_work_set_read(self->set, count_row, self) != SBM_OK)
        return false;
    for (uint32_t leaf = 0; leaf < tree->leaves; leaf++) {
        if (tree->start[leaf + 1] > room - tree->start[leaf])
            return false;
        tree->start[leaf + 1] += tree->start[leaf];
    }
    count_outside(self);
    self->least = outside ? least_edges(self->counters) : 0;
    return sbm_work_set_read(self->set, copy_row, self) == SBM_OK && !self->failed;
}

bool sbm_load_subtree(const sbm_work_set *set, sbm_loading loading, sbm_subtree *tree)
{
    const sbm_tree *whole = &set->nesting->tree;
    const bool bare = loading == SBM_LOAD_BARE;
    loader self = {.set = set, .whole = whole, .tree = tree, .bare = bare};
    self.left_nodes = loading == SBM_LOAD_ALL ? set->nesting->graph->shape.left_nodes : 0;
    self.inside[0][0] = set->first;
    self.inside[0][1] = set->first + set->count - 1;
    for (unsigned tier = 0; tier < whole->height; tier++)
        for (unsigned end = 0; end < 2; end++)
            self.inside[tier + 1][end] = sbm_tree_parent(whole, tier, self.inside[tier][end]);
    tree->directed = set->nesting->graph->shape.directed;
    tree->weighting = bare ? NULL : set->nesting->graph->weighting;
    tree->two_mode = self.left_nodes > 0;
    tree->whole = set->count == whole->count[0];
    const size_t entries = SBM_MIN(set->entries, set->load) + 2 * (size_t)set->count;
    const uint32_t groups = SBM_MIN(MOST_GROUPS, 3 * set->count + 4 * SBM_MAX_HEIGHT +
                                                     (tree->whole ? 0 : 2 * MOST_FROZEN));
    return !set->oversize && sbm_subtree_open(tree, set->count, entries, groups) &&
           (bare || copy_groups(&self)) && read_lists(&self);
}

sbm_status sbm_answer_with_subtree(sbm_work_set *set, sbm_subtree *tree, sbm_answer answer)
{
    /* The lists have served, and hold at least a word per leaf. */
    uint32_t *places = tree->start;
    uint8_t *depths = tree->stuck;
    unsigned depth =
        answer.detached ? tree->height : sbm_tree_depth(&set->nesting->tree, set->first);
    uint32_t place = set->first;
    for (uint32_t leaf = sbm_first_under(tree, tree->root, 0); leaf != SBM_NO_VERTEX;
         leaf = sbm_next_under(tree, tree->root, leaf, &depth)) {
        places[leaf] = place++;
        /* Two modes share the tree's root, and no block. */
        depths[leaf] =
            (uint8_t)(tree->paired ? SBM_MIN(depth, SBM_MAX(tree->height - 1, 1)) : depth);
    }
    /* There is room where the loader had its table. */
    sbm_arena scratch = tree->arena;
    char *records = sbm_arena_take(&scratch, ANSWERED, answer.width);
    for (uint32_t first = 0; first < tree->leaves; first += ANSWERED) {
        const uint32_t count = SBM_MIN(ANSWERED, tree->leaves - first);
        for (uint32_t i = 0; i < count; i++) {
            char *record = records + i * answer.width;
            *(sbm_placement *)record = (sbm_placement){places[first + i], depths[first + i]};
            if (answer.write)
                answer.write(answer.context, first + i, record + sizeof(sbm_placement));
        }
        SBM_TRY(sbm_work_set_answer(set, records, count));
    }
    return SBM_OK;
}
