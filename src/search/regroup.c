#include "search/regroup.h"

#include <string.h>

#include "base/random.h"
#include "model/weights/length.h"
#include "search/groups.h"

enum { MAX_LEVELS = 12 };

/* A group gets an exact look at another block only with this share of the edges that it has in its
 * own. */
#define LEAST_PULL 0.4F

typedef struct regrouper {
    sbm_groups groups;
    sbm_partition *totals;
    sbm_regroup_settings settings;
    uint64_t key; /* of the level */
    unsigned level;
    sbm_tally tally[SBM_ENTRY_CLASS + 1]; /* a group's entries, by kind */
    /* The next level's groups, each named by the group that leads it. */
    uint32_t *leader;
    uint32_t *volume; /* of a leader with its followers; 0 while it has none */
    uint32_t *links;  /* from the group being visited to each leader */
    uint32_t joins;
    uint64_t moved;
    /* Groups carry no weights, so a move must also repay this for each of its edges: about what a
     * weight loses in the wrong block. */
    double stake;
} regrouper;

static uint32_t most_volume(const regrouper *self, uint32_t block)
{
    const sbm_partition *totals = self->totals;
    const int64_t volume =
        totals->ends[0][block] + totals->ends[1][block] + totals->sides * totals->size[block];
    return (uint32_t)SBM_MIN(volume * 3 / 2 / self->settings.ways, SBM_MOST_VOLUME);
}

/* The other block that the group's edges favour most, give or take some noise. */
static uint32_t likeliest_block(const regrouper *self, uint32_t from)
{
    const sbm_partition *totals = self->totals;
    const int64_t *out = self->tally[0].weight;
    const int64_t *in = self->tally[1].weight;
    uint32_t best = from;
    float top = LEAST_PULL * (float)(out[from] + in[from]);
    for (const sbm_tally *tally = self->tally; tally < self->tally + totals->sides; tally++) {
        for (const uint32_t *t = tally->blocks; t < tally->blocks + tally->count; t++) {
            const float pull =
                (float)(out[*t] + in[*t]) * (1 + (float)(sbm_hash(self->key, *t) >> 56) / 1024);
            if (*t != from && pull > top) {
                top = pull;
                best = *t;
            }
        }
    }
    return best;
}

static void describe_group(const regrouper *self, sbm_move *move)
{
    const sbm_tally *members = &self->tally[SBM_ENTRY_CLASS];
    for (const uint32_t *c = members->blocks; c < members->blocks + members->count; c++) {
        const sbm_degree_class class = self->totals->classes->list[*c];
        move->node.degree[class.side] += class.degree * members->weight[*c];
        move->followers += class.side == 0 ? members->weight[*c] : 0;
    }
    move->followers--;
    move->inner = move->node.degree[0];
    for (uint32_t i = 0; i < self->tally[0].count; i++)
        move->inner -= self->tally[0].weight[self->tally[0].blocks[i]];
}

static void move_group(regrouper *self, uint32_t group, const uint32_t *entries,
                       const uint32_t *end)
{
    sbm_partition *totals = self->totals;
    sbm_label *block = self->groups.block;
    for (const uint32_t *entry = entries; entry < end; entry++) {
        const uint32_t kind = *entry % SBM_ENTRY_KINDS;
        const uint32_t item = *entry / SBM_ENTRY_KINDS;
        sbm_tally_add(&self->tally[kind], kind == SBM_ENTRY_CLASS ? item : block[item], 1);
    }
    sbm_move move = {.tally = {&self->tally[0], &self->tally[totals->sides - 1]},
                     .classes = &self->tally[SBM_ENTRY_CLASS],
                     .from = block[group],
                     .to = likeliest_block(self, block[group])};
    if (move.to != move.from) {
        describe_group(self, &move);
        const bool empties = totals->size[move.from] == move.followers + 1;
        if ((!empties || totals->occupied > self->settings.min_blocks) &&
            sbm_move_change(totals, &move) <
                -self->stake * (move.node.degree[0] + move.node.degree[1])) {
            sbm_move_apply(totals, &move);
            block[group] = (sbm_label)move.to;
            self->moved += move.followers + 1;
        }
    }
    for (unsigned kind = 0; kind <= SBM_ENTRY_CLASS; kind++)
        sbm_tally_clear(&self->tally[kind]);
}

/* The group at the other end of an entry. A class counts as a link to the group itself, which is
 * never wanted, and so needs no branch. */
static inline uint32_t other_end(uint32_t entry, uint32_t group)
{
    const uint32_t is_class = -(uint32_t)(entry % SBM_ENTRY_KINDS == SBM_ENTRY_CLASS);
    return (entry / SBM_ENTRY_KINDS & ~is_class) | (group & is_class);
}

/* Drops the entries that leave the group's block, and returns the new end. */
static uint32_t *keep_inside(const regrouper *self, uint32_t group, uint32_t *entries,
                             const uint32_t *end)
{
    const sbm_label *block = self->groups.block;
    const uint32_t own = block[group];
    uint32_t *kept = entries;
    for (; entries < end; entries++) {
        const uint32_t other = other_end(*entries, group);
        *kept = other;
        kept += (block[other] == own) & (other != group);
    }
    return kept;
}

