/* The degree-corrected model: the edges between nodes i in r and j in s are Poisson, with the mean
 * d_i d_j ω_rs. A cell costs only −ln e_rs!, and on each side a block costs
 *
 *     ln e_r! + ln q(e_r, n_r) + ln n_r! − Σ_d ln η_rd! − Σ_i ln d_i! */
#include <string.h>

#include "base/cpu.h"
#include "base/simd.h"
#include "model/length_terms.h"

/* The labels' −ln n_r! cancels one side's ln n_r!. */
static double own_cost(const sbm_counting *counting, unsigned sides, int64_t size, int64_t out,
                       int64_t in)
{
    double cost = sbm_log_factorial(counting, out) + sbm_log_partitions(counting, out, size);
    if (sides == 2)
        cost += sbm_log_factorial(counting, in) + sbm_log_partitions(counting, in, size) +
                sbm_log_factorial(counting, size);
    return cost;
}

static sbm_status correct_costs(const sbm_counting *counting, const int64_t *size,
                                const int64_t *ends, uint32_t count, double *length)
{
    double exact = 0;
    SBM_TRY(sbm_sum_log_partitions(counting, ends, size, count, &exact));
    *length += exact;
    for (uint32_t r = 0; r < count; r++)
        *length -= sbm_log_partitions(counting, ends[r], size[r]);
    return SBM_OK;
}

static double off_diagonal_cost(const sbm_counting *counting, const sbm_cell *cells, size_t count)
{
    double cost = 0;
    for (const sbm_cell *cell = cells; cell < cells + count; cell++)
        cost -= sbm_log_factorial(counting, cell->edges);
    return cost;
}

static double diagonal_cost(const sbm_counting *counting, unsigned sides, const sbm_cell *cells,
                            size_t count)
{
    double cost = 0;
    for (const sbm_cell *cell = cells; cell < cells + count; cell++)
        cost -= inner_factorial(counting, sides, cell->edges);
    return cost;
}

static double row_cost(const sbm_counting *counting, unsigned sides, const sbm_row_totals *row)
{
    return own_cost(counting, sides, row->size, row->ends[0], row->ends[1]) -
           inner_factorial(counting, sides, row->inner);
}

static double row_change(const sbm_counting *counting, int64_t size, int64_t grown,
                         const sbm_cell_change *cells, uint32_t count)
{
    (void)size, (void)grown;
    double change = 0;
    for (const sbm_cell_change *cell = cells; cell < cells + count; cell++)
        change += sbm_log_factorial(counting, cell->edges) -
                  sbm_log_factorial(counting, (int64_t)cell->edges + cell->added);
    return change;
}

/* −Σ ln η_rd! − Σ ln d_i! */
static double degree_terms(const sbm_partition *partition)
{
    const sbm_degree_classes *classes = partition->classes;
    double sum = 0;
    for (size_t c = 0; c < classes->count; c++) {
        double shared = 0;
        for (uint32_t r = 0; c < classes->tabled && r < partition->blocks; r++)
            shared += factorial(partition, sbm_class_counts(partition, c)[r]);
        sum -= shared + classes->list[c].nodes * factorial(partition, classes->list[c].degree);
    }
    return sum;
}

static double move_classes_change(const sbm_partition *partition, const sbm_move *move)
{
    const sbm_tally *group = move->classes;
    double change = 0;
    for (uint32_t i = 0; i < (group ? group->count : partition->sides); i++) {
        const uint32_t class = group ? group->blocks[i] : move->node.class[i];
        if (class >= partition->classes->tabled)
            continue;
        const uint32_t *counts = sbm_class_counts(partition, class);
        change += transfer(partition, counts[move->from], counts[move->to],
                           group ? group->weight[class] : 1);
    }
    return change;
}

static double shared_classes_change(const sbm_partition *partition, const sbm_supports *supports,
                                    sbm_block_id r, sbm_block_id s)
{
    const uint64_t *a = support_of(supports, r, partition->sides);
    const uint64_t *b = support_of(supports, s, partition->sides);
    double change = 0;
    for (size_t word = 0; word * 64 < partition->classes->tabled; word++)
        for (uint64_t both = a[word] & b[word]; both; both &= both - 1) {
            const uint32_t *counts = sbm_class_counts(partition, word * 64 + __builtin_ctzll(both));
            change += transfer(partition, counts[r], counts[s], counts[r]);
        }
    return change;
}

