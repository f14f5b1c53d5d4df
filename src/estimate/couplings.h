/* The joint memberships of an edge's two ends, given the memberships τ and τ′ of each.
 *
 * Belief propagation's joint is b[u][v] = sent[u] K[u][v] received[v], for the rates K and the two
 * messages along the edge. Its rows must add up to τ and its columns to τ′, and only one such table
 * does. So the messages need not be kept: scaling rows and columns in turn finds them again
 * (Sinkhorn 1967; Welling and Teh 2001). */
#ifndef SBM_ESTIMATE_COUPLINGS_H
#define SBM_ESTIMATE_COUPLINGS_H

#include "blocks/partition.h"
#include "estimate/membership_choice.h"

enum { SBM_MOST_COLUMNS = SBM_LANES * SBM_MAX_SLOTS };

/* A few edges of one node, a lane each. The rows are the node's slots, and the columns are the
 * blocks that any of the other ends may be in. All zeros is none. */
typedef struct sbm_couplings {
    unsigned edges, columns;
    float used[SBM_LANES]; /* 1 or 0 */
    float sent[SBM_MAX_SLOTS][SBM_LANES];
    float other[SBM_MOST_COLUMNS][SBM_LANES]; /* τ′ */
    float received[SBM_MOST_COLUMNS][SBM_LANES];
    const float *rates[SBM_MOST_COLUMNS]; /* K with each column, by the node's block */
    uint16_t blocks[SBM_MOST_COLUMNS];
    uint8_t place[SBM_MAX_SEARCH_BLOCKS]; /* each block's column plus 1, or 0 */
} sbm_couplings;

/* `rates` has a row for each block of the other end. */
SBM_INLINE void sbm_couplings_add(sbm_couplings *self, const sbm_memberships *other,
                                  const float *rates, size_t stride)
{
    for (const sbm_slot *slot = other->slots; slot < other->slots + other->count; slot++) {
        if (!self->place[slot->block]) {
            self->rates[self->columns] = rates + slot->block * stride;
            self->blocks[self->columns++] = slot->block;
            self->place[slot->block] = (uint8_t)self->columns;
        }
        self->other[self->place[slot->block] - 1][self->edges] = (float)slot->weight / SBM_ONE;
    }
    self->used[self->edges++] = 1;
}

SBM_INLINE void sbm_couplings_clear(sbm_couplings *self)
{
    for (unsigned v = 0; v < self->columns; v++) {
        self->place[self->blocks[v]] = 0;
        sbm_put(self->other[v], sbm_splat(0));
    }
    sbm_put(self->used, sbm_splat(0));
    self->edges = self->columns = 0;
}

/* Sums over the edges. */
SBM_INLINE float sbm_couplings_sum(const sbm_couplings *self, sbm_floats each)
{
    return sbm_across_sum(each * sbm_load(self->used));
}

/* Σ_v K[block][v] received[v]: what each edge multiplies the odds of a block by. */
SBM_INLINE sbm_floats sbm_couplings_effect(const sbm_couplings *self, sbm_block_id block)
{
    sbm_floats sum = sbm_splat(0);
    for (unsigned v = 0; v < self->columns; v++)
        sum += self->rates[v][block] * sbm_load(self->received[v]);
    return sum;
}

/* Scales until a turn moves under `tolerance` of each edge's probability. A turn shrinks the error
 * by the squared correlation of the two ends, so one is enough if either is certain. */
SBM_INLINE void sbm_couplings_solve(sbm_couplings *self, const sbm_memberships *own,
                                    float tolerance)
{
    enum { MOST_TURNS = 64 };
    sbm_put(self->other[0], sbm_load(self->other[0]) + (1 - sbm_load(self->used)));
    for (unsigned v = 0; v < self->columns; v++)
        sbm_put(self->received[v], sbm_load(self->other[v]));
    for (unsigned turn = 0; turn < MOST_TURNS; turn++) {
        for (unsigned u = 0; u < own->count; u++)
            sbm_put(self->sent[u], (float)own->slots[u].weight / SBM_ONE /
                                       sbm_couplings_effect(self, own->slots[u].block));
        sbm_floats moved = sbm_splat(0);
        for (unsigned v = 0; v < self->columns; v++) {
            sbm_floats sum = sbm_splat(0);
            for (unsigned u = 0; u < own->count; u++)
                sum += self->rates[v][own->slots[u].block] * sbm_load(self->sent[u]);
            const sbm_floats error = sum * sbm_load(self->received[v]) - sbm_load(self->other[v]);
            moved += sbm_lanes_max(error, -error);
            sbm_put(self->received[v], sbm_load(self->other[v]) / sum);
        }
        if (own->count == 1 || !sbm_lanes_from(moved, tolerance))
            break;
    }
}

SBM_INLINE sbm_floats sbm_couplings_joint(const sbm_couplings *self, const sbm_memberships *own,
                                          unsigned u, unsigned v)
{
    return sbm_load(self->sent[u]) * self->rates[v][own->slots[u].block] *
           sbm_load(self->received[v]);
}

/* What the joint would be if the ends were independent. */
SBM_INLINE sbm_floats sbm_couplings_apart(const sbm_couplings *self, const sbm_memberships *own,
                                          unsigned u, unsigned v)
{
    return (float)own->slots[u].weight / SBM_ONE * sbm_load(self->other[v]);
}

/* What Bethe's log-likelihood has over the variational bound, for these edges:
 * Σ (b − τ τ′) ln K − b ln(b / τ τ′). */
SBM_INLINE float sbm_couplings_gain(const sbm_couplings *self, const sbm_memberships *own)
{
    const sbm_floats least = sbm_splat(1e-30F);
    sbm_floats sum = sbm_splat(0);
    for (unsigned u = 0; u < own->count; u++)
        for (unsigned v = 0; v < self->columns; v++) {
            const sbm_floats joint = sbm_lanes_max(sbm_couplings_joint(self, own, u, v), least);
            const sbm_floats apart = sbm_lanes_max(sbm_couplings_apart(self, own, u, v), least);
            sum += (joint - apart) * logf(self->rates[v][own->slots[u].block]) -
                   joint * sbm_log(joint / apart);
        }
    return sbm_couplings_sum(self, sum);
}

/* How far the received messages push back when τ[u] rises: Σ ρ²/(1 − ρ²), where ρ² is the share of
 * the variance of being in u that the other end's block explains. */
SBM_INLINE float sbm_couplings_stiffness(const sbm_couplings *self, const sbm_memberships *own,
                                         unsigned u)
{
    const sbm_floats least = sbm_splat(1.F / SBM_ONE);
    const sbm_floats least_unexplained = sbm_splat(0.02F);
    sbm_floats mean = sbm_splat(0);
    sbm_floats square = sbm_splat(0);
    for (unsigned v = 0; v < self->columns; v++) {
        const sbm_floats joint = sbm_couplings_joint(self, own, u, v);
        mean += joint;
        square += joint * joint / sbm_lanes_max(sbm_load(self->other[v]), least);
    }
    const sbm_floats explained = (square - mean * mean) / sbm_lanes_max(mean * (1 - mean), least);
    return sbm_couplings_sum(self, explained / sbm_lanes_max(1 - explained, least_unexplained));
}

#endif
