/* What a pass of variational EM does for one node. It is part of update.c. */
#ifndef SBM_ESTIMATE_UPDATE_KERNEL_H
#define SBM_ESTIMATE_UPDATE_KERNEL_H

#include "base/random.h"
#include "estimate/control_kernel.h"
#include "estimate/mark_kernel.h"
#include "estimate/membership_choice.h"
#include "estimate/update.h"
#include "model/scorer.h"

typedef struct updater {
    sbm_estimator *estimator;
    sbm_update_settings settings;
    bool in_order;
    bool recounting;    /* no node changes */
    bool own_controls;  /* each node has a row of controls */
    float reach;        /* a block that scores this far below the best is dropped */
    float least_gain;   /* a node that would gain less stays as it is */
    double pair_unit;   /* of the estimated pairs, among the pass's sums */
    size_t exposure_at; /* in the scratch, with own controls: a row of floats per side */
    float *rates;       /* for belief propagation, and otherwise NULL */
    float relaxation;   /* its steps, over Newton's */
    float *news;        /* if that is screened, what each node of a run has heard */
} updater;

/* Where the pass's sums go on after the links and the marks: a row of counters, then the estimated
 * pairs or the excess. */
enum { INEXACT_CHANGES, GAIN, COUPLING };

SBM_INLINE size_t counters_at(const sbm_soft_totals *totals)
{
    return sbm_soft_words(totals);
}

SBM_INLINE sbm_memberships memberships_in(const updater *self, void *const *columns, size_t i)
{
    sbm_memberships found;
    found.count = sbm_read_slots(columns[SBM_LABELS], columns[SBM_SLOTS],
                                 self->estimator->slot_count, i, found.slots);
    return found;
}

/* `sums` is NULL to leave the marks out. */
SBM_INLINE void tally_memberships(sbm_tally *tally, soft_powers *sums, bool marking,
                                  const sbm_chunk *chunk, unsigned slot_count,
                                  const uint32_t *index, uint32_t length)
{
    const sbm_label *labels = chunk->near[SBM_LABELS];
    const sbm_edge_mark *marks = chunk->marks;
    const uint32_t *first = chunk->index;
    sbm_tally local = *tally;
    for (const uint32_t *end = index + length; index < end; index++) {
        __builtin_prefetch(labels + index[SBM_LOOKAHEAD]);
        const uint32_t label = labels[*index];
        const soft_powers powers = soft_powers_of(sums ? marks[index - first] : 0);
        if (__builtin_expect(label < SBM_UNSURE, 1)) {
            sbm_tally_put(&local, marking, label, SBM_ONE);
            if (sums)
                sums[label] += powers;
            continue;
        }
        const sbm_slot *slot =
            (const sbm_slot *)chunk->near[SBM_SLOTS] + (size_t)*index * slot_count;
        for (const sbm_slot *last = slot + slot_count; slot < last && slot->weight; slot++) {
            sbm_tally_put(&local, marking, slot->block, slot->weight);
            if (sums)
                sums[slot->block] += powers * ((double)slot->weight / SBM_ONE);
        }
    }
    tally->count = local.count;
    tally->marks = local.marks;
}

SBM_INLINE void tally_list(const sbm_estimator *estimator, sbm_tally *tally, soft_powers *sums,
                           const sbm_chunk *chunk, const uint32_t *index, uint32_t length)
{
    if (estimator->totals.blocks <= SBM_MARKED_BLOCKS)
        tally_memberships(tally, sums, true, chunk, estimator->slot_count, index, length);
    else
        tally_memberships(tally, sums, false, chunk, estimator->slot_count, index, length);
}

/* How many of a node's 1s, or 0s, each one in its reservoir stands for. */
SBM_INLINE double sampling_weight(uint32_t population, uint32_t size)
{
    return size && population > size ? (double)population / size : 1;
}

