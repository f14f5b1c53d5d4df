/* What keeps the flat blocks of a two-mode graph to one side each. */
#ifndef SBM_SEARCH_SIDE_LABELS_H
#define SBM_SEARCH_SIDE_LABELS_H

#include "search/labelling.h"

/* Makes two blocks of any that has nodes of both sides, and numbers the left ones first. Every
 * count starts with this, so whatever rewrites the labels need not know of sides. */
sbm_status sbm_part_labels(sbm_labelling *labelling);

#endif
