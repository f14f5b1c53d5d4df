/* Sums of x/(1 + x) over all the pairs between two groups, where x = θ_i θ_j ω, without a look at
 * their nodes.
 *
 * The *rungs* of a ladder are values of θ in a fixed ratio. Each node is spread over the four rungs
 * around its θ, with the weights of cubic interpolation in √θ. That is exact where the odds are
 * small and where they are large, and within 0.3% between. A group is then a few *masses*, which
 * add up the hierarchy, and a node's expected degree is read off its block's *curve*. */
#ifndef SBM_FIT_LAW_LADDER_H
#define SBM_FIT_LAW_LADDER_H

#include "base/cpu.h"
#include "base/job.h"
#include "base/simd.h"

enum { SBM_MOST_RUNGS = 120, SBM_RUNGS_AROUND = 4 };

typedef struct sbm_ladder {
    const struct sbm_rung_sums *sums;
    unsigned rungs;    /* a multiple of the lanes */
    unsigned fine;     /* 1 if there are two rungs to an octave, and 0 if there is one */
    int lowest;        /* rung 0, in rungs from θ = 1 */
    float least, most; /* of the θ that have rungs around them */
    float faint;       /* up to these odds, x − x² stands for x/(1 + x) */
    float roots[SBM_RUNGS_AROUND], scales[SBM_RUNGS_AROUND];
    float theta[SBM_MOST_RUNGS], inverse[SBM_MOST_RUNGS];
    float products[2 * SBM_MOST_RUNGS + SBM_LANES]; /* of two rungs, by the sum of their indices */
} sbm_ladder;

/* For θ from 2^`least_octave` to at least 2^`most_octave`. */
void sbm_ladder_build(const sbm_job *job, int least_octave, int most_octave, bool fine, float faint,
                      sbm_ladder *ladder);

/* A group's nodes, as sources or as targets. It starts as zeros. */
typedef struct sbm_rungs {
    uint16_t first, end;     /* the rungs with any mass */
    float top, sum, squares; /* a bound on θ, Σ θ and Σ θ² */
    float linear, quadratic; /* the curve has θ × linear − θ² × quadratic, beside its values */
    float own_rate;          /* of the block with itself; for the caller */
    float unused;
    float values[]; /* the masses, and then the curve; while nodes are added, a tally of doubles */
} sbm_rungs;

static inline size_t sbm_rungs_bytes(const sbm_ladder *ladder)
{
    return sizeof(sbm_rungs) + ladder->rungs * sizeof(double);
}

/* Where a θ lies. */
typedef struct sbm_foothold {
    unsigned first;
    float weights[SBM_RUNGS_AROUND];
} sbm_foothold;

/* For a θ from `least` to `most`. */
SBM_INLINE sbm_foothold sbm_foothold_of(const sbm_ladder *ladder, float theta)
{
    const union {
        double value;
        uint64_t bits;
    } power = {ladder->fine ? (double)theta * theta : theta};
    const unsigned below = (unsigned)((int)(power.bits >> 52) - 1023 - ladder->lowest);
    /* The nudge gives a θ that lies on a rung some weight on all four. */
    const float root = __builtin_sqrtf(theta * ladder->inverse[below]) + 1e-6F;
    const float a = root - ladder->roots[0], b = root - ladder->roots[1];
    const float c = root - ladder->roots[2], d = root - ladder->roots[3];
    const float *scales = ladder->scales;
    return (sbm_foothold){below - 1,
                          {b * (c * d) * scales[0], a * (c * d) * scales[1],
                           (a * b) * d * scales[2], (a * b) * c * scales[3]}};
}

SBM_INLINE void sbm_rungs_add_mass(sbm_rungs *group, size_t rung, float mass)
{
    double tally;
    memcpy(&tally, group->values + 2 * rung, sizeof tally);
    tally += mass;
    memcpy(group->values + 2 * rung, &tally, sizeof tally);
}

