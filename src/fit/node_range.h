/* A copy of some consecutive nodes of a fit's result. */
#ifndef SBM_FIT_NODE_RANGE_H
#define SBM_FIT_NODE_RANGE_H

#include "fit/fit.h"
#include "model/terms.h"

/* Enough to go through the nodes in order. */
enum { SBM_STREAMED_NODES = 4096 };

typedef struct sbm_fitted_node {
    const uint32_t *degrees;      /* out and in; the degree and 0 if undirected */
    const float *pulls;           /* θ, out and in if directed, where the law has any */
    const sbm_share *shares;      /* up to the one that brings their weights to SBM_ONE */
    const sbm_term_value *values; /* for the law's covariates, if it has any */
} sbm_fitted_node;

typedef struct sbm_node_range {
    const sbm_fit_result *result; /* NULL in a zeroed range, which may be freed */
    sbm_numbering numbering;
    uint32_t capacity, first, count;
    uint32_t (*degrees)[2];
    sbm_share *shares;
    float *pulls;
    sbm_term_value *values;
    uint32_t value_count; /* per node */
} sbm_node_range;

/* Per node. */
size_t sbm_node_range_bytes(const sbm_fit_result *result);

sbm_status sbm_node_range_create(const sbm_fit_result *result, sbm_numbering numbering,
                                 size_t capacity, sbm_node_range *range);
void sbm_node_range_free(sbm_node_range *range);

/* Copies as many as fit, from `first` on. Fails if the job has. */
sbm_status sbm_node_range_load(sbm_node_range *range, uint32_t first);

static inline bool sbm_node_range_holds(const sbm_node_range *range, uint32_t node)
{
    return node - range->first < range->count;
}

static inline sbm_fitted_node sbm_node_range_get(const sbm_node_range *range, uint32_t node)
{
    const size_t index = node - range->first;
    return (sbm_fitted_node){
        range->degrees[index], range->pulls + (index << range->result->directed),
        range->shares + index * range->result->slots, range->values + index * range->value_count};
}

#endif
