/* The terms x_ij of a pair of nodes, whose effects β multiply its odds by exp(β · x_ij). */
#ifndef SBM_MODEL_TERMS_H
#define SBM_MODEL_TERMS_H

#include <math.h>

#include "base/common.h"
#include "sbm/covariates.h"

/* A node's value in one column: the code of its class, or its coordinate in the term's units. All
 * bits are set in one that is missing, which makes it NaN as a coordinate. */
typedef union sbm_term_value {
    uint32_t code;
    float place;
} sbm_term_value;

#define SBM_NO_TERM_VALUE UINT32_MAX

/* 1 if two nodes have the same code, or the Euclidean distance between their coordinates. It is 0
 * if a value is missing. */
typedef struct sbm_pair_term {
    uint32_t distance;
    uint32_t first, count; /* of a node's values */
} sbm_pair_term;

typedef struct sbm_terms {
    uint32_t count, values;
    sbm_pair_term term[SBM_MAX_TERMS];
} sbm_terms;

static inline float sbm_term_between(sbm_pair_term term, const sbm_term_value *one,
                                     const sbm_term_value *other)
{
    one += term.first;
    other += term.first;
    if (!term.distance)
        return (float)(one->code == other->code && one->code != SBM_NO_TERM_VALUE);
    float square = 0;
    for (uint32_t i = 0; i < term.count; i++)
        square += (one[i].place - other[i].place) * (one[i].place - other[i].place);
    return square > 0 ? sqrtf(square) : 0;
}

/* β · x is kept within this of 0, so that no odds overflow a float. */
#define SBM_MOST_LOG_FACTOR 40.0F

typedef struct sbm_term_law {
    sbm_terms terms; /* none in a fit without covariates */
    double effects[SBM_MAX_TERMS];
} sbm_term_law;

/* For one that was read from a file. */
static inline bool sbm_term_law_is_whole(const sbm_term_law *law)
{
    const sbm_terms *terms = &law->terms;
    bool whole = terms->count <= SBM_MAX_TERMS && terms->values <= SBM_MAX_TERM_COLUMNS;
    for (uint32_t t = 0; whole && t < terms->count; t++)
        whole = isfinite(law->effects[t]) && terms->term[t].first < terms->values &&
                terms->term[t].count - 1 < terms->values - terms->term[t].first;
    return whole;
}

static inline double sbm_terms_factor(const sbm_terms *terms, const double *effects,
                                      const sbm_term_value *one, const sbm_term_value *other)
{
    double sum = 0;
    for (uint32_t t = 0; t < terms->count; t++)
        sum += effects[t] * sbm_term_between(terms->term[t], one, other);
    return exp(SBM_MAX(SBM_MIN(sum, SBM_MOST_LOG_FACTOR), -SBM_MOST_LOG_FACTOR));
}

#endif
