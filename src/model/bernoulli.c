/* The Bernoulli model: each pair of nodes in blocks r and s is an edge with the same probability.
 *
 * A cell of N pairs and e edges costs
 *
 *     ln C(N, e) = e ln N − ln e! + ln(N (N−1) … (N−e+1) / N^e),
 *
 * where the first terms add up to Σ e_r ln n_r, and the last, the crowding, is small unless the
 * cell is dense. */
#include <math.h>

#include "base/cpu.h"
#include "base/simd.h"
#include "model/crowding.h"
#include "model/length_terms.h"

/* A block of up to this many nodes changes too much in one pass for any figure to last. */
enum { SMALL_BLOCK = 12 };

/* Where the best φ is 1, the tables use one so near it that the bound cannot tell. */
#define LEAST_GAP 1e-12

static double own_cost(const sbm_counting *counting, unsigned sides, int64_t size, int64_t out,
                       int64_t in)
{
    (void)sides;
    return (double)(out + in) * log((double)size) - sbm_log_factorial(counting, size);
}

static double off_diagonal_cost(const sbm_counting *counting, const sbm_cell *cells, size_t count)
{
    double cost = 0;
    for (const sbm_cell *cell = cells; cell < cells + count; cell++)
        cost += sbm_log_falling(counting, cell->pairs, cell->edges) -
                sbm_log_factorial(counting, cell->edges);
    return cost;
}

static double diagonal_cost(const sbm_counting *counting, unsigned sides, const sbm_cell *cells,
                            size_t count)
{
    double cost = 0;
    for (const sbm_cell *cell = cells; cell < cells + count; cell++)
        cost += sbm_inner_crowding(counting, sides, llround(sqrt(cell->pairs)), cell->edges) -
                inner_factorial(counting, sides, cell->edges);
    return cost;
}

static double row_cost(const sbm_counting *counting, unsigned sides, const sbm_row_totals *row)
{
    return own_cost(counting, sides, row->size, row->ends[0], row->ends[1]) +
           sbm_inner_crowding(counting, sides, row->size, row->inner) -
           inner_factorial(counting, sides, row->inner);
}

/* The row's own cost has the ln n_r of each edge. The other end's is the same in any row. */
static double row_change(const sbm_counting *counting, int64_t size, int64_t grown,
                         const sbm_cell_change *cells, uint32_t count)
{
    double change = 0;
    for (const sbm_cell_change *cell = cells; cell < cells + count; cell++) {
        const sbm_cell before = {(double)size * cell->other, cell->edges};
        const sbm_cell after = {(double)grown * cell->other, (int64_t)cell->edges + cell->added};
        change += off_diagonal_cost(counting, &after, 1) - off_diagonal_cost(counting, &before, 1);
    }
    return change;
}

static double corner_crowding(const sbm_partition *partition, const corner *at)
{
    const unsigned sides = partition->sides;
    return sbm_inner_crowding(partition->counting, sides, at->r_size, at->rr) +
           sbm_inner_crowding(partition->counting, sides, at->s_size, at->ss) +
           sbm_crowding(partition, at->r_size, at->s_size, at->rs) +
           sbm_crowding(partition, at->r_size, at->s_size, sides == 2 ? at->sr : 0);
}

/* The change in block r's crowding with t, on both sides, if it alone gained `nodes`. */
static double crowding_growth(const sbm_partition *partition, sbm_block_id r, sbm_block_id t,
                              int64_t nodes)
{
    const int64_t *size = partition->size;
    double change = 0;
    for (unsigned side = 0; side < partition->sides; side++) {
        const int64_t links = sbm_side_links(partition, side, r, t);
        if (links > 1)
            change += sbm_crowding(partition, size[r] + nodes, size[t], links) -
                      sbm_crowding(partition, size[r], size[t], links);
    }
    return change;
}

static double growth(const sbm_partition *partition, sbm_block_id r, int64_t nodes)
{
    double change = 0;
    for (uint32_t t = 0; t < partition->blocks; t++)
        change += t == r ? 0 : crowding_growth(partition, r, t, nodes);
    return change;
}

/* The crowding of a cell that is over a quarter full changes too fast for that. */
static double lasting_growth(const sbm_partition *partition, sbm_block_id r, int64_t nodes)
{
    for (unsigned side = 0; side < partition->sides; side++)
        for (uint32_t t = 0; t < partition->blocks; t++)
            if (t != r &&
                sbm_side_links(partition, side, r, t) > partition->size[r] * partition->size[t] / 4)
                return NAN;
    return growth(partition, r, nodes);
}

static double growth_in(const sbm_partition *partition, const sbm_move *move, sbm_block_id r,
                        int64_t nodes)
{
    const double recent = move->growth ? move->growth[r][nodes > 0] : NAN;
    return isnan(recent) || partition->size[r] <= SMALL_BLOCK ? growth(partition, r, nodes)
                                                              : recent;
}

