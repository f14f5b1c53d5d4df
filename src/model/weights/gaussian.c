#include "model/weights/gaussian.h"

#define SQUARE_UNITS ((double)SBM_MARK_UNITS * SBM_MARK_UNITS)

/* The terms that depend on m alone, given ln Γ(1 + m/2). */
static double edges_cost(double edges, double log_gamma)
{
    return edges / 2 * log(2 * M_PI) + log(edges + 1) / 2 - log_gamma;
}

void sbm_gaussian_prepare(sbm_weighting *weighting, sbm_moments values, double rounding)
{
    weighting->centre = values.mean;
    weighting->spread = fmax(hypot(values.deviation, rounding), 0x1p-1074);
    const double deviation = sbm_coarse(values.deviation / weighting->spread);
    weighting->usual = (sbm_mark_sums){1, 0, deviation * deviation * SQUARE_UNITS};
    double log_gamma[2] = {0, log(sqrt(M_PI) / 2)}; /* for the next even and odd m */
    for (uint32_t edges = 0; edges < SBM_TABLED_MARKS; edges++) {
        weighting->small_costs[edges] = edges_cost(edges, log_gamma[edges % 2]);
        log_gamma[edges % 2] += log(1 + edges / 2.);
    }
}

double sbm_gaussian_cost(const sbm_weighting *weighting, sbm_mark_sums sums, double blur)
{
    const double edges = sums.edges;
    const double scatter = (sums.second - sums.first * sums.first / (edges + 1)) / SQUARE_UNITS;
    return (1 + edges / 2) * log(1 + (scatter + edges * (blur + SBM_LEAST_BLUR)) / 2) +
           (edges < SBM_TABLED_MARKS ? weighting->small_costs[(int)edges]
                                     : edges_cost(edges, sbm_stirling(edges / 2)));
}

double sbm_gaussian_variance(sbm_mark_sums means, double blur)
{
    return fmax(means.second - means.first * means.first, 0) +
           (blur + SBM_LEAST_BLUR) * SQUARE_UNITS;
}

sbm_mark_terms sbm_gaussian_terms(sbm_mark_sums means, double blur)
{
    const double variance = sbm_gaussian_variance(means, blur);
    const double square = means.first * means.first + (blur + SBM_LEAST_BLUR) * SQUARE_UNITS;
    return (sbm_mark_terms){-(log(2 * M_PI * variance / SQUARE_UNITS) + square / variance) / 2,
                            means.first / variance, -1 / (2 * variance)};
}

/* Box and Muller's. */
double sbm_gaussian_draw(sbm_moments values, sbm_random *random)
{
    const double radius = sqrt(-2 * log(sbm_random_unit(random)));
    return values.mean + values.deviation * radius * cos(2 * M_PI * sbm_random_unit(random));
}
