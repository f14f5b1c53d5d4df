/* The memberships of a run of nodes. For visit.c alone.
 *
 *     ln τ_iu = ln π_u + Σ_v a_v ln ω_uv − Σ_j Σ_v τ_jv ln(1 + odds of i in u with j in v) +
 * constant
 *
 * where a is the node's tally of 1s. The last sum is its *cost* in u, and takes a visit to the
 * controls, so it is found only for a few blocks. */
#ifndef SBM_ESTIMATE_EFFECTS_MOVES_H
#define SBM_ESTIMATE_EFFECTS_MOVES_H

#include "base/random.h"
#include "estimate/effects/run.h"

enum {
    TINY_EDGES = 4096,
    /* All nodes move at once, which could swing to and fro, so one in this many sits a pass out. */
    RESTING = 4
};

/* A block is given up once it loses by this many standard errors. */
#define CLEAR_LOSS 2.0F

typedef struct candidate {
    uint16_t block, weight; /* the weight is the node's so far */
    float links;            /* the score without the cost */
    float cost;             /* the mean over the draws so far */
    float score;
} candidate;

typedef struct choice {
    unsigned count, draws;
    candidate best[SBM_EFFECT_SLOTS + 1];
} choice;

static void score_links(const run *self, unsigned index)
{
    const sbm_visit *visit = self->visit;
    memcpy(self->scores, visit->prior, self->stride * sizeof(float));
    for (unsigned side = 0; side < self->sides; side++) {
        const int64_t *tally = tally_of(self, index, side);
        for (size_t v = 0; v < self->effects->figures.blocks.all; v++) {
            if (!tally[v])
                continue;
            const float links = (float)tally[v] / SBM_ONE;
            const float *row = visit->link[side] + v * self->stride;
            for (size_t u = 0; u < self->stride; u += SBM_LANES)
                sbm_put(self->scores + u, sbm_load(self->scores + u) + links * sbm_load(row + u));
        }
    }
}

static bool may_move(const run *self, unsigned index)
{
    const sbm_visit *visit = self->visit;
    const uint32_t node = self->first + index;
    return sbm_hash(visit->key, node) % RESTING != 0 &&
           !(visit->settings.keep_blocks &&
             visit->controls.pinned[node_of(self, index)->slots[0].block] == node);
}

static float degree_of(const run *self, unsigned index)
{
    return (float)degrees_of(self, index)[0] + (float)degrees_of(self, index)[1];
}

/* The cost is guessed from that of the block's members. */
static candidate guess(const run *self, sbm_effect_node *node, uint32_t block)
{
    candidate made = {(uint16_t)block, 0, self->scores[block], 0, self->scores[block]};
    for (unsigned side = 0; side < self->sides; side++)
        made.score -= *sbm_node_side(self->effects, node, side) * self->visit->load[side][block];
    return made;
}

/* Keeps those from `first` on in order, the best first. */
static void raise_last(choice *made, unsigned first, unsigned last)
{
    const candidate raised = made->best[last];
    for (; last > first && made->best[last - 1].score < raised.score; last--)
        made->best[last] = made->best[last - 1];
    made->best[last] = raised;
}

/* The blocks that the node is largely in, and the best of the others within a margin. */
static choice shortlist(const run *self, unsigned index)
{
    sbm_effect_node *node = node_of(self, index);
    const float margin =
        self->effects->graph->shape.edges < TINY_EDGES ? INFINITY : 8 + degree_of(self, index) / 4;
    choice made = {0};
    float least = -INFINITY;
    score_links(self, index);
    for (; made.count < SBM_EFFECT_SLOTS - 1 && node->slots[made.count].weight > SBM_ONE / 16;
         made.count++) {
        made.best[made.count] = guess(self, node, node->slots[made.count].block);
        least = SBM_MAX(least, made.best[made.count].score - margin);
    }
    const unsigned held = made.count;
    const sbm_side_range allowed =
        sbm_own_side(self->effects->figures.blocks, node->slots[0].block);
    for (uint32_t u = allowed.first; u < allowed.first + allowed.count; u++) {
        const candidate next = guess(self, node, u);
        bool passed = !(next.score > least);
        for (unsigned s = 0; s < held && !passed; s++)
            passed = made.best[s].block == u;
        if (passed)
            continue;
        made.best[made.count] = next;
        raise_last(&made, held, made.count);
        made.count = SBM_MIN(made.count + 1, SBM_EFFECT_SLOTS);
        least = made.count == SBM_EFFECT_SLOTS ? made.best[made.count - 1].score : least;
    }
    for (candidate *each = made.best; each < made.best + made.count; each++)
        for (unsigned s = 0; s < SBM_EFFECT_SLOTS; s++)
            each->weight += node->slots[s].block == each->block ? node->slots[s].weight : 0;
    return made;
}

