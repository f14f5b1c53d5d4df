/* A first hierarchy for a work set: tightly knit groups, each tier a few times as large as the one
 * below. It knows only communities, and leaves roles for the search to find. */
#ifndef SBM_SEARCH_WINDOW_SEED_H
#define SBM_SEARCH_WINDOW_SEED_H

#include "search/window/subtree.h"

/* A leaf's volume is 1 and its entries. */
typedef struct sbm_seed_plan {
    uint32_t cap; /* on the volume of the finest groups */
    unsigned height;
} sbm_seed_plan;

/* For subtrees of up to `volume`, whose leaves have a `mean` volume. */
sbm_seed_plan sbm_plan_seed(uint64_t volume, double mean);

/* Replaces the groups of a subtree that has no frozen vertices. False if there is no room. */
bool sbm_seed_subtree(sbm_subtree *tree, sbm_seed_plan plan);

#endif
