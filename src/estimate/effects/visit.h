/* The kernel of a pass with covariates. Each node tallies its 1s by block, weighs its blocks
 * against the controls, steps its own θ and slopes, and adds to the sums that step ω and β. */
#ifndef SBM_ESTIMATE_EFFECTS_VISIT_H
#define SBM_ESTIMATE_EFFECTS_VISIT_H

#include "base/cpu.h"
#include "blocks/matrix.h"
#include "estimate/effects/controls.h"

enum { SBM_VISIT_SLOTS, SBM_VISIT_NODES, SBM_VISIT_VALUES }; /* the columns */

/* The sums of a cell. With t = θ θ exp(β·x) and q = 1 / (1 + odds), a pair's probability is ω t q,
 * and its variance ω t q². Every pair is met from both of its ends. */
enum {
    SBM_CELL_EDGES,    /* in units of 1/SBM_ONE² */
    SBM_CELL_EXPOSURE, /* Σ t q */
    SBM_CELL_VARIANCE, /* Σ t q² */
    SBM_CELL_STEPS,    /* Σ t q² × the step that the visited end's ln θ has just taken */
    SBM_CELL_TERMS     /* for each, Σ t q² x̃ / turn, less twice the like for that end's slope */
};

/* These follow the cells. */
typedef struct sbm_visit_totals {
    int64_t changed, moved, unsettled;
    int64_t stepped;                                   /* the θ that `unsettled` is of */
    int64_t cost;                                      /* Σ ln(1 + odds) */
    int64_t expected[SBM_MAX_TERMS];                   /* Σ p x̃ */
    int64_t information[SBM_MAX_TERMS][SBM_MAX_TERMS]; /* Σ p (1 − p) x̃ x̃, the lower triangle */
} sbm_visit_totals;

typedef struct sbm_visit {
    sbm_effects *effects;
    sbm_effect_settings settings;
    uint64_t key;
    sbm_controls controls;
    double unit; /* the sums count 1 as this many */

    float noise; /* the variance of one draw's cost, for each edge of the node */

    /* For moves, with a column per block and sbm_stride of them. */
    float *prior;   /* ln π */
    float *load[2]; /* the edges that a member has for each unit of its θ */
    float *link[2]; /* a row per neighbour's block: ln ω */
} sbm_visit;

static inline size_t sbm_cell_sums(const sbm_covariates *covariates)
{
    return SBM_CELL_TERMS + covariates->terms.count;
}

/* Where every pair is an edge the maximum is at infinity, so steps end this near to certainty. */
#define SBM_LEAST_DOUBT 1e-4F

/* Newton's step for a log odds with these observed and expected counts and this variance, by the
 * logarithm of their ratio, which is exact where edges are rare. It is the expected count that
 * the controls give without bias, so that is what later turns average. */
static inline float sbm_odds_step(float observed, float expected, float variance, uint32_t turn)
{
    if (!(expected > 0) || (variance < SBM_LEAST_DOUBT * expected && observed >= expected))
        return 0;
    const float plain = -logf((expected / observed + (float)(turn - 1)) / (float)turn);
    const float most = SBM_MIN(fabsf(plain), 8) + 1 / (float)turn;
    return SBM_MAX(SBM_MIN(plain / SBM_MAX(variance / expected, SBM_LEAST_DOUBT), most), -most);
}

/* A worker's scratch: the nodes of a run so far, then their tallies, one row of scores, and a
 * vector for each sum of each block. */
enum { SBM_VISIT_HEAD_BYTES = 64 };

static inline size_t sbm_visit_scratch_bytes(const sbm_covariates *covariates, unsigned sides,
                                             uint32_t blocks)
{
    const size_t stride = sbm_stride(blocks);
    return SBM_VISIT_HEAD_BYTES +
           stride * (SBM_PANEL_NODES * sides * sizeof(int64_t) + sizeof(float) +
                     sbm_cell_sums(covariates) * 8 * sizeof(float));
}

SBM_DECLARE_KERNEL(sbm_kernel, sbm_visit_with_effects);

#endif
