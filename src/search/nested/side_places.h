/* A first hierarchy is made of tightly knit groups, which in a two-mode graph hold both sides. */
#ifndef SBM_SEARCH_NESTED_SIDE_PLACES_H
#define SBM_SEARCH_NESTED_SIDE_PLACES_H

#include "search/nested/nesting.h"

/* Makes two groups of each but the root, and gives the left nodes the first places. No later step
 * can mix them: a work set is the whole graph or lies on one side, and a window lies on one side.
 */
sbm_status sbm_part_nesting(sbm_nesting *nesting);

#endif
