/* The few largest of a stream of weights. Of equal weights, the earlier ranks higher. */
#ifndef SBM_ANALYSIS_RANKING_H
#define SBM_ANALYSIS_RANKING_H

#include "base/common.h"

typedef struct sbm_ranked {
    double weight; /* 0 marks a free place */
    uint32_t item;
} sbm_ranked;

static inline bool sbm_would_rank(const sbm_ranked *ranking, unsigned places, double weight)
{
    return weight > ranking[places - 1].weight;
}

static inline void sbm_rank(sbm_ranked *ranking, unsigned places, double weight, uint32_t item)
{
    if (!sbm_would_rank(ranking, places, weight))
        return;
    unsigned place = places - 1;
    for (; place > 0 && weight > ranking[place - 1].weight; place--)
        ranking[place] = ranking[place - 1];
    ranking[place] = (sbm_ranked){weight, item};
}

#endif
