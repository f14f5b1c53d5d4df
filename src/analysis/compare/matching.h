/* The best one-to-one relabelling: a matching of greatest weight in a sparse cross-table. */
#ifndef SBM_ANALYSIS_COMPARE_MATCHING_H
#define SBM_ANALYSIS_COMPARE_MATCHING_H

#include "base/paged.h"
#include "sbm/compare.h"

/* `cells` are in the order of their rows, and every row has one. Sets each class's `partner`. */
sbm_status sbm_match_classes(sbm_job *job, sbm_paged *cells, size_t cell_count,
                             sbm_class *const classes[2], const uint32_t counts[2]);

/* What that takes for each class, at most. */
enum { SBM_MATCHING_BYTES = 40 };

#endif
