/* How an attribute table is built. */
#ifndef SBM_ANALYSIS_ATTRIBUTES_COLUMNS_H
#define SBM_ANALYSIS_ATTRIBUTES_COLUMNS_H

#include "analysis/attributes/attributes.h"
#include "base/budget.h"
#include "base/sort.h"

/* Each cell has a key of 64 bits, which equal values share: a number's double, so that 2.0 is 2, or
 * a word's hash. The two constants are NaNs. */
#define SBM_KEY_MISSING UINT64_MAX
#define SBM_KEY_NO_NUMBER (UINT64_MAX - 1) /* None, or a quoted NA: missing, unless among words */

static inline bool sbm_key_is_missing(const sbm_attribute *column, uint64_t key)
{
    return key == SBM_KEY_MISSING ||
           (key == SBM_KEY_NO_NUMBER && column->kind != SBM_ATTRIBUTE_WORDS);
}

/* Of a node's record, in a file that has a run for each column. */
static inline uint64_t sbm_cell_offset(const sbm_attributes *table, uint32_t column, uint32_t node,
                                       size_t width)
{
    return ((uint64_t)column * table->nodes + node) * width;
}

/* join.c: fills in all but the codes, their holders and each column's `values`. */
sbm_status sbm_attributes_join(sbm_attributes *table, sbm_store *store, sbm_node_table *source,
                               bool may_hide_header, size_t memory);

/* codes.c: fills in those, for one column. */
sbm_status sbm_attributes_number(sbm_attributes *table, uint32_t column);

/* codes.c: copies a column's codes to the run `copy`, which lies after the table's own. A code that
 * only one node has becomes SBM_NO_CODE, and `sharers` counts the nodes that keep theirs. */
sbm_status sbm_attributes_share(sbm_attributes *table, uint32_t column, uint32_t copy,
                                uint32_t *sharers);

static inline size_t sbm_attributes_sort_memory(sbm_job *job)
{
    return SBM_MIN(SBM_MAX(sbm_budget_left(job) / 2, SBM_SORT_MIN_MEMORY), SBM_SORT_MOST_MEMORY);
}

#endif
