/* The probabilities of edges between pairs of nodes: Σ_uv τ_iu τ_jv p_uv, over their memberships.
 *
 * Under a matrix of rates each pair is answered at once. Under a hierarchy the pairs wait, until
 * one reading of its links can answer as many as fit. The answers come in the order of the
 * questions, and do not depend on how many waited together. */
#ifndef SBM_ANALYSIS_PAIR_QUEUE_H
#define SBM_ANALYSIS_PAIR_QUEUE_H

#include "analysis/edge_law.h"
#include "analysis/shrunk_rates.h"
#include "base/sort.h"
#include "fit/node_range.h"

typedef void sbm_pair_answer(void *user, uint32_t tag, double probability);

/* Set the first three fields, zero the rest, and give it its rates. */
typedef struct sbm_pair_queue {
    sbm_job *job;
    sbm_pair_answer *answer;
    void *user;

    sbm_edge_law law;
    uint32_t blocks;
    const double *connectivity; /* NULL under a hierarchy */

    sbm_shrunk_rates rates;
    struct sbm_waiting_pair *waiting;
    uint32_t count, capacity;
    sbm_sorter *terms; /* of the waiting pairs' sums, by their two blocks */
    size_t sort_memory;
} sbm_pair_queue;

/* φ or ω, source by row, and NaN where no pair informs it. It stays the caller's. */
void sbm_pair_queue_use_matrix(sbm_pair_queue *queue, sbm_edge_law law, uint32_t blocks,
                               const double *connectivity);
/* Takes about `memory` at most. */
sbm_status sbm_pair_queue_use_hierarchy(sbm_pair_queue *queue, sbm_saved_reader *saved,
                                        size_t memory);
void sbm_pair_queue_close(sbm_pair_queue *queue);

/* A pair whose source has no `shares` keeps its turn, and gets 0. */
sbm_status sbm_pair_queue_ask(sbm_pair_queue *queue, sbm_fitted_node source, sbm_fitted_node target,
                              uint32_t tag);

/* Answers all that wait. */
sbm_status sbm_pair_queue_flush(sbm_pair_queue *queue);

#endif
