/* A stage that replaces each node's rows by its reservoirs: rows of 1s, then one row of 0s in no
 * order. The draws follow from the key and the node, and are never stored. */
#ifndef SBM_PASS_SAMPLER_H
#define SBM_PASS_SAMPLER_H

#include "pass/pass.h"

typedef struct sbm_sampler sbm_sampler;

/* The most ids that it hands on at once. */
static inline uint32_t sbm_sampler_ids(sbm_sampling sampling)
{
    return SBM_ROWS_IDS + 2 * sampling.controls;
}

/* It finds the lists' lengths through `batch`. NULL means that the job has failed. */
sbm_sampler *sbm_sampler_create(const sbm_graph *graph, sbm_sampling sampling,
                                const sbm_chunk *batch);
void sbm_sampler_destroy(sbm_sampler *sampler);

/* Puts the sampler in front of `next`. It holds nothing back between calls. */
sbm_row_sink sbm_sampler_before(sbm_sampler *sampler, sbm_row_sink next);

#endif
