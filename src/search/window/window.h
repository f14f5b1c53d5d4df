/* A few neighbouring groups of one tier, as dense tables in which their children can move.
 *
 * Those groups are the *rows* of the window's lowest *layer*, and their children are its *items*.
 * Each layer above has their ancestors for rows, up to the first that they all share. A layer's
 * columns are its rows, and the groups outside that the items' edges meet most. An edge to any
 * other group is taken to be alone in its cell. A column has a *lane* for each direction.
 *
 * Where a group is only partly in the window, the rest counts as another group. So a change in
 * length is exact for a window that holds a whole tier, and otherwise very nearly so. */
#ifndef SBM_SEARCH_WINDOW_WINDOW_H
#define SBM_SEARCH_WINDOW_WINDOW_H

#include "search/window/subtree.h"

enum {
    SBM_SPAN = 16, /* rows that are scored together; a layer's tables are padded to whole spans */
    SBM_WINDOW_ROOM = 64 * SBM_SPAN, /* the most rows that a layer can come to have */
    /* These lanes, and the one after each, belong to no layer. */
    SBM_LANE_INSIDE = 0, /* for edges within whatever is being moved */
    SBM_LANE_NOWHERE = 2,
    SBM_FIRST_LANE = 4
};

#define SBM_NO_ITEM UINT32_MAX

typedef struct sbm_lane {
    uint16_t up;  /* the same direction's lane in the layer above */
    uint16_t row; /* if its column is no row, the layer's `room` */
    uint8_t layer, side : 1, degree_class : 1;
} sbm_lane;

typedef struct sbm_window_row {
    sbm_row_totals totals; /* but for `inner`, which is a cell */
    uint32_t vertex;       /* SBM_NO_VERTEX for a new one */
    uint32_t first_item;   /* as of sbm_window_list_items */
    uint64_t spans;        /* a bit for each in which it has had a child */
    uint8_t pins;
} sbm_window_row;

typedef struct sbm_layer {
    const sbm_row_law *law;
    uint32_t used, room, stride; /* rows: the used ones may be empty */
    uint32_t first_lane, lanes;  /* the rows' own come first */
    uint32_t *cells;             /* `stride` for each lane; over ordered pairs */
    uint64_t *filled;            /* `words` per row: a bit for each cell that has had an edge */
    uint32_t words;
    sbm_window_row *rows;
    float *sizes, *ends[2]; /* the rows' again, for the kernel */
    uint16_t *parents;
} sbm_layer;

typedef struct sbm_item {
    uint32_t vertex;
    uint32_t start; /* of its entries, which end where the next item's start */
    uint32_t degree[2];
    uint32_t next; /* in its row */
    uint16_t row;
    bool stuck;
} sbm_item;

typedef struct sbm_window {
    sbm_subtree *tree;
    sbm_arena arena; /* what is left */
    unsigned tier;   /* of the lowest layer */
    unsigned layers;
    sbm_layer layer[SBM_MAX_HEIGHT];
    int64_t count[SBM_MAX_HEIGHT + 1]; /* as the subtree's, with the window's changes */

    uint32_t item_count;
    sbm_item *items;
    sbm_entry *entries; /* their keys are those of `lane_of`, where the items come first */
    uint16_t *lane_of;

    uint32_t lane_count;
    sbm_lane *lanes;
    uint32_t *lane_size; /* its column's children */
    uint32_t *weight;    /* a bundle's tally, by lane, and 0 between bundles */
    uint16_t *touched;   /* room for that tally's lists */
    sbm_cell_change *changes;

    /* NULL unless the items are nodes with weights: see weights.h. */
    sbm_edge_mark *marks; /* of the entries */
    int64_t *cell_sums, (*lane_sums)[SBM_MOST_POWERS];

    double gain; /* in nats, since it was opened */
} sbm_window;

/* If `keep`, the subtree takes on the window's changes. */
void sbm_window_close(sbm_window *window, uint32_t *target, bool keep);

static inline uint32_t sbm_row_lane(const sbm_window *window, const sbm_layer *layer, uint32_t row)
{
    return layer->first_lane + (row << window->tree->directed);
}

static inline uint32_t *sbm_lane_cells(const sbm_layer *layer, uint32_t lane)
{
    return layer->cells + (size_t)(lane - layer->first_lane) * layer->stride;
}

static inline void sbm_window_aim(sbm_window *window, uint32_t item, uint32_t lane)
{
    const uint32_t side = window->tree->directed;
    window->lane_of[item << side] = (uint16_t)lane;
    window->lane_of[item << side | side] = (uint16_t)(lane + side);
}

void sbm_layer_set_parent(sbm_layer *layer, uint32_t row, uint32_t parent);
/* Fills in the lane of each direction from `first` on: for a column of `size` children, or a row.
 */
void sbm_window_describe_lanes(sbm_window *window, uint32_t first, sbm_lane lane, uint32_t size);
void sbm_window_describe_row(sbm_window *window, unsigned l, uint32_t row);

/* Chains the items of each row of the lowest layer. */
void sbm_window_list_items(sbm_window *window);

/* An empty row of the lowest layer, made a sibling of `row`. The layer's `room` if it can have
 * none. */
uint32_t sbm_window_spare_row(sbm_window *window, uint32_t row);

#endif
