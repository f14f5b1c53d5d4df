/* Builds a window: its items' lists, its rows, and as many columns as the arena has room for. */
#ifndef SBM_SEARCH_WINDOW_OPEN_H
#define SBM_SEARCH_WINDOW_OPEN_H

#include "search/window/window.h"

/* Opens a window on `count` groups of one tier. `target` must aim every vertex at that tier. If
 * they do not fit in the arena, returns false and says how many of them would. */
bool sbm_window_open(sbm_subtree *tree, uint32_t *target, const uint32_t *groups, uint32_t *count,
                     sbm_window *window);

#endif
