/* Where one work set ends and the next begins. */
#ifndef SBM_SEARCH_NESTED_CUT_H
#define SBM_SEARCH_NESTED_CUT_H

#include "search/nested/deal.h"

/* The load that work sets are cut to, in a graph that has `load` in all. Marks take as much room
 * as their edges. */
uint64_t sbm_wanted_load(uint64_t load, bool marked);

/* Cuts as sbm_deal_open describes, and fills in all of each set but its entries and its worker.
 * Free `*sets` even after a failure. */
sbm_status sbm_cut_work_sets(const sbm_nesting *nesting, uint64_t key, sbm_work_set **sets,
                             uint32_t *count);

/* The largest first. */
void sbm_sort_work_sets(sbm_work_set *sets, uint32_t count);

#endif
