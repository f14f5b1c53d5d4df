/* The weights between the groups of every tier of a tree, in its numbering. */
#ifndef SBM_FIT_WEIGHTS_CELLS_H
#define SBM_FIT_WEIGHTS_CELLS_H

#include "base/writer.h"
#include "blocks/group_table.h"
#include "fit/weights/tally.h"

/* Over a group's edge ends, and over the edges within it. Weights are in sbm_weight_unit. */
typedef struct sbm_group_weight {
    double ends, weight, inside_edges, inside_weight;
    uint64_t cells; /* in its row */
} sbm_group_weight;

typedef struct sbm_weight_cells {
    const sbm_weighting *weighting; /* NULL when closed, so zeroed cells may be closed */
    bool directed;
    bool soft;                         /* counted from shares, so they have no length */
    sbm_writer file;                   /* of sbm_weight_cell, by tier, row and column */
    uint64_t ends[SBM_MAX_HEIGHT + 1]; /* the cells up to each tier's last */
    sbm_group_table groups;            /* of sbm_group_weight */
    double total;                      /* of all the marks */

    /* These lack sbm_weights_constant. */
    double length;     /* that the weights have under one level of blocks */
    double sharing;    /* what the levels above add to it */
    double likelihood; /* at each pair's sbm_shrunk_means */
} sbm_weight_cells;

/* Counts tier 1, as sbm_tally_weights does. Close the cells even after a failure. */
sbm_status sbm_weight_cells_count(sbm_column *labels, uint32_t blocks, bool weighing,
                                  sbm_weight_cells *cells);
/* Adds the tiers above, and the groups. It takes no pass. */
sbm_status sbm_weight_cells_fold(sbm_weight_cells *cells, const sbm_tree *tree);
void sbm_weight_cells_close(sbm_weight_cells *cells);

typedef void sbm_weight_cell_visitor(void *user, const sbm_weight_cell *cell);
sbm_status sbm_weight_cells_visit(sbm_weight_cells *cells, unsigned tier,
                                  sbm_weight_cell_visitor *visit, void *user);

/* NaN without edges. */
static inline double sbm_mean_weight(const sbm_weight_cells *cells, double weight, double edges)
{
    return edges > 0 ? weight / edges * sbm_weight_unit(cells->weighting) : NAN;
}

/* The mean over a group's edge ends, or over the edges `inside` it. NaN for NULL. */
double sbm_group_mean_weight(sbm_weight_cells *cells, unsigned tier, sbm_block_id group,
                             bool inside);

#endif
