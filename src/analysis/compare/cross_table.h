/* The cross-table of two `node block` tables, and how well they agree. */
#ifndef SBM_ANALYSIS_COMPARE_CROSS_TABLE_H
#define SBM_ANALYSIS_COMPARE_CROSS_TABLE_H

#include "base/paged.h"
#include "sbm/compare.h"

/* The job lives on, since it owns the memory of the result. */
typedef struct sbm_comparer {
    sbm_comparison result;
    sbm_job job;
    sbm_class *classes[2];
    sbm_paged cells; /* an sbm_cell each, row by row */
} sbm_comparer;

/* Takes a comparer that is zeroed but for its job. The caller frees `classes` and closes `cells`.
 */
sbm_status sbm_cross_tabulate(sbm_comparer *compare, const char *const paths[2], uint32_t level,
                              const sbm_input_options *input);

#endif