SBM_INLINE void sbm_rungs_add_node(sbm_rungs *group, const sbm_foothold *at, float share)
{
    for (unsigned i = 0; i < SBM_RUNGS_AROUND; i++)
        sbm_rungs_add_mass(group, at->first + i, share * at->weights[i]);
}

/* Follows the last node, or the last sbm_rungs_add_group, and leaves the curve at 0. */
void sbm_rungs_close_tally(const sbm_ladder *ladder, sbm_rungs *group);
/* Adds a child whose tally is closed to a parent whose tally is not. */
void sbm_rungs_add_group(sbm_rungs *parent, const sbm_rungs *child);

/* A sum of probabilities, and of p², whose difference is its slope in the log of the odds. */
typedef struct sbm_expectation {
    float edges, squares;
} sbm_expectation;

typedef struct sbm_rung_sums {
    /* Between all of one group and all of another, at this rate. */
    sbm_expectation (*expect)(const sbm_ladder *ladder, const sbm_rungs *from, const sbm_rungs *to,
                              float rate);
    /* For sbm_rungs_link, where the odds are not faint. */
    void (*link)(const sbm_ladder *ladder, sbm_rungs *from, sbm_rungs *to, float rate, float outer,
                 bool both);
} sbm_rung_sums;
SBM_DECLARE_KERNEL(const sbm_rung_sums, sbm_sum_rungs);

/* Adds to `from`'s curve its edges with `to` at `rate`, less those at `outer`. If `both`, then also
 * to `to`'s. */
SBM_INLINE void sbm_rungs_link(const sbm_ladder *ladder, sbm_rungs *from, sbm_rungs *to, float rate,
                               float outer, bool both)
{
    if (SBM_MAX(rate, outer) * from->top * to->top > ladder->faint) {
        ladder->sums->link(ladder, from, to, rate, outer, both);
        return;
    }
    const float linear = rate - outer, quadratic = linear * (rate + outer);
    from->linear += linear * to->sum;
    from->quadratic += quadratic * to->squares;
    if (both) {
        to->linear += linear * from->sum;
        to->quadratic += quadratic * from->squares;
    }
}

/* Adds a parent's curve to its child's. */
void sbm_rungs_inherit(const sbm_ladder *ladder, sbm_rungs *child, const sbm_rungs *parent);

/* Follows the last addition to a block's curve. */
void sbm_rungs_close_curve(const sbm_ladder *ladder, sbm_rungs *block);

/* What a node that was added to the block expects there, at its θ. The squares follow from the
 * slope of θ/edges between two rungs, which is exact if all its odds are equal. */
SBM_INLINE sbm_expectation sbm_rungs_read(const sbm_ladder *ladder, const sbm_rungs *block,
                                          const sbm_foothold *at)
{
    const float *curve = block->values + ladder->rungs + at->first;
    const float *rungs = ladder->theta + at->first;
    const float edges = (curve[0] * at->weights[0] + curve[1] * at->weights[1]) +
                        (curve[2] * at->weights[2] + curve[3] * at->weights[3]);
    const float scale = curve[1] * curve[2] * (rungs[2] - rungs[1]);
    const float bend = scale > 0 ? (rungs[2] * curve[1] - rungs[1] * curve[2]) / scale : 0;
    return (sbm_expectation){edges, edges * edges * bend};
}

/* The factor on the odds that would make the expected edges the observed ones, if all the odds were
 * equal. It is bounded, since the maximum may be at infinity. */
SBM_INLINE float sbm_step_towards(float observed, sbm_expectation expected)
{
    const float longest = 4;
    const float squares = SBM_MIN(SBM_MAX(expected.squares, 0), 0.999F * expected.edges);
    const float above = observed * (expected.edges - squares);
    const float below = expected.edges * expected.edges - observed * squares;
    return below * longest > above ? SBM_MAX(above / below, 1 / longest) : longest;
}

#endif
