#include "model/nested_prior.h"

#include <math.h>

#include "model/flat_prior.h"

SBM_INLINE double cell_cost(const sbm_counting *counting, int64_t pairs, int64_t edges)
{
    const double *factorials = counting->factorials;
    if (pairs == 0)
        return 0;
    if ((uint64_t)(pairs + edges) <= counting->factorial_count)
        return factorials[pairs + edges - 1] - factorials[edges] - factorials[pairs - 1];
    return sbm_log_choose(counting, (double)(pairs + edges - 1), SBM_MIN(pairs - 1, edges));
}

double sbm_nested_cell_cost(const sbm_counting *counting, double pairs, int64_t edges)
{
    return cell_cost(counting, (int64_t)pairs, edges);
}

double sbm_nested_labels_cost(const sbm_counting *counting, uint32_t items, uint32_t groups)
{
    return sbm_sizes_cost(counting, items, groups) + sbm_log_factorial(counting, items) +
           log(items);
}

double sbm_sided_labels_cost(const sbm_counting *counting, sbm_sided items, sbm_sided groups)
{
    return sbm_nested_labels_cost(counting, sbm_right_of(items), sbm_right_of(groups)) +
           (items.left ? sbm_nested_labels_cost(counting, items.left, groups.left) : 0);
}

double sbm_root_labels_cost(sbm_sided children)
{
    return log(sbm_right_of(children)) + log(SBM_MAX(children.left, 1));
}

double sbm_two_mode_root_cost(const sbm_counting *counting, sbm_sided children, uint64_t edges)
{
    return sbm_nested_cell_cost(counting, sbm_block_pairs(children, false), (int64_t)edges) +
           sbm_root_labels_cost(children);
}

/* An edge that is alone in its cell costs ln n_P + ln n_Q, and only the first is the row's. */
static double row_cost(const sbm_counting *counting, unsigned sides, const sbm_row_totals *row)
{
    const double size = (double)row->size;
    return sbm_nested_cell_cost(counting, sbm_nested_inner_pairs(sides, size),
                                sides == 2 ? row->inner : row->inner / 2) +
           (double)row->lone * log(size) - sbm_log_factorial(counting, row->size);
}

static double row_change(const sbm_counting *counting, int64_t size, int64_t grown,
                         const sbm_cell_change *cells, uint32_t count)
{
    double change = 0;
    for (const sbm_cell_change *cell = cells; cell < cells + count; cell++)
        change += cell_cost(counting, grown * cell->other, (int64_t)cell->edges + cell->added) -
                  cell_cost(counting, size * cell->other, cell->edges);
    return change;
}

const sbm_row_law sbm_nested_rows = {true, row_cost, row_change};
