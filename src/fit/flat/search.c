#include "fit/flat/search.h"

#include <math.h>

#include "fit/fit.h"
#include "fit/flat/adopt.h"
#include "fit/flat/core.h"
#include "fit/flat/improve.h"
#include "fit/flat/model_choice.h"
#include "fit/rules.h"
#include "fit/weights/choice.h"
#include "fit/weights/cuts.h"
#include "fit/weights/nested.h"

enum { TINY_EDGES = 10000, ANNEALING_PASSES = 10, CONFIRMING_PASSES = 5 };

/* Of the edge ends, since an earlier fit. */
#define SLIGHT_CHANGE 0.3

static void settle(sbm_searcher *self)
{
    if (self->now.blocks < self->most)
        sbm_search_merge(self, 1, self->most);
    sbm_search_keep_if_better(self);
    sbm_search_revert(self);
}

/* Looks for what the core missed. True if that is nothing, or only some small blocks. */
static bool confirm(sbm_searcher *self)
{
    while (sbm_journal_ok(self->journal)) {
        const uint32_t before = self->best.blocks;
        const sbm_hint hint = sbm_search_hint(
            self, sbm_search_probe(self, CONFIRMING_PASSES * sbm_search_effort(self)));
        if (hint != SBM_HINT_OUTLIERS || sbm_search_is_outgrown(self))
            return hint == SBM_HINT_NONE;
        sbm_search_cut(self, SBM_SPLIT_OUTLIERS, SBM_MAX_WAYS);
        sbm_search_refine(self, before);
        sbm_search_revert(self);
        if (self->best.blocks <= before)
            break;
    }
    return true;
}

/* True if the core's blocks explain the whole graph. */
static bool start_from_core(sbm_searcher *self)
{
    sbm_journal_stage(self->journal, "core", 4);
    const sbm_fit_step core = {&sbm_do_search_core, .options = self->journal->options};
    if (sbm_journal_step(self->journal, core).blocks == sbm_search_least(self))
        return false;
    sbm_journal_stage(self->journal, "confirm", 2 + CONFIRMING_PASSES * sbm_search_effort(self));
    sbm_search_move(self, 8, 0, 0);
    settle(self);
    return self->best.blocks > sbm_search_least(self) && confirm(self) &&
           sbm_weights_are_explained(self);
}

/* An earlier fit whose blocks the search goes on from, or NULL. */
static const sbm_earlier *earlier_of(const sbm_searcher *self)
{
    const sbm_fit_request *request = self->journal->request;
    return request && request->start && !request->earlier->distant ? request->earlier : NULL;
}

/* The new nodes start in a block of their own, which those that belong elsewhere leave. True if the
 * blocks then explain the whole graph. */
static bool start_from_earlier(sbm_searcher *self)
{
    sbm_journal_stage(self->journal, "confirm", 4 + CONFIRMING_PASSES * sbm_search_effort(self));
    sbm_search_change(self, (sbm_fit_step){&sbm_do_take_start, .request = self->journal->request});
    sbm_search_move(self, 4, 0, 0);
    sbm_search_merge(self, 1, self->most);
    sbm_search_move(self, 4, 0, 0);
    settle(self);
    /* The misfits of many blocks gather in what is left of it, and no one merge pays for them. */
    while (sbm_search_try_fewer(self, self->best.blocks - 1))
        continue;
    return self->best.blocks > sbm_search_least(self) &&
           self->linked / self->best.blocks >= SBM_LARGE_BLOCK && confirm(self) &&
           sbm_weights_are_explained(self);
}

static bool start(sbm_searcher *self)
{
    if (earlier_of(self))
        return start_from_earlier(self);
    return sbm_has_core(self->graph) && start_from_core(self);
}

static void search_whole(sbm_searcher *self)
{
    const sbm_shape *shape = &self->graph->shape;
    sbm_journal_stage(self->journal, "search", 0);
    /* With all the blocks that are allowed, a pattern is always left. If the core has chosen among
     * them as well as a round on the whole graph does, more rounds would not help. */
    if (self->best.blocks == self->most && !sbm_search_is_outgrown(self) &&
        sbm_search_round(self, SBM_CUT_ACROSS) <= sbm_search_negligible(self)) {
        sbm_search_revert(self);
        return;
    }
    /* A graph supports up to about √m blocks. Starting near there saves rounds if they are
     * communities, and costs one if they are not. */
    if (self->best.blocks == 1 && (self->graph->small || sbm_graph_is_sparse(self))) {
        sbm_search_cut_groups(self, (uint32_t)(0.4 * sqrt((double)shape->edges)) + 2);
        sbm_search_refine(self, 1);
        sbm_search_revert(self);
        /* The pieces of weak communities can be a little shorter than one block. */
        while ((!sbm_search_is_outgrown(self) || sbm_pattern_is_weak(self)) &&
               sbm_search_try_fewer(self, self->best.blocks / 3))
            continue;
    }
    /* On a tiny graph, each round is a long shot and costs nothing. */
    sbm_search_improve(self, sbm_search_effort(self) +
                                 SBM_MIN(TINY_EDGES / (sbm_graph_work(self->graph) + 1), 3));
    if (self->graph->small && !sbm_search_is_outgrown(self) && !earlier_of(self) &&
        (self->journal->options->hard || !sbm_blocks_are_large(self))) {
        sbm_search_move(
            self, (1 + self->journal->options->hard) * ANNEALING_PASSES * sbm_search_effort(self),
            1, 0);
        sbm_search_move(self, 2, 0, 0);
        settle(self);
    }
}