/* Adds a row of either reservoir to c[v], the estimate of Σ_{j≠i} w_j τ[j][v]. */
static void weigh_row(const updater *self, const sbm_chunk *chunk, const sbm_graph_row *row,
                      const uint32_t *index, double *weights)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    const uint32_t partners =
        sbm_possible_partners((sbm_sided){totals->nodes, totals->left_nodes}, row->node);
    for (unsigned side = 0; side < totals->sides; side++, weights += totals->stride) {
        const uint32_t length = chunk->lengths[row->node - chunk->first][side];
        const double scale = row->flags & SBM_ROW_CONTROLS
                                 ? sampling_weight(partners - length, self->settings.controls)
                                 : sampling_weight(length, self->settings.cases);
        weigh_nodes(self->estimator, chunk, side, index, row->length[side], scale, weights);
        index += row->length[side];
    }
}

/* Scales the tallies up to the whole list. False if they were of the whole list already. */
SBM_INLINE bool scale_tallies(const updater *self, sbm_scorer *scorer, const uint32_t *lengths)
{
    bool scaled = false;
    for (unsigned side = 0; self->settings.cases && side < 2; side++) {
        if (lengths[side] <= self->settings.cases)
            continue;
        const double scale = sampling_weight(lengths[side], self->settings.cases);
        sbm_tally *tally = &scorer->tally[side];
        sbm_tally_list(tally);
        for (const uint32_t *v = tally->blocks; v < tally->blocks + tally->count; v++)
            tally->weight[*v] = (int64_t)((double)tally->weight[*v] * scale + 0.5);
        if (self->estimator->totals.powers)
            scale_marks(&self->estimator->totals, scorer, side, scale);
        scaled = true;
    }
    return scaled;
}

SBM_INLINE const float *prior_beside(const sbm_estimator *estimator, sbm_block_id block)
{
    const sbm_soft_totals *totals = &estimator->totals;
    return sbm_side_prior(estimator->tables.prior, block < totals->left_blocks, totals->stride);
}

/* See model/likelihood.h. Without its own controls, c[v] is the weight of v less the node's. */
SBM_INLINE void score_node(const updater *self, sbm_scorer *scorer, const uint32_t *degrees,
                           const sbm_memberships *old)
{
    const sbm_estimator *estimator = self->estimator;
    const sbm_soft_totals *totals = &estimator->totals;
    const size_t stride = totals->stride;
    sbm_term *end = scorer->terms;
    for (unsigned side = 0; side < totals->sides; side++) {
        const float *pair = estimator->tables.pair[side];
        const float weight = (float)sbm_node_weight(totals, degrees, side);
        end = sbm_tally_terms(end, &scorer->tally[side], estimator->tables.link[side], stride,
                              1.F / SBM_ONE);
        if (self->own_controls)
            continue;
        const float itself =
            weight * (float)sbm_node_weight(totals, degrees, totals->sides - 1 - side) / SBM_ONE;
        *end++ = (sbm_term){estimator->base[side], weight};
        for (const sbm_slot *v = old->slots; v < old->slots + old->count; v++)
            *end++ = (sbm_term){pair + v->block * stride, -itself * (float)v->weight};
    }
    sbm_score(prior_beside(estimator, old->slots[0].block), scorer->terms, end, stride,
              scorer->scores);
    if (totals->powers)
        score_marks(estimator, scorer);
    if (self->own_controls)
        add_pair_terms(estimator, degrees, scorer->weights, old, self->reach,
                       (float *)((char *)scorer + self->exposure_at), scorer->scores);
}

/* Returns the gain in changing to `chosen`. Rounding can make it worse than what the node has. */
SBM_INLINE float choose(const updater *self, const float *scores, const sbm_memberships *old,
                        sbm_memberships *chosen)
{
    const sbm_estimator *estimator = self->estimator;
    const sbm_block_id own = old->slots[0].block;
    if (prior_beside(estimator, own)[own] <= SBM_NEVER) /* a closed block */
        return -INFINITY;
    chosen->count = sbm_best_blocks(scores, estimator->totals.stride, self->reach,
                                    estimator->slot_count, chosen->slots);
    if (chosen->count + old->count == 2 && chosen->slots[0].block == own)
        return 0;
    sbm_weigh_blocks(scores, chosen);
    const float top = scores[chosen->slots[0].block];
    return sbm_worth(scores, top, estimator->negentropy, chosen) -
           sbm_worth(scores, top, estimator->negentropy, old);
}

/* New less old, with a signed weight for each block that differs. */
typedef struct difference {
    struct {
        uint32_t block;
        int32_t weight;
    } parts[2 * SBM_MAX_SLOTS];
    unsigned count;
} difference;

