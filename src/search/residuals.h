/* How far an edge's weight is from what its two blocks lead one to expect. For kernels. */
#ifndef SBM_SEARCH_RESIDUALS_H
#define SBM_SEARCH_RESIDUALS_H

#include <math.h>

#include "base/simd.h"
#include "model/weights/length.h"

typedef struct sbm_expected_mark {
    float mean, precision; /* the second is 1 over the standard deviation, or 0 */
} sbm_expected_mark;

typedef struct sbm_residuals {
    sbm_expected_mark *expected; /* by side, own block and the other's; the caller frees it */
    uint32_t blocks;
    /* A residual is constant + linear z + square z², lane by lane, for the standard score z. */
    float constant[SBM_LANES], linear[SBM_LANES], square[SBM_LANES];
} sbm_residuals;

/* Where the law gives each pair its own variance, two lanes look for differences in that. */
static inline sbm_status sbm_residuals_open(const sbm_partition *totals, sbm_residuals *residuals)
{
    const sbm_weighting *weighting = totals->weighting;
    const size_t k = totals->blocks;
    *residuals = (sbm_residuals){.blocks = totals->blocks, .linear = {1, 1, 1, 1, 1, 1, 1}};
    for (unsigned lane = 5; totals->powers > 1 && lane < 7; lane++) {
        residuals->linear[lane] = 0;
        residuals->square[lane] = (float)M_SQRT1_2;
        residuals->constant[lane] = -(float)M_SQRT1_2;
    }
    residuals->expected =
        sbm_alloc(totals->job, totals->sides * k * k, sizeof(sbm_expected_mark), "the k×k tables");
    if (!residuals->expected)
        return SBM_ERROR_MEMORY;
    for (uint32_t u = 0; u < k; u++) {
        for (uint32_t v = 0; v < k; v++) {
            if (!sbm_partition_links(totals, u, v))
                continue;
            const sbm_mark_sums means =
                sbm_shrunk_means(weighting, sbm_partition_sums(totals, u, v));
            const double variance = weighting->law->variance(weighting, means);
            const sbm_expected_mark cell = {(float)means.first,
                                            variance > 0 ? (float)(1 / sqrt(variance)) : 0};
            residuals->expected[u * k + v] = cell;
            if (totals->sides == 2)
                residuals->expected[(k + v) * k + u] = cell;
        }
    }
    return SBM_OK;
}

SBM_INLINE const sbm_expected_mark *sbm_expected_marks(const sbm_residuals *residuals,
                                                       unsigned side, sbm_label own)
{
    return residuals->expected + ((size_t)side * residuals->blocks + own) * residuals->blocks;
}

/* Scores are cut short, or a few huge weights would hide every pattern. */
SBM_INLINE sbm_floats sbm_residual(const sbm_residuals *residuals, sbm_expected_mark expected,
                                   sbm_edge_mark mark)
{
    const float most = 3.5F, score = ((float)mark - expected.mean) * expected.precision;
    const float above = SBM_MAX(score, -most), z = SBM_MIN(above, most);
    return sbm_load(residuals->constant) +
           z * (sbm_load(residuals->linear) + z * sbm_load(residuals->square));
}

#endif
