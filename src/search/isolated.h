/* The nodes without edges. Under degree correction any block describes them about as well, so they
 * would join one by chance. */
#ifndef SBM_SEARCH_ISOLATED_H
#define SBM_SEARCH_ISOLATED_H

#include "search/labelling.h"

/* Counts them, but gives 0 if they could just be the unlucky members of the other nodes' blocks. */
sbm_status sbm_count_isolated(sbm_graph *graph, uint64_t *isolated);

/* Gives them a block of their own, and leaves the labelling to be counted. */
sbm_status sbm_set_isolated_apart(sbm_labelling *labelling);

#endif
