/* The exact figures of a whole nesting, from its deal. */
#ifndef SBM_SEARCH_NESTED_CENSUS_H
#define SBM_SEARCH_NESTED_CENSUS_H

#include "blocks/links.h"
#include "search/nested/deal.h"

typedef struct sbm_census {
    sbm_job *job; /* NULL when closed, so a zeroed census may be closed */
    /* The nested description length in nats, by sbm_model_kind: the flat one if the tree has one
     * level. */
    double length[3];
    double credit; /* what the degree-corrected length would save by ruling out repeated edges */
    double tier_length[SBM_MAX_HEIGHT + 1]; /* the part that each tier from 2 up adds */
    sbm_link_rows *links;                   /* if asked for */
} sbm_census;

/* Leaves the census closed after a failure. */
sbm_status sbm_census_take(sbm_deal *deal, bool with_links, sbm_census *census);
void sbm_census_close(sbm_census *census);

#endif
