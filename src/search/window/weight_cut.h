/* Cuts of a row's nodes by their weights, which no count of the edges would suggest. */
#ifndef SBM_SEARCH_WINDOW_WEIGHT_CUT_H
#define SBM_SEARCH_WINDOW_WEIGHT_CUT_H

#include "search/window/window.h"

typedef enum sbm_weight_view {
    SBM_VIEW_WITHIN = 1, /* compares nodes by their edges to each node of the row, not each block */
    SBM_VIEW_SPREAD = 2, /* and by how far those lie from the mean, not on which side */
    SBM_WEIGHT_VIEWS = 4
} sbm_weight_view;

typedef struct sbm_weight_cutter {
    sbm_window *window;
    struct sbm_lane_norm *norms;
    float *columns;  /* by key, and 0 between uses */
    float *places;   /* of the members */
    uint32_t *clans; /* by item */
} sbm_weight_cutter;

/* Its memory is the window's arena's. */
sbm_weight_cutter sbm_weight_cutter_in(sbm_window *window);

/* Puts the smaller part of one row's `members` first, and returns its size, which may be 0. */
uint32_t sbm_cut_by_marks(sbm_weight_cutter *cutter, unsigned view, uint32_t *members,
                          uint32_t count);

/* Sorts one row's `members` into *clans*, within which the weights are heavy, and names each one's
 * in `clans`. A row of many clans can repay the loss of one, and yet no cut in halves. */
void sbm_find_clans(sbm_weight_cutter *cutter, uint32_t *members, uint32_t count);

#endif
