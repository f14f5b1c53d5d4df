/* From a node's scores to its memberships: the softmax, cut to a few slots and rounded. */
#ifndef SBM_ESTIMATE_MEMBERSHIP_CHOICE_H
#define SBM_ESTIMATE_MEMBERSHIP_CHOICE_H

#include <math.h>

#include "model/membership.h"
#include "model/score.h"

typedef struct sbm_memberships {
    sbm_slot slots[SBM_MAX_SLOTS];
    unsigned count;
} sbm_memberships;

/* The at most `room` best blocks of those within `reach` of the top score, the best first. */
SBM_INLINE unsigned sbm_best_blocks(const float *scores, size_t stride, float reach, unsigned room,
                                    sbm_slot *best)
{
    const float bound = sbm_top_score(scores, stride) - reach;
    unsigned count = 0;
    for (uint32_t first = 0; first < stride; first += SBM_STRIDE_UNIT) {
        for (uint32_t bits = sbm_scores_from(scores + first, bound); bits; bits &= bits - 1) {
            const uint32_t block = first + (uint32_t)__builtin_ctz(bits);
            if (count == room && scores[block] <= scores[best[room - 1].block])
                continue;
            unsigned at = count < room ? count++ : room - 1;
            for (; at > 0 && scores[best[at - 1].block] < scores[block]; at--)
                best[at] = best[at - 1];
            best[at] = (sbm_slot){(uint16_t)block, SBM_ONE};
        }
    }
    return count;
}

/* Gives the chosen blocks their weights. The first takes what rounding leaves, which keeps it first
 * because the others are rounded down. */
SBM_INLINE void sbm_weigh_blocks(const float *scores, sbm_memberships *chosen)
{
    sbm_slot *slots = chosen->slots;
    float odds[SBM_MAX_SLOTS];
    float total = 1;
    for (unsigned s = 1; s < chosen->count; s++)
        total += odds[s] = expf(scores[slots[s].block] - scores[slots[0].block]);
    for (unsigned s = chosen->count - 1; s > 0; s--) {
        slots[s].weight = (uint16_t)(odds[s] * SBM_ONE / total);
        slots[0].weight -= slots[s].weight;
        chosen->count -= slots[s].weight == 0;
    }
}

/* Keeps the `room` heaviest of the slots that it is offered, in order. */
SBM_INLINE void sbm_offer_slot(sbm_memberships *chosen, unsigned room, sbm_slot offered)
{
    sbm_slot *slots = chosen->slots;
    if (offered.weight <= (chosen->count == room ? slots[room - 1].weight : 0))
        return;
    unsigned at = chosen->count < room ? chosen->count++ : room - 1;
    for (; at > 0 && slots[at - 1].weight < offered.weight; at--)
        slots[at] = slots[at - 1];
    slots[at] = offered;
}

/* Scales the weights up to SBM_ONE in all. The first takes what rounding leaves. */
SBM_INLINE void sbm_complete_slots(sbm_memberships *chosen)
{
    sbm_slot *slots = chosen->slots;
    uint32_t total = 0;
    for (unsigned s = 0; s < chosen->count; s++)
        total += slots[s].weight;
    slots[0].weight = SBM_ONE;
    for (unsigned s = 1; s < chosen->count; s++) {
        slots[s].weight = (uint16_t)(slots[s].weight * (uint32_t)SBM_ONE / total);
        slots[0].weight -= slots[s].weight;
    }
}

/* The node's part of the bound, Σ τ (score − ln τ), measured from the score `origin`. */
SBM_INLINE float sbm_worth(const float *scores, float origin, const double *negentropy,
                           const sbm_memberships *memberships)
{
    float worth = 0;
    for (const sbm_slot *at = memberships->slots; at < memberships->slots + memberships->count;
         at++)
        worth += (scores[at->block] - origin) * ((float)at->weight / SBM_ONE) -
                 (float)negentropy[at->weight];
    return worth;
}

#endif
