/* The third stage: each pair becomes two keys, one for the list at each of its ends, and the keys
 * are dealt into buckets that are small enough to sort in the processor's cache. */
#ifndef SBM_INGEST_EDGE_SORT_H
#define SBM_INGEST_EDGE_SORT_H

#include "base/pool.h"
#include "ingest/buckets.h"
#include "ingest/collector.h"

/* Past this, the disk and the one writer of the store set the pace. */
enum { SBM_MOST_SORT_WORKERS = 8 };

/* How the keys of a graph will be dealt. */
typedef struct sbm_sort_plan {
    bool directed;
    unsigned width, shift;
    unsigned workers;
    uint32_t buckets;
    size_t chunk_bytes;
} sbm_sort_plan;

sbm_sort_plan sbm_plan_sort(const sbm_job *job, size_t memory, uint32_t nodes, uint64_t pairs,
                            bool directed);

typedef struct sbm_edge_sort {
    sbm_job *job;
    sbm_sort_plan plan;
    sbm_pool *pool;
    sbm_buckets dealt[SBM_MOST_SORT_WORKERS]; /* each worker's part of every bucket */
    uint64_t self_loops;                      /* which give no keys */
    unsigned weight_bytes; /* each key's load: a count, or else the bits of a double */
    bool read_weights;     /* and did not count the rows */
    uint64_t imbalance;    /* Σ sbm_weighted_pair_hash, if the weights were read */
} sbm_edge_sort;

/* Consumes the pairs of a collector whose nodes are numbered. Close the sort even if this fails. */
sbm_status sbm_edge_sort_deal(sbm_collector *collector, sbm_edge_sort *sort);
/* Takes a zeroed sort. */
void sbm_edge_sort_close(sbm_edge_sort *sort);

#endif
