/* The law of an edge, given its two nodes and the rate between their blocks. Prediction, simulation
 * and --holdout all take it from here. */
#ifndef SBM_ANALYSIS_EDGE_LAW_H
#define SBM_ANALYSIS_EDGE_LAW_H

#include <math.h>

#include "base/common.h"

typedef struct sbm_edge_law {
    bool degree_corrected, directed;
} sbm_edge_law;

/* What a node brings to a pair: its degree, or 1 under the Bernoulli model. */
static inline uint32_t sbm_source_pull(sbm_edge_law law, const uint32_t degrees[2])
{
    return law.degree_corrected ? degrees[0] : 1;
}

static inline uint32_t sbm_target_pull(sbm_edge_law law, const uint32_t degrees[2])
{
    return law.degree_corrected ? degrees[law.directed] : 1;
}

/* φ, or 1 − exp(−d d′ ω), where `pulls` is d d′. */
static inline double sbm_edge_probability(sbm_edge_law law, double pulls, double rate)
{
    return law.degree_corrected ? -expm1(-pulls * rate) : SBM_MIN(rate, 1);
}

/* Past this many hits on average, 1 − exp(−hits) is 1. */
#define SBM_CERTAIN_RATE 40.0

/* The same law as a Poisson process: an edge is a pair that is hit at least once, and a pair's mean
 * number of hits is its pulls times this. */
static inline double sbm_hit_rate(sbm_edge_law law, double rate)
{
    if (law.degree_corrected)
        return rate;
    return rate < 1 ? -log1p(-rate) : SBM_CERTAIN_RATE;
}

#endif
