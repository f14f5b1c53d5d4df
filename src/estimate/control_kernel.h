/* What a node does with reservoirs of its own: it estimates c[v] of model/likelihood.h, and scores
 * the blocks by that. It is part of update.c. */
#ifndef SBM_ESTIMATE_CONTROL_KERNEL_H
#define SBM_ESTIMATE_CONTROL_KERNEL_H

#include "estimate/estimator.h"
#include "estimate/membership_choice.h"

enum { WEIGHED_AT_ONCE = 256 };

/* Adds scale × w_j τ[j][v] to weights[v], for at most WEIGHED_AT_ONCE nodes j. Their w are in
 * `degrees`, or 1 if that is NULL. No branch could foresee how many blocks a node has, so each
 * round takes one slot of all the nodes that have more. */
SBM_INLINE void weigh_some(const sbm_chunk *chunk, unsigned slot_count, const uint32_t *degrees,
                           const uint32_t *index, uint32_t count, double scale, double *weights)
{
    const sbm_label *labels = chunk->near[SBM_LABELS];
    const sbm_slot *slots = chunk->near[SBM_SLOTS];
    uint32_t unsure[WEIGHED_AT_ONCE];
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t j = unsure[left] = index[i];
        const uint32_t label = labels[j], doubt = label / SBM_UNSURE;
        weights[label % SBM_UNSURE] += scale * ((degrees ? degrees[2 * j] : 1) & (doubt - 1));
        left += doubt;
    }
    for (unsigned s = 0; left && s < slot_count; s++) {
        const unsigned next = SBM_MIN(s + 1, slot_count - 1);
        count = left;
        left = 0;
        for (uint32_t i = 0; i < count; i++) {
            const size_t j = unsure[left] = unsure[i];
            const sbm_slot *own = slots + j * slot_count;
            const int64_t weight = (int64_t)own[s].weight * (degrees ? degrees[2 * j] : 1);
            weights[own[s].block] += scale / SBM_ONE * (double)weight;
            left += own[next].weight != 0;
        }
    }
}

static void weigh_nodes(const sbm_estimator *estimator, const sbm_chunk *chunk, unsigned side,
                        const uint32_t *index, uint32_t count, double scale, double *weights)
{
    const uint32_t *degrees = chunk->near[SBM_DEGREES];
    const unsigned facing = estimator->totals.sides - 1 - side;
    for (uint32_t done = 0; done < count; done += WEIGHED_AT_ONCE) {
        const uint32_t some = SBM_MIN(count - done, WEIGHED_AT_ONCE);
        if (degrees)
            weigh_some(chunk, estimator->slot_count, degrees + facing, index + done, some, scale,
                       weights);
        else
            weigh_some(chunk, estimator->slot_count, NULL, index + done, some, scale, weights);
    }
}

/* Σ_v c[v] pair(u, v), over both sides. One side's table is the other's, transposed. */
SBM_INLINE float pair_term(const sbm_estimator *estimator, const float *exposure, size_t u)
{
    enum { VECTORS = SBM_STRIDE_UNIT / SBM_LANES };
    const size_t stride = estimator->totals.stride, sides = estimator->totals.sides;
    sbm_floats sums[VECTORS] = {0};
    for (size_t side = 0; side < sides; side++, exposure += stride) {
        const float *row = estimator->tables.pair[sides - 1 - side] + u * stride;
        for (size_t v = 0; v < stride; v += SBM_STRIDE_UNIT)
            for (size_t i = 0; i < VECTORS; i++)
                sums[i] +=
                    sbm_load(row + v + i * SBM_LANES) * sbm_load(exposure + v + i * SBM_LANES);
    }
    for (size_t i = 1; i < VECTORS; i++)
        sums[0] += sums[i];
    return sbm_across_sum(sums[0]);
}

/* Completes scores that have all but the pair term. That term is never positive, so a block that is
 * out of `reach` without it is left as it is, unless the node is in it. */
SBM_INLINE void add_pair_terms(const sbm_estimator *estimator, const uint32_t *degrees,
                               const double *weights, const sbm_memberships *old, float reach,
                               float *exposure, float *scores)
{
    const sbm_soft_totals *totals = &estimator->totals;
    for (size_t side = 0, at = 0; side < totals->sides; side++) {
        const float weight = (float)sbm_node_weight(totals, degrees, side);
        for (const size_t end = at + totals->stride; at < end; at++)
            exposure[at] = weight * (float)weights[at];
    }
    float held[SBM_MAX_SLOTS], top = SBM_NEVER;
    for (unsigned s = 0; s < old->count; s++) {
        const sbm_block_id u = old->slots[s].block;
        held[s] = scores[u] + pair_term(estimator, exposure, u);
        top = SBM_MAX(top, held[s]);
        scores[u] = -INFINITY;
    }
    for (uint32_t first = 0; first < totals->blocks; first += SBM_STRIDE_UNIT) {
        for (uint32_t bits = sbm_scores_from(scores + first, top - reach); bits; bits &= bits - 1) {
            const uint32_t u = first + (uint32_t)__builtin_ctz(bits);
            if (u >= totals->blocks)
                break;
            scores[u] += pair_term(estimator, exposure, u);
            top = SBM_MAX(top, scores[u]);
        }
    }
    for (unsigned s = 0; s < old->count; s++)
        scores[old->slots[s].block] = held[s];
}

#endif
