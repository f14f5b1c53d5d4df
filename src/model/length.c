/* The whole description length, and what a move does to it. */
#include "model/length.h"

#include "model/flat_prior.h"
#include "model/length_terms.h"
#include "model/weights/length.h"

void sbm_price_blocks(sbm_partition *partition)
{
    for (uint32_t r = 0; r < partition->blocks; r++)
        price_block(partition, r);
    if (partition->weighting)
        sbm_count_cells(partition);
}

/* The sizes are those of one side. */
static double count_cost(const sbm_partition *partition, sbm_sided blocks, bool left)
{
    const uint32_t nodes = left ? partition->left_nodes : partition->nodes - partition->left_nodes;
    return sbm_flat_edges_cost(partition->counting, partition->sides, partition->edges, blocks) +
           sbm_sizes_cost(partition->counting, nodes, left ? blocks.left : sbm_right_of(blocks));
}

double sbm_fewer_blocks_change(const sbm_partition *partition, sbm_block_id r)
{
    const bool left = r < partition->left_blocks;
    const sbm_sided blocks = sbm_partition_occupied(partition);
    if ((left ? blocks.left : sbm_right_of(blocks)) == 1)
        return INFINITY;
    return count_cost(partition, (sbm_sided){blocks.all - 1, blocks.left - left}, left) -
           count_cost(partition, blocks, left);
}

double sbm_length(const sbm_partition *partition)
{
    double length = sbm_flat_prior(partition->counting, partition->sides,
                                   (sbm_sided){partition->nodes, partition->left_nodes},
                                   partition->edges, sbm_partition_occupied(partition));
    for (uint32_t r = 0; r < partition->blocks; r++)
        length += partition->cost[r] + link_terms(partition, r);
    if (partition->weighting)
        length += sbm_weights_length(partition);
    return length + partition->model->rest(partition);
}

sbm_status sbm_corrected_length(const sbm_partition *partition, double *length)
{
    const sbm_model *model = partition->model;
    *length = sbm_length(partition);
    for (unsigned side = 0; model->correct_costs && side < partition->sides; side++)
        SBM_TRY(model->correct_costs(partition->counting, partition->size, partition->ends[side],
                                     partition->blocks, length));
    return SBM_OK;
}

static corner corner_after(corner at, const sbm_move *move)
{
    const int64_t *out = move->tally[0]->weight;
    const int64_t *in = move->tally[1]->weight;
    const uint32_t r = move->from;
    const uint32_t s = move->to;
    return (corner){at.rr - out[r] - in[r] - move->inner,
                    at.ss + out[s] + in[s] + move->inner,
                    at.rs + in[r] - out[s],
                    at.sr + out[r] - in[s],
                    at.r_size - move->followers - 1,
                    at.s_size + move->followers + 1};
}

double sbm_move_change(const sbm_partition *partition, sbm_move *move)
{
    const uint32_t r = move->from;
    const uint32_t s = move->to;
    const uint32_t *degree = move->node.degree;
    const corner before = corner_of(partition, r, s);
    const corner after = corner_after(before, move);
    move->costs[0] = block_cost(partition, after.r_size, partition->ends[0][r] - degree[0],
                                partition->ends[1][r] - degree[1]);
    move->costs[1] = block_cost(partition, after.s_size, partition->ends[0][s] + degree[0],
                                partition->ends[1][s] + degree[1]);
    double change = (move->costs[0] - partition->cost[r]) + (move->costs[1] - partition->cost[s]) +
                    corner_cost(partition, after) - corner_cost(partition, before);
    if (after.r_size == 0)
        change += sbm_fewer_blocks_change(partition, r);
    for (unsigned side = 0; side < partition->sides; side++) {
        const sbm_tally *tally = move->tally[side];
        const sbm_matrix_line from = sbm_matrix_line_of(partition->links, side, r);
        const sbm_matrix_line to = sbm_matrix_line_of(partition->links, side, s);
        for (uint32_t i = 0; i < tally->count; i++) {
            const uint32_t t = tally->blocks[i];
            const int64_t other = -(int64_t)((t != r) & (t != s));
            change += transfer(partition, *sbm_line_cell(from, t) & other,
                               *sbm_line_cell(to, t) & other, tally->weight[t] & other);
        }
    }
    if (move->marks[0])
        change += sbm_weights_move_change(partition, move, &move->new_cells);
    return change + partition->model->rest_of_move(partition, move);
}

void sbm_move_apply(sbm_partition *partition, const sbm_move *move)
{
    sbm_move_links(partition->links, move);
    if (move->marks[0])
        sbm_move_marks(partition, sbm_matrix_data(partition->links), move);
    partition->cells += move->new_cells;
    const sbm_tally *group = move->classes;
    for (uint32_t i = 0; i < (group ? group->count : partition->sides); i++) {
        const uint32_t class = group ? group->blocks[i] : move->node.class[i];
        const int64_t nodes = group ? group->weight[class] : 1;
        sbm_partition_place(partition, class, move->from, -nodes);
        sbm_partition_place(partition, class, move->to, nodes);
    }
    partition->cost[move->from] = move->costs[0];
    partition->cost[move->to] = move->costs[1];
}
