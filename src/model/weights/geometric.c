/* The geometric law, for counts (Peixoto 2018). A count's mark is itself less 1. If the marks of a
 * pair's m edges add up to w, every way of sharing w among them is as likely as any other:
 *
 *     ln C(m + w − 1, w)
 *
 * The total is shared among the pairs that have edges in the same way. */
#include <math.h>

#include "model/weights/law.h"

/* Up to here, a difference of three log-factorials is good to 10^−7. */
#define SMALL_TOTAL 0x1p24

/* From this mean on, sbm_log_choose needs only one logarithm. */
#define QUICK_MEAN 100

static void prepare(sbm_weighting *weighting)
{
    weighting->centre = weighting->spread = 1;
    weighting->usual = (sbm_mark_sums){1, weighting->survey.plain.mean - 1, 0};
    weighting->constant = 0;
}

static void mark(const sbm_weighting *weighting, const double *weights, uint32_t count,
                 sbm_edge_mark *marks)
{
    (void)weighting;
    for (uint32_t i = 0; i < count; i++)
        marks[i] = (sbm_edge_mark)weights[i] - 1;
}

static double cell_cost(const sbm_weighting *weighting, sbm_mark_sums sums)
{
    const sbm_counting *counting = &weighting->counting;
    const int64_t bars = (int64_t)sums.edges - 1, total = (int64_t)sums.first;
    if (sums.edges + sums.first > SMALL_TOTAL ||
        sums.first > SBM_MAX(QUICK_MEAN * sums.edges, (double)counting->factorial_count))
        return sbm_log_choose(counting, (double)(bars + total), SBM_MIN(bars, total));
    return sbm_log_factorial(counting, bars + total) - sbm_log_factorial(counting, total) -
           sbm_log_factorial(counting, bars);
}

static double sharing_cost(const sbm_weighting *weighting, uint64_t cells, double first)
{
    return cell_cost(weighting, (sbm_mark_sums){(double)cells, first, 0});
}

/* P(x) = μ^x / (1 + μ)^(x + 1), for the mean μ. That is 0 only if every mark is. */
static sbm_mark_terms terms(const sbm_weighting *weighting, sbm_mark_sums means)
{
    (void)weighting;
    if (means.first <= 0)
        return (sbm_mark_terms){0};
    return (sbm_mark_terms){-log1p(means.first), -log1p(1 / means.first), 0};
}

static double variance(const sbm_weighting *weighting, sbm_mark_sums means)
{
    (void)weighting;
    return means.first * (1 + means.first);
}

static double draw(sbm_pair_weights pair, sbm_random *random)
{
    if (pair.mean <= 1)
        return 1;
    return fmin(1 + floor(log(sbm_random_unit(random)) / log1p(-1 / pair.mean)), SBM_MAX_COUNT);
}

const sbm_weight_law sbm_geometric_law = {
    .kind = SBM_WEIGHT_LAW_GEOMETRIC,
    .widest = SBM_WEIGHTS_COUNTS,
    .powers = 1,
    .prepare = prepare,
    .mark = mark,
    .cell_cost = cell_cost,
    .sharing_cost = sharing_cost,
    .terms = terms,
    .variance = variance,
    .draw = draw,
};
