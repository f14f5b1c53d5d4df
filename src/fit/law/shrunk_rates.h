/* The rates ω between the groups of a saved hierarchy. Most pairs of blocks have no edge or one, so
 * each pair's rate is shrunk to that of its two parents, from the root down:
 *
 *     ω = (E + a) / (D′ + a / the parents' ω)         D′ = D (N − E) / (N + (γ − 1) E)
 *
 * E counts the edges between the members, N their visible pairs, and D those pairs weighted by
 * degree if the model is. Each counts once. D′ stands for Σ d d′ / (1 + odds), where γ says how
 * uneven the degrees are. The root has E / D′.
 *
 * The empty cells under a linked one share its *rest* rate, which is that formula for an empty cell
 * of their mean size. So a row is a few runs of equal rates for each link, and can be summed.
 *
 * The root of a two-mode graph has only the pairs across its sides. Every cell of such pairs under
 * it counts as linked, with edges or not, and its rest rate is 0.
 *
 * The rates are had a source block at a time, and only its ancestors' rows are held. In an
 * undirected graph, the source must not come after the target. */
#ifndef SBM_FIT_LAW_SHRUNK_RATES_H
#define SBM_FIT_LAW_SHRUNK_RATES_H

#include "fit/cells.h"
#include "fit/saved/reader.h"

/* A cell with an edge. */
typedef struct sbm_rated_cell {
    sbm_block_id to;
    float rate;
    float rest;  /* of the pairs in it that no linked cell below has; in tier 1, its rate */
    float outer; /* its parent's rest rate; 0 for the root */
} sbm_rated_cell;

typedef struct sbm_rate_row {
    sbm_saved_rows saved;
    sbm_block_id from; /* the source's ancestor in this tier */
    uint32_t count;
    sbm_paged cells; /* of sbm_link */
    sbm_paged sizes; /* of all the tier's groups, and one spare */

    sbm_rated_cell last; /* that was looked up in this row; its rate is 0 if it is empty */
} sbm_rate_row;

typedef struct sbm_shrunk_rates {
    const sbm_saved_reader *saved;
    sbm_rate_row rows[SBM_MAX_HEIGHT + 1];
} sbm_shrunk_rates;

enum { SBM_RATES_GROUP_BYTES = 32, SBM_CELLS_AHEAD = 12 };

/* Takes about `memory` at most, and five eighths of it for the groups. Zeroed rates, or those that
 * failed to open, may be closed. */
sbm_status sbm_shrunk_rates_open(sbm_saved_reader *saved, size_t memory, sbm_shrunk_rates *rates);
void sbm_shrunk_rates_close(sbm_shrunk_rates *rates);

/* Makes `block` the source. Going back starts another reading of the links. */
sbm_status sbm_shrunk_rates_seek(sbm_shrunk_rates *rates, sbm_block_id block);

/* From the source to a block. */
double sbm_shrunk_rate(sbm_shrunk_rates *rates, sbm_block_id block);

/* Goes through every linked cell of every tier, a row at a time, and each row after its parent's.
 * Set the first field, and zero the rest. */
typedef struct sbm_rated_rows {
    sbm_shrunk_rates *rates;
    struct sbm_rated_row {
        sbm_block_id from, first, end; /* the row, and the columns that are wanted */
        uint32_t count;
        sbm_paged cells; /* of sbm_rated_cell */
    } rows[SBM_MAX_HEIGHT + 1];
} sbm_rated_rows;

/* Takes about `memory` at most. Close them even after a failure. */
sbm_status sbm_rated_rows_open(sbm_rated_rows *rated, size_t memory);
void sbm_rated_rows_close(sbm_rated_rows *rated);

/* From now on, wants only the columns of blocks [first, end) and their ancestors. At first, all. */
void sbm_rated_rows_confine(sbm_rated_rows *rated, sbm_block_id first, sbm_block_id end);

/* Makes `block` the source. The rows from `*highest` down to tier 1 are new. */
sbm_status sbm_rated_rows_seek(sbm_rated_rows *rated, sbm_block_id block, unsigned *highest);

/* Past the row's end, the column is SBM_NO_BLOCK. */
static inline sbm_rated_cell sbm_rated_cell_at(struct sbm_rated_row *row, uint32_t index)
{
    return index < row->count ? *(const sbm_rated_cell *)sbm_paged_get(&row->cells, index)
                              : (sbm_rated_cell){.to = SBM_NO_BLOCK};
}

#endif
