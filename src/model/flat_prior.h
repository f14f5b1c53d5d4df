/* What one flat level of blocks costs, in nats, under any model. In a two-mode graph, each side
 * pays for its own labels.  */
#ifndef SBM_MODEL_FLAT_PRIOR_H
#define SBM_MODEL_FLAT_PRIOR_H

#include "base/two_mode.h"
#include "model/counting.h"

/* Sharing the edges among the P pairs of blocks: ln C(P + m − 1, m). */
double sbm_flat_edges_cost(const sbm_counting *counting, unsigned sides, uint64_t edges,
                           sbm_sided blocks);

/* Sharing the nodes among the blocks: ln C(n − 1, k − 1). */
double sbm_sizes_cost(const sbm_counting *counting, uint32_t nodes, uint32_t blocks);

/* Both of those, and ln n! + ln n for the labels and k. Each block's own cost has its −ln n_r!. */
double sbm_flat_prior(const sbm_counting *counting, unsigned sides, sbm_sided nodes, uint64_t edges,
                      sbm_sided blocks);

#endif
