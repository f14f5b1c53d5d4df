/* Cuts one row of a window in two, by whom its items link to. */
#ifndef SBM_SEARCH_WINDOW_CUT_H
#define SBM_SEARCH_WINDOW_CUT_H

#include "search/window/window.h"

typedef struct sbm_cutter {
    sbm_window *window;
    uint32_t (*cells)[2]; /* each half's, by lane, and 0 between cuts */
    uint32_t *queue;
} sbm_cutter;

/* Takes its memory from the window's arena. */
sbm_cutter sbm_cutter_in(sbm_window *window);

/* Puts the smaller part of `members` first, and returns its size, which may be 0. */
uint32_t sbm_cut_row(sbm_cutter *cutter, uint32_t *members, uint32_t count);

#endif
