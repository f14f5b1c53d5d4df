/* Groups of two modes often pay to merge only if their partners do too. So a tier that all but
 * repeats the one below may never shrink away. The top thins its own tiers, and this the others. */
#ifndef SBM_SEARCH_NESTED_THIN_H
#define SBM_SEARCH_NESTED_THIN_H

#include "search/nested/nesting.h"

/* The highest such tier under `above`, or under the root if that is 0. Gives 0 if there is none. */
unsigned sbm_find_thin_tier(const sbm_tree *tree, unsigned above);

/* Makes `next` without a tier, which is neither the finest nor the root. */
sbm_status sbm_drop_tier(const sbm_nesting *nesting, unsigned tier, sbm_nesting *next);

#endif
