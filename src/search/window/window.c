#include "search/window/window.h"

void sbm_layer_set_parent(sbm_layer *layer, uint32_t row, uint32_t parent)
{
    layer->parents[row] = (uint16_t)parent;
    layer[1].rows[parent].spans |= (uint64_t)1 << row / SBM_SPAN;
}

void sbm_window_describe_lanes(sbm_window *window, uint32_t first, sbm_lane lane, uint32_t size)
{
    for (unsigned side = 0; side <= window->tree->directed; side++) {
        window->lanes[first + side] = (sbm_lane){(uint16_t)(lane.up + side), lane.row, lane.layer,
                                                 side & 1, lane.degree_class};
        window->lane_size[first + side] = size;
    }
}

void sbm_window_describe_row(sbm_window *window, unsigned l, uint32_t row)
{
    const sbm_layer *layer = &window->layer[l];
    const uint32_t up = l + 1 < window->layers
                            ? sbm_row_lane(window, layer + 1, layer->parents[row])
                            : SBM_LANE_NOWHERE;
    sbm_window_describe_lanes(
        window, sbm_row_lane(window, layer, row),
        (sbm_lane){.up = (uint16_t)up, .row = (uint16_t)row, .layer = (uint8_t)l}, 0);
}

/* Gives each row that has items a group, under the right parent. False if there is no room. */
static bool find_groups(sbm_window *window)
{
    sbm_layer *layer = window->layer;
    for (sbm_window_row *row = layer->rows; row < layer->rows + layer->used; row++) {
        if (row->totals.size && row->vertex == SBM_NO_VERTEX)
            row->vertex = sbm_subtree_add(window->tree, window->tier, 0);
        if (row->totals.size && row->vertex == SBM_NO_VERTEX)
            return false;
    }
    return true;
}

static void write_back(sbm_window *window)
{
    sbm_subtree *tree = window->tree;
    for (const sbm_item *item = window->items; item < window->items + window->item_count; item++) {
        sbm_subtree_detach(tree, item->vertex);
        sbm_subtree_attach(tree, item->vertex, window->layer[0].rows[item->row].vertex);
    }
    for (unsigned l = 0; l + 1 < window->layers; l++) {
        const sbm_layer *layer = &window->layer[l];
        for (const sbm_window_row *row = layer->rows; row < layer->rows + layer->used; row++) {
            if (row->vertex == SBM_NO_VERTEX)
                continue;
            if (tree->parent[row->vertex] != SBM_NO_VERTEX) {
                sbm_subtree_detach(tree, row->vertex);
                tree->count[window->tier + l]--;
            }
            if (sbm_group_at(tree, row->vertex)->children) {
                sbm_subtree_attach(tree, row->vertex,
                                   layer[1].rows[layer->parents[row - layer->rows]].vertex);
                tree->count[window->tier + l]++;
            }
        }
    }
}

void sbm_window_close(sbm_window *window, uint32_t *target, bool keep)
{
    if (keep && find_groups(window))
        write_back(window);
    for (uint32_t item = 0; item < window->item_count; item++) {
        const uint32_t vertex = window->items[item].vertex;
        sbm_aim_leaves(window->tree, vertex, window->tree->parent[vertex], target);
    }
}

void sbm_window_list_items(sbm_window *window)
{
    sbm_layer *layer = window->layer;
    for (uint32_t row = 0; row < layer->room; row++)
        layer->rows[row].first_item = SBM_NO_ITEM;
    for (uint32_t item = window->item_count; item-- > 0;) {
        sbm_window_row *row = &layer->rows[window->items[item].row];
        window->items[item].next = row->first_item;
        row->first_item = item;
    }
}

uint32_t sbm_window_spare_row(sbm_window *window, uint32_t row)
{
    sbm_layer *layer = window->layer;
    if (layer->rows[row].pins == SBM_PINNED)
        return layer->room;
    uint32_t spare = 0;
    while (spare < layer->used && (layer->rows[spare].totals.size || spare == row))
        spare++;
    if (spare == layer->room)
        return spare;
    if (spare == layer->used)
        layer->rows[layer->used++].vertex = SBM_NO_VERTEX;
    sbm_layer_set_parent(layer, spare, layer->parents[row]);
    sbm_window_describe_row(window, 0, spare);
    return spare;
}
