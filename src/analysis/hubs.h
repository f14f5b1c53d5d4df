/* The best-connected members of the largest blocks of each level. */
#ifndef SBM_ANALYSIS_HUBS_H
#define SBM_ANALYSIS_HUBS_H

#include "fit/fit.h"

typedef struct sbm_hub {
    uint32_t node, degree;
    uint32_t level, block; /* the block's number */
} sbm_hub;

/* Finds up to `places` hubs in each of the first blocks[level] blocks of every level, and gives
 * them in the order of their nodes. Free them with sbm_free. */
sbm_status sbm_find_hubs(const sbm_fit_result *result, const uint32_t *blocks, unsigned places,
                         sbm_hub **hubs, size_t *count);

#endif
