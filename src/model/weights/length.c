#include "model/weights/length.h"

#include "model/length_terms.h"

/* A change in the cells, as it is added up. */
typedef struct account {
    const sbm_partition *partition;
    double cost;
    int64_t cells;
} account;

static inline void enter(account *change, sbm_mark_sums sums, int sign)
{
    change->cost += sign * sbm_cell_weights_cost(change->partition->weighting, sums);
    change->cells += sums.edges > 0 ? sign : 0;
}

static inline void exchange(account *change, sbm_mark_sums before, sbm_mark_sums added,
                            double times)
{
    if (added.edges == 0 && added.first == 0 && added.second == 0)
        return;
    enter(change, before, -1);
    enter(change, sbm_add_sums(before, added, times), 1);
}

/* A block's edges with itself, each once. */
static sbm_mark_sums inner_sums(const sbm_partition *partition, sbm_block_id r)
{
    return sbm_add_sums((sbm_mark_sums){0}, sbm_partition_sums(partition, r, r),
                        partition->sides / 2.);
}

static inline sbm_mark_sums side_sums(const sbm_partition *partition, unsigned side, sbm_block_id r,
                                      sbm_block_id t)
{
    return sbm_partition_sums(partition, side ? t : r, side ? r : t);
}

static double settle(const account *change, int64_t *cells)
{
    const sbm_partition *partition = change->partition;
    const double total = (double)partition->mark_total;
    *cells = change->cells;
    if (!change->cells)
        return change->cost;
    return change->cost +
           sbm_sharing_cost(partition->weighting, partition->cells + change->cells, total) -
           sbm_sharing_cost(partition->weighting, partition->cells, total);
}

void sbm_count_cells(sbm_partition *partition)
{
    uint64_t cells = 0;
    int64_t total = 0;
    for (uint32_t r = 0; r < partition->blocks; r++) {
        for (uint32_t t = 0; t < partition->blocks; t++) {
            cells +=
                (sbm_partition_links(partition, r, t) != 0) & (partition->sides == 2 || t >= r);
            total += sbm_matrix_at(partition->marks[0], r, t);
        }
    }
    partition->cells = cells;
    partition->mark_total = partition->sides == 2 ? total : total / 2;
}

double sbm_weights_length(const sbm_partition *partition)
{
    const sbm_weighting *weighting = partition->weighting;
    account all = {partition, 0, 0};
    for (uint32_t r = 0; r < partition->blocks; r++)
        for (uint32_t t = partition->sides == 2 ? 0 : r; t < partition->blocks; t++)
            if (sbm_partition_links(partition, r, t))
                enter(&all, t == r ? inner_sums(partition, r) : sbm_partition_sums(partition, r, t),
                      1);
    return all.cost + sbm_sharing_cost(weighting, partition->cells, (double)partition->mark_total);
}

double sbm_weights_saving(const sbm_partition *partition)
{
    sbm_mark_sums all = {0};
    for (uint32_t r = 0; r < partition->blocks; r++)
        for (uint32_t t = 0; t < partition->blocks; t++)
            all = sbm_add_sums(all, sbm_partition_sums(partition, r, t), partition->sides / 2.);
    return sbm_cell_weights_cost(partition->weighting, all) - sbm_weights_length(partition);
}

static inline sbm_mark_sums tallied(const sbm_partition *partition, const sbm_move *move,
                                    unsigned side, sbm_block_id t)
{
    const sbm_mark_powers powers = move->marks[side][t];
    return (sbm_mark_sums){(double)move->tally[side]->weight[t], (double)(int64_t)powers[0],
                           partition->powers > 1 ? (double)(int64_t)powers[1] : 0};
}

