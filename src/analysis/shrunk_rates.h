/* The rates between the blocks of a saved hierarchy. Most pairs of blocks have no edge or one, so
 * each pair's rate is shrunk to that of its two parents, from the root down:
 *
 *     rate = (E + a) / (D + a / the parents' rate)
 *
 * which is the mean under a gamma prior of shape a. E counts the edges between the members, and D
 * their visible pairs, weighted by degree if the model is. Each counts once. The root has E / D.
 *
 * The rates are had a source block at a time, and only its ancestors' rows are held. In an
 * undirected graph, the source must not come after the target. */
#ifndef SBM_ANALYSIS_SHRUNK_RATES_H
#define SBM_ANALYSIS_SHRUNK_RATES_H

#include "fit/cells.h"
#include "fit/saved/reader.h"

/* D, for two groups or one with itself. */
static inline double sbm_visible_pairs(const sbm_saved_reader *saved, const sbm_group_weights *from,
                                       const sbm_group_weights *to, bool same)
{
    const double pairs = saved->shrinkage.visible * sbm_weighted_pairs(from, to, same);
    return same && !saved->header.directed ? pairs / 2 : pairs;
}

/* Their ratio, within what the model allows. */
static inline double sbm_bounded_rate(const sbm_saved_reader *saved, double edges, double pairs)
{
    return pairs > 0 ? SBM_MIN(edges / pairs, saved->shrinkage.most_rate) : 0;
}

typedef struct sbm_rate_row {
    sbm_saved_rows saved;
    sbm_block_id from; /* the source's ancestor in this tier */
    uint32_t count;
    sbm_paged cells; /* of sbm_link */

    /* The last rate that was found in this row, and whether its cell has an edge. */
    sbm_block_id last_to;
    bool last_linked;
    double last_rate;
} sbm_rate_row;

typedef struct sbm_shrunk_rates {
    const sbm_saved_reader *saved;
    sbm_group_table weights; /* of sbm_group_weights */
    sbm_rate_row rows[SBM_MAX_HEIGHT + 1];
} sbm_shrunk_rates;

/* Takes about `memory` at most. Zeroed rates, or those that failed to open, may be closed. */
sbm_status sbm_shrunk_rates_open(sbm_saved_reader *saved, size_t memory, sbm_shrunk_rates *rates);
void sbm_shrunk_rates_close(sbm_shrunk_rates *rates);

/* Makes `block` the source. Going back starts another reading of the links. */
sbm_status sbm_shrunk_rates_seek(sbm_shrunk_rates *rates, sbm_block_id block);

/* From the source to a block. */
double sbm_shrunk_rate(sbm_shrunk_rates *rates, sbm_block_id block);

/* One step down: the rate of a cell in the source's row of `tier`. The root ignores its parents'.
 */
double sbm_shrink(sbm_shrunk_rates *rates, unsigned tier, sbm_link cell, double parents_rate);

#endif
