/* What the tiers above the blocks cost, in nats, under any model (Peixoto 2014, 2017).
 *
 * A tier that puts N items in B groups, with n_P in group P and E_PQ edges between two groups, adds
 *
 *     Σ_PQ ln C(pairs_PQ + E_PQ − 1, E_PQ) + ln C(N − 1, B − 1) + ln N! − Σ ln n_P! + ln N
 *
 * over unordered pairs of groups, or ordered ones if directed. pairs_PQ is n_P n_Q. */
#ifndef SBM_MODEL_NESTED_PRIOR_H
#define SBM_MODEL_NESTED_PRIOR_H

#include "base/two_mode.h"
#include "model/row_law.h"

/* pairs_PP, where an item may pair with itself. */
static inline double sbm_nested_inner_pairs(unsigned sides, double items)
{
    return sides == 2 ? items * items : items * (items + 1) / 2;
}

/* Each edge counts once, within a group too. */
double sbm_nested_cell_cost(const sbm_counting *counting, double pairs, int64_t edges);

/* The terms that follow the sum, but for each group's −ln n_P!. The nodes, as the items of the
 * blocks, have these too. */
double sbm_nested_labels_cost(const sbm_counting *counting, uint32_t items, uint32_t groups);

/* The same for a tier below the root, where each side of a two-mode graph pays for its own. */
double sbm_sided_labels_cost(const sbm_counting *counting, sbm_sided items, sbm_sided groups);

/* ln N for each side: what it costs to say that the root's children have a single parent. */
double sbm_root_labels_cost(sbm_sided children);

/* All the terms of a two-mode graph's root, which stands for one group on each side. */
double sbm_two_mode_root_cost(const sbm_counting *counting, sbm_sided children, uint64_t edges);

/* A tier's other terms, by rows. */
extern const sbm_row_law sbm_nested_rows;

#endif
