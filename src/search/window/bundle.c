#include "search/window/bundle.h"

#include "search/window/weights.h"

static void tally_item(sbm_window *window, uint32_t item, uint32_t *count)
{
    const uint16_t *lane_of = window->lane_of;
    uint32_t *weight = window->weight;
    uint16_t *touched = window->touched;
    uint32_t found = *count;
    const sbm_entry *end = window->entries + window->items[item + 1].start;
    for (const sbm_entry *entry = window->entries + window->items[item].start; entry < end;
         entry++) {
        const uint16_t lane = lane_of[*entry >> SBM_WEIGHT_BITS];
        const uint32_t before = weight[lane];
        touched[found] = lane;
        found += before == 0;
        weight[lane] = before + (*entry & SBM_ENTRY_WEIGHT);
    }
    *count = found;
}

/* Sorts the touched lanes by layer, and adds each layer's weights to the next. */
static void spread_upwards(sbm_window *window, uint32_t touched, sbm_bundle *bundle)
{
    uint32_t *weight = window->weight;
    uint16_t *lists = window->touched + window->lane_count + 1;
    for (unsigned l = 0; l <= window->layers; l++) {
        bundle->layer[l] = (sbm_bundle_layer){.lanes = lists};
        lists += l < window->layers ? window->layer[l].lanes + 1 : 0;
    }
    sbm_bundle_layer lowest = bundle->layer[0];
    const uint32_t lowest_end = window->layer[0].first_lane + window->layer[0].lanes;
    uint32_t higher = 0;
    for (uint32_t i = 0; i < touched; i++) {
        const uint16_t lane = window->touched[i];
        lowest.lanes[lowest.count] = window->touched[higher] = lane;
        lowest.count += lane < lowest_end;
        higher += lane >= lowest_end;
    }
    bundle->layer[0] = lowest;
    for (const uint16_t *lane = window->touched; lane < window->touched + higher; lane++) {
        sbm_bundle_layer *in = &bundle->layer[window->lanes[*lane].layer];
        in->lanes[in->count++] = *lane;
    }
    const uint32_t ends =
        bundle->degree[0] + bundle->degree[1] - (bundle->inner << window->tree->directed);
    for (unsigned l = 0; l < window->layers; l++) {
        sbm_bundle_layer *in = &bundle->layer[l];
        sbm_bundle_layer above = in[1];
        uint32_t sum = 0;
        for (const uint16_t *lane = in->lanes; lane < in->lanes + in->count; lane++) {
            const uint16_t up = window->lanes[*lane].up;
            const uint32_t before = weight[up];
            above.lanes[above.count] = up;
            above.count += before == 0;
            weight[up] = before + weight[*lane];
            sum += weight[*lane];
        }
        in[1] = above;
        in->lone = ends - SBM_MIN(sum, ends);
    }
}

/* The lanes of no layer start at 1, so that they are never listed. */
static void gather(sbm_window *window, const uint32_t *items, uint32_t count, sbm_bundle *bundle)
{
    bundle->items = items;
    bundle->size = count;
    bundle->from = window->items[items[0]].row;
    bundle->degree[0] = bundle->degree[1] = bundle->priced = 0;
    for (unsigned lane = 0; lane < SBM_FIRST_LANE; lane++)
        window->weight[lane] = 1;
    uint32_t touched = 0;
    for (uint32_t i = 0; i < count; i++) {
        tally_item(window, items[i], &touched);
        bundle->degree[0] += window->items[items[i]].degree[0];
        bundle->degree[1] += window->items[items[i]].degree[1];
    }
    bundle->inner = window->weight[SBM_LANE_INSIDE] - 1;
    spread_upwards(window, touched, bundle);
    if (window->marks)
        sbm_gather_marks(window, bundle);
}

void sbm_bundle_gather(sbm_window *window, const uint32_t *items, uint32_t count,
                       sbm_bundle *bundle)
{
    for (uint32_t i = 0; i < count; i++)
        sbm_window_aim(window, items[i], SBM_LANE_INSIDE);
    gather(window, items, count, bundle);
}

static void clear(sbm_window *window, const sbm_bundle *bundle)
{
    for (const sbm_bundle_layer *in = bundle->layer; in < bundle->layer + window->layers; in++)
        for (uint32_t i = 0; i < in->count; i++)
            window->weight[in->lanes[i]] = 0;
    if (window->marks)
        sbm_clear_marks(window, bundle);
}

/* An edge to another row stands in both rows, unless that one is to count its own. A column that
 * is no row has the padding for its mirror image. */
