/* A count of soft figures in progress.
 *
 * The bound needs two sums for each pair of blocks u and v that has an edge: E, and the self term
 * Q = Σ_i w_i w′_i τ[i][u] τ[i][v], since N or D is the product of two blocks' weights less Q. Both
 * are integers, in units of 1/SBM_ONE². Of an undirected pair, only u ≤ v is counted. */
#ifndef SBM_ESTIMATE_SOFT_COUNT_H
#define SBM_ESTIMATE_SOFT_COUNT_H

#include "base/exact_sum.h"
#include "estimate/soft_figures.h"
#include "model/likelihood.h"
#include "pass/keyed_sums.h"
#include "search/nested/dealt.h"

typedef struct sbm_packed_shares {
    sbm_block_id block[SBM_NESTED_SLOTS];
    uint16_t weight[SBM_NESTED_SLOTS];
} sbm_packed_shares;

typedef struct sbm_placed_shares {
    uint32_t place;
    sbm_packed_shares shares;
} sbm_placed_shares;

/* In units of 1/SBM_ONE. */
typedef struct sbm_soft_block {
    int64_t size, weight[2]; /* by out- and in-weight: the same if undirected */
    int64_t strays;          /* nodes outside its work set that have a share in it */
} sbm_soft_block;

/* The pieces of a cell that could not be finished in one place. Q comes as two limbs. */
enum { SBM_PIECE_EDGES, SBM_PIECE_SELF_LOW, SBM_PIECE_SELF_HIGH };

static inline uint64_t sbm_piece_key(sbm_block_id u, sbm_block_id v, unsigned piece)
{
    return (uint64_t)u << 33 | (uint64_t)v << 2 | piece;
}

typedef struct sbm_soft_count {
    const sbm_deal *deal;
    sbm_soft_totals totals; /* without its arrays */
    sbm_spool blocks;       /* of sbm_soft_block */
    sbm_spool nodes;        /* of sbm_placed_shares, set by set in the order of their rows */
    sbm_keyed_sums pieces;
    bool dense; /* every cell goes by the pieces, on its way to the k×k tables */
    sbm_exact bound;
} sbm_soft_count;

/* w_i on one side. */
static inline uint64_t sbm_soft_weight(const sbm_soft_totals *totals, const uint32_t degree[2],
                                       unsigned side)
{
    return totals->model->degree_corrected ? degree[side && totals->sides == 2] : 1;
}

/* The visible edges and pairs of a cell. */
static inline sbm_rate sbm_soft_rate(const sbm_soft_totals *totals, double edges, int64_t out,
                                     int64_t in, __int128_t self)
{
    const double unit = 1 / ((double)SBM_ONE * SBM_ONE);
    const double pairs = self ? (double)((__int128_t)out * in - self) : (double)out * (double)in;
    return sbm_rate_from(totals->model, totals->visible, edges * unit, pairs * unit);
}

static inline sbm_exact sbm_soft_cell_bound(const sbm_soft_totals *totals, sbm_rate rate,
                                            bool within)
{
    const double bound =
        rate.edges > 0 ? totals->model->rate_terms(rate, totals->visible).bound : 0;
    return sbm_to_exact(within && totals->sides == 1 ? bound / 2 : bound);
}

/* Fills in `blocks`, `nodes` and the entropy, and adds to the bound all but the cells' terms. */
sbm_status sbm_soft_count_blocks(sbm_soft_count *count, sbm_column *shares);

/* Adds each cell to the bound, or its pieces to `pieces`. */
sbm_status sbm_soft_count_rows(sbm_soft_count *count);

#endif
