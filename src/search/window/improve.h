/* The search within a subtree: round after round, every tier in turn, a window at a time. */
#ifndef SBM_SEARCH_WINDOW_IMPROVE_H
#define SBM_SEARCH_WINDOW_IMPROVE_H

#include "search/window/window.h"

typedef void sbm_window_task(void *context, sbm_window *window);

/* Opens windows on all the groups of a tier below the root, and keeps the changes in those that
 * lose less than `tolerance` nats per item. Returns the gain. */
double sbm_each_window(sbm_subtree *tree, unsigned tier, double tolerance, sbm_window_task *task,
                       void *context);

/* Rounds `first` to `first + count` of a search that cools over `total`. */
typedef struct sbm_rounds {
    unsigned first, count, total;
} sbm_rounds;

/* The first of them's heat, which falls from 1 to 0. */
double sbm_heat_of(sbm_rounds rounds);

/* One of the steps of a round, which does nothing without a weighting. */
void sbm_split_subtree_by_weights(sbm_subtree *tree);

void sbm_improve_subtree(sbm_subtree *tree, sbm_rounds rounds);

#endif
