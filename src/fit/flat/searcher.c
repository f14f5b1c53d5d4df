#include "fit/flat/searcher.h"

#include "fit/fit.h"
#include "fit/flat/memory.h"
#include "search/groups.h"

enum { SIMMERING_PASSES = 24, SIMMERED_BLOCKS = 48 };
enum { PROFILE_PASSES = 8, MOST_RISING_PASSES = 32, GROUP_WAYS = 4, MOST_TURNS = 8 };

/* An embedding that grows this much faster than noise would has found something. */
#define FAINT_GROWTH 1.15
#define CLEAR_GROWTH 1.3

void sbm_search_note(const sbm_searcher *self, bool soft, double score)
{
    const sbm_model_kind asked_for = self->journal->options->model;
    if (asked_for != SBM_MODEL_AUTO && asked_for != self->model->kind)
        return;
    if (!soft)
        score = sbm_search_credited(self, score);
    sbm_journal_note(self->journal,
                     (sbm_candidate){self->model->kind, self->now.blocks, soft, score});
}

void sbm_search_change(sbm_searcher *self, sbm_fit_step step)
{
    self->now = sbm_journal_step(self->journal, step);
    self->at_best = false;
    sbm_search_note(self, false, self->now.score);
}

void sbm_search_keep(sbm_searcher *self)
{
    const sbm_finding kept =
        sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_keep});
    self->best = self->now;
    self->by_weights =
        self->graph->weighting && (self->journal->options->hard ||
                                   2 * kept.saving > sbm_search_saving(self, self->best.score));
    self->at_best = true;
}

double sbm_search_keep_if_better(sbm_searcher *self)
{
    const double gain = self->best.score - self->now.score;
    if (gain >= 0)
        sbm_search_keep(self);
    return gain;
}

void sbm_search_revert(sbm_searcher *self)
{
    if (!self->at_best)
        sbm_search_change(self, (sbm_fit_step){.action = &sbm_do_revert});
    self->at_best = true;
}

/* A search that has reached its limit stays there, so that the result shows it. */
static uint32_t fewest_after_moves(const sbm_searcher *self)
{
    return self->now.blocks == self->most ? self->most : self->fewest;
}

void sbm_search_move(sbm_searcher *self, unsigned passes, double hot, double cold)
{
    for (unsigned pass = 0; pass < passes; pass++) {
        const double temperature = hot + (cold - hot) * pass / SBM_MAX(passes - 1, 1);
        const sbm_move_settings settings = {
            .temperature = (float)temperature, .tries = 1, .min_blocks = fewest_after_moves(self)};
        sbm_search_change(self, (sbm_fit_step){&sbm_do_move, .move = settings});
        if (self->now.changed <= self->linked / 1000)
            break;
    }
}

void sbm_search_merge(sbm_searcher *self, uint32_t fewest, uint32_t most)
{
    sbm_search_change(
        self, (sbm_fit_step){&sbm_do_merge, .fewest = SBM_MAX(fewest, self->fewest), .most = most});
}

void sbm_search_embed(const sbm_searcher *self, sbm_embed_mode mode, unsigned passes)
{
    sbm_journal_step(self->journal, (sbm_fit_step){&sbm_do_start_embedding, .mode = mode});
    for (unsigned pass = 0; pass < passes; pass++)
        sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_embed});
}

sbm_finding sbm_search_probe_along(const sbm_searcher *self, sbm_embed_mode mode, unsigned passes)
{
    sbm_search_embed(self, mode, 0);
    sbm_finding found = {0};
    bool rising = false;
    for (unsigned pass = 0; pass < passes + (rising ? MOST_RISING_PASSES : 0); pass++) {
        const double before = found.growth;
        found = sbm_journal_step(self->journal, (sbm_fit_step){.action = &sbm_do_embed});
        rising = pass > 0 && found.growth > 1.015 * before;
        /* A search that is outgrown will make no cut, so it needs only to know of a pattern. */
        const bool settled = pass >= SBM_EMBEDDING_PASSES && !rising;
        if ((settled || sbm_search_is_outgrown(self)) && found.growth > CLEAR_GROWTH)
            break;
    }
    return found;
}

sbm_hint sbm_search_hint(const sbm_searcher *self, sbm_finding found)
{
    if (found.growth > CLEAR_GROWTH)
        return SBM_HINT_PATTERN;
    /* About one node in a million stands out by chance. */
    if (found.changed >= 8 + (self->graph->shape.nodes >> 20))
        return SBM_HINT_OUTLIERS;
    return found.growth > FAINT_GROWTH ? SBM_HINT_FAINT : SBM_HINT_NONE;
}

