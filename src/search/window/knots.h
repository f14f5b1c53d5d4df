/* Tightly knit sets of a window's items, each within one row. They start as single items, and grow
 * by pairing up, as in the Leiden algorithm's refinement. A knot is named by its leader. */
#ifndef SBM_SEARCH_WINDOW_KNOTS_H
#define SBM_SEARCH_WINDOW_KNOTS_H

#include "search/window/window.h"

typedef struct sbm_knots {
    sbm_window *window;
    uint32_t *leader, *next; /* of each item */
    uint32_t *size;          /* of each knot; the top bit says that the last tying grew it */
    uint32_t *volume;
    uint32_t *links; /* from the knot being tied to each other, and 0 between knots */
    uint32_t *met;
} sbm_knots;

/* Takes its memory from the window's arena. */
sbm_knots sbm_knots_in(sbm_window *window);

/* Ties each knot to the neighbour that its edges favour most. False if hardly any grew. */
bool sbm_tie_knots(sbm_knots *knots);

/* Lists the items of a knot that the last tying grew. Returns 0 for any other item. */
uint32_t sbm_knot_members(const sbm_knots *knots, uint32_t leader, uint32_t *members);

/* True if enough of its edges go to the window's other rows for a move to be worth a look. */
bool sbm_knot_is_loose(const sbm_knots *knots, const uint32_t *members, uint32_t count);

#endif
