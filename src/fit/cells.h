/* The edges between the groups of any tier of a fit's hierarchy, over ordered pairs. Where the
 * result has `links`, they are counted between the members; otherwise they are the expected ones,
 * under the memberships. */
#ifndef SBM_FIT_CELLS_H
#define SBM_FIT_CELLS_H

#include "fit/fit.h"

typedef struct sbm_fit_cell {
    sbm_block_id to;
    double edges;
    double pairs; /* N or D, less the hidden share; NaN beside counted edges: see sbm_fit_pairs */
} sbm_fit_cell;

/* Some of a row's cells, with rising columns. Counted rows leave out the cells without edges. */
typedef void sbm_fit_cell_visitor(void *user, sbm_block_id from, const sbm_fit_cell *cells,
                                  uint32_t count);

/* Rows [first, first + count), in the tree's numbering. */
sbm_status sbm_fit_visit_cells(const sbm_fit_result *result, unsigned tier, sbm_block_id first,
                               uint32_t count, sbm_fit_cell_visitor *visit, void *user);

/* The pairs that go with a cell's edges. */
double sbm_fit_pairs(const sbm_fit_result *result, unsigned tier, sbm_block_id from,
                     const sbm_fit_cell *cell);

/* What a group brings to N or D: the sums of its members' weights, which are 1 or their degrees. */
typedef struct sbm_group_weights {
    double out, in;
    double own; /* Σ w_out w_in, for the pairs of a node with itself */
} sbm_group_weights;

static inline sbm_group_weights sbm_weights_of(const sbm_group_totals *totals,
                                               bool degree_corrected, bool directed)
{
    if (!degree_corrected)
        return (sbm_group_weights){totals->members, totals->members, totals->members};
    return (sbm_group_weights){(double)totals->degrees[0], (double)totals->degrees[directed],
                               (double)totals->degree_products};
}

/* Σ w_i w_j over the ordered pairs i ≠ j. */
static inline double sbm_weighted_pairs(const sbm_group_weights *from, const sbm_group_weights *to,
                                        bool same)
{
    return from->out * to->in - (same ? from->own : 0);
}

#endif