double sbm_weights_move_change(const sbm_partition *partition, const sbm_move *move, int64_t *cells)
{
    const sbm_block_id r = move->from, s = move->to;
    const unsigned last = partition->sides - 1;
    account change = {partition, 0, 0};
    sbm_mark_sums with_r = {0}, with_s = {0};
    for (unsigned side = 0; side <= last; side++) {
        const sbm_tally *tally = move->tally[side];
        for (const uint32_t *t = tally->blocks; t < tally->blocks + tally->count; t++) {
            if (*t == r || *t == s)
                continue;
            const sbm_mark_sums moved = tallied(partition, move, side, *t);
            exchange(&change, side_sums(partition, side, r, *t), moved, -1);
            exchange(&change, side_sums(partition, side, s, *t), moved, 1);
        }
        with_r = sbm_add_sums(with_r, tallied(partition, move, side, r), 1);
        with_s = sbm_add_sums(with_s, tallied(partition, move, side, s), 1);
        exchange(&change, side_sums(partition, side, r, s),
                 sbm_add_sums(tallied(partition, move, last - side, r),
                              tallied(partition, move, side, s), -1),
                 1);
    }
    exchange(&change, inner_sums(partition, r), with_r, -1);
    exchange(&change, inner_sums(partition, s), with_s, 1);
    return settle(&change, cells);
}

void sbm_remember_weight_costs(const sbm_partition *partition, sbm_supports *supports,
                               sbm_block_id r, sbm_block_id end)
{
    const size_t k = partition->blocks;
    double *costs = supports->weight_costs;
    for (size_t t = 0; costs && t < end; t++) {
        costs[r * k + t] = costs[t * k + r] =
            sbm_cell_weights_cost(partition->weighting, side_sums(partition, 0, r, t));
        if (partition->sides == 2)
            costs[t * k + r] =
                sbm_cell_weights_cost(partition->weighting, side_sums(partition, 1, r, t));
    }
}

/* The cells that r and s have with t become one. */
static inline void join_cells(account *change, const double *costs, unsigned side, size_t r,
                              size_t s, size_t t)
{
    const sbm_partition *partition = change->partition;
    const sbm_weighting *weighting = partition->weighting;
    const size_t k = partition->blocks;
    const sbm_mark_sums a = side_sums(partition, side, r, t), b = side_sums(partition, side, s, t);
    if (a.edges == 0)
        return;
    change->cost -=
        costs ? costs[side ? t * k + r : r * k + t] : sbm_cell_weights_cost(weighting, a);
    change->cost -=
        costs ? costs[side ? t * k + s : s * k + t] : sbm_cell_weights_cost(weighting, b);
    change->cost += sbm_cell_weights_cost(weighting, sbm_add_sums(b, a, 1));
    change->cells -= b.edges > 0;
}

double sbm_weights_merge_change(const sbm_partition *partition, const sbm_supports *supports,
                                sbm_block_id r, sbm_block_id s, int64_t *cells)
{
    account change = {partition, 0, 0};
    sbm_mark_sums inside = {0};
    for (unsigned side = 0; side < partition->sides; side++) {
        const uint64_t *a = support_of(supports, r, side), *b = support_of(supports, s, side);
        for (size_t word = 0; word < supports->block_words; word++) {
            for (uint64_t both = a[word] & b[word]; both; both &= both - 1) {
                const uint32_t t = word * 64 + __builtin_ctzll(both);
                if (t != r && t != s)
                    join_cells(&change, supports->weight_costs, side, r, s, t);
            }
        }
        enter(&change, side_sums(partition, side, r, s), -1);
        inside = sbm_add_sums(inside, side_sums(partition, side, r, s), 1);
    }
    enter(&change, inner_sums(partition, r), -1);
    exchange(&change, inner_sums(partition, s), sbm_add_sums(inside, inner_sums(partition, r), 1),
             1);
    return settle(&change, cells);
}

void sbm_move_marks(const sbm_partition *partition, int64_t *sums, const sbm_move *move)
{
    for (unsigned power = 0; power < partition->powers; power++) {
        const sbm_matrix marks = sbm_marks_in(partition->links, sums, power);
        for (unsigned side = 0; side < 2; side++) {
            const sbm_tally *tally = move->tally[side];
            const sbm_matrix_line from = sbm_matrix_line_of(marks, side, move->from);
            const sbm_matrix_line to = sbm_matrix_line_of(marks, side, move->to);
            for (const uint32_t *t = tally->blocks; t < tally->blocks + tally->count; t++) {
                *sbm_line_cell(from, *t) -= (int64_t)move->marks[side][*t][power];
                *sbm_line_cell(to, *t) += (int64_t)move->marks[side][*t][power];
            }
        }
    }
}
