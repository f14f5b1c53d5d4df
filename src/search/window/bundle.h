/* Some items of one row of a window, taken out so that they can be priced in any other. */
#ifndef SBM_SEARCH_WINDOW_BUNDLE_H
#define SBM_SEARCH_WINDOW_BUNDLE_H

#include "search/window/window.h"

typedef struct sbm_bundle_layer {
    uint16_t *lanes; /* those in which it has a weight */
    uint32_t count;
    uint32_t lone;
} sbm_bundle_layer;

typedef struct sbm_bundle {
    const uint32_t *items;
    uint32_t size;
    uint32_t from; /* the row that it came out of */
    uint32_t degree[2];
    uint32_t inner; /* over ordered pairs */
    sbm_bundle_layer layer[SBM_MAX_HEIGHT + 1];
    unsigned priced; /* layers of `home` */
    double home[SBM_MAX_HEIGHT];
} sbm_bundle;

/* Tallies the items' edges. A window has one bundle at a time, and `items` must outlast it. */
void sbm_bundle_gather(sbm_window *window, const uint32_t *items, uint32_t count,
                       sbm_bundle *bundle);
/* Takes it out of the tables. False if that emptied a row that must live: put it back then. */
bool sbm_bundle_lift(sbm_window *window, sbm_bundle *bundle);
/* How much longer the description is with the lifted bundle in `row` than back where it was. */
double sbm_bundle_price(sbm_window *window, sbm_bundle *bundle, uint32_t row);
/* Puts it in a row, which ends it. */
void sbm_bundle_drop(sbm_window *window, const sbm_bundle *bundle, uint32_t row);

/* Counts a new window's items into its empty tables. */
void sbm_window_count(sbm_window *window);

#endif
