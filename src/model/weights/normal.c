/* The normal law, for weights of any sign. Its values are the weights themselves. */
#include "model/weights/gaussian.h"

static void prepare(sbm_weighting *weighting)
{
    const sbm_weight_survey *survey = &weighting->survey;
    sbm_gaussian_prepare(weighting, survey->plain, survey->step * SBM_ROUNDING_DEVIATION);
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
    const double step = weighting->survey.step / weighting->spread;
    return step * step / 12;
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

const sbm_weight_law sbm_normal_law = {
    SBM_WEIGHT_LAW_NORMAL, SBM_WEIGHTS_SIGNED, 2, prepare, mark, cell_cost, NULL, terms, variance};
