/* The weight of an edge, from the input to the model. */
#ifndef SBM_BASE_WEIGHT_H
#define SBM_BASE_WEIGHT_H

#include <string.h>

#include "base/common.h"
#include "base/random.h"

/* What all of a graph's weights are. None is 0. Each kind that is kept includes the one before. */
typedef enum sbm_weight_kind {
    SBM_WEIGHTS_NONE,
    SBM_WEIGHTS_LEFT_OUT, /* the input had some */
    SBM_WEIGHTS_COUNTS,
    SBM_WEIGHTS_POSITIVE,
    SBM_WEIGHTS_SIGNED
} sbm_weight_kind;

#define SBM_MAX_COUNT INT32_MAX

static inline bool sbm_has_weights(sbm_weight_kind kind)
{
    return kind > SBM_WEIGHTS_LEFT_OUT;
}

/* Whether the weight is a whole number from 1 to `most`, which is at most SBM_MAX_COUNT. */
static inline bool sbm_is_count(double weight, int32_t most)
{
    return weight >= 1 && weight <= most && weight == (int32_t)weight;
}

static inline uint64_t sbm_weight_bits(double weight)
{
    uint64_t bits = 0;
    memcpy(&bits, &weight, sizeof bits);
    return bits;
}

static inline double sbm_weight_of_bits(uint64_t bits)
{
    double weight = 0;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

/* That of the pair's mirror image is its negative, so a sum of 0 shows that every pair came both
 * ways round with the same weight. */
static inline uint64_t sbm_weighted_pair_hash(uint32_t from, uint32_t to, uint64_t weight)
{
    const uint64_t pair = (uint64_t)SBM_MIN(from, to) << 32 | SBM_MAX(from, to);
    const uint64_t hash = sbm_hash(weight, pair);
    return hash * (1 - 2 * (uint64_t)(from > to));
}

#endif
