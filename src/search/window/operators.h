/* What the search does in a window. Each takes out a bundle, prices it exactly in a few rows, and
 * adds what it saves to the window's gain. */
#ifndef SBM_SEARCH_WINDOW_OPERATORS_H
#define SBM_SEARCH_WINDOW_OPERATORS_H

#include "search/window/window.h"

/* Offers each item the other rows. `heat` is the noise in nats, and 0 takes only what pays. */
void sbm_move_items(sbm_window *window, double heat);

/* The same, without noise, for tightly knit sets of one row's items, of growing size. A large one
 * is also offered a row of its own. */
void sbm_move_knots(sbm_window *window);

/* Offers each row, whole, to the others, and again each time that it has grown. */
void sbm_merge_rows(sbm_window *window);

/* Cuts a part off each row, and offers it a row of its own and the other rows. */
void sbm_split_rows(sbm_window *window);

/* The same by the weights, in a window that has marks. The parts are then cut in their turn.
 * False if the window ran out of rows. */
bool sbm_split_by_weights(sbm_window *window);

enum { SBM_RIVALS = 3 };

/* The other rows that an item might be in, the likeliest first, and its odds of each against its
 * own. */
typedef struct sbm_rivals {
    unsigned count;
    uint32_t rows[SBM_RIVALS];
    double odds[SBM_RIVALS];
} sbm_rivals;

/* Moves an item to its best row, and finds the others that cost less than `reach` nats more. The
 * last item of a row has none, so that no row dies. */
sbm_rivals sbm_weigh_item(sbm_window *window, uint32_t item, double reach);

#endif
