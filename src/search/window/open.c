#include "search/window/open.h"

#include "search/window/weights.h"

enum { MOST_LANES = UINT16_MAX, TOUCH_BINS = 64, LEAST_TOUCHES = 2, FEW_ROWS = 32 };

/* A window of two modes may go without the columns of one edge in so many. */
enum { BLIND_PART = 16 };

/* While a window is being opened. */
typedef struct opener {
    sbm_window *window;
    sbm_subtree *tree;
    uint32_t *target;
    uint32_t *columns; /* the groups outside that its edges meet */
    uint32_t column_count;
    uint32_t entry_count;
} opener;

static void describe_item(const sbm_subtree *tree, sbm_item *item)
{
    const uint32_t vertex = item->vertex;
    SBM_EACH_UNDER (leaf, tree, item->vertex, 0) {
        item->degree[0] += tree->degree[leaf][0];
        item->degree[1] += tree->degree[leaf][1];
    }
    item->stuck = vertex < tree->leaves ? tree->stuck[vertex]
                                        : sbm_group_at(tree, vertex)->flags & SBM_PINNED;
}

static void list_items(opener *self, const uint32_t *groups, uint32_t count)
{
    sbm_window *window = self->window;
    for (uint32_t row = 0; row < count; row++) {
        SBM_EACH_UNDER (vertex, self->tree, groups[row], window->tier - 1) {
            sbm_item *item = &window->items[window->item_count++];
            *item = (sbm_item){.vertex = vertex, .row = (uint16_t)row};
            describe_item(self->tree, item);
            sbm_aim_leaves(self->tree, vertex, vertex, self->target);
        }
    }
}

/* Gives each item one list, by target. Returns how many rows' lists fitted in `room`. */
static uint32_t contract_lists(opener *self, uint32_t *keys, size_t room)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    sbm_entry *end = window->entries;
    for (sbm_item *item = window->items; item < window->items + window->item_count; item++) {
        item->start = (uint32_t)(end - window->entries);
        const uint32_t count = sbm_subtree_tally(tree, item->vertex, self->target, keys);
        const size_t most =
            count + 2 + ((size_t)item->degree[0] + item->degree[1]) / SBM_ENTRY_WEIGHT;
        const bool fits = item->start + most <= room;
        for (const uint32_t *key = keys; key < keys + count; key++) {
            if (fits)
                end = sbm_put_entries(end, *key, tree->tally[*key]);
            tree->tally[*key] = 0;
        }
        if (!fits)
            return item->row;
    }
    self->entry_count = window->items[window->item_count].start = (uint32_t)(end - window->entries);
    return UINT32_MAX;
}

/* With weights, each edge keeps its own entry. */
static void copy_lists(opener *self)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    const uint32_t side = tree->directed;
    for (sbm_item *item = window->items; item < window->items + window->item_count; item++) {
        item->start = self->entry_count;
        for (uint32_t at = tree->start[item->vertex]; at < tree->start[item->vertex + 1]; at++) {
            const uint32_t from = tree->entries[at] >> SBM_WEIGHT_BITS;
            const uint32_t key = self->target[from >> side] << side | (from & side);
            window->marks[self->entry_count] = tree->marks[at];
            window->entries[self->entry_count++] = key << SBM_WEIGHT_BITS | 1;
        }
    }
    window->items[window->item_count].start = self->entry_count;
}

/* Gives a group a row, and says which. */
static uint32_t add_row(sbm_window *window, unsigned l, uint32_t vertex)
{
    sbm_layer *layer = &window->layer[l];
    sbm_group *group = sbm_group_at(window->tree, vertex);
    if (!group->row) {
        layer->rows[layer->used] =
            (sbm_window_row){.vertex = vertex, .pins = group->flags & SBM_PINNED};
        group->row = (uint16_t)++layer->used;
    }
    return group->row - 1U;
}

