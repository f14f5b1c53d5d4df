/* The memory that a flat fit cannot do without: all but what can spill. */
#ifndef SBM_FIT_FLAT_MEMORY_H
#define SBM_FIT_FLAT_MEMORY_H

#include "model/weights/law.h"
#include "pass/graph.h"

/* A fit of this many blocks runs under the lowest cap, on up to ten million nodes. */
enum { SBM_FRUGAL_BLOCKS = 384 };

/* The pieces that a search for at most `blocks` may cut before it merges. */
uint32_t sbm_overshoot(uint32_t blocks);

typedef struct sbm_flat_needs {
    sbm_shape shape;
    const sbm_ranks *ranks; /* or NULL */
    unsigned threads;
    size_t held;    /* by the job, before the fit */
    bool searching; /* or else it starts from given labels */
} sbm_flat_needs;

/* For a job that has not yet opened the graph. Weights count if the shape has them. */
sbm_flat_needs sbm_flat_needs_of(sbm_job *job, const sbm_shape *shape, const sbm_ranks *ranks,
                                 bool searching);

/* The most sums of marks that a pair of blocks may need. */
static inline unsigned sbm_most_powers(const sbm_shape *shape)
{
    return sbm_has_weights(shape->weights) ? SBM_MOST_POWERS : 0;
}

/* The least cap that is sure to hold a fit of at most `blocks`. */
size_t sbm_flat_least_cap(const sbm_flat_needs *needs, uint32_t blocks);
/* The most blocks, up to `most`, that `cap` is sure to hold. It may be 0. */
uint32_t sbm_flat_blocks_held(const sbm_flat_needs *needs, size_t cap, uint32_t most);

/* Refuses a range of blocks whose fewest the job's cap might not hold. */
sbm_status sbm_flat_require_memory(sbm_job *job, const sbm_flat_needs *needs, uint32_t fewest,
                                   uint32_t most);

#endif
