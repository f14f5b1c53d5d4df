/* Merging the blocks whose links do not tell them apart. The degrees have no say. */
#ifndef SBM_SEARCH_MERGE_BY_LINKS_H
#define SBM_SEARCH_MERGE_BY_LINKS_H

#include "search/labelling.h"

/* The nats that the links must say about blocks r and s, beyond the price of their rates, as a
 * negative change in length. */
typedef double sbm_links_due(const sbm_partition *totals, const sbm_supports *supports,
                             sbm_block_id r, sbm_block_id s);

/* Merges while the links say less than that, under the law of model/simple_law.h. */
sbm_status sbm_merge_by_links(sbm_labelling *labelling, sbm_links_due *due);

#endif
