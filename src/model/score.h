/* A node's score for every block at once, as a weighted sum of rows. For kernels. */
#ifndef SBM_MODEL_SCORE_H
#define SBM_MODEL_SCORE_H

#include "base/simd.h"
#include "blocks/tally.h"

/* The score of a block that does not exist, or may not be chosen. */
#define SBM_NEVER (-1e30F)

/* A table of priors has two rows. The second is for the left side of a two-mode graph, and the
 * first for every other node. This takes both in the first, and closes each to the other side's
 * blocks. */
static inline void sbm_part_prior(float *prior, uint32_t left_blocks, size_t stride)
{
    for (size_t u = 0; u < stride; u++) {
        prior[stride + u] = u < left_blocks ? prior[u] : SBM_NEVER;
        prior[u] = u < left_blocks ? SBM_NEVER : prior[u];
    }
}

SBM_INLINE const float *sbm_side_prior(const float *prior, bool left, size_t stride)
{
    return prior + left * stride;
}

typedef struct sbm_term {
    const float *row;
    float weight;
} sbm_term;

/* Appends a term for each block in the tally, and returns the end of the terms. */
SBM_INLINE sbm_term *sbm_tally_terms(sbm_term *terms, sbm_tally *tally, const float *table,
                                     size_t stride, float scale)
{
    const int64_t *weight = tally->weight;
    uint32_t *blocks = tally->blocks;
    if (!tally->marks) {
        for (const uint32_t *end = blocks + tally->count; blocks < end; blocks++)
            *terms++ = (sbm_term){table + *blocks * stride, scale * (float)weight[*blocks]};
        return terms;
    }
    for (uint64_t bits = tally->marks; bits; bits &= bits - 1) {
        const uint32_t block = *blocks++ = (uint32_t)__builtin_ctzll(bits);
        *terms++ = (sbm_term){table + block * stride, scale * (float)weight[block]};
    }
    tally->count = (uint32_t)(blocks - tally->blocks);
    return terms;
}

/* scores = start + Σ weight × row */
SBM_INLINE void sbm_score(const float *start, const sbm_term *terms, const sbm_term *end,
                          size_t stride, float *scores)
{
    enum { VECTORS = SBM_STRIDE_UNIT / SBM_LANES };
    for (size_t u = 0; u < stride; u += SBM_STRIDE_UNIT) {
        sbm_floats sums[VECTORS];
        for (size_t i = 0; i < VECTORS; i++)
            sums[i] = sbm_load(start + u + i * SBM_LANES);
        for (const sbm_term *term = terms; term < end; term++)
            for (size_t i = 0; i < VECTORS; i++)
                sums[i] += term->weight * sbm_load(term->row + u + i * SBM_LANES);
        for (size_t i = 0; i < VECTORS; i++)
            sbm_put(scores + u + i * SBM_LANES, sums[i]);
    }
}

SBM_INLINE float sbm_top_score(const float *scores, size_t stride)
{
    sbm_floats top = sbm_splat(SBM_NEVER);
    for (const float *at = scores; at < scores + stride; at += SBM_STRIDE_UNIT)
        top =
            sbm_lanes_max(top, sbm_lanes_max(sbm_lanes_max(sbm_load(at), sbm_load(at + 8)),
                                             sbm_lanes_max(sbm_load(at + 16), sbm_load(at + 24))));
    return sbm_across_max(top);
}

/* A bit for each of SBM_STRIDE_UNIT scores that is at least `bound`. */
SBM_INLINE uint32_t sbm_scores_from(const float *scores, float bound)
{
    uint32_t bits = 0;
    for (unsigned u = 0; u < SBM_STRIDE_UNIT; u += SBM_LANES)
        bits |= sbm_lanes_from(sbm_load(scores + u), bound) << u;
    return bits;
}

/* The first block with the score `top`, which one must have. */
SBM_INLINE uint32_t sbm_block_with(const float *scores, float top)
{
    for (uint32_t u = 0;; u += SBM_STRIDE_UNIT) {
        const uint32_t bits = sbm_scores_from(scores + u, top);
        if (bits)
            return u + (uint32_t)__builtin_ctz(bits);
    }
}

#endif
