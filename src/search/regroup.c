#include "search/regroup.h"

#include <string.h>

#include "base/random.h"
#include "model/weights/length.h"
#include "search/groups.h"

static const char what[] = "the groups of nodes";

enum { MAX_LEVELS = 12 };

/* A group gets an exact look at another block only with this share of the edges that it has in its
 * own. */
#define LEAST_PULL 0.4F

/* The verdict on a group that would move. On any other, it is the leader to follow. */
#define WOULD_MOVE UINT32_MAX

/* A worker's view of the group in hand. */
typedef struct scout {
    _Alignas(64) sbm_tally tally[SBM_ENTRY_CLASS + 1]; /* its entries, by kind */
    uint32_t *links;                                   /* to each leader */
} scout;

typedef struct regrouper {
    sbm_groups groups;
    sbm_partition *totals;
    sbm_regroup_settings settings;
    uint64_t key; /* of the level */
    unsigned level;
    scout *scouts;
    unsigned workers;
    /* The next level's groups, each named by the group that leads it. */
    uint32_t *leader;
    uint32_t *volume; /* of a leader with its followers; 0 while it has none */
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
static uint32_t likeliest_block(const regrouper *self, const sbm_tally *tallies, uint32_t from)
{
    const sbm_partition *totals = self->totals;
    const int64_t *out = tallies[0].weight;
    const int64_t *in = tallies[1].weight;
    uint32_t best = from;
    float top = LEAST_PULL * (float)(out[from] + in[from]);
    for (const sbm_tally *tally = tallies; tally < tallies + totals->sides; tally++) {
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
    const sbm_tally *members = move->classes;
    for (const uint32_t *c = members->blocks; c < members->blocks + members->count; c++) {
        const sbm_degree_class class = self->totals->classes->list[*c];
        move->node.degree[class.side] += class.degree * members->weight[*c];
        move->followers += class.side == 0 ? members->weight[*c] : 0;
    }
    move->followers--;
    move->inner = move->node.degree[0];
    for (uint32_t i = 0; i < move->tally[0]->count; i++)
        move->inner -= move->tally[0]->weight[move->tally[0]->blocks[i]];
}

/* True if `move`, which then rests on the tallies, should happen. */
static bool weigh_move(const regrouper *self, sbm_tally *tallies, sbm_group_list list,
                       sbm_move *move)
{
    const sbm_partition *totals = self->totals;
    const sbm_label *block = self->groups.block;
    for (unsigned kind = 0; kind <= SBM_ENTRY_CLASS; kind++)
        sbm_tally_clear(&tallies[kind]);
    for (const uint32_t *entry = list.entries; entry < list.end; entry++) {
        const uint32_t kind = *entry % SBM_ENTRY_KINDS;
        const uint32_t item = *entry / SBM_ENTRY_KINDS;
        sbm_tally_add(&tallies[kind], kind == SBM_ENTRY_CLASS ? item : block[item], 1);
    }
    const uint32_t from = block[list.group];
    const uint32_t to = likeliest_block(self, tallies, from);
    if (to == from)
        return false;
    *move = (sbm_move){.tally = {&tallies[0], &tallies[totals->sides - 1]},
                       .classes = &tallies[SBM_ENTRY_CLASS],
                       .from = from,
                       .to = to};
    describe_group(self, move);
    const bool empties = totals->size[from] == move->followers + 1;
    return (!empties || totals->occupied > self->settings.min_blocks) &&
           sbm_move_change(totals, move) <
               -self->stake * (move->node.degree[0] + move->node.degree[1]);
}

/* The group at the other end of an entry. A class counts as a link to the group itself, which is
 * never wanted, and so needs no branch. */
static inline uint32_t other_end(uint32_t entry, uint32_t group)
{
    const uint32_t is_class = -(uint32_t)(entry % SBM_ENTRY_KINDS == SBM_ENTRY_CLASS);
    return (entry / SBM_ENTRY_KINDS & ~is_class) | (group & is_class);
}

/* Drops the entries that leave the group's block, and returns the new end. */
static uint32_t *keep_inside(const regrouper *self, sbm_group_list list)
{
    const sbm_label *block = self->groups.block;
    const uint32_t own = block[list.group];
    uint32_t *kept = list.entries;
    for (const uint32_t *entry = list.entries; entry < list.end; entry++) {
        const uint32_t other = other_end(*entry, list.group);
        *kept = other;
        kept += (block[other] == own) & (other != list.group);
    }
    return kept;
}

static inline uint32_t joint_volume(const regrouper *self, uint32_t volume, uint32_t leader)
{
    return volume + SBM_MAX(self->volume[leader], sbm_group_volume(&self->groups, leader));
}

/* The leader in its block that it has most edges with, for that leader's volume, or else itself. */
static uint32_t choose_leader(const regrouper *self, uint32_t *links, sbm_group_list list)
{
    const sbm_groups *groups = &self->groups;
    const uint32_t group = list.group;
    const uint32_t *end = keep_inside(self, list);
    const uint32_t volume = sbm_group_volume(groups, group);
    const uint32_t most = most_volume(self, groups->block[group]);
    for (uint32_t *other = list.entries; other < end; other++) {
        *other = self->leader[*other];
        links[*other]++;
    }
    /* The pull is in the high half, so that one comparison without a branch picks the leader. */
    uint64_t top = group;
    for (const uint32_t *leader = list.entries; leader < end; leader++) {
        const uint32_t joint = joint_volume(self, volume, *leader);
        const uint32_t luck = (*leader ^ (uint32_t)self->key) * 2654435761U >> 25;
        const float pull = (float)links[*leader] * (float)(256 + luck) / (float)joint;
        uint32_t bits = 0;
        memcpy(&bits, &pull, sizeof bits);
        const uint64_t offer =
            ((uint64_t)bits << 32 | *leader) & -(uint64_t)((joint <= most) & (bits != 0));
        top = SBM_MAX(top, offer);
        links[*leader] = 0;
    }
    return (uint32_t)top;
}

static bool has_cause_to_move(const regrouper *self, sbm_group_list list)
{
    const uint32_t group = list.group;
    const sbm_label *block = self->groups.block;
    uint32_t inside = 0;
    uint32_t outside = 0;
    for (const uint32_t *entry = list.entries; entry < list.end; entry++) {
        const uint32_t other = other_end(*entry, group);
        inside += (block[other] == block[group]) & (other != group);
        outside += block[other] != block[group];
    }
    return (float)outside > LEAST_PULL * (float)inside;
}

static uint32_t screen_group(void *context, unsigned worker, sbm_group_list list)
{
    const regrouper *self = context;
    scout *own = &self->scouts[worker];
    sbm_move move;
    if (self->volume[list.group])
        return list.group;
    if (self->level > 0 && has_cause_to_move(self, list) &&
        weigh_move(self, own->tally, list, &move))
        return WOULD_MOVE;
    return choose_leader(self, own->links, list);
}

/* Since it was chosen, the leader may have followed another, moved or grown. */
static void follow(regrouper *self, uint32_t group, uint32_t chosen)
{
    const sbm_label *block = self->groups.block;
    const uint32_t leader = self->leader[chosen];
    const uint32_t joint = joint_volume(self, sbm_group_volume(&self->groups, group), leader);
    if (leader == group || block[leader] != block[group] || joint > most_volume(self, block[group]))
        return;
    self->leader[group] = leader;
    self->volume[leader] = joint;
    self->joins++;
}

/* A group that others have followed stays as it is. */
static void visit_group(void *context, sbm_group_list list, uint32_t verdict)
{
    regrouper *self = context;
    sbm_move move;
    if (self->volume[list.group])
        return;
    if (verdict == WOULD_MOVE && weigh_move(self, self->scouts->tally, list, &move)) {
        sbm_move_apply(self->totals, &move);
        self->groups.block[list.group] = (sbm_label)move.to;
        self->moved += move.followers + 1;
    }
    follow(self, list.group,
           verdict == WOULD_MOVE ? choose_leader(self, self->scouts->links, list) : verdict);
}

static sbm_status climb(regrouper *self)
{
    sbm_groups *groups = &self->groups;
    const sbm_group_visitor visitor = {screen_group, visit_group, self, self->workers};
    for (self->level = 0; self->level < MAX_LEVELS; self->level++) {
        self->key = sbm_hash(self->settings.key, self->level);
        self->joins = 0;
        for (uint32_t group = 0; group < groups->count; group++) {
            self->leader[group] = group;
            self->volume[group] = group < groups->fixed ? SBM_MOST_VOLUME : 0;
        }
        SBM_TRY(sbm_groups_visit(groups, &visitor));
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
        if (self->scouts->links[block]++)
            groups->block[group] = (sbm_label)blocks++;
    }
    return blocks;
}

/* The first worker must have its memory. The others help if they leave the lists half of what is
 * free. */
static sbm_status hire_scouts(regrouper *self, const sbm_graph *graph)
{
    const sbm_partition *totals = self->totals;
    const size_t links = sbm_round_up(self->groups.count * sizeof(uint32_t), 64);
    const size_t bytes = sbm_round_up(
        links + 2 * sbm_tally_bytes(totals->blocks) + sbm_tally_bytes(totals->classes->count), 64);
    const size_t affordable = graph->screened ? sbm_budget_left(graph->job) / 2 / bytes : 0;
    self->workers = SBM_MAX(SBM_MIN(graph->workers, affordable), 1);
    self->scouts = sbm_alloc(graph->job, self->workers, sizeof(scout) + bytes, what);
    if (!self->scouts)
        return SBM_ERROR_MEMORY;
    for (unsigned w = 0; w < self->workers; w++) {
        char *memory = (char *)(self->scouts + self->workers) + w * bytes;
        self->scouts[w].links = (uint32_t *)memory;
        memory += links;
        for (unsigned kind = 0; kind <= SBM_ENTRY_CLASS; kind++)
            memory =
                sbm_tally_place(&self->scouts[w].tally[kind], memory,
                                kind == SBM_ENTRY_CLASS ? totals->classes->count : totals->blocks);
    }
    return SBM_OK;
}

static sbm_status regroup(regrouper *self, sbm_labelling *labelling)
{
    const sbm_partition *totals = self->totals;
    const uint32_t count = self->groups.count;
    self->leader = sbm_alloc(totals->job, count, 2 * sizeof(uint32_t), what);
    if (!self->leader)
        return SBM_ERROR_MEMORY;
    self->volume = self->leader + count;
    SBM_TRY(hire_scouts(self, labelling->graph));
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
    sbm_job *job = labelling->graph->job;
    const sbm_partition *totals = &labelling->totals;
    SBM_TRY(sbm_labelling_count(labelling));
    regrouper self = {.totals = &labelling->totals, .settings = settings};
    if (totals->weighting)
        self.stake = 2 * SBM_MAX(sbm_weights_saving(totals), 0) / (double)totals->edges;
    if (sbm_groups_open(labelling, settings.turn, &self.groups) == SBM_OK)
        (void)regroup(&self, labelling);
    *moved = self.moved;
    sbm_groups_close(&self.groups);
    sbm_free(job, self.leader);
    sbm_free(job, self.scouts);
    return sbm_job_status(job);
}
