/* The weights' part of a partition's description length, and of its changes. */
#ifndef SBM_MODEL_WEIGHTS_LENGTH_H
#define SBM_MODEL_WEIGHTS_LENGTH_H

#include "model/length.h"
#include "model/weights/law.h"

/* Over ordered pairs, as the partition has them. */
static inline sbm_mark_sums sbm_partition_sums(const sbm_partition *partition, sbm_block_id from,
                                               sbm_block_id to)
{
    return (sbm_mark_sums){
        (double)sbm_partition_links(partition, from, to),
        (double)sbm_matrix_at(partition->marks[0], from, to),
        partition->powers > 1 ? (double)sbm_matrix_at(partition->marks[1], from, to) : 0};
}

/* Sets `cells` and `mark_total`, which the others rely on. */
void sbm_count_cells(sbm_partition *partition);
/* Without sbm_weights_constant, so that no threshold of the search depends on the weights' unit. */
double sbm_weights_length(const sbm_partition *partition);

/* What the blocks save on the weights, over a single block. */
double sbm_weights_saving(const sbm_partition *partition);

/* Both say how many more cells then have edges. */
double sbm_weights_move_change(const sbm_partition *partition, const sbm_move *move,
                               int64_t *cells);
double sbm_weights_merge_change(const sbm_partition *partition, const sbm_supports *supports,
                                sbm_block_id r, sbm_block_id s, int64_t *cells);

/* Renews any `weight_costs` of the cells between r and the blocks before `end`. */
void sbm_remember_weight_costs(const sbm_partition *partition, sbm_supports *supports,
                               sbm_block_id r, sbm_block_id end);

/* Adds what the move changes to `sums`, which are laid out as the partition's links and marks. */
void sbm_move_marks(const sbm_partition *partition, int64_t *sums, const sbm_move *move);

#endif
