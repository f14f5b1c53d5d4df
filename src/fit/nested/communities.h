/* Finds out whether a few groups are simply parts of unrelated communities. */
#ifndef SBM_FIT_NESTED_COMMUNITIES_H
#define SBM_FIT_NESTED_COMMUNITIES_H

#include "search/window/top.h"

/* Joins the groups of one of the top's tiers, its own being 0, for as long as two have more edges
 * than their volumes would give. The communities that this makes are unrelated if the edges between
 * them follow their volumes, to within what it would cost to describe the difference. If they are,
 * and there are fewer of them than groups, sets `found` and fills in `order` and `depths` with them
 * as the last tier. */
sbm_status sbm_find_unrelated_communities(sbm_job *job, const sbm_top *top, unsigned tier,
                                          sbm_block_id *order, uint8_t *depths, bool *found);

#endif