SBM_INLINE void add_cells(const sbm_window *window, const sbm_bundle *bundle, unsigned l,
                          uint32_t row, uint32_t sign, bool mirrored)
{
    const sbm_layer *layer = &window->layer[l];
    const uint32_t directed = window->tree->directed;
    const size_t stride = layer->stride;
    const uint32_t first = layer->first_lane;
    const uint32_t rows_end = first + (layer->room << directed);
    uint32_t *cells = layer->cells + row;
    uint32_t *own = sbm_lane_cells(layer, sbm_row_lane(window, layer, row));
    const uint16_t *lanes = bundle->layer[l].lanes;
    for (const uint16_t *end = lanes + bundle->layer[l].count; lanes < end; lanes++) {
        const uint32_t weight = sign * window->weight[*lanes];
        const uint32_t index = *lanes - first;
        cells[index * stride] += weight;
        if (mirrored && *lanes < rows_end)
            own[(~index & directed) * stride + (index >> directed)] += weight;
    }
    for (unsigned side = 0; side <= directed; side++)
        own[side * stride + row] += sign * bundle->inner;
}

static void mark_cells(const sbm_window *window, const sbm_bundle *bundle, unsigned l, uint32_t row)
{
    const sbm_layer *layer = &window->layer[l];
    const uint32_t directed = window->tree->directed;
    uint64_t *filled = layer->filled + (size_t)row * layer->words;
    for (uint32_t i = 0; layer->law->sized && i < bundle->layer[l].count; i++) {
        const uint32_t lane = bundle->layer[l].lanes[i] - layer->first_lane;
        const uint32_t mirror = row << directed | (~lane & directed);
        filled[lane / 64] |= (uint64_t)1 << lane % 64;
        if (lane >> directed < layer->room)
            layer->filled[(lane >> directed) * layer->words + mirror / 64] |= (uint64_t)1
                                                                              << mirror % 64;
    }
}

/* Returns true if the row was empty, or is now. */
static bool add_totals(sbm_window *window, const sbm_bundle *bundle, unsigned l, uint32_t row,
                       int64_t sign, int64_t children)
{
    sbm_layer *layer = &window->layer[l];
    sbm_row_totals *totals = &layer->rows[row].totals;
    totals->lone += sign * bundle->layer[l].lone;
    for (unsigned side = 0; side < 2; side++) {
        totals->ends[side] += sign * bundle->degree[side];
        layer->ends[side][row] = (float)totals->ends[side];
    }
    if (children == 0)
        return false;
    totals->size += sign * children;
    layer->sizes[row] = (float)totals->size;
    uint32_t *lane_size = window->lane_size + sbm_row_lane(window, layer, row);
    lane_size[0] = lane_size[window->tree->directed] = (uint32_t)totals->size;
    return totals->size == (sign > 0 ? children : 0);
}

bool sbm_bundle_lift(sbm_window *window, sbm_bundle *bundle)
{
    bool allowed = true;
    uint32_t row = bundle->from;
    int64_t children = bundle->size;
    if (window->marks)
        sbm_add_marks(window, bundle, row, -1, true);
    for (unsigned l = 0; l < window->layers; row = window->layer[l++].parents[row]) {
        add_cells(window, bundle, l, row, -1U, true);
        children = add_totals(window, bundle, l, row, -1, children);
        window->count[window->tier + l] -= children;
        allowed &= !children || (!window->layer[l].rows[row].pins && l + 1 < window->layers);
    }
    return allowed;
}

void sbm_bundle_drop(sbm_window *window, const sbm_bundle *bundle, uint32_t row)
{
    for (uint32_t i = 0; i < bundle->size; i++) {
        window->items[bundle->items[i]].row = (uint16_t)row;
        sbm_window_aim(window, bundle->items[i], sbm_row_lane(window, window->layer, row));
    }
    const bool moved = row != bundle->from;
    int64_t children = bundle->size;
    if (window->marks)
        sbm_add_marks(window, bundle, row, 1, true);
    for (unsigned l = 0; l < window->layers; row = window->layer[l++].parents[row]) {
        add_cells(window, bundle, l, row, 1, true);
        if (moved)
            mark_cells(window, bundle, l, row);
        children = add_totals(window, bundle, l, row, 1, children);
        window->count[window->tier + l] += children;
    }
    clear(window, bundle);
}

void sbm_window_count(sbm_window *window)
{
    uint32_t *members = sbm_arena_take(&(sbm_arena){window->arena.next, window->arena.left},
                                       window->item_count, sizeof *members);
    for (uint32_t item = 0; item < window->item_count;) {
        uint32_t row = window->items[item].row;
        uint32_t count = 0;
        while (item < window->item_count && window->items[item].row == row)
            members[count++] = item++;
        sbm_bundle bundle;
        gather(window, members, count, &bundle);
        int64_t children = count;
        if (window->marks)
            sbm_add_marks(window, &bundle, row, 1, false);
        for (unsigned l = 0; l < window->layers; row = window->layer[l++].parents[row]) {
            add_cells(window, &bundle, l, row, 1, false);
            mark_cells(window, &bundle, l, row);
            children = add_totals(window, &bundle, l, row, 1, children);
        }
        clear(window, &bundle);
    }
}

