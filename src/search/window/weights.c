#include "search/window/weights.h"

void sbm_take_weight_tables(sbm_window *window)
{
    const sbm_layer *layer = window->layer;
    window->cell_sums = sbm_arena_zeros(&window->arena, (size_t)layer->lanes * layer->stride,
                                        sbm_cell_sum_words(window) * sizeof(uint32_t));
    window->lane_sums =
        sbm_arena_zeros(&window->arena, window->lane_count, sizeof *window->lane_sums);
}

void sbm_gather_marks(sbm_window *window, const sbm_bundle *bundle)
{
    const int64_t squared = window->tree->weighting->law->powers > 1;
    for (const uint32_t *item = bundle->items; item < bundle->items + bundle->size; item++) {
        for (uint32_t at = window->items[*item].start; at < window->items[*item + 1].start; at++) {
            int64_t *sums =
                window->lane_sums[window->lane_of[window->entries[at] >> SBM_WEIGHT_BITS]];
            const int64_t mark = window->marks[at];
            sums[0] += mark;
            sums[1] += squared * mark * mark;
        }
    }
}

void sbm_clear_marks(sbm_window *window, const sbm_bundle *bundle)
{
    memset(window->lane_sums, 0, SBM_FIRST_LANE * sizeof *window->lane_sums);
    for (const sbm_bundle_layer *in = bundle->layer; in < bundle->layer + window->layers; in++)
        for (uint32_t i = 0; i < in->count; i++)
            memset(window->lane_sums[in->lanes[i]], 0, sizeof *window->lane_sums);
}

/* `lane` counts from the layer's first. */
static inline void add_sums(sbm_window *window, uint32_t lane, uint32_t row, const int64_t *sums,
                            int64_t sign)
{
    const unsigned powers = window->tree->weighting->law->powers;
    int64_t *cell = window->cell_sums + ((size_t)lane * window->layer[0].stride + row) * powers;
    for (unsigned power = 0; power < powers; power++)
        cell[power] += sign * sums[power];
}

void sbm_add_marks(sbm_window *window, const sbm_bundle *bundle, uint32_t row, int64_t sign,
                   bool mirrored)
{
    const sbm_layer *layer = window->layer;
    const uint32_t directed = window->tree->directed;
    for (uint32_t i = 0; i < bundle->layer[0].count; i++) {
        const int64_t *sums = window->lane_sums[bundle->layer[0].lanes[i]];
        const uint32_t lane = bundle->layer[0].lanes[i] - layer->first_lane;
        add_sums(window, lane, row, sums, sign);
        if (mirrored && lane >> directed < layer->room)
            add_sums(window, row << directed | (~lane & directed), lane >> directed, sums, sign);
    }
    for (unsigned side = 0; side <= directed; side++)
        add_sums(window, row << directed | side, row, window->lane_sums[SBM_LANE_INSIDE], sign);
}

static inline sbm_mark_sums lane_marks(const sbm_window *window, uint32_t lane, uint32_t edges)
{
    const int64_t *sums = window->lane_sums[lane];
    return (sbm_mark_sums){edges, (double)sums[0], (double)sums[1]};
}

static inline double growth(const sbm_subtree *tree, sbm_mark_sums cell, sbm_mark_sums added)
{
    if (added.edges == 0)
        return 0;
    return sbm_cell_weights_cost(tree->weighting, sbm_add_sums(cell, added, 1)) -
           (cell.edges > 0 ? sbm_cell_weights_cost(tree->weighting, cell) : -tree->cell_price);
}

double sbm_price_marks(const sbm_window *window, const sbm_bundle *bundle, uint32_t row)
{
    const sbm_subtree *tree = window->tree;
    const uint32_t own = sbm_row_lane(window, window->layer, row);
    const double once = tree->directed ? 1 : 0.5;
    sbm_mark_sums inside =
        sbm_add_sums((sbm_mark_sums){0}, lane_marks(window, SBM_LANE_INSIDE, bundle->inner), once);
    double price = 0;
    for (uint32_t i = 0; i < bundle->layer[0].count; i++) {
        const uint32_t lane = bundle->layer[0].lanes[i];
        const sbm_mark_sums added = lane_marks(window, lane, window->weight[lane]);
        if (lane - own <= tree->directed)
            inside = sbm_add_sums(inside, added, 1);
        else if (!window->lanes[lane].degree_class)
            price += growth(tree, sbm_cell_marks(window, lane, row), added);
    }
    const sbm_mark_sums cell = sbm_cell_marks(window, own, row);
    return price + growth(tree, sbm_add_sums((sbm_mark_sums){0}, cell, once), inside);
}
