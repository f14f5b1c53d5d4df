/* The weights' part of a window whose items are nodes: the marks' sums beside each cell of the
 * lowest layer, and beside each lane of a bundle. An edge that is alone in its cell costs the same
 * in any row, so it needs no sums. */
#ifndef SBM_SEARCH_WINDOW_WEIGHTS_H
#define SBM_SEARCH_WINDOW_WEIGHTS_H

#include "search/window/bundle.h"

/* The words of 32 bits that a cell's sums take, and a lane's. */
static inline size_t sbm_cell_sum_words(const sbm_window *window)
{
    return window->marks ? 2 * window->tree->weighting->law->powers : 0;
}

static inline size_t sbm_lane_sum_words(const sbm_window *window)
{
    return window->marks ? 8 : 0;
}

/* Takes the sums from the arena, once the lanes are placed. */
void sbm_take_weight_tables(sbm_window *window);

/* These go with the steps of a bundle. `sign` is 1 or −1. */
void sbm_gather_marks(sbm_window *window, const sbm_bundle *bundle);
void sbm_add_marks(sbm_window *window, const sbm_bundle *bundle, uint32_t row, int64_t sign,
                   bool mirrored);
void sbm_clear_marks(sbm_window *window, const sbm_bundle *bundle);
/* What the weights' length grows by if the lifted bundle joins a row. */
double sbm_price_marks(const sbm_window *window, const sbm_bundle *bundle, uint32_t row);

/* False for the lanes of higher layers, and for those that count degrees. */
static inline bool sbm_lane_has_marks(const sbm_window *window, uint32_t lane)
{
    return lane - window->layer[0].first_lane < window->layer[0].lanes &&
           !window->lanes[lane].degree_class;
}

/* Of a row's cell in such a lane. Undirected, its own has each edge twice. */
static inline sbm_mark_sums sbm_cell_marks(const sbm_window *window, uint32_t lane, uint32_t row)
{
    const sbm_layer *layer = window->layer;
    const unsigned powers = window->tree->weighting->law->powers;
    const size_t cell = (size_t)(lane - layer->first_lane) * layer->stride + row;
    const int64_t *sums = window->cell_sums + cell * powers;
    return (sbm_mark_sums){layer->cells[cell], (double)sums[0], powers > 1 ? (double)sums[1] : 0};
}

#endif
