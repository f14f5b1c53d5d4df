/* What a pass of belief propagation does for one node. Only update.c includes this.
 *
 * A certain neighbour counts as it does in variational EM. For an unsure one, ln Σ_v K[u][v]
 * received[v] takes the place of Σ_v τ′[v] ln K[u][v] in the score of u, where K is φ or ω: see
 * couplings.h. The pairs that are not edges each say little, and keep their variational terms. */
#ifndef SBM_ESTIMATE_BELIEF_KERNEL_H
#define SBM_ESTIMATE_BELIEF_KERNEL_H

#include "estimate/couplings.h"
#include "estimate/update_kernel.h"

/* The stiffness holds only near the memberships that it was measured at, so no more than this much
 * of a node's probability moves at once. */
#define LONGEST_STEP 0.3F

/* For couplings that move a node, and for those that measure the likelihood. */
#define MOVING_TOLERANCE 2e-3F
#define MEASURING_TOLERANCE 1e-4F

/* One nat, or one edge, among the pass's sums. */
#define UNIT 0x1p24F

/* What a node has heard from the unsure neighbours in one of its lists. */
typedef struct hearing {
    sbm_couplings pending;
    float stiffness[SBM_MAX_SLOTS];
    float scores[];
} hearing;

static size_t hearing_bytes(const sbm_soft_totals *totals)
{
    return sizeof(hearing) + totals->stride * sizeof(float);
}

/* One for each side follows the scorer in the scratch. */
SBM_INLINE hearing *hearing_in(const sbm_soft_totals *totals, const sbm_chunk *chunk, unsigned side)
{
    return (hearing *)((char *)chunk->scratch + sbm_scorer_bytes(totals->blocks) +
                       side * hearing_bytes(totals));
}

/* All that a node has heard: what to add to each block's score, and last its stiffness. */
SBM_INLINE size_t news_floats(const sbm_soft_totals *totals)
{
    return sbm_round_up(totals->blocks, SBM_LANES) + 1;
}

SBM_INLINE uint32_t run_nodes(const sbm_graph *graph)
{
    return graph->run_pieces * graph->piece_nodes;
}

/* Without a screen, the one node's news follows the hearings. */
SBM_INLINE float *news_of(const updater *self, const sbm_chunk *chunk, uint32_t i)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    if (!self->news)
        return (float *)hearing_in(totals, chunk, totals->sides);
    return self->news + i % run_nodes(self->estimator->graph) * news_floats(totals);
}

/* The Bernoulli `link` is ln φ less the term that `pair` gives every pair: this times `pair`. */
SBM_INLINE float pair_share_of_link(const sbm_soft_totals *totals)
{
    return totals->model->degree_corrected ? 0 : (float)(1 / totals->visible);
}

/* Fills in K, as a share of its largest entry, in a table like `link` for each side. */
static void fill_rates(const sbm_estimator *estimator, float *rates)
{
    const float least_log = -27; /* so that the messages stay within the range of a float */
    const sbm_soft_totals *totals = &estimator->totals;
    const sbm_soft_tables *tables = &estimator->tables;
    const size_t rows = (size_t)totals->sides * totals->blocks;
    float top = SBM_NEVER;
    for (size_t row = 0; row < rows; row++)
        for (size_t at = row * totals->stride; at < row * totals->stride + totals->blocks; at++) {
            rates[at] = tables->link[0][at] + pair_share_of_link(totals) * tables->pair[0][at];
            top = SBM_MAX(top, rates[at]);
        }
    for (float *row = rates; row < rates + rows * totals->stride; row += totals->stride)
        for (size_t u = 0; u < totals->blocks; u++)
            row[u] = expf(SBM_MAX(row[u] - top, least_log));
}

