/* After --holdout a fit knows only the visible edges. What describes its blocks is of them all. */
#ifndef SBM_ANALYSIS_WHOLE_COUNTS_H
#define SBM_ANALYSIS_WHOLE_COUNTS_H

#include "analysis/profile.h"
#include "fit/node_range.h"

/* The edges that the fit saw, between the members of its blocks. */
static inline sbm_link_rows *sbm_visible_links(const sbm_fit_result *result)
{
    return result->links ? result->links : result->member_links;
}

/* The same with the hidden edges. Close the links even after a failure. */
sbm_status sbm_count_whole_links(sbm_holdout *holdout, const sbm_fit_result *result,
                                 sbm_link_rows **links);

/* Each group's members and their degrees, as sbm_group_totals. Close `totals` even after a failure.
 */
sbm_status sbm_count_whole_totals(const sbm_profile *profile, sbm_store *store,
                                  sbm_group_table *totals);

typedef struct sbm_member {
    uint32_t node, degree; /* out and in together, with the hidden edges */
    sbm_share likeliest;   /* in the tree's numbering */
} sbm_member;

/* Gives the nodes in order. */
typedef struct sbm_member_reader {
    sbm_node_range range;
    sbm_cursor *whole; /* NULL if the fit saw every edge */
    uint32_t next;
    uint32_t degrees[2]; /* the last node's, out and in */
} sbm_member_reader;

/* `store` is the whole graph. Close the reader even after a failure. */
sbm_status sbm_member_reader_open(const sbm_profile *profile, sbm_store *store,
                                  sbm_member_reader *reader);
void sbm_member_reader_close(sbm_member_reader *reader);
sbm_status sbm_member_next(sbm_member_reader *reader, sbm_member *member);

#endif