/* Follows the leader in its block that it has most edges with, for that leader's volume. */
static void join_group(regrouper *self, uint32_t group, uint32_t *others, const uint32_t *end)
{
    const sbm_groups *groups = &self->groups;
    const uint32_t volume = sbm_group_volume(groups, group);
    const uint32_t most = most_volume(self, groups->block[group]);
    for (uint32_t *other = others; other < end; other++) {
        *other = self->leader[*other];
        self->links[*other]++;
    }
    /* The pull is in the high half, so that one comparison without a branch picks the leader. */
    uint64_t top = group;
    for (const uint32_t *leader = others; leader < end; leader++) {
        const uint32_t joint =
            volume + SBM_MAX(self->volume[*leader], sbm_group_volume(groups, *leader));
        const uint32_t luck = (*leader ^ (uint32_t)self->key) * 2654435761U >> 25;
        const float pull = (float)self->links[*leader] * (float)(256 + luck) / (float)joint;
        uint32_t bits = 0;
        memcpy(&bits, &pull, sizeof bits);
        const uint64_t offer =
            ((uint64_t)bits << 32 | *leader) & -(uint64_t)((joint <= most) & (bits != 0));
        top = SBM_MAX(top, offer);
        self->links[*leader] = 0;
    }
    const uint32_t best = (uint32_t)top;
    if (best == group)
        return;
    self->leader[group] = best;
    self->volume[best] = volume + SBM_MAX(self->volume[best], sbm_group_volume(groups, best));
    self->joins++;
}

static bool has_cause_to_move(const regrouper *self, uint32_t group, const uint32_t *entries,
                              const uint32_t *end)
{
    const sbm_label *block = self->groups.block;
    uint32_t inside = 0;
    uint32_t outside = 0;
    for (; entries < end; entries++) {
        const uint32_t other = other_end(*entries, group);
        inside += (block[other] == block[group]) & (other != group);
        outside += block[other] != block[group];
    }
    return (float)outside > LEAST_PULL * (float)inside;
}

/* A group that others have followed stays as it is. */
static void visit_group(void *context, uint32_t group, uint32_t *entries, const uint32_t *end)
{
    regrouper *self = context;
    if (self->volume[group])
        return;
    if (self->level > 0 && has_cause_to_move(self, group, entries, end))
        move_group(self, group, entries, end);
    join_group(self, group, entries, keep_inside(self, group, entries, end));
}

static sbm_status climb(regrouper *self)
{
    sbm_groups *groups = &self->groups;
    for (self->level = 0; self->level < MAX_LEVELS; self->level++) {
        self->key = sbm_hash(self->settings.key, self->level);
        self->joins = 0;
        for (uint32_t group = 0; group < groups->count; group++) {
            self->leader[group] = group;
            self->volume[group] = group < groups->fixed ? SBM_MOST_VOLUME : 0;
        }
        SBM_TRY(sbm_groups_visit(groups, visit_group, self));
        const bool last = self->joins < (groups->count - groups->fixed) / 3 + 1;
        SBM_TRY(sbm_groups_join(groups, self->leader));
        if (last)
            break;
    }
    return SBM_OK;
}

/* Returns how many blocks there then are. */
static uint32_t promote_groups(regrouper *self)
{
    sbm_groups *groups = &self->groups;
    uint32_t blocks = self->totals->blocks;
    for (uint32_t turn = 0; turn < groups->count && blocks < self->settings.max_blocks; turn++) {
        const uint32_t group = (turn + self->settings.key % groups->count) % groups->count;
        const uint32_t block = groups->block[group];
        if (group < groups->fixed || sbm_group_volume(groups, group) < most_volume(self, block) / 3)
            continue;
        /* Each block's first such group keeps its label, and the nodes that joined no other. */
        if (self->links[block]++)
            groups->block[group] = (sbm_label)blocks++;
    }
    return blocks;
}

static sbm_status regroup(regrouper *self, sbm_labelling *labelling, void *tallies)
{
    const sbm_partition *totals = self->totals;
    for (unsigned kind = 0; kind <= SBM_ENTRY_CLASS; kind++)
        tallies =
            sbm_tally_place(&self->tally[kind], tallies,
                            kind == SBM_ENTRY_CLASS ? totals->classes->count : totals->blocks);
    const uint32_t count = self->groups.count;
    self->leader = sbm_alloc(totals->job, count, 3 * sizeof(uint32_t), "the groups of nodes");
    if (!self->leader)
        return SBM_ERROR_MEMORY;
    self->volume = self->leader + count;
    self->links = self->volume + count;
    SBM_TRY(climb(self));
    const uint32_t blocks = promote_groups(self);
    SBM_TRY(sbm_groups_label(&self->groups));
    if (blocks == totals->blocks && !totals->weighting)
        return sbm_labelling_compact(labelling, NULL);
    sbm_labelling_rewritten(labelling, blocks);
    return SBM_OK;
}

sbm_status sbm_regroup(sbm_labelling *labelling, sbm_regroup_settings settings, uint64_t *moved)
{
    const char *what = "the groups of nodes";
    sbm_job *job = labelling->graph->job;
    const sbm_partition *totals = &labelling->totals;
    SBM_TRY(sbm_labelling_count(labelling));
    regrouper self = {.totals = &labelling->totals, .settings = settings};
    if (totals->weighting)
        self.stake = 2 * SBM_MAX(sbm_weights_saving(totals), 0) / (double)totals->edges;
    void *tallies = sbm_alloc(
        job, 1, 2 * sbm_tally_bytes(totals->blocks) + sbm_tally_bytes(totals->classes->count),
        what);
    if (sbm_groups_open(labelling, settings.turn, &self.groups) == SBM_OK && tallies)
        (void)regroup(&self, labelling, tallies);
    *moved = self.moved;
    sbm_groups_close(&self.groups);
    sbm_free(job, self.leader);
    sbm_free(job, tallies);
    return sbm_job_status(job);
}