SBM_INLINE void add_effects(const sbm_estimator *estimator, unsigned side,
                            const sbm_memberships *own, hearing *heard)
{
    const sbm_soft_totals *totals = &estimator->totals;
    const sbm_couplings *edges = &heard->pending;
    for (uint32_t u = 0; u < totals->blocks; u++)
        heard->scores[u] += sbm_couplings_sum(edges, sbm_log(sbm_couplings_effect(edges, u)));
    const float share = pair_share_of_link(totals);
    for (unsigned v = 0; v < edges->columns; v++) {
        const size_t row = (size_t)edges->blocks[v] * totals->stride;
        const float weight = sbm_couplings_sum(edges, sbm_load(edges->other[v]));
        for (size_t u = 0; u < totals->blocks; u += SBM_LANES) {
            const sbm_floats log_rate = sbm_load(estimator->tables.link[side] + row + u) +
                                        share * sbm_load(estimator->tables.pair[side] + row + u);
            sbm_put(heard->scores + u, sbm_load(heard->scores + u) - weight * log_rate);
        }
    }
    for (unsigned u = 0; own->count > 1 && u < own->count; u++)
        heard->stiffness[u] += sbm_couplings_stiffness(edges, own, u);
}

/* As in add_afresh, each edge comes in from both ends, and each way round if undirected. */
SBM_INLINE void add_excess(const sbm_soft_totals *totals, int64_t *sums, unsigned side,
                           const sbm_memberships *own, const sbm_couplings *edges)
{
    int64_t *excess = sums + counters_at(totals) + totals->stride;
    for (unsigned u = 0; u < own->count; u++)
        for (unsigned v = 0; v < edges->columns; v++) {
            const sbm_floats each =
                sbm_couplings_joint(edges, own, u, v) - sbm_couplings_apart(edges, own, u, v);
            const int64_t amount = (int64_t)(sbm_couplings_sum(edges, each) * UNIT);
            if (side == 0)
                excess[(size_t)own->slots[u].block * totals->stride + edges->blocks[v]] += amount;
            if (side == totals->sides - 1)
                excess[(size_t)edges->blocks[v] * totals->stride + own->slots[u].block] += amount;
        }
}

static void hear_pending(const updater *self, const sbm_chunk *chunk, unsigned side,
                         const sbm_memberships *own)
{
    const sbm_estimator *estimator = self->estimator;
    const sbm_soft_totals *totals = &estimator->totals;
    hearing *heard = hearing_in(totals, chunk, side);
    sbm_couplings *edges = &heard->pending;
    if (!edges->edges)
        return;
    sbm_couplings_solve(edges, own, self->recounting ? MEASURING_TOLERANCE : MOVING_TOLERANCE);
    if (own->count > 1)
        add_excess(totals, chunk->sums, side, own, edges);
    if (self->recounting)
        chunk->sums[counters_at(totals) + COUPLING] +=
            (int64_t)(sbm_couplings_gain(edges, own) * UNIT);
    else
        add_effects(estimator, side, own, heard);
    sbm_couplings_clear(edges);
}

SBM_INLINE void hear_neighbours(const updater *self, const sbm_chunk *chunk, unsigned side,
                                const uint32_t *index, uint32_t length, const sbm_memberships *own)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    const float *rates = self->rates + (size_t)side * totals->blocks * totals->stride;
    sbm_couplings *pending = &hearing_in(totals, chunk, side)->pending;
    for (const uint32_t *end = index + length; index < end; index++) {
        const sbm_memberships other = memberships_in(self, (void *const *)chunk->near, *index);
        if (other.count > 1)
            sbm_couplings_add(pending, &other, rates, totals->stride);
        if (pending->edges == SBM_LANES)
            hear_pending(self, chunk, side, own);
    }
}

