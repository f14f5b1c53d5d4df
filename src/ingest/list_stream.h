/* The last stage: the workers sort the buckets, and take turns to hand over the lists in order. */
#ifndef SBM_INGEST_LIST_STREAM_H
#define SBM_INGEST_LIST_STREAM_H

#include "ingest/edge_sort.h"

/* Gets each list's sorted, distinct neighbours, in one or more parts. Empty lists are left out.
 * If the sort has weights, each neighbour has the sum of its own, which may be infinite, and one
 * whose sum is 0 is left out. Otherwise `weights` is NULL.
 * Called from any worker, but from one at a time. False ends the stream. */
typedef bool sbm_list_visitor(void *user, uint32_t node, unsigned side, const uint32_t *neighbours,
                              const double *weights, size_t count);

/* Whether an undirected graph's pairs all came both ways round, with the same weight. The two are
 * then one listing of the edge, so the sums are halved. */
static inline bool sbm_listed_twice(const sbm_edge_sort *sort)
{
    return sort->read_weights && !sort->plan.directed && sort->imbalance == 0;
}

/* May be repeated. Uses what memory is left, and returns the job's status. */
sbm_status sbm_stream_lists(const sbm_edge_sort *sort, const char *stage, sbm_list_visitor *visit,
                            void *user);

#endif
