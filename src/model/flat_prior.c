#include "model/flat_prior.h"

#include <math.h>

double sbm_flat_edges_cost(const sbm_counting *counting, unsigned sides, uint64_t edges,
                           uint32_t blocks)
{
    const double k = blocks;
    const double pairs = sides == 2 ? k * k : k * (k + 1) / 2;
    return sbm_log_choose(counting, pairs + (double)edges - 1, (int64_t)pairs - 1);
}

double sbm_sizes_cost(const sbm_counting *counting, uint32_t nodes, uint32_t blocks)
{
    return sbm_log_choose(counting, nodes - 1, blocks - 1);
}

double sbm_flat_prior(const sbm_counting *counting, unsigned sides, uint32_t nodes, uint64_t edges,
                      uint32_t blocks)
{
    return sbm_flat_edges_cost(counting, sides, edges, blocks) +
           sbm_sizes_cost(counting, nodes, blocks) + sbm_log_factorial(counting, nodes) +
           log(nodes);
}