/* One more edge between u and v saves ln(e_uv + 1). Further ones save a little more each. */
static void fill_links(const sbm_partition *totals, float *link)
{
    const size_t stride = totals->stride;
    for (size_t v = 0; totals->sides == 1 && v < totals->blocks; v++)
        link[v * stride + v] += 1;
    for (size_t i = 0; i < totals->blocks * stride; i += SBM_LANES)
        sbm_put(link + i, sbm_log(sbm_load(link + i) + 1));
}

/* A node of degree d saves ln(η_ud + 1), and costs about d ln(e_u + (d + 1)/2) and the growth of
 * ln q(e_u, n_u), which is taken as linear. */
static void fill_classes(const sbm_partition *totals, unsigned side, const sbm_move_tables *tables)
{
    const size_t stride = totals->stride;
    float *slope = tables->spare;
    for (uint32_t u = 0; u < totals->blocks; u++) {
        const int64_t ends = totals->ends[side][u];
        const int64_t size = totals->size[u];
        const int64_t step = ends / size + 1;
        const double now = sbm_log_partitions(totals->counting, ends, size);
        const double grown = sbm_log_partitions(totals->counting, ends + step, size);
        slope[u] = (float)((grown - now) / (double)step);
        tables->prior[u] -= (float)(sbm_log_partitions(totals->counting, ends + step, size + 1) -
                                    grown + (side ? log((double)size + 1) : 0));
    }
    for (size_t c = 0; c < totals->classes->tabled; c++) {
        const float degree = (float)totals->classes->list[c].degree;
        for (size_t u = 0; totals->classes->list[c].side == side && u < stride; u += SBM_LANES) {
            sbm_ints alike;
            memcpy(&alike, sbm_class_counts(totals, c) + u, sizeof alike);
            const sbm_floats ends = sbm_load(tables->ends + u) + (degree + 1) / 2;
            sbm_put(tables->by_class + c * stride + u,
                    sbm_log(sbm_to_floats(alike) + 1) -
                        degree * (sbm_log(ends) + sbm_load(slope + u)));
        }
    }
}

/* For a rare degree, that cost per edge, taken at the mean of such degrees. */
static void fill_rare(const sbm_partition *totals, unsigned side, const sbm_move_tables *tables)
{
    const sbm_degree_classes *classes = totals->classes;
    double nodes = 0;
    double ends = 0;
    for (const sbm_degree_class *c = classes->list + classes->tabled;
         c < classes->list + classes->count; c++) {
        nodes += c->side == side ? c->nodes : 0;
        ends += c->side == side ? (double)c->nodes * c->degree : 0;
    }
    const float degree = (float)(ends / SBM_MAX(nodes, 1));
    float *row = tables->by_class + ((size_t)classes->tabled + side) * totals->stride;
    for (size_t u = 0; u < totals->stride; u += SBM_LANES)
        sbm_put(row + u, -sbm_log(sbm_load(tables->ends + u) + (degree + 1) / 2) -
                             sbm_load(tables->spare + u));
}

static void estimate_moves(const sbm_partition *totals, unsigned side,
                           const sbm_move_tables *tables)
{
    fill_links(totals, tables->link);
    fill_classes(totals, side, tables);
    fill_rare(totals, side, tables);
}

static double any_rate(double visible)
{
    (void)visible;
    return INFINITY;
}

/* link = ln ω, pair = −ω, and the bound has E ln ω − D ω, where D ω = E. */
static sbm_rate_terms rate_terms(sbm_rate found, double visible)
{
    const double log_rate = log(found.rate);
    return (sbm_rate_terms){log_rate, -found.rate * visible, found.edges * (log_rate - 1)};
}

const sbm_model SBM_KERNEL(sbm_degree_corrected) = {
    .kind = SBM_MODEL_DEGREE_CORRECTED,
    .degree_corrected = true,
    .block_cost = own_cost,
    .correct_costs = correct_costs,
    .off_diagonal_cost = off_diagonal_cost,
    .diagonal_cost = diagonal_cost,
    .rest = degree_terms,
    .rest_of_move = move_classes_change,
    .rest_of_merge = shared_classes_change,
    .estimate_moves = estimate_moves,
    .rows = {false, row_cost, row_change},
    .most_rate = any_rate,
    .rate_terms = rate_terms,
};
