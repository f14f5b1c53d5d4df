/* How far two partitions of the same nodes agree. */
#ifndef SBM_COMPARE_H
#define SBM_COMPARE_H

#include "input.h"

#define SBM_NO_PARTNER UINT32_MAX

typedef struct sbm_class {
    const char *name; /* ends in a NUL, and need not be UTF-8 */
    uint64_t nodes;
    uint32_t partner; /* the other side's class under the best relabelling, or SBM_NO_PARTNER */
} sbm_class;

typedef struct sbm_compared_side {
    const sbm_class *classes; /* that hold a shared node: numbers by value, then words by bytes */
    uint32_t class_count;
    uint64_t unshared;       /* nodes that only this side has */
    char first_unshared[80]; /* one of their ids, shortened and safe to print */
} sbm_compared_side;

typedef struct sbm_cell {
    uint32_t classes[2];
    uint64_t nodes;
} sbm_cell;

/* Every figure is over the nodes that both sides have. */
typedef struct sbm_comparison {
    uint64_t nodes;
    double nmi;      /* mutual information over the arithmetic mean of the two entropies */
    double ari;      /* the adjusted Rand index of Hubert and Arabie */
    double accuracy; /* the share of the nodes that agree under the best one-to-one relabelling */
    sbm_compared_side sides[2];
    const sbm_cell *cells; /* those of the cross-table that are not 0, row by row */
    size_t cell_count;
    double ami; /* as `nmi`, but adjusted to be 0 on average for unrelated partitions */
} sbm_comparison;

/* Each path is a `node block` table ("-" is standard input) or the directory of a fit. `input`
 * applies to the tables, and may be NULL. The rows are sorted, if need be in runtime->temp_dir, or
 * else TMPDIR or /var/tmp. After a failure the comparison is NULL. */
SBM_API sbm_status sbm_compare(const char *first, const char *second,
                               const sbm_input_options *input, const sbm_runtime *runtime,
                               sbm_comparison **comparison, sbm_error *error);

/* The same, with the blocks of `level` for each path that is a fit's directory. Level 0 is the
 * finest. Any other needs at least one fit, and every fit must have it. Where the cap cannot
 * hold the cross-table, sbm_compare fails, but this leaves it on disk, and `cells` NULL. */
SBM_API sbm_status sbm_compare_at_level(const char *first, const char *second, uint32_t level,
                                        const sbm_input_options *input, const sbm_runtime *runtime,
                                        sbm_comparison **comparison, sbm_error *error);

/* Copies `count` cells from `first` on, wherever they are. For one thread at a time. */
SBM_API sbm_status sbm_comparison_cells(sbm_comparison *comparison, size_t first, size_t count,
                                        sbm_cell *cells, sbm_error *error);

/* Takes NULL. */
SBM_API void sbm_comparison_free(sbm_comparison *comparison);

#endif
