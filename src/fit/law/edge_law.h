/* The law of an edge, given the *pull* between its two nodes and the *rate* between their blocks.
 */
#ifndef SBM_FIT_LAW_EDGE_LAW_H
#define SBM_FIT_LAW_EDGE_LAW_H

#include <math.h>

#include "base/common.h"

/* What pull × rate is. */
typedef enum sbm_edge_law {
    SBM_LAW_PROBABILITY, /* the probability itself; every pull is 1 */
    SBM_LAW_POISSON,     /* the mean of a count that is an edge unless it is 0; pulls are degrees */
    SBM_LAW_ODDS,        /* the odds; pulls are the fitted θ */
} sbm_edge_law;

static inline double sbm_edge_probability(sbm_edge_law law, double pull, double rate)
{
    const double x = pull * rate;
    return law == SBM_LAW_ODDS ? x / (1 + x) : law == SBM_LAW_POISSON ? -expm1(-x) : SBM_MIN(x, 1);
}

/* Past this many hits on average, 1 − exp(−hits) is 1. */
#define SBM_CERTAIN_RATE 40.0

/* To draw a graph, a Poisson process hits each pair pull × this many times on average. */
static inline double sbm_hit_rate(sbm_edge_law law, double rate)
{
    if (law != SBM_LAW_PROBABILITY)
        return rate;
    return rate < 1 ? -log1p(-rate) : SBM_CERTAIN_RATE;
}

/* Under SBM_LAW_ODDS, a pair that was hit at all is an edge only if a uniform `draw` is below
 * x/(1 + x) over 1 − exp(−x). That ratio is at least 1 − x/2, and at least 0.77. */
static inline bool sbm_keep_hit(double odds, double draw)
{
    return draw < SBM_MAX(1 - odds / 2, 0.77) || draw * (1 + odds) * -expm1(-odds) < odds;
}

#endif
