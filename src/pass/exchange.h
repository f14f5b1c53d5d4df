/* What ranks tell each other. Every function is collective. */
#ifndef SBM_PASS_EXCHANGE_H
#define SBM_PASS_EXCHANGE_H

#include "base/exact_sum.h"
#include "pass/pass.h"

/* One rank's part in the batches of one pass. */
typedef struct sbm_exchange {
    sbm_graph *graph;
    uint32_t *bounds; /* rank r takes the batch's pieces from bounds[r] to bounds[r + 1] */
    int64_t *bytes;
    uint8_t *records;
} sbm_exchange;

sbm_status sbm_exchange_open(sbm_graph *graph, const sbm_pass *pass, sbm_exchange *exchange);
void sbm_exchange_close(sbm_exchange *exchange);

/* Comes before a pass, and fails unless every rank is about to make the same one. */
sbm_status sbm_exchange_check(sbm_exchange *exchange, const sbm_pass *pass);

/* Shares the batch's pieces out by their edges. */
void sbm_exchange_divide(sbm_exchange *exchange, const sbm_chunk *batch);
/* Fills in what the other ranks wrote and changed. */
void sbm_exchange_batch(sbm_exchange *exchange, const sbm_pass *pass, const sbm_chunk *batch);
void sbm_exchange_sums(sbm_graph *graph, int64_t *sums, size_t count);
/* `parts` has one of `bytes` per rank, in order. Fills in the others'. */
sbm_status sbm_exchange_parts(sbm_graph *graph, void *parts, size_t bytes);
void sbm_exchange_exact_sums(sbm_graph *graph, sbm_exact *sums, size_t count);

/* For use between passes. `ranks` may be NULL. */
bool sbm_ranks_any(const sbm_ranks *ranks, bool mine);
bool sbm_ranks_agree(const sbm_ranks *ranks, uint64_t value);
/* Each rank repeats the work that is not shared, and a mathematics library that rounds otherwise
 * can lead it elsewhere. So this comes first after any such work, with a hash of what it found. It
 * fails on every rank unless all have the same. */
sbm_status sbm_ranks_in_step(sbm_job *job, const sbm_ranks *ranks, uint64_t hash);
/* Gives every rank what the first one has in `data`. */
void sbm_ranks_broadcast(const sbm_ranks *ranks, int64_t *data, size_t count);

static inline bool sbm_ranks_first(const sbm_ranks *ranks)
{
    return !ranks || ranks->rank == 0;
}

#endif
