#include "fit/rules.h"

#include <math.h>

#include "fit/flat/faint.h"
#include "fit/flat/model_choice.h"
#include "fit/nested/communities.h"
#include "model/flat_prior.h"
#include "search/followers.h"
#include "search/merge_by_links.h"

/* Degrees help to tell real blocks apart too, so the links need repay only this share of the
 * labels. */
#define SHARE_OF_LABELS 0.25

/* Distinct kinds of degree, as in a star or a core, are real blocks of the Bernoulli model. But a
 * few hubs among a few dozen nodes look like such a kind, and can save it up to about this many
 * nats on each side. */
#define CHANCE_KINDS 20

void sbm_rule_on_isolated(sbm_searcher *self)
{
    const sbm_fit_options *options = self->journal->options;
    const sbm_finding before = self->best;
    if (options->hard || self->linked == self->graph->shape.nodes ||
        before.blocks + sbm_search_least(self) > self->most ||
        options->min_blocks == options->max_blocks)
        return;
    sbm_search_change(self, (sbm_fit_step){.action = &sbm_do_set_apart});
    sbm_search_keep(self);
    self->apart = true;
    if (self->best.score > before.score)
        self->journal->rulings[SBM_RULE_ISOLATED] =
            (sbm_ruling){before.blocks, self->best.blocks, self->best.score - before.score};
}

static bool has_edges(const sbm_partition *totals, sbm_block_id r)
{
    return totals->ends[0][r] + totals->ends[1][r] > 0;
}

static double labels_due(const sbm_partition *totals, const sbm_supports *supports, sbm_block_id r,
                         sbm_block_id s)
{
    (void)supports;
    if (!has_edges(totals, r) || !has_edges(totals, s))
        return INFINITY;
    const int64_t *size = totals->size;
    return -SHARE_OF_LABELS *
           sbm_log_choose(totals->counting, (double)(size[r] + size[s]), size[r]);
}

static sbm_status merge_by_links(sbm_block_state *state, const sbm_fit_step *step,
                                 sbm_finding *finding)
{
    SBM_TRY(sbm_merge_by_links(&state->labelling, labels_due));
    return sbm_do_count.take(state, step, finding);
}

static const sbm_action do_merge_by_links = {"merge by links", merge_by_links, NULL};

bool sbm_rule_on_degrees(sbm_searcher *self)
{
    const sbm_fit_options *options = self->journal->options;
    const sbm_model *model = self->model;
    const sbm_finding before = self->best;
    const double length = sbm_search_credited(self, before.score);
    const bool doubtful =
        model->degree_corrected || (options->model == SBM_MODEL_AUTO &&
                                    length > self->rival - CHANCE_KINDS * self->graph->sides);
    if (options->hard || !doubtful || before.blocks == sbm_search_least(self) ||
        before.blocks >= self->most)
        return false;
    sbm_search_change(self, (sbm_fit_step){.action = &do_merge_by_links});
    if (self->now.blocks < before.blocks && !model->degree_corrected)
        sbm_search_correct_degrees(self);
    sbm_search_keep(self);
    if (self->best.blocks == before.blocks)
        return false;
    const double cost = sbm_search_credited(self, self->best.score) - length;
    self->journal->rulings[SBM_RULE_DEGREES] = (sbm_ruling){before.blocks, self->best.blocks, cost};
    return cost > self->single - self->best.score;
}

bool sbm_rule_on_uncertainty(sbm_searcher *self)
{
    const sbm_finding before = self->best;
    /* The likelihood would gain most by dissolving the isolated nodes' block. */
    const bool apart = self->apart && self->model->degree_corrected;
    if (self->journal->options->hard || apart || !sbm_find_faint_blocks(self))
        return false;
    /* The likelihood is Poisson's too, and can bring back the tiers. */
    if (self->model->degree_corrected) {
        sbm_search_change(self, (sbm_fit_step){.action = &do_merge_by_links});
        sbm_search_keep(self);
    }
    if (self->best.blocks <= before.blocks)
        return false;
    self->journal->rulings[SBM_RULE_UNCERTAINTY] =
        (sbm_ruling){before.blocks, self->best.blocks, self->best.score - before.score};
    return true;
}

static sbm_status sort_followers(sbm_block_state *state, const sbm_fit_step *step,
                                 sbm_finding *finding)
{
    SBM_TRY(sbm_sort_followers(&state->labelling, SBM_LARGE_BLOCK, step->most));
    return sbm_do_count.take(state, step, finding);
}

static const sbm_action do_sort_followers = {"sort the followers", sort_followers, NULL};