/* The change in crowding with the other blocks: first the node goes, and then its edges. */
static double move_crowding(const sbm_partition *partition, const sbm_move *move)
{
    const int64_t *size = partition->size;
    const uint32_t r = move->from;
    const uint32_t s = move->to;
    const int64_t nodes = move->followers + 1;
    double change = growth_in(partition, move, r, -nodes) + growth_in(partition, move, s, nodes) -
                    crowding_growth(partition, r, s, -nodes) -
                    crowding_growth(partition, s, r, nodes);
    for (unsigned side = 0; side < partition->sides; side++) {
        const sbm_tally *tally = move->tally[side];
        for (const uint32_t *t = tally->blocks; t < tally->blocks + tally->count; t++) {
            const int64_t from = sbm_side_links(partition, side, r, *t);
            const int64_t to = sbm_side_links(partition, side, s, *t);
            if (*t != r && *t != s)
                change +=
                    sbm_crowding(partition, size[r] - nodes, size[*t], from - tally->weight[*t]) -
                    sbm_crowding(partition, size[r] - nodes, size[*t], from) +
                    sbm_crowding(partition, size[s] + nodes, size[*t], to + tally->weight[*t]) -
                    sbm_crowding(partition, size[s] + nodes, size[*t], to);
        }
    }
    return change;
}

static double merge_crowding(const sbm_partition *partition, const sbm_supports *supports,
                             sbm_block_id r, sbm_block_id s)
{
    (void)supports;
    const int64_t *size = partition->size;
    double change = 0;
    for (unsigned side = 0; side < partition->sides; side++) {
        for (uint32_t t = 0; t < partition->blocks; t++) {
            const int64_t a = sbm_side_links(partition, side, r, t);
            const int64_t b = sbm_side_links(partition, side, s, t);
            if (a + b > 1 && t != r && t != s)
                change += sbm_crowding(partition, size[r] + size[s], size[t], a + b) -
                          sbm_crowding(partition, size[r], size[t], a) -
                          sbm_crowding(partition, size[s], size[t], b);
        }
    }
    return change;
}

/* With the node, u has N = (n_u + 1) n_v pairs with v. An edge saves the log odds, and each of the
 * n_v new pairs costs −ln(1 − φ), by a series where a float would round 1 − φ. */
static void estimate_moves(const sbm_partition *totals, unsigned side,
                           const sbm_move_tables *tables)
{
    const size_t stride = totals->stride;
    const float *size = tables->size;
    float *link = tables->link;
    float *prior = tables->prior;
    for (size_t u = 0; side == 0 && u < stride; u += SBM_LANES)
        sbm_put(prior + u, sbm_log(sbm_load(size + u) + 1));
    for (size_t v = 0; v < totals->blocks; v++) {
        for (size_t u = 0; u < stride; u += SBM_LANES) {
            const sbm_floats edges = sbm_load(link + v * stride + u);
            const sbm_floats pairs = (sbm_load(size + u) + 1) * size[v];
            const sbm_floats gaps = sbm_lanes_max(pairs - edges, sbm_splat(1));
            const sbm_floats share = edges / pairs;
            const sbm_floats series = share * (1 + share * (0.5F + share / 3));
            const sbm_floats cost = sbm_lanes_max(series, sbm_log(pairs / gaps) - 1e-6F);
            sbm_put(link + v * stride + u, sbm_log((edges + 1) / gaps));
            sbm_put(prior + u, sbm_load(prior + u) - size[v] * cost);
        }
    }
}

/* Hidden pairs are counted by their expected share, so a full pair of blocks can seem overfull. */
static double most_probability(double visible)
{
    return 1 - (1 - visible) / 4;
}

/* link = ln φ − ln(1 − φ), pair = ln(1 − φ), and the bound has E ln φ + (N − E) ln(1 − φ). */
static sbm_rate_terms rate_terms(sbm_rate found, double visible)
{
    const double log_rate = log(found.rate);
    const double log_rest = found.rate < 1 - LEAST_GAP ? log1p(-found.rate) : log(LEAST_GAP);
    return (sbm_rate_terms){log_rate - log_rest, log_rest * visible,
                            found.edges * log_rate +
                                SBM_MAX(found.pairs - found.edges, 0) * log_rest};
}

const sbm_model SBM_KERNEL(sbm_bernoulli) = {
    .kind = SBM_MODEL_BERNOULLI,
    .block_cost = own_cost,
    .off_diagonal_cost = off_diagonal_cost,
    .diagonal_cost = diagonal_cost,
    .rest = sbm_all_crowding,
    .rest_in_corner = corner_crowding,
    .rest_of_move = move_crowding,
    .rest_of_merge = merge_crowding,
    .growth = lasting_growth,
    .estimate_moves = estimate_moves,
    .rows = {true, row_cost, row_change},
    .most_rate = most_probability,
    .rate_terms = rate_terms,
};
