/* The probabilities of edges between pairs of nodes: Σ_uv τ_iu τ_jv p_uv, over their memberships.
 *
 * Under a matrix of rates each pair is answered at once. Under a hierarchy the pairs wait in an
 * external sort, until one reading of its links answers millions of them. The answers come in the
 * order of the questions, and do not depend on the memory. */
#ifndef SBM_ANALYSIS_PAIR_QUEUE_H
#define SBM_ANALYSIS_PAIR_QUEUE_H

#include "base/sort.h"
#include "fit/law/pair_law.h"
#include "fit/weights/saved.h"

/* A label is any bytes, up to SBM_SORT_MAX_RECORD, that come back with a pair's answer. */
typedef struct sbm_pair_label {
    const char *bytes;
    uint32_t length;
} sbm_pair_label;

/* `weight` is the one to expect if there is an edge. It is NaN if there can be none, or if the
 * queue has no weights. */
typedef void sbm_pair_answer(void *user, sbm_pair_label label, double probability, double weight);

/* Set the first four fields, zero the rest, and open it. */
typedef struct sbm_pair_queue {
    sbm_job *job;
    sbm_pair_answer *answer;
    void *user;
    bool weighing; /* if the fit has weights */

    sbm_pair_law law;
    sbm_saved_weights weights;
    uint32_t waiting;
    sbm_sorter *by_blocks; /* the terms of the waiting pairs' sums */
    sbm_sorter *by_pair;   /* their labels, and then the terms' values */
    size_t sort_memory;
} sbm_pair_queue;

/* Takes about `memory` at most. Close it even after a failure. */
sbm_status sbm_pair_queue_open(sbm_pair_queue *queue, sbm_saved_reader *saved, size_t memory);
void sbm_pair_queue_close(sbm_pair_queue *queue);

/* A pair whose source has no `shares` keeps its turn, and gets 0. */
sbm_status sbm_pair_queue_ask(sbm_pair_queue *queue, sbm_fitted_node source, sbm_fitted_node target,
                              sbm_pair_label label);

/* Answers all that wait. */
sbm_status sbm_pair_queue_flush(sbm_pair_queue *queue);

#endif