void sbm_rule_on_followers(sbm_searcher *self)
{
    const sbm_finding before = self->best;
    if (self->journal->options->hard || before.blocks >= self->most)
        return;
    sbm_search_change(self, (sbm_fit_step){&do_sort_followers, .most = self->most});
    sbm_search_keep(self);
    if (self->best.blocks > before.blocks)
        self->journal->rulings[SBM_RULE_FOLLOWERS] =
            (sbm_ruling){before.blocks, self->best.blocks, self->best.score - before.score};
}

/* The edges among `tier`'s groups, under a single root. The naming of one root is left out, as in
 * the flat length. */
static double flat_cost(const sbm_counting *counting, bool directed, uint64_t edges,
                        sbm_tier_figures tier)
{
    return sbm_flat_edges_cost(counting, 1U + directed, edges, tier.groups);
}

/* The diagonal of two modes has a cell for each group of the side that has more, and names it. */
static double diagonal_cost(const sbm_counting *counting, bool directed, uint64_t edges,
                            sbm_tier_figures tier)
{
    const double cells = SBM_MAX(tier.groups.left, sbm_right_of(tier.groups));
    const double names = tier.groups.left ? cells * log(tier.groups.all - cells) : 0;
    return log((double)edges + 1) + sbm_nested_cell_cost(counting, cells, (int64_t)tier.inside) +
           sbm_nested_cell_cost(counting, sbm_block_pairs(tier.groups, directed) - cells,
                                (int64_t)(edges - tier.inside)) +
           names;
}

/* Unrelated communities end the hierarchy, unless the levels that were found save notably more. */
static sbm_status end_at_communities(const sbm_counting *counting, double length,
                                     const sbm_tier_figures *tiers, sbm_top *top,
                                     sbm_pruning *pruning)
{
    sbm_block_id order[SBM_TOP_GROUPS];
    uint8_t depths[SBM_TOP_GROUPS];
    sbm_top communities = {top->groups, top->directed, top->links, order, depths, top->left};
    for (unsigned tier = 0; tiers[tier].groups.all > 1; tier++) {
        bool found = false;
        SBM_TRY(sbm_find_unrelated_communities(counting->job, top, tier, order, depths, &found));
        if (!found)
            continue;
        if (top->left)
            sbm_part_top(&communities);
        sbm_tier_figures after[SBM_MAX_HEIGHT + 1];
        SBM_TRY(sbm_measure_top(counting, &communities, after));
        if (after[tier + 1].groups.all == after[tier].groups.all)
            continue; /* each community is one group on each side */
        const uint64_t edges = after[tier + 2].inside;
        const sbm_pruning change = {.pruned = true,
                                    .cost = after->above - tiers->above,
                                    .saving = flat_cost(counting, top->directed, edges, *after) -
                                              after->above};
        if (change.saving > 0 && change.cost < SBM_NOTABLE_SHARE * length) {
            memcpy(top->order, order, top->groups * sizeof *order);
            memcpy(top->depths, depths, top->groups);
            *pruning = change;
            break;
        }
    }
    return SBM_OK;
}

sbm_status sbm_prune_top(const sbm_counting *counting, double length, bool hard, sbm_top *top,
                         sbm_pruning *pruning)
{
    sbm_tier_figures tiers[SBM_MAX_HEIGHT + 1];
    SBM_TRY(sbm_measure_top(counting, top, tiers));
    unsigned root = 0;
    while (tiers[root].groups.all > 1)
        root++;
    const uint64_t edges = tiers[root].inside;
    *pruning = (sbm_pruning){0};
    if (!hard)
        SBM_TRY(end_at_communities(counting, length, tiers, top, pruning));
    if (pruning->pruned)
        return SBM_OK;
    unsigned last = 0;
    for (; last + 1 < root && !pruning->pruned; last += !pruning->pruned) {
        const sbm_tier_figures tier = tiers[last];
        const double saving = flat_cost(counting, top->directed, edges, tier) - tier.above;
        pruning->pruned =
            saving <= 0 || (!hard && saving < SBM_NOTABLE_SHARE * length &&
                            diagonal_cost(counting, top->directed, edges, tier) <= tier.above);
        pruning->cost = pruning->pruned ? saving + sbm_root_labels_cost(tier.groups) : 0;
    }
    for (uint32_t i = 0; i < top->groups; i++)
        top->depths[i] = (uint8_t)SBM_MIN(top->depths[i], last);
    if (last > 0)
        pruning->saving =
            flat_cost(counting, top->directed, edges, tiers[0]) - tiers[0].above - pruning->cost;
    return SBM_OK;
}

void sbm_note_pruning(sbm_journal *journal, uint32_t blocks, double cost)
{
    journal->rulings[SBM_RULE_LEVELS] =
        cost > 0 && !journal->options->hard ? (sbm_ruling){blocks, blocks, cost} : (sbm_ruling){0};
}