/* For when more blocks are asked for than the data would choose. Where those `suffice`, the others
 * can only be noise. Rounds make those cheaper, but gain little on a graph of the size that is
 * screened. */
static void force_blocks(sbm_searcher *self, uint32_t fewest, bool suffice)
{
    const uint32_t start = self->now.blocks;
    for (uint32_t before = 0; before < self->now.blocks && self->now.blocks < fewest;) {
        before = self->fewest = self->now.blocks;
        sbm_search_embed(self, SBM_EMBED_WITHIN, 8);
        sbm_search_cut(self, SBM_SPLIT_ALL, sbm_ways_for(before));
    }
    self->fewest = fewest;
    self->best.score = INFINITY;
    sbm_search_refine(self, start);
    sbm_search_improve(self, sbm_search_effort(self) - (suffice && self->graph->screened));
    /* The nodes of one batch do not see each other leave, so together they can empty a block. */
    if (self->best.blocks < fewest)
        sbm_search_change(self, (sbm_fit_step){&sbm_do_fill, .fewest = fewest});
}

sbm_flat_verdict sbm_search(sbm_journal *journal)
{
    const sbm_fit_options *options = journal->options;
    sbm_searcher self = {.journal = journal,
                         .graph = journal->state->graph,
                         .fewest = sbm_fewest_blocks(&journal->state->graph->shape),
                         .most = options->max_blocks};
    sbm_search_begin(&self);
    const bool explained = self.most == self.fewest || start(&self);
    if (!explained)
        search_whole(&self);
    sbm_search_weight_laws(&self);
    const uint32_t isolated = self.graph->shape.nodes - self.linked;
    const bool large = self.linked / self.best.blocks >= SBM_LARGE_BLOCK;
    const bool suffices = (explained || self.quiet) && large && self.best.blocks < self.most;
    if (!suffices && sbm_search_is_outgrown(&self) && !self.by_weights) {
        sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_drop_embedding});
        return (sbm_flat_verdict){
            .kind = SBM_FLAT_OUTGROWN, .model = SBM_MODEL_DEGREE_CORRECTED, .isolated = isolated};
    }

    sbm_rule_on_isolated(&self);
    const sbm_model_kind chosen = sbm_search_models(&self, explained);
    sbm_search_revert(&self);
    sbm_journal_begin_phase(journal, SBM_PHASE_RULES);
    const double least = self.best.score - journal->rulings[SBM_RULE_ISOLATED].cost;
    sbm_flat_verdict verdict = {.kind = suffices ? SBM_FLAT_SUFFICES : SBM_FLAT_COMPETES,
                                .model = chosen,
                                .length = least,
                                .saving = sbm_search_saving(&self, least),
                                .large = large,
                                .isolated = isolated};

    /* One block is no evidence that degrees matter, so the nested search must not cut by them. */
    if (self.best.blocks == sbm_search_least(&self))
        verdict.model = SBM_MODEL_DEGREE_CORRECTED;
    /* The nested search would only find the same tiers again. */
    if (sbm_rule_on_degrees(&self))
        verdict.kind = SBM_FLAT_SUFFICES;
    /* Counts pay for each cell again at every level, and the nested search does not see that. Where
     * the flat prior holds no blocks back, it seldom makes up for it, and --hard makes it slow. */
    verdict.dear_levels = self.graph->weighting && !sbm_search_has_many_blocks(&self) &&
                          sbm_counts_fill_the_cells(journal);
    if (verdict.dear_levels && options->hard)
        verdict.kind = SBM_FLAT_SUFFICES;
    /* It lost to these blocks last time. */
    if (earlier_of(&self) && earlier_of(&self)->change < SLIGHT_CHANGE)
        verdict.kind = SBM_FLAT_SUFFICES;

    const bool faint = !explained && !self.graph->weighting && sbm_rule_on_uncertainty(&self);
    sbm_rule_on_followers(&self);
    /* Hard moves would undo faint blocks, so any more that are asked for stay single nodes. */
    if (faint)
        sbm_journal_step(journal, (sbm_fit_step){&sbm_do_fill, .fewest = options->min_blocks});
    else if (self.best.blocks < options->min_blocks)
        force_blocks(&self, options->min_blocks, suffices);
    sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_drop_embedding});
    return verdict;
}