static bool add_rows(sbm_window *window, const uint32_t *groups, uint32_t count)
{
    const sbm_subtree *tree = window->tree;
    for (unsigned l = 0; l < 2 || window->layer[l - 1].used > 1; l++) {
        sbm_layer *layer = &window->layer[l];
        const uint32_t most =
            l ? layer[-1].used : SBM_MIN(count + SBM_MIN(count, count / 4 + 32), SBM_WINDOW_ROOM);
        *layer = (sbm_layer){.law = window->tier + l == 1 ? tree->law : &sbm_nested_rows};
        layer->rows = sbm_arena_zeros(&window->arena, most, sizeof *layer->rows);
        layer->parents = sbm_arena_zeros(&window->arena, most + SBM_SPAN, sizeof *layer->parents);
        if (!layer->parents)
            return false;
        window->layers = l + 1;
        for (uint32_t row = 0; l == 0 && row < count; row++) {
            add_row(window, 0, groups[row]);
            sbm_group_at(tree, groups[row])->covered = sbm_group_at(tree, groups[row])->children;
        }
        for (uint32_t row = 0; l > 0 && row < layer[-1].used; row++) {
            const sbm_window_row *child = &layer[-1].rows[row];
            const sbm_group *group = sbm_group_at(tree, child->vertex);
            const uint32_t parent = tree->parent[child->vertex];
            sbm_layer_set_parent(layer - 1, row, add_row(window, l, parent));
            sbm_group_at(tree, parent)->covered += group->covered == group->children;
        }
        layer->room = l ? layer->used : most;
        layer->stride = (uint32_t)sbm_round_up(layer->room, SBM_SPAN);
        /* Rows of cells that are a power of two apart would share a few sets of the cache. */
        layer->stride += layer->stride % 64 ? 0 : SBM_SPAN;
    }
    return true;
}

static void touch(opener *self, uint32_t vertex, uint32_t weight)
{
    sbm_group *group = sbm_group_at(self->tree, vertex);
    if (!group->touches)
        self->columns[self->column_count++] = vertex;
    group->touches = SBM_MIN((uint64_t)group->touches + weight, UINT32_MAX);
}

/* Counts the edges to each group outside, and to its ancestors. */
static void count_touches(opener *self)
{
    const sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    const unsigned shift = SBM_WEIGHT_BITS + tree->directed;
    for (const sbm_entry *at = window->entries; at < window->entries + self->entry_count; at++)
        tree->tally[*at >> shift] += *at & SBM_ENTRY_WEIGHT;
    for (const sbm_item *item = window->items; item < window->items + window->item_count; item++)
        tree->tally[item->vertex] = 0;
    const unsigned top = window->tier + window->layers - 1;
    for (uint32_t vertex = tree->leaves; vertex < tree->vertices; vertex++) {
        const uint32_t weight = tree->tally[vertex];
        if (!weight)
            continue;
        tree->tally[vertex] = 0;
        const sbm_group *group = sbm_group_at(tree, vertex);
        if (group->tier < window->tier || (group->flags & SBM_DEGREE_CLASS && tree->law->sized))
            continue;
        for (uint32_t up = vertex; up != SBM_NO_VERTEX && sbm_tier_of(tree, up) <= top;
             up = tree->parent[up])
            touch(self, up, weight);
    }
}

/* The words that a lane of this layer takes. */
static size_t lane_words(const sbm_window *window, unsigned l)
{
    return window->layer[l].stride * (1 + (l ? 0 : sbm_cell_sum_words(window))) + 8 +
           sbm_lane_sum_words(window);
}