/* The cells that the bundle adds to, or all that are not empty if the row's size counts too. */
static uint32_t list_changes(const sbm_window *window, const sbm_bundle *bundle, unsigned l,
                             uint32_t row, bool all)
{
    const sbm_layer *layer = &window->layer[l];
    const uint32_t *cells = layer->cells + row;
    const uint32_t *weight = window->weight + layer->first_lane;
    const uint32_t *sizes = window->lane_size + layer->first_lane;
    const uint32_t side = window->tree->directed;
    const size_t stride = layer->stride;
    sbm_cell_change *change = window->changes;
    const uint64_t *filled = layer->filled + (size_t)row * layer->words;
    for (uint32_t word = 0; all && word < layer->words; word++) {
        for (uint64_t bits = filled[word]; bits; bits &= bits - 1) {
            const uint32_t lane = 64 * word + (uint32_t)__builtin_ctzll(bits);
            *change = (sbm_cell_change){sizes[lane], cells[lane * stride], 0};
            change += (weight[lane] == 0) & (lane >> side != row);
        }
    }
    const uint16_t *lanes = bundle->layer[l].lanes;
    for (const uint16_t *end = lanes + bundle->layer[l].count; lanes < end; lanes++) {
        const uint32_t lane = *lanes - layer->first_lane;
        *change = (sbm_cell_change){sizes[lane], cells[lane * stride], weight[lane]};
        change += lane >> side != row;
    }
    return (uint32_t)(change - window->changes);
}

/* What one layer's terms grow by if the bundle's edges, and `children`, join a row. */
static double price_layer(const sbm_window *window, const sbm_bundle *bundle, unsigned l,
                          uint32_t row, int64_t children)
{
    const sbm_layer *layer = &window->layer[l];
    const sbm_subtree *tree = window->tree;
    const uint32_t lane = sbm_row_lane(window, layer, row);
    sbm_row_totals before = layer->rows[row].totals;
    before.inner = sbm_lane_cells(layer, lane)[row];
    const sbm_row_totals after = {
        .size = before.size + children,
        .ends = {before.ends[0] + bundle->degree[0], before.ends[1] + bundle->degree[1]},
        .inner = before.inner + bundle->inner + window->weight[lane] +
                 window->weight[lane + tree->directed],
        .lone = before.lone + bundle->layer[l].lone};
    const bool all = layer->law->sized && children && before.size;
    const uint32_t count = list_changes(window, bundle, l, row, all);
    const double weights = l == 0 && window->marks ? sbm_price_marks(window, bundle, row) : 0;
    return weights +
           layer->law->change(tree->counting, before.size, after.size, window->changes, count) +
           layer->law->own(tree->counting, 1U + tree->directed, &after) -
           (before.size ? layer->law->own(tree->counting, 1U + tree->directed, &before) : 0);
}

/* The cost of the numbers of groups, if the lowest `born` layers of `layers` each gained one. */
static double counts_cost(const sbm_window *window, unsigned born, unsigned layers)
{
    const int64_t *count = window->count + window->tier;
    double cost = 0;
    for (unsigned l = 0; l <= layers; l++)
        cost +=
            sbm_nested_labels_cost(window->tree->counting, count[(int)l - 1] + (l > 0 && l <= born),
                                   count[l] + (l < born));
    return cost;
}

double sbm_bundle_price(sbm_window *window, sbm_bundle *bundle, uint32_t row)
{
    uint32_t home = bundle->from;
    int64_t children[2] = {bundle->size, bundle->size};
    unsigned born[2] = {0, 0};
    double price = 0;
    for (unsigned l = 0; l < window->layers && (row != home || children[0] != children[1]); l++) {
        const sbm_window_row *rows = window->layer[l].rows;
        if (l == bundle->priced)
            bundle->home[bundle->priced++] = price_layer(window, bundle, l, home, children[0]);
        price += price_layer(window, bundle, l, row, children[1]) - bundle->home[l];
        born[0] += children[0] = rows[home].totals.size == 0;
        born[1] += children[1] = rows[row].totals.size == 0;
        home = window->layer[l].parents[home];
        row = window->layer[l].parents[row];
    }
    const unsigned layers = SBM_MAX(born[0], born[1]);
    if (born[0] != born[1])
        price += counts_cost(window, born[1], layers) - counts_cost(window, born[0], layers);
    return price;
}
