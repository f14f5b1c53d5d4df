/* Integer sums by key, for any number of keys, in a fixed amount of memory. */
#ifndef SBM_PASS_KEYED_SUMS_H
#define SBM_PASS_KEYED_SUMS_H

#include <pthread.h>

#include "base/sort.h"
#include "pass/graph.h"

typedef struct sbm_keyed_sums {
    sbm_sorter *sorter; /* NULL when closed, so zeroed sums may be closed */
    size_t memory;
    pthread_mutex_t lock;
    sbm_sort_record ahead;
    bool failed, begun, more;
} sbm_keyed_sums;

/* `expected` is a guess at the number of terms. The sums must not move in memory. */
sbm_status sbm_keyed_sums_open(sbm_job *job, uint64_t expected, sbm_keyed_sums *sums);
void sbm_keyed_sums_close(sbm_keyed_sums *sums);

/* Thread-safe. A failure is the job's. */
void sbm_keyed_sums_add(sbm_keyed_sums *sums, uint64_t key, uint64_t value);

/* Collective, and before the first key is taken: gives every rank the terms of all. */
sbm_status sbm_keyed_sums_share(sbm_keyed_sums *sums, sbm_graph *graph);

/* The keys in rising order. The first call ends the adding. False at the end, and after a failure:
 * look at the job's status. */
bool sbm_keyed_sums_next(sbm_keyed_sums *sums, uint64_t *key, __uint128_t *sum);

#endif
