#include "model/nested_prior.h"

#include <math.h>

#include "model/flat_prior.h"

double sbm_nested_cell_cost(const sbm_counting *counting, double pairs, int64_t edges)
{
    const int64_t fewer = pairs - 1 < (double)edges ? (int64_t)pairs - 1 : edges;
    return sbm_log_choose(counting, pairs + (double)edges - 1, fewer);
}

double sbm_nested_labels_cost(const sbm_counting *counting, uint32_t items, uint32_t groups)
{
    return sbm_sizes_cost(counting, items, groups) + sbm_log_factorial(counting, items) +
           log(items);
}