SBM_INLINE void gather_news(const sbm_soft_totals *totals, const sbm_chunk *chunk, unsigned slots,
                            float *news)
{
    float stiffness = 0;
    for (unsigned side = 0; side < totals->sides; side++) {
        hearing *heard = hearing_in(totals, chunk, side);
        for (size_t u = 0; u < totals->blocks; u += SBM_LANES) {
            sbm_put(news + u,
                    sbm_load(heard->scores + u) + (side ? sbm_load(news + u) : sbm_splat(0)));
            sbm_put(heard->scores + u, sbm_splat(0));
        }
        float most = 0;
        for (unsigned u = 0; u < slots; u++)
            most = SBM_MAX(most, heard->stiffness[u]);
        memset(heard->stiffness, 0, sizeof heard->stiffness);
        stiffness += most;
    }
    news[news_floats(totals) - 1] = stiffness;
}

/* The messages were worked out from the node's old memberships, and would shift against any change
 * in them. So the node goes only part of the way to what they say. */
SBM_INLINE void move_node(const updater *self, sbm_scorer *scorer, const sbm_chunk *chunk,
                          uint32_t i, const sbm_memberships *old)
{
    const sbm_estimator *estimator = self->estimator;
    const float *news = news_of(self, chunk, i);
    const float stiffness = news[news_floats(&estimator->totals) - 1];
    score_node(self, scorer, chunk->degrees[i], old);
    for (size_t u = 0; u < estimator->totals.blocks; u += SBM_LANES)
        sbm_put(scorer->scores + u, sbm_load(scorer->scores + u) + sbm_load(news + u));
    sbm_memberships said = {.count = 0};
    const float gain = choose(self, scorer->scores, old, &said);
    if (gain <= self->least_gain)
        return;

    difference change;
    subtract(&said, old, &change);
    int32_t gained = 1;
    for (unsigned s = 0; s < change.count; s++)
        gained += SBM_MAX(change.parts[s].weight, 0);
    const float step = SBM_MIN(SBM_MIN(1, (self->relaxation) / (1 + stiffness)),
                               LONGEST_STEP * SBM_ONE / (float)gained);
    chunk->sums[counters_at(&estimator->totals) + GAIN] +=
        (int64_t)(step * SBM_MIN(gain, 1) * UNIT);

    /* The parts begin with the blocks of `said`, in their order. */
    sbm_memberships chosen = {.count = 0};
    for (unsigned s = 0; s < change.count; s++) {
        const float weight = (s < said.count ? (float)said.slots[s].weight : 0) -
                             (1 - step) * (float)change.parts[s].weight;
        sbm_offer_slot(&chosen, estimator->slot_count,
                       (sbm_slot){(uint16_t)change.parts[s].block, (uint16_t)weight});
    }
    sbm_complete_slots(&chosen);
    change_node(self, scorer, chunk, i, old, &chosen);
}

/* Hearing is most of the work, and depends little on the last few nodes' moves, so a screen does it
 * for every node. */
static void propagate_nodes(void *context, const sbm_chunk *chunk)
{
    const updater *self = context;
    const bool hears = chunk->screening || !self->news;
    const bool moves = !chunk->screening && !self->recounting;
    const sbm_soft_totals *totals = &self->estimator->totals;
    sbm_scorer *scorer = sbm_scorer_in(chunk->scratch, totals->blocks);
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        const uint32_t i = row->node - chunk->first;
        const sbm_memberships old = memberships_in(self, chunk->own, i);
        for (unsigned side = 0; side < totals->sides; index += row->length[side++]) {
            if (moves)
                tally_list(self->estimator, &scorer->tally[side], NULL, chunk, index,
                           row->length[side]);
            if (hears)
                hear_neighbours(self, chunk, side, index, row->length[side], &old);
        }
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        for (unsigned side = 0; hears && side < totals->sides; side++)
            hear_pending(self, chunk, side, &old);
        if (hears && !self->recounting)
            gather_news(totals, chunk, old.count, news_of(self, chunk, i));
        if (!self->recounting)
            chunk->changed[i] = chunk->screening;
        if (!moves)
            continue;
        move_node(self, scorer, chunk, i, &old);
        sbm_tally_clear(&scorer->tally[0]);
        sbm_tally_clear(&scorer->tally[1]);
    }
}

#endif
