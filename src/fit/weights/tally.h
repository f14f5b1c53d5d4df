/* Sums of the weights by pair of blocks, for any number of blocks, in a fixed amount of memory. */
#ifndef SBM_FIT_WEIGHTS_TALLY_H
#define SBM_FIT_WEIGHTS_TALLY_H

#include <math.h>

#include "base/sort.h"
#include "blocks/block.h"
#include "model/weights/law.h"
#include "pass/graph.h"

/* Each edge counts once. If the graph is undirected, `from` is at most `to`. */
typedef struct sbm_weight_cell {
    sbm_block_id from, to;
    uint64_t parts; /* the cells of the tier below that it has */
    sbm_mark_sums marks;
    double weight; /* the weights' sum, in sbm_weight_unit */
} sbm_weight_cell;

/* No weight is twice this. */
static inline double sbm_weight_unit(const sbm_weighting *weighting)
{
    return ldexp(1, ilogb(weighting->survey.largest));
}

/* The sorter orders a cell's parts by their bytes, so their sum does not depend on the memory. */
static inline sbm_status sbm_sort_cell(sbm_sorter *sorter, const sbm_weight_cell *part)
{
    return sbm_sorter_add(sorter, &(sbm_sort_record){(uint64_t)part->from << 32 | part->to, 0,
                                                     (const char *)part, sizeof *part});
}

static inline bool sbm_holds_shares(const sbm_column *labels)
{
    return labels->width > sizeof(sbm_block_id);
}

/* Sorts parts of every cell that has edges. `labels` has a 32-bit block for each node, below
 * `blocks`, or else its nested shares. Only if `weighing` do they have their `weight`, which may
 * take a second pass. */
sbm_status sbm_tally_weights(sbm_column *labels, uint32_t blocks, bool weighing,
                             sbm_sorter *sorter);

#endif
