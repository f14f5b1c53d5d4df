/* The whole description length, and what a move does to it. */
#include "model/length.h"

#include "model/length_terms.h"

/* A block of up to this many nodes changes too much in one pass for any figure to last. */
enum { SMALL_BLOCK = 12 };

void sbm_price_blocks(sbm_partition *partition)
{
    for (uint32_t r = 0; r < partition->blocks; r++)
        price_block(partition, r);
}

/* Sharing the edges among the pairs of blocks, and the nodes among the blocks. */
static double count_cost(const sbm_partition *partition, uint32_t blocks)
{
    const double k = blocks;
    const double pairs = partition->sides == 2 ? k * k : k * (k + 1) / 2;
    return sbm_log_choose(partition->counting, pairs + (double)partition->edges - 1,
                          (int64_t)pairs - 1) +
           sbm_log_choose(partition->counting, partition->nodes - 1, blocks - 1);
}

double sbm_fewer_blocks_change(const sbm_partition *partition)
{
    return count_cost(partition, partition->occupied - 1) -
           count_cost(partition, partition->occupied);
}

/* The logarithm of the chance that edges thrown at random between the blocks never repeat or loop.
 * The Bernoulli length has this term. The degree-corrected one, which allows both, does not. */
static double all_crowding(const sbm_partition *partition)
{
    const int64_t *size = partition->size;
    double sum = 0;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        sum += inner_crowding(partition, size[r], sbm_partition_links(partition, r, r));
        for (uint32_t t = partition->sides == 2 ? 0 : r; t < partition->blocks; t++)
            if (t != r)
                sum += crowding(partition, size[r], size[t], sbm_partition_links(partition, r, t));
    }
    return sum;
}

static double link_terms(const sbm_partition *partition, uint32_t r)
{
    double sum = inner_factorial(partition, sbm_partition_links(partition, r, r));
    for (uint32_t t = r + 1; t < partition->blocks; t++)
        sum += factorial(partition, sbm_partition_links(partition, r, t));
    for (uint32_t t = 0; partition->sides == 2 && t < r; t++)
        sum += factorial(partition, sbm_partition_links(partition, r, t));
    return -sum;
}

/* −Σ ln η_rd! − Σ ln d_i! */
static double degree_terms(const sbm_partition *partition)
{
    double sum = 0;
    for (size_t c = 0; c < partition->classes->count; c++) {
        const uint32_t *counts = partition->by_degree + c * partition->stride;
        double shared = 0;
        uint32_t nodes = 0;
        for (uint32_t r = 0; r < partition->blocks; r++) {
            shared += factorial(partition, counts[r]);
            nodes += counts[r];
        }
        sum -= shared + nodes * factorial(partition, partition->classes->list[c].degree);
    }
    return sum;
}

/* −ln P(A | degrees, e_rs, blocks): the part of the degree-corrected length that places the edges.
 */
static double wiring(const sbm_partition *partition)
{
    double length = 0;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        length += factorial(partition, partition->ends[0][r]) +
                  factorial(partition, partition->ends[1][r]) + link_terms(partition, r);
        for (size_t c = 0; c < partition->classes->count; c++)
            length -= partition->by_degree[c * partition->stride + r] *
                      factorial(partition, partition->classes->list[c].degree);
    }
    return length;
}

/* The crowding takes no account of the degrees, which may leave no room for a repeat, as in a star.
 * No saving can make the graph more than certain. */
double sbm_saving_without_repeats(const sbm_partition *partition)
{
    return SBM_MIN(-all_crowding(partition), wiring(partition));
}

double sbm_length(const sbm_partition *partition)
{
    double length = count_cost(partition, partition->occupied) +
                    factorial(partition, partition->nodes) + log(partition->nodes);
    for (uint32_t r = 0; r < partition->blocks; r++)
        length += partition->cost[r] + link_terms(partition, r);
    return length + (partition->model == SBM_MODEL_BERNOULLI ? all_crowding(partition)
                                                             : degree_terms(partition));
}

sbm_status sbm_exact_length(const sbm_partition *partition, double *length)
{
    *length = sbm_length(partition);
    if (partition->model == SBM_MODEL_BERNOULLI)
        return SBM_OK;
    for (unsigned side = 0; side < partition->sides; side++) {
        const int64_t *ends = partition->ends[side];
        double exact = 0;
        SBM_TRY(sbm_sum_log_partitions(partition->counting, ends, partition->size,
                                       partition->blocks, &exact));
        *length += exact;
        for (uint32_t r = 0; r < partition->blocks; r++)
            *length -= sbm_log_partitions(partition->counting, ends[r], partition->size[r]);
    }
    return SBM_OK;
}

