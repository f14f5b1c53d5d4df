/* What the weights add to a node's update. It is part of update.c. */
#ifndef SBM_ESTIMATE_MARK_KERNEL_H
#define SBM_ESTIMATE_MARK_KERNEL_H

#include "estimate/estimator.h"
#include "model/scorer.h"

/* Σ τ x and Σ τ x² over a node's edges with one block. They are added in the order of its list. */
typedef double soft_powers __attribute__((vector_size(16), aligned(8)));

static inline size_t soft_marks_bytes(const sbm_soft_totals *totals)
{
    return totals->powers ? 2 * (size_t)totals->blocks * sizeof(soft_powers) : 0;
}

/* They follow the scorer in a worker's scratch. */
SBM_INLINE soft_powers *soft_marks(const sbm_soft_totals *totals, const sbm_scorer *scorer,
                                   unsigned side)
{
    return (soft_powers *)((char *)scorer + sbm_scorer_bytes(totals->blocks)) +
           (size_t)side * totals->blocks;
}

SBM_INLINE soft_powers soft_powers_of(sbm_edge_mark mark)
{
    const double value = mark;
    return (soft_powers){value, value * value};
}

static void score_marks(const sbm_estimator *estimator, sbm_scorer *scorer)
{
    const sbm_soft_totals *totals = &estimator->totals;
    const size_t stride = totals->stride;
    sbm_term *end = scorer->terms;
    for (unsigned side = 0; side < totals->sides; side++) {
        const sbm_tally *tally = &scorer->tally[side];
        const soft_powers *sums = soft_marks(totals, scorer, side);
        for (unsigned power = 0; power < totals->powers; power++)
            for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
                *end++ = (sbm_term){estimator->tables.marks.powers[side][power] + *v * stride,
                                    (float)sums[*v][power]};
    }
    sbm_score(scorer->scores, scorer->terms, end, stride, scorer->scores);
}

SBM_INLINE sbm_matrix soft_marks_in(const sbm_soft_totals *totals, int64_t *sums, unsigned power)
{
    const sbm_matrix marks = totals->marks[power];
    return sbm_matrix_like(marks, sums + (sbm_matrix_data(marks) - sbm_matrix_data(totals->links)));
}

/* As sbm_matrix_add_node. The tallies are listed. */
static void add_node_marks(const sbm_soft_totals *totals, int64_t *sums, sbm_block_id block,
                           int32_t share, const sbm_scorer *scorer)
{
    for (unsigned power = 0; power < totals->powers; power++) {
        const double scale = share / (SBM_ONE * totals->mark_units[power]);
        for (unsigned end = 0; end < 2; end++) {
            const unsigned side = end & (totals->sides - 1);
            const sbm_tally *tally = &scorer->tally[side];
            const soft_powers *tallied = soft_marks(totals, scorer, side);
            const sbm_matrix_line line =
                sbm_matrix_line_of(soft_marks_in(totals, sums, power), end, block);
            for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
                *sbm_line_cell(line, *v) += (int64_t)(tallied[*v][power] * scale);
        }
    }
}

/* `share` is a product of two memberships. */
static inline void add_edge_marks(const sbm_soft_totals *totals, int64_t *sums, sbm_block_id from,
                                  sbm_block_id to, int64_t share, sbm_edge_mark mark)
{
    for (unsigned power = 0; power < totals->powers; power++)
        sbm_matrix_add(soft_marks_in(totals, sums, power), from, to,
                       (int64_t)(soft_powers_of(mark)[power] * (double)share /
                                 ((double)SBM_ONE * SBM_ONE * totals->mark_units[power])));
}

/* Multiplies one side's sums, whose tally it lists. */
SBM_INLINE void scale_marks(const sbm_soft_totals *totals, sbm_scorer *scorer, unsigned side,
                            double factor)
{
    sbm_tally *tally = &scorer->tally[side];
    soft_powers *sums = soft_marks(totals, scorer, side);
    sbm_tally_list(tally);
    for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
        sums[*v] = factor == 0 ? (soft_powers){0, 0} : sums[*v] * factor;
}

#endif
