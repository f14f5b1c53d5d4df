/* The best-connected members of the blocks, by their degrees in the whole graph. */
#ifndef SBM_ANALYSIS_HUBS_H
#define SBM_ANALYSIS_HUBS_H

#include "analysis/finished_fit.h"
#include "analysis/whole_counts.h"

/* Gives at most `most` nodes, in order: all if that is enough, or else equally many from each block
 * of the finest tier that allows a few each. So those within any block of that tier or below are
 * its best-connected. Free them with sbm_free. */
sbm_status sbm_find_hubs(const sbm_finished_fit *fit, uint32_t most, sbm_member **hubs,
                         size_t *count);

#endif