SBM_INLINE void subtract(const sbm_memberships *chosen, const sbm_memberships *old,
                         difference *change)
{
    for (unsigned s = 0; s < chosen->count; s++) {
        change->parts[s].block = chosen->slots[s].block;
        change->parts[s].weight = chosen->slots[s].weight;
    }
    change->count = chosen->count;
    for (const sbm_slot *slot = old->slots; slot < old->slots + old->count; slot++) {
        change->parts[change->count].block = slot->block;
        change->parts[change->count].weight = 0;
        unsigned at = 0;
        while (change->parts[at].block != slot->block)
            at++;
        change->parts[at].weight -= slot->weight;
        change->count += at == change->count;
    }
}

/* Later nodes must see the blocks' new weights, or they would all crowd into the same block. */
SBM_INLINE void shift_base(const updater *self, const uint32_t *degrees, const difference *change)
{
    const sbm_estimator *estimator = self->estimator;
    const sbm_soft_totals *totals = &estimator->totals;
    for (unsigned side = 0; side < totals->sides; side++) {
        const float weight =
            (float)sbm_node_weight(totals, degrees, totals->sides - 1 - side) / SBM_ONE;
        sbm_term terms[2 * SBM_MAX_SLOTS];
        for (unsigned s = 0; s < change->count; s++)
            terms[s] = (sbm_term){estimator->tables.pair[side] +
                                      (size_t)change->parts[s].block * totals->stride,
                                  weight * (float)change->parts[s].weight};
        sbm_score(estimator->base[side], terms, terms + change->count, totals->stride,
                  estimator->base[side]);
    }
}

typedef struct undo_record {
    uint32_t node;
    sbm_label label;
    sbm_slot slots[SBM_MAX_SLOTS];
} undo_record;

static size_t undo_bytes(const sbm_estimator *estimator)
{
    return offsetof(undo_record, slots) + estimator->slots.width;
}

/* Notes a node's memberships before they change, if the pass may have to be undone. */
SBM_INLINE void remember(sbm_estimator *estimator, const sbm_chunk *batch, uint32_t i)
{
    if (!estimator->undo.buffer)
        return;
    const size_t width = estimator->slots.width;
    undo_record record;
    record.node = batch->first + i;
    record.label = ((const sbm_label *)batch->own[SBM_LABELS])[i];
    memcpy(record.slots, (const char *)batch->own[SBM_SLOTS] + i * width, width);
    sbm_write(&estimator->undo, &record, undo_bytes(estimator));
}

SBM_INLINE void change_node(const updater *self, const sbm_scorer *scorer, const sbm_chunk *chunk,
                            uint32_t i, const sbm_memberships *old, const sbm_memberships *chosen)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    difference change;
    subtract(chosen, old, &change);
    for (unsigned s = 0; !self->settings.plain && s < change.count; s++)
        sbm_matrix_add_node(sbm_matrix_like(totals->links, chunk->sums), change.parts[s].block,
                            change.parts[s].weight, &scorer->tally[0],
                            &scorer->tally[totals->sides - 1]);
    for (unsigned s = 0; totals->powers && !self->settings.plain && s < change.count; s++)
        add_node_marks(totals, chunk->sums, change.parts[s].block, change.parts[s].weight, scorer);
    if (self->in_order && !self->own_controls) {
        shift_base(self, chunk->degrees[i], &change);
        remember(self->estimator, chunk, i);
    }
    const unsigned slot_count = self->estimator->slot_count;
    sbm_slot *slots = (sbm_slot *)chunk->next[SBM_SLOTS] + (size_t)i * slot_count;
    ((sbm_label *)chunk->next[SBM_LABELS])[i] =
        chosen->slots[0].block | (chosen->count > 1 ? SBM_UNSURE : 0);
    for (unsigned s = 0; s < slot_count; s++)
        slots[s] = s < chosen->count ? chosen->slots[s] : (sbm_slot){0, 0};
    chunk->changed[i] = 1;
}

/* Adds all that the node saw to fresh totals. Each pair comes in twice, once from each end. The
 * pairs of an undirected graph go in the node's row alone. */
