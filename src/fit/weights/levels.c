#include "fit/weights/levels.h"

#include "model/weights/length.h"

typedef struct shared_cell {
    uint32_t parts; /* the cells below that have edges */
    double total;
} shared_cell;

/* Moves the cells of `count` groups into those of their `parents`, which rise by steps of 0 or 1.
 */
static double fold(const sbm_partition *totals, const shared_cell *cells, const uint32_t *parents,
                   uint32_t count, shared_cell *above)
{
    const size_t k = totals->blocks;
    memset(above, 0, k * k * sizeof *above);
    for (size_t from = 0; from < count; from++) {
        for (size_t to = totals->sides == 2 ? 0 : from; to < count; to++) {
            shared_cell *cell = &above[parents[from] * k + parents[to]];
            cell->parts += cells[from * k + to].parts > 0;
            cell->total += cells[from * k + to].total;
        }
    }
    double cost = 0;
    for (const shared_cell *cell = above; cell < above + k * k; cell++)
        cost += sbm_sharing_cost(totals->weighting, cell->parts, cell->total);
    return cost;
}

sbm_status sbm_price_weight_levels(const sbm_partition *totals, const sbm_levels *levels,
                                   double *cost)
{
    const size_t k = totals->blocks;
    *cost = 0;
    if (!totals->weighting || !totals->weighting->law->sharing_cost || levels->saving == 0)
        return SBM_OK;
    shared_cell *cells = sbm_alloc(totals->job, 2 * k * k, sizeof *cells, "the k×k tables");
    if (!cells)
        return SBM_ERROR_MEMORY;
    for (size_t from = 0; from < k; from++) {
        for (size_t to = 0; to < k; to++) {
            const sbm_mark_sums sums =
                sbm_partition_sums(totals, levels->order[from], levels->order[to]);
            cells[from * k + to] = (shared_cell){
                sums.edges > 0, sums.first / (totals->sides == 1 && from == to ? 2 : 1)};
        }
    }
    for (uint32_t tier = 1, count = totals->blocks; count > 1; tier++) {
        uint32_t parents[SBM_FIRST_STAGE_BLOCKS] = {0};
        for (uint32_t i = 1, group = 0; i < k; i++) {
            if (levels->depths[i] + 1U < tier)
                continue;
            parents[group + 1] = parents[group] + (levels->depths[i] >= tier);
            group++;
        }
        *cost +=
            fold(totals, cells + (1 - tier % 2) * k * k, parents, count, cells + tier % 2 * k * k);
        count = parents[count - 1] + 1;
    }
    sbm_free(totals->job, cells);
    return SBM_OK;
}
