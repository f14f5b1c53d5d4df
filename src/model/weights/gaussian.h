/* What the normal and log-normal laws share. Each takes a value from every weight, and standardises
 * it by the whole graph's centre and spread, to z. A mark is z in units of 1/SBM_MARK_UNITS.
 *
 * A pair's z are normal, with a mean and a variance that are integrated out under the conjugate
 * prior μ ~ N(0, σ²), σ² ~ Inv-χ²(2, 1). With S = Σ z² − (Σ z)²/(m + 1) for m edges, that costs
 *
 *     (1 + m/2) ln(1 + (S + m b)/2) + (m/2) ln 2π + ½ ln(m + 1) − ln Γ(1 + m/2)
 *
 * The *blur* b is the variance of rounding the weights to their step, and keeps the density of
 * equal ones from growing without bound. */
#ifndef SBM_MODEL_WEIGHTS_GAUSSIAN_H
#define SBM_MODEL_WEIGHTS_GAUSSIAN_H

#include <float.h>
#include <math.h>

#include "model/weights/law.h"

/* The blur is at least that of the marks' own rounding. */
#define SBM_LEAST_BLUR (1 / (12. * SBM_MARK_UNITS * SBM_MARK_UNITS))

/* The standard deviation of rounding to a step of 1. */
#define SBM_ROUNDING_DEVIATION 0.28867513459481287

/* Only a z of over 500,000 is cut short. */
static inline sbm_edge_mark sbm_mark_of_score(double z)
{
    const double units = SBM_MIN(fabs(z) * SBM_MARK_UNITS + 0.5, INT32_MAX);
    return (sbm_edge_mark)copysign(units, z);
}

/* For figures that do not depend on the weights' unit. Their last digits still do, and those would
 * break the search's ties. */
static inline double sbm_coarse(double figure)
{
    return round(figure * 0x1p24) * 0x1p-24;
}

/* Sets all but the constant and the grain. `rounding` is the deviation that it gives a usual value.
 */
void sbm_gaussian_prepare(sbm_weighting *weighting, sbm_moments values, double rounding);
double sbm_gaussian_cost(const sbm_weighting *weighting, sbm_mark_sums sums, double blur);
double sbm_gaussian_variance(sbm_mark_sums means, double blur);
sbm_mark_terms sbm_gaussian_terms(sbm_mark_sums means, double blur);

double sbm_gaussian_draw(sbm_moments values, sbm_random *random);

/* The nearest to `weight` that is finite, and not 0. */
static inline double sbm_proper_weight(double weight)
{
    return copysign(fmin(fmax(fabs(weight), DBL_MIN), DBL_MAX / 2), weight);
}

#endif