/* The change in block r's crowding with t, on both sides, if it alone gained `nodes`. */
static double crowding_growth(const sbm_partition *partition, uint32_t r, uint32_t t, int64_t nodes)
{
    const int64_t *size = partition->size;
    double change = 0;
    for (unsigned side = 0; side < partition->sides; side++) {
        const int64_t links = sbm_side_links(partition, side, r, t);
        if (links > 1)
            change += crowding(partition, size[r] + nodes, size[t], links) -
                      crowding(partition, size[r], size[t], links);
    }
    return change;
}

double sbm_crowding_growth(const sbm_partition *partition, uint32_t r, int64_t nodes)
{
    double change = 0;
    for (uint32_t t = 0; t < partition->blocks; t++)
        change += t == r ? 0 : crowding_growth(partition, r, t, nodes);
    return change;
}

/* The change in crowding with the other blocks: first the node goes, and then its edges. */
static double move_crowding(const sbm_partition *partition, const sbm_move *move)
{
    const int64_t *size = partition->size;
    const uint32_t r = move->from;
    const uint32_t s = move->to;
    const int64_t nodes = move->followers + 1;
    double change =
        (move->growth && size[r] > SMALL_BLOCK ? move->growth[r][0]
                                               : sbm_crowding_growth(partition, r, -nodes)) +
        (move->growth && size[s] > SMALL_BLOCK ? move->growth[s][1]
                                               : sbm_crowding_growth(partition, s, nodes)) -
        crowding_growth(partition, r, s, -nodes) - crowding_growth(partition, s, r, nodes);
    for (unsigned side = 0; side < partition->sides; side++) {
        const sbm_tally *tally = move->tally[side];
        for (const uint32_t *t = tally->blocks; t < tally->blocks + tally->count; t++) {
            const int64_t from = sbm_side_links(partition, side, r, *t);
            const int64_t to = sbm_side_links(partition, side, s, *t);
            if (*t != r && *t != s)
                change += crowding(partition, size[r] - nodes, size[*t], from - tally->weight[*t]) -
                          crowding(partition, size[r] - nodes, size[*t], from) +
                          crowding(partition, size[s] + nodes, size[*t], to + tally->weight[*t]) -
                          crowding(partition, size[s] + nodes, size[*t], to);
        }
    }
    return change;
}

static double move_classes_change(const sbm_partition *partition, const sbm_move *move)
{
    const sbm_tally *group = move->classes;
    double change = 0;
    for (uint32_t i = 0; i < (group ? group->count : partition->sides); i++) {
        const uint32_t class = group ? group->blocks[i] : move->node.class[i];
        const uint32_t *counts = class_counts(partition, class);
        change += transfer(partition, counts[move->from], counts[move->to],
                           group ? group->weight[class] : 1);
    }
    return change;
}

/* In a batched pass the totals are older than the tallies, so a difference can fall below 0. */
static corner corner_after(corner at, const sbm_move *move)
{
    const int64_t *out = move->tally[0]->weight;
    const int64_t *in = move->tally[1]->weight;
    const uint32_t r = move->from;
    const uint32_t s = move->to;
    return (corner){SBM_MAX(at.rr - out[r] - in[r] - move->inner, 0),
                    at.ss + out[s] + in[s] + move->inner,
                    SBM_MAX(at.rs + in[r] - out[s], 0),
                    SBM_MAX(at.sr + out[r] - in[s], 0),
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
        change += sbm_fewer_blocks_change(partition);
    for (unsigned side = 0; side < partition->sides; side++) {
        const sbm_tally *tally = move->tally[side];
        const size_t along = side ? partition->stride : 1;
        const size_t across = side ? 1 : partition->stride;
        const int64_t *from = partition->links + r * across;
        const int64_t *to = partition->links + s * across;
        for (uint32_t i = 0; i < tally->count; i++) {
            const uint32_t t = tally->blocks[i];
            const int64_t other = -(int64_t)((t != r) & (t != s));
            change += transfer(partition, from[t * along] & other, to[t * along] & other,
                               tally->weight[t] & other);
        }
    }
    return change + (partition->model == SBM_MODEL_BERNOULLI
                         ? move_crowding(partition, move)
                         : move_classes_change(partition, move));
}

void sbm_move_apply(sbm_partition *partition, const sbm_move *move)
{
    sbm_move_links(partition->links, partition->stride, move);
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