static void add_costs(run *self, const member *members, unsigned count, choice *choices)
{
    sbm_floats costs = sbm_splat(0);
    for (unsigned side = 0; side < self->sides; side++) {
        lanes own;
        load_lanes(self, members, count, side, &own);
        lanes_cost(&self->pairs, &own, &costs);
    }
    for (unsigned lane = 0; lane < count; lane++) {
        choice *made = &choices[members[lane].index];
        candidate *tried = &made->best[members[lane].slot];
        tried->cost += (costs[lane] - tried->cost) / (float)made->draws;
    }
}

/* Sorts the candidates, and drops those that have lost. Of several noisy costs the least is too
 * low, so a block that is new to the node must win by its error. */
static void narrow(const run *self, unsigned index, choice *made, bool last)
{
    const float error = sqrtf(self->visit->noise * degree_of(self, index) / (float)made->draws);
    for (unsigned s = 0; s < made->count; s++) {
        candidate *each = &made->best[s];
        each->score = each->links - each->cost - (last && !each->weight ? error : 0);
        raise_last(made, 0, s);
    }
    const float faintest = self->visit->settings.moves != SBM_MOVE_SOFT     ? 0
                           : self->effects->graph->shape.edges < TINY_EDGES ? 9
                                                                            : 6;
    const float least = made->best[0].score - faintest - (last ? 0 : CLEAR_LOSS * error);
    while (made->count > 1 && !(made->best[made->count - 1].score > least))
        made->count--;
}

static void settle_node(const run *self, unsigned index, const choice *made)
{
    float shares[SBM_EFFECT_SLOTS] = {1}, sum = 1, moved = 0;
    for (unsigned s = 1; s < made->count; s++)
        sum += shares[s] = expf(made->best[s].score - made->best[0].score);
    sbm_slot *slots = node_of(self, index)->slots;
    memset(slots, 0, SBM_EFFECT_SLOTS * sizeof *slots);
    for (unsigned s = made->count, left = SBM_ONE; s--;) {
        const unsigned before = made->best[s].weight;
        const unsigned weight = s ? (unsigned)(shares[s] / sum * SBM_ONE) : left;
        const float change = (float)weight - (float)before;
        moved += fabsf(change) > 1 ? change * change / (float)(weight + before) / SBM_ONE : 0;
        slots[s] = (sbm_slot){made->best[s].block, (uint16_t)weight};
        left -= weight;
    }
    self->totals->changed += moved > 0;
    self->totals->moved += to_units(moved * (float)self->visit->unit);
}

/* Tries the nodes that are still in doubt against one more panel. False if there are none. */
static bool draw_costs(run *self, choice *choices, unsigned draw, bool last)
{
    member members[SBM_PANEL_NODES * SBM_EFFECT_SLOTS];
    unsigned count = 0;
    for (unsigned index = 0; index < self->count; index++) {
        choices[index].draws = draw + 1;
        for (unsigned s = 0; choices[index].count > 1 && s < choices[index].count; s++)
            members[count++] = (member){(uint8_t)index, (uint8_t)s, choices[index].best[s].block};
    }
    choose_panel(self, draw);
    for (unsigned first = 0; first < count; first += SBM_LANES)
        add_costs(self, members + first, SBM_MIN(SBM_LANES, count - first), choices);
    for (unsigned index = 0; index < self->count; index++)
        if (choices[index].count > 1)
            narrow(self, index, &choices[index], last);
    return count > 0;
}

static void move_nodes(run *self)
{
    choice choices[SBM_PANEL_NODES];
    for (unsigned index = 0; index < self->count; index++)
        choices[index] = may_move(self, index) ? shortlist(self, index) : (choice){0};
    const unsigned draws = SBM_MIN(self->visit->controls.panels, MOST_DRAWS);
    for (unsigned draw = 0; draw < draws && draw_costs(self, choices, draw, draw + 1 == draws);)
        draw++;
    for (unsigned index = 0; index < self->count; index++)
        if (choices[index].count)
            settle_node(self, index, &choices[index]);
}

#endif
