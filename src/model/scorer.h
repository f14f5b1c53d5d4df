/* The scratch of a kernel that tallies a node's neighbours and scores every block. */
#ifndef SBM_MODEL_SCORER_H
#define SBM_MODEL_SCORER_H

#include "model/membership.h"
#include "model/score.h"

typedef struct sbm_scorer {
    _Alignas(64) sbm_tally tally[2];
    float *scores;
    sbm_term *terms;
    double *weights; /* a row per side, for the kernel's own use */
} sbm_scorer;

/* Each side has up to a term per block for its 1s, as many for its 0s, and a few for itself. */
static inline size_t sbm_scorer_bytes(uint32_t blocks)
{
    const size_t stride = sbm_stride(blocks);
    return sizeof(sbm_scorer) + 2 * sbm_tally_bytes(blocks) + stride * sizeof(float) +
           2 * stride * sizeof(double) + 2 * (2 * stride + SBM_MAX_SLOTS + 2) * sizeof(sbm_term);
}

/* Tallies last from one call of the kernel to the next, since a hub's rows can span both. */
static inline sbm_scorer *sbm_scorer_in(void *scratch, uint32_t blocks)
{
    sbm_scorer *scorer = scratch;
    void *rest = sbm_tally_place(&scorer->tally[0], scorer + 1, blocks);
    scorer->scores = sbm_tally_place(&scorer->tally[1], rest, blocks);
    scorer->weights = (double *)(scorer->scores + sbm_stride(blocks));
    scorer->terms = (sbm_term *)(scorer->weights + 2 * (size_t)sbm_stride(blocks));
    return scorer;
}

#endif
