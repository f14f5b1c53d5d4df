/* After --holdout a fit knows only the visible edges. What describes its blocks is of them all. */
#ifndef SBM_ANALYSIS_WHOLE_COUNTS_H
#define SBM_ANALYSIS_WHOLE_COUNTS_H

#include "analysis/holdout.h"

/* The edges that the fit saw, between the members of its blocks. */
static inline sbm_link_rows *sbm_visible_links(const sbm_fit_result *result)
{
    return result->links ? result->links : result->member_links;
}

/* The same with the hidden edges. Close the links even after a failure. */
sbm_status sbm_count_whole_links(sbm_holdout *holdout, const sbm_fit_result *result,
                                 sbm_link_rows **links);

/* The next node's degrees, from a cursor that stands at its first record. */
sbm_status sbm_next_degrees(sbm_cursor *cursor, uint32_t degrees[2]);

#endif
