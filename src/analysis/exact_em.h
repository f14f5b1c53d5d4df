/* The true likelihood of a tiny graph, and EM with an exact E-step. No I/O. */
#ifndef SBM_ANALYSIS_EXACT_EM_H
#define SBM_ANALYSIS_EXACT_EM_H

#include "analysis/enumerate.h"
#include "analysis/labellings.h"

typedef struct sbm_tiny_graph {
    uint32_t nodes, blocks;
    sbm_model_kind model;
    bool directed;
    uint32_t left_nodes;
    bool left[SBM_TINY_BLOCKS]; /* each block's side, in two modes */
    bool linked[SBM_ENUMERATE_MAX_NODES][SBM_ENUMERATE_MAX_NODES]; /* symmetric if undirected */
    uint32_t degrees[SBM_ENUMERATE_MAX_NODES][2];
} sbm_tiny_graph;

typedef struct sbm_tiny_parameters {
    double proportions[SBM_TINY_BLOCKS];
    double connectivity[SBM_TINY_BLOCKS][SBM_TINY_BLOCKS]; /* NaN stands for the whole graph's */
} sbm_tiny_parameters;

static inline bool sbm_tiny_may_join(const sbm_tiny_graph *graph, uint32_t node, uint32_t block)
{
    return (node < graph->left_nodes) == graph->left[block];
}

/* The E-step: returns the log-likelihood, and leaves the posterior's marginals in `labellings`. */
double sbm_exact_expect(const sbm_tiny_graph *graph, const sbm_tiny_parameters *parameters,
                        sbm_labellings *labellings);

/* The M-step, from those marginals. */
void sbm_exact_maximise(const sbm_tiny_graph *graph, const sbm_labellings *labellings,
                        sbm_tiny_parameters *parameters);

#endif