/* The fewest touches that earn a column, if the columns are to fit in `cells` and the lanes. */
static uint32_t least_touches(const opener *self, size_t cells)
{
    const sbm_window *window = self->window;
    size_t bin_cells[TOUCH_BINS] = {0};
    uint32_t bin_columns[TOUCH_BINS] = {0};
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++) {
        const sbm_group *group = sbm_group_at(self->tree, *at);
        const uint32_t bin = group->touches < TOUCH_BINS / 2
                                 ? group->touches
                                 : TOUCH_BINS / 2 + sbm_bit_length(group->touches) - 6;
        bin_cells[bin] += lane_words(window, group->tier - window->tier);
        bin_columns[bin]++;
    }
    uint32_t columns = MOST_LANES / 2 - window->layers * SBM_WINDOW_ROOM - SBM_FIRST_LANE;
    uint32_t bin = TOUCH_BINS;
    for (; bin > LEAST_TOUCHES && bin_cells[bin - 1] <= cells && bin_columns[bin - 1] <= columns;
         bin--) {
        cells -= bin_cells[bin - 1];
        columns -= bin_columns[bin - 1];
    }
    return bin < TOUCH_BINS / 2 ? bin : 1U << SBM_MIN(bin - TOUCH_BINS / 2 + 5, 31);
}

/* Two modes have no edges among a window's rows, so its columns are all that tells them apart. A
 * window that has no room for most of those should have fewer rows. */
static bool is_blind(const opener *self, uint32_t least)
{
    const sbm_window *window = self->window;
    if (!self->tree->two_mode || window->layer[0].used <= FEW_ROWS)
        return false;
    uint64_t all = 0;
    uint64_t lost = 0;
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++) {
        const sbm_group *group = sbm_group_at(self->tree, *at);
        if (group->tier != window->tier || group->flags & SBM_DEGREE_CLASS)
            continue;
        all += group->touches;
        lost += group->touches >= LEAST_TOUCHES && group->touches < least ? group->touches : 0;
    }
    return lost > all / BLIND_PART;
}

/* Until the keys are rewritten, tree->tally has each column's first lane. */
static bool place_lanes(opener *self)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    const unsigned side = tree->directed;
    size_t own_cells = 0;
    for (sbm_layer *layer = window->layer; layer < window->layer + window->layers; layer++) {
        layer->lanes = layer->room << side;
        own_cells += layer->lanes * lane_words(window, (unsigned)(layer - window->layer));
    }
    const size_t reserve = window->item_count * 40 + 64 * SBM_KIB + own_cells * sizeof(uint32_t);
    if (window->arena.left < reserve)
        return false;
    const uint32_t least =
        least_touches(self, (window->arena.left - reserve) / sizeof(uint32_t) * 7 / 8 >> side);
    if (is_blind(self, least))
        return false;
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++) {
        const sbm_group *group = sbm_group_at(tree, *at);
        if (group->touches < least)
            continue;
        sbm_layer *layer = &window->layer[group->tier - window->tier];
        tree->tally[*at] = layer->lanes;
        layer->lanes += 1 << side;
    }
    window->lane_count = SBM_FIRST_LANE;
    for (sbm_layer *layer = window->layer; layer < window->layer + window->layers; layer++) {
        layer->first_lane = window->lane_count;
        window->lane_count += layer->lanes;
    }
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++)
        if (tree->tally[*at])
            tree->tally[*at] += window->layer[sbm_tier_of(tree, *at) - window->tier].first_lane;
    return true;
}

static bool take_tables(sbm_window *window)
{
    sbm_arena *arena = &window->arena;
    const size_t lanes = window->lane_count;
    for (sbm_layer *layer = window->layer; layer < window->layer + window->layers; layer++) {
        layer->cells =
            sbm_arena_zeros(arena, (size_t)layer->lanes * layer->stride, sizeof(uint32_t));
        layer->words = (uint32_t)sbm_divide_up(layer->lanes, 64);
        layer->filled =
            sbm_arena_zeros(arena, (size_t)layer->room * layer->words, sizeof(uint64_t));
        layer->sizes = sbm_arena_zeros(arena, layer->stride, sizeof(float));
        for (unsigned side = 0; side < 2; side++)
            layer->ends[side] = sbm_arena_zeros(arena, layer->stride, sizeof(float));
    }
    window->lanes = sbm_arena_take(arena, lanes, sizeof *window->lanes);
    window->lane_size = sbm_arena_zeros(arena, lanes, sizeof *window->lane_size);
    window->weight = sbm_arena_zeros(arena, lanes, sizeof *window->weight);
    window->touched = sbm_arena_take(arena, 2 * (lanes + SBM_MAX_HEIGHT), sizeof *window->touched);
    window->changes = sbm_arena_take(arena, lanes + 1, sizeof *window->changes);
    window->lane_of =
        sbm_arena_take(arena, ((size_t)window->item_count << 1) + lanes, sizeof *window->lane_of);
    if (window->marks)
        sbm_take_weight_tables(window);
    /* The operators' own scratch. */
    return arena->left >= window->item_count * 28 + lanes * (window->marks ? 16 : 8) + 4096;
}

