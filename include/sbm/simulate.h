/* Drawing graphs with known blocks.
 *
 * Both calls write a simple graph on the nodes 0 to n − 1, whose numbers say nothing about their
 * blocks or degrees, unless the ids are kept. Time is linear in the nodes and edges. */
#ifndef SBM_SIMULATE_H
#define SBM_SIMULATE_H

#include "runtime.h"

/* The planted partition model, with blocks of equal size. */
typedef struct sbm_planted_model {
    uint32_t nodes, blocks;
    double degree; /* the mean, out and in together: nodes × degree / 2 edges are expected */
    double mixing; /* the share of the edges that ignores the blocks; the rest stays inside them */
    bool hubs;     /* expected degrees follow a Pareto law of shape 1.8, cut off at nodes^0.4 */
    bool directed;
} sbm_planted_model;

typedef struct sbm_simulate_options {
    const char *edges; /* the edge list to write; "-" is standard output */
    const char *truth; /* likewise for the `node block` table, or NULL */
    uint64_t seed;
    bool force;
    bool keep_ids; /* of a fit: each node keeps its id, its likeliest block and its expected degree
                    */
} sbm_simulate_options;

typedef struct sbm_simulate_summary {
    uint32_t nodes, blocks;
    uint64_t edges;
    bool directed;
} sbm_simulate_summary;

SBM_API sbm_status sbm_simulate_planted(const sbm_planted_model *model,
                                        const sbm_simulate_options *options,
                                        const sbm_runtime *runtime, sbm_simulate_summary *summary,
                                        sbm_error *error);

/* Each node of the fit in `directory` gives one new node, with a block drawn from its memberships
 * and, with its θ. The edges have the probabilities that sbm_predict gives for those blocks. */
SBM_API sbm_status sbm_simulate_fitted(const char *directory, const sbm_simulate_options *options,
                                       const sbm_runtime *runtime, sbm_simulate_summary *summary,
                                       sbm_error *error);

#endif
