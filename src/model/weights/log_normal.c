/* The log-normal law, for positive weights. Its values are their logarithms, so a weight w has the
 * density of its value over w, and rounding blurs the value by the step over w. */
#include "model/weights/gaussian.h"

static void prepare(sbm_weighting *weighting)
{
    const sbm_weight_survey *survey = &weighting->survey;
    weighting->grain = sbm_coarse(log(survey->step) - survey->logs.mean);
    sbm_gaussian_prepare(weighting, (sbm_moments){survey->logs.mean, (float)survey->logs.deviation},
                         exp(weighting->grain) * SBM_ROUNDING_DEVIATION);
    weighting->constant = log(weighting->spread) + weighting->centre;
}

static void mark(const sbm_weighting *weighting, const double *weights, uint32_t count,
                 sbm_edge_mark *marks)
{
    const double centre = weighting->centre, scale = 1 / weighting->spread;
    for (uint32_t i = 0; i < count; i++)
        marks[i] = sbm_mark_of_score((log(weights[i]) - centre) * scale);
}

/* At the weight whose mark is `mean`. None is below the step. */
static double blur_of(const sbm_weighting *weighting, double mean)
{
    const double spread = weighting->spread;
    const double log_share = weighting->grain - spread * mean / SBM_MARK_UNITS;
    return exp(2 * SBM_MIN(log_share, 0)) / (12 * spread * spread);
}

static double cell_cost(const sbm_weighting *weighting, sbm_mark_sums sums)
{
    return sbm_gaussian_cost(weighting, sums, blur_of(weighting, sums.first / sums.edges));
}

static sbm_mark_terms terms(const sbm_weighting *weighting, sbm_mark_sums means)
{
    return sbm_gaussian_terms(means, blur_of(weighting, means.first));
}

static double variance(const sbm_weighting *weighting, sbm_mark_sums means)
{
    return sbm_gaussian_variance(means, blur_of(weighting, means.first));
}

static double draw(sbm_pair_weights pair, sbm_random *random)
{
    return sbm_proper_weight(exp(sbm_gaussian_draw(pair.values, random)));
}

const sbm_weight_law sbm_log_normal_law = {
    .kind = SBM_WEIGHT_LAW_LOG_NORMAL,
    .widest = SBM_WEIGHTS_POSITIVE,
    .powers = 2,
    .prepare = prepare,
    .mark = mark,
    .cell_cost = cell_cost,
    .terms = terms,
    .variance = variance,
    .draw = draw,
};