/* The lane of the lowest of a group and its ancestors that has one. */
static uint32_t lane_above(const sbm_subtree *tree, uint32_t vertex)
{
    while (vertex != SBM_NO_VERTEX && !tree->tally[vertex])
        vertex = tree->parent[vertex];
    return vertex == SBM_NO_VERTEX ? SBM_LANE_NOWHERE : tree->tally[vertex];
}

static void describe_columns(const opener *self)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    for (unsigned l = 0; l < window->layers; l++)
        for (uint32_t row = 0; row < window->layer[l].room; row++)
            sbm_window_describe_row(window, l, row);
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++) {
        const sbm_group *group = sbm_group_at(tree, *at);
        const unsigned l = group->tier - window->tier;
        if (tree->tally[*at])
            sbm_window_describe_lanes(
                window, tree->tally[*at],
                (sbm_lane){.up = (uint16_t)lane_above(tree, tree->parent[*at]),
                           .row = (uint16_t)window->layer[l].room,
                           .layer = (uint8_t)l,
                           .degree_class = (group->flags & SBM_DEGREE_CLASS) != 0},
                SBM_MAX(group->children - group->covered, 1));
    }
}

/* Keeps the marks of the entries whose targets have a key in tree->tally. */
static void drop_marks(const opener *self)
{
    const sbm_window *window = self->window;
    const unsigned shift = SBM_WEIGHT_BITS + self->tree->directed;
    for (uint32_t from = 0, to = 0; from < self->entry_count; from++) {
        window->marks[to] = window->marks[from];
        to += self->tree->tally[window->entries[from] >> shift] != 0;
    }
}

/* An entry's key becomes its item's, or after those its lane's. Entries without a lane go. */
static void rewrite_keys(const opener *self)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    const uint32_t side = tree->directed;
    const uint32_t first = window->item_count << side;
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++)
        sbm_group_at(tree, *at)->touches = lane_above(tree, *at);
    for (const uint32_t *at = self->columns; at < self->columns + self->column_count; at++) {
        const uint32_t lane = sbm_group_at(tree, *at)->touches;
        tree->tally[*at] = lane == SBM_LANE_NOWHERE ? 0 : 1 + first + lane;
    }
    for (uint32_t lane = 0; lane < window->lane_count; lane++)
        window->lane_of[first + lane] = (uint16_t)lane;
    for (uint32_t item = 0; item < window->item_count; item++) {
        tree->tally[window->items[item].vertex] = 1 + (item << side);
        sbm_window_aim(window, item, sbm_row_lane(window, window->layer, window->items[item].row));
    }
    if (window->marks)
        drop_marks(self);
    sbm_entry *to = window->entries;
    const sbm_entry *from = to;
    for (sbm_item *item = window->items; item < window->items + window->item_count; item++) {
        item->start = (uint32_t)(to - window->entries);
        for (const sbm_entry *end = window->entries + item[1].start; from < end; from++) {
            const uint32_t key = *from >> SBM_WEIGHT_BITS;
            const uint32_t found = tree->tally[key >> side];
            *to = (found - 1 + (key & side)) << SBM_WEIGHT_BITS | (*from & SBM_ENTRY_WEIGHT);
            to += found != 0;
        }
    }
    window->items[window->item_count].start = (uint32_t)(to - window->entries);
    for (uint32_t item = 0; item < window->item_count; item++)
        tree->tally[window->items[item].vertex] = 0;
}