static void add_afresh(const updater *self, sbm_scorer *scorer, const sbm_chunk *chunk,
                       const uint32_t *degrees, const sbm_memberships *now)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    const size_t stride = totals->stride;
    const size_t in = totals->sides - 1;
    int64_t *pairs = chunk->sums + counters_at(totals) + stride;
    sbm_tally_list(&scorer->tally[0]);
    sbm_tally_list(&scorer->tally[in]);
    for (const sbm_slot *u = now->slots; u < now->slots + now->count; u++) {
        sbm_matrix_add_node(sbm_matrix_like(totals->links, chunk->sums), u->block, u->weight,
                            &scorer->tally[0], &scorer->tally[in]);
        add_node_marks(totals, chunk->sums, u->block, u->weight, scorer);
        const double share = (double)u->weight / SBM_ONE / self->pair_unit;
        const double out_share = share * sbm_node_weight(totals, degrees, 0);
        const double in_share = share * sbm_node_weight(totals, degrees, in);
        for (size_t v = 0; self->own_controls && v < totals->blocks; v++)
            pairs[u->block * stride + v] += (int64_t)(out_share * scorer->weights[v]);
        for (size_t v = 0; self->own_controls && in && v < totals->blocks; v++)
            pairs[v * stride + u->block] += (int64_t)(in_share * scorer->weights[stride + v]);
    }
}

SBM_INLINE bool may_change(const updater *self, uint32_t node)
{
    const unsigned restraint = self->settings.restraint;
    return !self->recounting &&
           (!restraint || sbm_hash(self->settings.key, node) >> (64 - restraint) == 0);
}

SBM_INLINE void update_node(const updater *self, sbm_scorer *scorer, const sbm_chunk *chunk,
                            uint32_t node)
{
    const sbm_soft_totals *totals = &self->estimator->totals;
    const uint32_t i = node - chunk->first;
    const uint32_t *degrees = chunk->degrees[i];
    const bool sampled = scale_tallies(self, scorer, chunk->lengths[i]);
    sbm_memberships old;
    sbm_memberships chosen;
    old.count = sbm_read_slots(chunk->own[SBM_LABELS], chunk->own[SBM_SLOTS],
                               self->estimator->slot_count, i, old.slots);
    bool changes = may_change(self, node);
    if (changes) {
        score_node(self, scorer, degrees, &old);
        changes = choose(self, scorer->scores, &old, &chosen) > self->least_gain;
    }
    if (self->settings.plain)
        add_afresh(self, scorer, chunk, degrees, changes ? &chosen : &old);
    if (!changes)
        return;

    chunk->sums[counters_at(totals) + INEXACT_CHANGES] += sampled;
    change_node(self, scorer, chunk, i, &old, &chosen);
}

SBM_INLINE void update_rows(const updater *self, const sbm_chunk *chunk, bool marked)
{
    const sbm_estimator *estimator = self->estimator;
    sbm_scorer *scorer = sbm_scorer_in(chunk->scratch, estimator->totals.blocks);
    const uint32_t *index = chunk->index;
    for (const sbm_graph_row *row = chunk->rows; row < chunk->rows + chunk->row_count; row++) {
        if (self->own_controls)
            weigh_row(self, chunk, row, index, scorer->weights);
        for (unsigned side = 0; side < estimator->totals.sides; index += row->length[side++]) {
            const uint32_t length = row->flags & SBM_ROW_CONTROLS ? 0 : row->length[side];
            soft_powers *sums = marked ? soft_marks(&estimator->totals, scorer, side) : NULL;
            tally_list(estimator, &scorer->tally[side], sums, chunk, index, length);
        }
        if (row->flags & SBM_ROW_CONTINUES)
            continue;
        update_node(self, scorer, chunk, row->node);
        for (unsigned side = 0; marked && side < estimator->totals.sides; side++)
            scale_marks(&estimator->totals, scorer, side, 0);
        sbm_tally_clear(&scorer->tally[0]);
        sbm_tally_clear(&scorer->tally[1]);
        if (self->own_controls)
            memset(scorer->weights, 0, 2 * sizeof(double) * estimator->totals.stride);
    }
}

static void update_nodes(void *context, const sbm_chunk *chunk)
{
    update_rows(context, chunk, false);
}

static void update_marked_nodes(void *context, const sbm_chunk *chunk)
{
    update_rows(context, chunk, true);
}

#endif
