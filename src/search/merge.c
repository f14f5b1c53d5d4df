/* Trying every pair would take k³ steps. So each block lists the few whose edges are spread most
 * like its own (by the Bhattacharyya coefficient), and only those get an exact look. */
#include "search/merge.h"

#include <math.h>

#include "model/scorer.h"
#include "model/weights/length.h"
#include "search/followers.h"
#include "search/proposal.h"

enum { PARTNERS = 6 };

typedef struct candidate {
    sbm_label partners[PARTNERS];
    uint32_t count;  /* of partners, of which the first is the best */
    uint32_t priced; /* the merges that had been made when `change` was worked out */
    double change;
} candidate;

typedef struct merger {
    sbm_partition *totals;
    sbm_supports supports;
    candidate *candidates;
    sbm_label *joined;
    uint32_t merges;
    const sbm_merge_judge *judge;
} merger;

static uint32_t survivor(const merger *self, uint32_t block)
{
    while (self->joined[block] != block)
        block = self->joined[block];
    return block;
}

static bool has_partner(const candidate *entry, uint32_t block)
{
    for (uint32_t i = 0; i < entry->count; i++)
        if (entry->partners[i] == block)
            return true;
    return false;
}

/* Gives block r the best of `offers`, some of which may since have joined other blocks. */
static void price(merger *self, uint32_t r, const sbm_label *offers, uint32_t count)
{
    candidate entry = {.priced = self->merges, .change = INFINITY};
    double changes[PARTNERS];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t s = survivor(self, offers[i]);
        if (s == r || has_partner(&entry, s))
            continue;
        const double change = sbm_merge_change(self->totals, &self->supports, r, s);
        if (entry.count == PARTNERS && change >= changes[PARTNERS - 1])
            continue;
        uint32_t at = entry.count < PARTNERS ? entry.count++ : PARTNERS - 1;
        for (; at > 0 && changes[at - 1] > change; at--) {
            changes[at] = changes[at - 1];
            entry.partners[at] = entry.partners[at - 1];
        }
        changes[at] = change;
        entry.partners[at] = (sbm_label)s;
        entry.change = changes[0];
    }
    if (self->judge && entry.count)
        entry.change =
            self->judge->review(self->judge->context, r, entry.partners[0], entry.change);
    self->candidates[r] = entry;
}

/* Takes the blocks that score best, and returns how many. */
static uint32_t take_offers(const sbm_partition *totals, float *scores, uint32_t r,
                            sbm_label *offers)
{
    scores[r] = SBM_NEVER;
    const sbm_sided blocks = {totals->blocks, totals->left_blocks};
    const uint32_t count = SBM_MIN(sbm_own_side(blocks, r).count - 1, PARTNERS);
    for (uint32_t i = 0; i < count; i++) {
        offers[i] = (sbm_label)sbm_block_with(scores, sbm_top_score(scores, totals->stride));
        scores[offers[i]] = SBM_NEVER;
    }
    return count;
}

/* Where there are weights, the blocks whose own edges and weights best predict those of r get an
 * exact look too. */
static void offer_by_weights(merger *self, const sbm_proposal *laws, sbm_scorer *scorer, uint32_t r)
{
    const sbm_partition *totals = self->totals;
    const size_t stride = totals->stride;
    const float *start = sbm_side_prior(laws->prior, r < totals->left_blocks, stride);
    for (unsigned side = 0; side < totals->sides; side++, start = scorer->scores) {
        sbm_term *end = scorer->terms;
        for (uint32_t v = 0; v < totals->blocks; v++) {
            if (sbm_side_links(totals, side, r, v) <= totals->ends[side][r] / 128)
                continue;
            const sbm_mark_sums sums = sbm_partition_sums(totals, side ? v : r, side ? r : v);
            *end++ = (sbm_term){laws->link[side] + v * stride, (float)sums.edges};
            for (unsigned power = 0; power < totals->powers; power++)
                *end++ = (sbm_term){laws->marks.powers[side][power] + v * stride,
                                    (float)(power ? sums.second : sums.first)};
        }
        sbm_score(start, scorer->terms, end, stride, scorer->scores);
    }
    candidate *entry = &self->candidates[r];
    entry->count = take_offers(totals, scorer->scores, r, entry->partners);
}

static void list_partners(merger *self, const sbm_proposal *roots, sbm_scorer *scorer, uint32_t r)
{
    const sbm_partition *totals = self->totals;
    const size_t stride = totals->stride;
    sbm_term *end = scorer->terms;
    for (unsigned side = 0; side < totals->sides; side++) {
        /* Shares under about 1% say little, and there can be hundreds of them. */
        const int64_t ends = totals->ends[side][r];
        const int64_t least = ends / 128;
        for (uint32_t v = 0; v < totals->blocks; v++) {
            const int64_t links = sbm_side_links(totals, side, r, v);
            if (links > least)
                *end++ = (sbm_term){roots->link[side] + v * stride, sqrtf((float)links)};
        }
    }
    sbm_score(sbm_side_prior(roots->prior, r < totals->left_blocks, stride), scorer->terms, end,
              stride, scorer->scores);
    sbm_label offers[2 * PARTNERS + 1];
    uint32_t count = take_offers(totals, scorer->scores, r, offers);
    const sbm_sided blocks = {totals->blocks, totals->left_blocks};
    /* Followers merge for nothing, however unlike their hosts are. */
    for (uint32_t s = r; sbm_holds_followers(totals, r) && s-- > sbm_own_side(blocks, r).first;) {
        if (sbm_holds_followers(totals, s) &&
            (totals->ends[0][s] > 0) == (totals->ends[0][r] > 0)) {
            offers[count++] = (sbm_label)s;
            break;
        }
    }
    memcpy(offers + count, self->candidates[r].partners, sizeof self->candidates[r].partners);
    price(self, r, offers, count + self->candidates[r].count);
}

