/* Clusters of nodes on their way to becoming the first work sets.
 *
 * A node or a cluster a joins the cluster b that gives it the greatest modularity gain,
 *
 *     edges(a, b) − load(a) load(b) / scale,
 *
 * and no cluster ever has more than SBM_SET_LOAD. */
#ifndef SBM_SEARCH_NESTED_CLUSTERING_H
#define SBM_SEARCH_NESTED_CLUSTERING_H

#include "search/nested/nesting.h"

/* The other cluster that a node has most edges to. Together these are a sparse graph of clusters.
 */
typedef struct sbm_vote {
    uint32_t label;
    uint32_t edges; /* 0 for no vote */
} sbm_vote;

typedef struct sbm_clustering {
    sbm_graph *graph;
    sbm_column labels, votes;
    uint32_t count; /* of labels, used or not */
    uint32_t *loads;
    double scale;
} sbm_clustering;

/* One pass in which each node looks at up to `sample` neighbours, moves, and votes. */
sbm_status sbm_clusters_move(sbm_clustering *clusters, uint32_t sample, uint64_t key);

/* Whole clusters join others, by their nodes' votes, up to `levels` times over. */
sbm_status sbm_clusters_join(sbm_clustering *clusters, unsigned levels);

/* Gives each node, and each vote, the label that `renamed` has for its own. */
sbm_status sbm_clusters_rename(sbm_clustering *clusters, const uint32_t *renamed);

enum { SBM_MOST_CLUSTER_SAMPLE = 256 };

#endif
