/* The few largest of a stream of weights. Of equal weights, the lower item ranks higher. */
#ifndef SBM_ANALYSIS_RANKING_H
#define SBM_ANALYSIS_RANKING_H

#include "base/common.h"

typedef struct sbm_ranked {
    double weight; /* 0 marks a free place */
    uint32_t item;
} sbm_ranked;

static inline bool sbm_outranks(double weight, uint32_t item, sbm_ranked other)
{
    return weight > other.weight || (weight == other.weight && item < other.item);
}

static inline void sbm_rank(sbm_ranked *ranking, unsigned places, double weight, uint32_t item)
{
    if (!sbm_outranks(weight, item, ranking[places - 1]))
        return;
    unsigned place = places - 1;
    for (; place > 0 && sbm_outranks(weight, item, ranking[place - 1]); place--)
        ranking[place] = ranking[place - 1];
    ranking[place] = (sbm_ranked){weight, item};
}

#endif