void sbm_search_cut(sbm_searcher *self, sbm_split_scope scope, unsigned ways)
{
    const sbm_split_settings cuts = {
        .scope = scope, .ways = ways, .max_blocks = sbm_overshoot(self->most)};
    sbm_journal_step(self->journal, (sbm_fit_step){&sbm_do_split, .split = cuts});
    sbm_search_change(self, (sbm_fit_step){.action = &sbm_do_count});
}

/* The cut is mostly noise. It is the moves that turn it towards a real difference. */
void sbm_search_cut_profiles(sbm_searcher *self)
{
    sbm_search_embed(self, SBM_EMBED_PROFILE, 1);
    sbm_search_cut(self, SBM_SPLIT_ALL, 2);
    sbm_search_move(self, PROFILE_PASSES, 0, 0);
}

static void regroup(sbm_searcher *self, uint32_t ways, uint32_t max_blocks)
{
    const sbm_regroup_settings settings = {.min_blocks = fewest_after_moves(self),
                                           .ways = ways,
                                           .max_blocks = max_blocks,
                                           .turn = self->group_turns++};
    sbm_journal_step(self->journal, (sbm_fit_step){&sbm_do_regroup, .regroup = settings});
    sbm_search_change(self, (sbm_fit_step){.action = &sbm_do_count});
}

void sbm_search_cut_groups(sbm_searcher *self, uint32_t ways)
{
    const uint32_t room = SBM_MAX(sbm_overshoot(self->most) / 2 / self->now.blocks, 2);
    regroup(self, SBM_MIN(ways, room), sbm_overshoot(self->most));
}

/* Groups cost all but the smallest graphs dearly, and a few large blocks seldom need them. Where
 * they would take several turns, a nested fit leaves them to its work sets. */
static uint32_t count_group_turns(const sbm_searcher *self)
{
    const uint32_t parts = sbm_group_parts(self->graph->shape.nodes);
    const bool needed =
        !self->graph->screened || sbm_graph_is_sparse(self) || !sbm_blocks_are_large(self);
    if (self->now.blocks == 1 || !sbm_search_has_groups(self) || !needed ||
        (parts > 1 && self->journal->options->nested))
        return 0;
    return SBM_MIN(parts, MOST_TURNS);
}

/* A weak pattern takes many noisy passes to grow out of a cut. */
static void simmer(sbm_searcher *self)
{
    for (unsigned pass = 0; pass < SIMMERING_PASSES && self->now.blocks <= SIMMERED_BLOCKS &&
                            sbm_pattern_is_weak(self);
         pass++)
        sbm_search_move(self, 1, 1, 1);
}

/* Noise frees nodes that would otherwise hold each other in place. Batches have enough already. */
double sbm_search_refine(sbm_searcher *self, uint32_t blocks_before)
{
    const bool small = self->graph->small;
    const double heat = small ? 1 : 0;
    const bool weak = small && !self->quiet && sbm_pattern_is_weak(self);
    if (weak)
        simmer(self);
    /* Noise also lengthens the description of a faint cut, so large pieces cool before they merge.
     */
    const bool large = weak || self->linked / self->now.blocks >= SBM_LARGE_BLOCK / 2;
    const double merging_heat = large ? 0 : heat;
    sbm_search_move(self, large || blocks_before == sbm_search_least(self) ? 4 : 1, heat,
                    merging_heat);
    sbm_search_merge(self, (blocks_before + self->now.blocks) / 2, SBM_MAX_SEARCH_BLOCKS);
    sbm_search_move(self, 1, merging_heat, merging_heat);
    sbm_search_merge(self, 1, SBM_MAX_SEARCH_BLOCKS);
    if (self->now.blocks > self->most)
        sbm_search_merge(self, self->most, self->most);
    for (uint32_t turns = count_group_turns(self); turns > 0; turns--)
        regroup(self, GROUP_WAYS, 0);
    if (self->now.blocks < self->fewest)
        sbm_search_change(self, (sbm_fit_step){&sbm_do_fill, .fewest = self->fewest});
    sbm_search_move(self, small && !weak ? 1 : 3, 0, 0);
    return sbm_search_keep_if_better(self);
}
