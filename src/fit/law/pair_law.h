/* A saved fit's law of a pair of nodes. Prediction, simulation and --holdout all take it from here:
 *
 *     P(edge from i to j) = Σ_uv τ_iu τ_jv sbm_edge_probability(form, pull_ij, rate_uv) */
#ifndef SBM_FIT_LAW_PAIR_LAW_H
#define SBM_FIT_LAW_PAIR_LAW_H

#include "fit/law/shrunk_rates.h"
#include "fit/node_range.h"

typedef struct sbm_pair_law {
    sbm_saved_reader *saved;
    sbm_edge_law form;
    bool directed, nested;
    sbm_paged matrix; /* of doubles, source by row */
    sbm_shrunk_rates hierarchy;
} sbm_pair_law;

/* Only says what the law is, which is enough for the pulls. */
sbm_pair_law sbm_pair_law_of(sbm_saved_reader *saved);

/* Gets the rates, in about `memory` at most. A zeroed law, or one that failed, may be closed. */
sbm_status sbm_pair_law_load(sbm_pair_law *law, size_t memory);
void sbm_pair_law_close(sbm_pair_law *law);

/* What a node brings to a pair, as its source (end 0) or its target (end 1). */
static inline double sbm_node_pull(const sbm_pair_law *law, sbm_fitted_node node, unsigned end)
{
    const unsigned side = end & law->directed;
    if (law->form == SBM_LAW_ODDS)
        return node.pulls[side];
    return law->form == SBM_LAW_POISSON ? node.degrees[side] : 1;
}

/* All that depends on the two nodes, and not on their blocks. */
static inline double sbm_pair_pull(const sbm_pair_law *law, sbm_fitted_node source,
                                   sbm_fitted_node target)
{
    const sbm_term_law *covariates = &law->saved->covariates;
    const double pull = sbm_node_pull(law, source, 0) * sbm_node_pull(law, target, 1);
    if (!covariates->terms.count)
        return pull;
    return pull *
           sbm_terms_factor(&covariates->terms, covariates->effects, source.values, target.values);
}

/* Between two blocks, as the saved fit numbers them. If the law is nested, ask in the order of the
 * sources, and if it is undirected too, with the earlier block first. A failure is the job's. */
static inline double sbm_block_rate(sbm_pair_law *law, sbm_block_id from, sbm_block_id to)
{
    if (!law->nested)
        return *(const double *)sbm_paged_get(&law->matrix,
                                              (uint64_t)from * law->saved->header.blocks + to);
    return sbm_shrunk_rates_seek(&law->hierarchy, from) == SBM_OK
               ? sbm_shrunk_rate(&law->hierarchy, to)
               : 0;
}

#endif