static void forget_marks(const opener *self)
{
    const sbm_window *window = self->window;
    for (uint32_t i = 0; i < self->column_count; i++) {
        const uint32_t column = self->columns[i];
        self->tree->tally[column] = sbm_group_at(self->tree, column)->touches = 0;
    }
    for (const sbm_layer *layer = window->layer; layer < window->layer + window->layers; layer++) {
        for (uint32_t row = 0; row < layer->used; row++) {
            sbm_group *group = sbm_group_at(self->tree, layer->rows[row].vertex);
            group->covered = group->row = 0;
        }
    }
}

static bool make_tables(opener *self, const uint32_t *groups, uint32_t count)
{
    sbm_window *window = self->window;
    self->columns = sbm_arena_take(&window->arena, self->tree->vertices - self->tree->leaves,
                                   sizeof *self->columns);
    if (!add_rows(window, groups, count))
        return false;
    count_touches(self);
    if (!place_lanes(self) || !take_tables(window))
        return false;
    describe_columns(self);
    rewrite_keys(self);
    sbm_window_count(window);
    return true;
}

static uint32_t make_marked_lists(opener *self, const uint32_t *groups, uint32_t count)
{
    sbm_window *window = self->window;
    size_t volume = 0;
    for (uint32_t row = 0; row < count; row++) {
        volume += sbm_volume_of(self->tree, groups[row]);
        if (volume * (sizeof(sbm_entry) + sizeof(sbm_edge_mark)) + 128 > window->arena.left / 2)
            return row;
    }
    window->entries = sbm_arena_take(&window->arena, volume, sizeof(sbm_entry));
    window->marks = sbm_arena_take(&window->arena, volume, sizeof(sbm_edge_mark));
    list_items(self, groups, count);
    copy_lists(self);
    return count;
}

/* Returns how many of the groups fit. The lists get up to half of the memory. */
static uint32_t make_lists(opener *self, const uint32_t *groups, uint32_t count)
{
    sbm_window *window = self->window;
    const sbm_subtree *tree = self->tree;
    size_t items = 0;
    size_t volume = 0;
    for (uint32_t row = 0; row < count; row++) {
        items += sbm_group_at(tree, groups[row])->children;
        volume = SBM_MAX(volume, sbm_volume_of(tree, groups[row]));
        if (items * sizeof(sbm_item) > window->arena.left / 5)
            return row;
    }
    window->items = sbm_arena_take(&window->arena, items + 1, sizeof(sbm_item));
    if (sbm_tier_has_marks(tree, window->tier))
        return make_marked_lists(self, groups, count);
    const size_t room = window->arena.left / 2 / sizeof(sbm_entry);
    sbm_arena scratch = window->arena;
    window->entries = sbm_arena_take(&scratch, room, sizeof(sbm_entry));
    uint32_t *keys = sbm_arena_take(
        &scratch, SBM_MIN(volume, (items + tree->vertices - tree->leaves) << tree->directed) + 1,
        sizeof *keys);
    if (!keys)
        return count / 2;
    list_items(self, groups, count);
    const uint32_t fitted = contract_lists(self, keys, room);
    (void)sbm_arena_take(&window->arena, self->entry_count, sizeof(sbm_entry));
    return fitted < count ? fitted - fitted / 8 : count;
}

bool sbm_window_open(sbm_subtree *tree, uint32_t *target, const uint32_t *groups, uint32_t *count,
                     sbm_window *window)
{
    *window =
        (sbm_window){.tree = tree, .arena = tree->arena, .tier = sbm_tier_of(tree, groups[0])};
    memcpy(window->count, tree->count, sizeof tree->count);
    opener self = {.window = window, .tree = tree, .target = target};
    uint32_t fitted = make_lists(&self, groups, *count);
    if (fitted == *count && !make_tables(&self, groups, *count))
        fitted /= 2;
    forget_marks(&self);
    if (fitted == *count)
        return true;
    sbm_window_close(window, target, false);
    *count = fitted;
    return false;
}
