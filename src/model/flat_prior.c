#include "model/flat_prior.h"

#include <math.h>

double sbm_flat_edges_cost(const sbm_counting *counting, unsigned sides, uint64_t edges,
                           sbm_sided blocks)
{
    const double pairs = sbm_block_pairs(blocks, sides == 2);
    return sbm_log_choose(counting, pairs + (double)edges - 1, (int64_t)pairs - 1);
}

double sbm_sizes_cost(const sbm_counting *counting, uint32_t nodes, uint32_t blocks)
{
    return sbm_log_choose(counting, nodes - 1, blocks - 1);
}

static double with_labels(const sbm_counting *counting, double cost, uint32_t nodes,
                          uint32_t blocks)
{
    return cost + sbm_sizes_cost(counting, nodes, blocks) + sbm_log_factorial(counting, nodes) +
           log(nodes);
}

double sbm_flat_prior(const sbm_counting *counting, unsigned sides, sbm_sided nodes, uint64_t edges,
                      sbm_sided blocks)
{
    double cost = sbm_flat_edges_cost(counting, sides, edges, blocks);
    if (nodes.left)
        cost = with_labels(counting, cost, nodes.left, blocks.left);
    return with_labels(counting, cost, sbm_right_of(nodes), sbm_right_of(blocks));
}
