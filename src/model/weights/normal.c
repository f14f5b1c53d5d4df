/* The normal law, for weights of any sign. Its values are the weights themselves. */
#include "model/weights/gaussian.h"

static void prepare(sbm_weighting *weighting)
{
    const sbm_weight_survey *survey = &weighting->survey;
    sbm_gaussian_prepare(weighting, survey->plain, survey->step * SBM_ROUNDING_DEVIATION);
    weighting->grain = sbm_coarse(survey->step / weighting->spread);
    weighting->constant = log(weighting->spread);
}

static void mark(const sbm_weighting *weighting, const double *weights, uint32_t count,
                 sbm_edge_mark *marks)
{
    const double spread = weighting->spread, centre = weighting->centre / spread;
    for (uint32_t i = 0; i < count; i++)
        marks[i] = sbm_mark_of_score(weights[i] / spread - centre);
}

static double blur_of(const sbm_weighting *weighting)
{
    return weighting->grain * weighting->grain / 12;
}

static double cell_cost(const sbm_weighting *weighting, sbm_mark_sums sums)
{
    return sbm_gaussian_cost(weighting, sums, blur_of(weighting));
}

static sbm_mark_terms terms(const sbm_weighting *weighting, sbm_mark_sums means)
{
    return sbm_gaussian_terms(means, blur_of(weighting));
}

static double variance(const sbm_weighting *weighting, sbm_mark_sums means)
{
    return sbm_gaussian_variance(means, blur_of(weighting));
}

static double draw(sbm_pair_weights pair, sbm_random *random)
{
    return sbm_proper_weight(sbm_gaussian_draw(pair.values, random));
}

const sbm_weight_law sbm_normal_law = {
    .kind = SBM_WEIGHT_LAW_NORMAL,
    .widest = SBM_WEIGHTS_SIGNED,
    .powers = 2,
    .prepare = prepare,
    .mark = mark,
    .cell_cost = cell_cost,
    .terms = terms,
    .variance = variance,
    .draw = draw,
};