static sbm_status list_each(merger *self, sbm_proposal_use use,
                            void (*list)(merger *, const sbm_proposal *, sbm_scorer *, uint32_t))
{
    const sbm_partition *totals = self->totals;
    sbm_proposal tables;
    SBM_TRY(SBM_KERNEL(sbm_propose)(totals, use, &tables));
    void *scratch = sbm_alloc(totals->job, 1, sbm_scorer_bytes(totals->blocks), "the merges");
    for (uint32_t r = 0; scratch && r < totals->blocks; r++)
        list(self, &tables, sbm_scorer_in(scratch, totals->blocks), r);
    sbm_free(totals->job, scratch);
    sbm_free(totals->job, tables.prior);
    return sbm_job_status(totals->job);
}

static sbm_status list_all_partners(merger *self)
{
    for (uint32_t r = 0; r < self->totals->blocks; r++)
        self->joined[r] = (sbm_label)r;
    if (self->totals->powers)
        SBM_TRY(list_each(self, SBM_PROPOSE_EXTENSION, offer_by_weights));
    return list_each(self, SBM_PROPOSE_MERGES, list_partners);
}

static uint32_t cheapest(const merger *self, uint32_t first, uint32_t end)
{
    uint32_t best = first;
    for (uint32_t r = first + 1; r < end; r++)
        if (self->candidates[r].change < self->candidates[best].change)
            best = r;
    return best;
}

/* With what one block fewer saves, which differs between the sides. */
static double whole_change(const merger *self, uint32_t r)
{
    return self->candidates[r].change + sbm_fewer_blocks_change(self->totals, r);
}

/* A price goes stale with every merge, but seldom by much: only the leader's is renewed. */
static uint32_t best_block(merger *self)
{
    const sbm_partition *totals = self->totals;
    for (;;) {
        uint32_t best = cheapest(self, totals->left_blocks, totals->blocks);
        const uint32_t left = cheapest(self, 0, totals->left_blocks);
        if (totals->left_blocks && whole_change(self, left) < whole_change(self, best))
            best = left;
        const candidate *entry = &self->candidates[best];
        if (entry->priced == self->merges || entry->count == 0)
            return best;
        price(self, best, entry->partners, entry->count);
    }
}

static void merge(merger *self, uint32_t r)
{
    candidate *entry = &self->candidates[r];
    const uint32_t s = entry->partners[0];
    sbm_label offers[2 * PARTNERS];
    memcpy(offers, entry->partners, sizeof entry->partners);
    memcpy(offers + entry->count, self->candidates[s].partners, sizeof entry->partners);
    const uint32_t count = entry->count + self->candidates[s].count;
    sbm_merge_apply(self->totals, &self->supports, r, s);
    if (self->judge)
        self->judge->join(self->judge->context, r, s);
    self->joined[s] = (sbm_label)r;
    self->candidates[s] = (candidate){.change = INFINITY};
    self->merges++;
    price(self, r, offers, count);
}

/* Merges until the lists of partners are too old to trust. `more` says whether to go on. */
static sbm_status merge_listed(merger *self, sbm_labelling *labelling, uint32_t fewest,
                               uint32_t most, bool *more)
{
    const sbm_partition *totals = self->totals;
    SBM_TRY(list_all_partners(self));
    *more = true;
    while (totals->occupied > SBM_MAX(fewest, totals->blocks / 2)) {
        const uint32_t r = best_block(self);
        if (self->candidates[r].count == 0) {
            /* Fresh lists would be no better if these were fresh. */
            *more = self->merges > 0;
            break;
        }
        *more = whole_change(self, r) < 0 || totals->occupied > most;
        if (!*more)
            break;
        merge(self, r);
    }
    for (uint32_t r = 0; r < totals->blocks; r++)
        self->joined[r] = (sbm_label)survivor(self, r);
    return sbm_labelling_compact(labelling, self->joined);
}

sbm_status SBM_KERNEL(sbm_merge_blocks)(sbm_labelling *labelling, uint32_t fewest, uint32_t most,
                                        const sbm_merge_judge *judge)
{
    sbm_job *job = labelling->graph->job;
    SBM_TRY(sbm_labelling_count(labelling));
    fewest = SBM_MAX(fewest, sbm_fewest_blocks(&labelling->graph->shape));
    for (bool more = true; more && labelling->blocks > fewest;) {
        merger self = {.totals = &labelling->totals, .judge = judge};
        self.candidates = sbm_alloc(job, labelling->blocks, sizeof(candidate), "the merges");
        self.joined = sbm_alloc(job, labelling->blocks, sizeof(sbm_label), "the merges");
        (void)sbm_supports_open(self.totals, &self.supports);
        if (judge)
            (void)judge->begin(judge->context);
        if (sbm_job_status(job) == SBM_OK && self.candidates && self.joined)
            (void)merge_listed(&self, labelling, fewest, most, &more);
        if (judge)
            judge->end(judge->context);
        sbm_free(job, self.supports.bits);
        sbm_free(job, self.joined);
        sbm_free(job, self.candidates);
        SBM_TRY(sbm_job_status(job));
    }
    return SBM_OK;
}
