/* The top of a nesting: its lowest tier whose links fit in a dense table, and all above that. */
#ifndef SBM_SEARCH_NESTED_TOP_TIER_H
#define SBM_SEARCH_NESTED_TOP_TIER_H

#include "search/nested/nesting.h"
#include "search/window/top.h"

/* It must not move in memory, and may be closed even if it failed to open. */
typedef struct sbm_nesting_top {
    sbm_job *job;
    const sbm_nesting *nesting;
    unsigned tier;
    sbm_top top; /* over the arrays below */
    int64_t *links;
    sbm_block_id order[SBM_TOP_GROUPS];
    uint8_t depths[SBM_TOP_GROUPS];
} sbm_nesting_top;

/* Counts the links in one pass. */
sbm_status sbm_nesting_top_open(const sbm_nesting *nesting, sbm_nesting_top *top);
void sbm_nesting_top_close(sbm_nesting_top *top);

/* Makes the nesting that has the top's order and depths as they now are. */
sbm_status sbm_nesting_top_graft(const sbm_nesting_top *top, sbm_nesting *next);

#endif
