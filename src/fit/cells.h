/* The pairs of nodes between two groups of a hierarchy. */
#ifndef SBM_FIT_CELLS_H
#define SBM_FIT_CELLS_H

#include "fit/fit.h"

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
