#include "fit/flat/search.h"

#include <math.h>

#include "fit/fit.h"
#include "fit/flat/core.h"
#include "fit/flat/faint.h"
#include "fit/flat/searcher.h"

enum {
    TINY_EDGES = 10000,
    LEAST_EDGES_FOR_CORE = 900000,
    ANNEALING_PASSES = 10,
    CONFIRMING_PASSES = 5,
    USUAL_PASSES = 100 /* for progress */
};

/* A round that saves less than this, in nats per edge, counts as idle. */
#define NEGLIGIBLE 3e-3
/* Estimates of what another model could save are allowed to be this many nats short. */
#define BENEFIT_OF_DOUBT 20
/* As shares of a description: a clear gain, and the credit that shows dense blocks. */
#define CLEARLY_SHORTER 0.03
#define DENSE 0.01

static unsigned effort(const sbm_searcher *self)
{
    return self->journal->options->effort;
}

static double negligible(const sbm_searcher *self)
{
    return NEGLIGIBLE * (double)self->graph->shape.edges / effort(self);
}

/* Blocks that fit only noise hold each other up, so that no merge pays until the nodes have moved
 * again. True if going down to `blocks` regardless was better. */
static bool try_fewer(sbm_searcher *self, uint32_t blocks)
{
    if (blocks < self->fewest)
        return false;
    sbm_search_merge(self, blocks, blocks);
    sbm_search_move(self, 2, 0, 0);
    sbm_search_merge(self, 1, self->most);
    const bool better = sbm_search_keep_if_better(self) > 0;
    sbm_search_revert(self);
    return better && sbm_journal_ok(self->journal);
}

static bool could_help(const sbm_searcher *self, sbm_embed_mode mode)
{
    const bool several = self->now.blocks > 1;
    if (mode == SBM_EMBED_WITHIN)
        return several && !(self->quiet && sbm_blocks_are_large(self));
    if (mode == SBM_EMBED_PROFILE)
        return several && sbm_blocks_are_large(self);
    return mode == SBM_EMBED_ACROSS || self->model == SBM_MODEL_BERNOULLI;
}

/* Rounds of each kind in turn, until `turns` through them all have gained next to nothing. A round
 * that loses a little is built on. */
static void improve(sbm_searcher *self, unsigned turns)
{
    /* Blocks that were forced on the graph can go on gaining a little for ever, by wasting away. */
    const unsigned most_rounds = self->fewest > 1 ? 2 * turns * SBM_EMBED_MODES : UINT32_MAX;
    for (unsigned round = 0, idle = 0;
         round < most_rounds && idle < turns * SBM_EMBED_MODES && sbm_journal_ok(self->journal);
         round++) {
        const sbm_embed_mode mode = (sbm_embed_mode)(round % SBM_EMBED_MODES);
        const uint32_t before = self->best.blocks;
        const double gain = could_help(self, mode) ? sbm_search_round(self, mode) : 0;
        const bool found = self->best.blocks > before && sbm_blocks_are_large(self);
        idle = found || gain > negligible(self) ? 0 : idle + 1;
        if (gain < -negligible(self))
            sbm_search_revert(self);
    }
    sbm_search_revert(self);
    while (turns > 0 && sbm_blocks_are_large(self) && try_fewer(self, self->best.blocks - 1))
        continue;
}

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
        const sbm_hint hint =
            sbm_search_hint(self, sbm_search_probe(self, CONFIRMING_PASSES * effort(self)));
        if (hint != SBM_HINT_OUTLIERS)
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
    if (sbm_journal_step(self->journal, core).blocks == 1)
        return false;
    sbm_journal_stage(self->journal, "confirm", 2 + CONFIRMING_PASSES * effort(self));
    sbm_search_move(self, 8, 0, 0);
    settle(self);
    return self->best.blocks > 1 && confirm(self);
}

static void search_whole(sbm_searcher *self)
{
    const sbm_shape *shape = &self->graph->shape;
    sbm_journal_stage(self->journal, "search", USUAL_PASSES * effort(self));
    /* A graph supports up to about √m blocks. Starting near there saves rounds if they are
     * communities, and costs one if they are not. */
    if (self->best.blocks == 1 && (self->graph->small || sbm_graph_is_sparse(self))) {
        sbm_search_cut_groups(self, (uint32_t)(0.4 * sqrt((double)shape->edges)) + 2);
        sbm_search_refine(self, 1);
        sbm_search_revert(self);
        while (try_fewer(self, self->best.blocks / 3))
            continue;
    }
    /* On a tiny graph, each round is a long shot and costs nothing. */
    improve(self, effort(self) + SBM_MIN(TINY_EDGES / (shape->edges + 1), 3));
    if (self->graph->small && (self->journal->options->hard || !sbm_blocks_are_large(self))) {
        sbm_search_move(self, (1 + self->journal->options->hard) * ANNEALING_PASSES * effort(self),
                        1, 0);
        sbm_search_move(self, 2, 0, 0);
        settle(self);
    }
}

static void switch_model(sbm_searcher *self, sbm_model_kind model)
{
    const bool at_best = self->at_best;
    self->model = model;
    sbm_search_change(self, (sbm_fit_step){&sbm_do_switch_model, .model = model});
    self->at_best = at_best;
}

/* Switches to the Bernoulli model, and returns the score for it to beat.
 *
 * The degree-corrected description allows repeated edges and loops, and is credited with what
 * ruling them out would save. Otherwise dense blocks would decide between the models, and not
 * whether the degrees matter. */
static double challenge(sbm_searcher *self)
{
    const double corrected = self->now.score;
    switch_model(self, SBM_MODEL_BERNOULLI);
    self->credit = self->now.credit;
    sbm_candidate *tried = self->journal->candidates.items;
    for (size_t i = 0; i < self->journal->candidates.count; i++)
        if (tried[i].model == SBM_MODEL_DEGREE_CORRECTED)
            tried[i].score -= self->credit;
    return corrected - self->credit;
}

static double degree_cut_saving(const sbm_searcher *self, sbm_model_kind asked_for)
{
    return sbm_journal_step(self->journal,
                            (sbm_fit_step){&sbm_do_weigh_degree_cuts, .model = asked_for})
        .saving;
}

/* Cuts blocks by degree, while that could take the Bernoulli model below the best score. */
static void cut_by_degree(sbm_searcher *self)
{
    while (self->now.blocks < self->most && sbm_journal_ok(self->journal)) {
        const double before = self->now.score;
        const double saving = degree_cut_saving(self, self->journal->options->model);
        if (saving == 0 || before - saving > self->best.score + BENEFIT_OF_DOUBT)
            break;
        sbm_search_round(self, SBM_EMBED_DEGREE);
        if (before - self->now.score < SBM_MAX(self->now.score - self->best.score, 1))
            break;
    }
}

/* Small cliques repay their blocks only under the Bernoulli model. A partition that both models
 * support is given up only for one that is clearly shorter. */
static void cut_into_cliques(sbm_searcher *self)
{
    double margin = CLEARLY_SHORTER * self->best.score;
    while (self->now.blocks < self->most && sbm_journal_ok(self->journal)) {
        const uint32_t before = self->now.blocks;
        self->best.score -= margin;
        sbm_search_cut_groups(self, SBM_MAX_WAYS);
        if (sbm_search_refine(self, before) < 0) {
            self->best.score += margin;
            break;
        }
        margin = negligible(self) + 1;
    }
    sbm_search_revert(self);
}

/* The Bernoulli model starts from the degree-corrected partition. If it wins, a small graph's large
 * blocks get more rounds under it, since its cheaper blocks let fainter cuts pay. */
static void try_bernoulli(sbm_searcher *self, bool explained)
{
    const sbm_finding corrected = self->best;
    const double to_beat = challenge(self);
    self->best.score = to_beat;
    if (self->now.score < to_beat + BENEFIT_OF_DOUBT) {
        sbm_search_move(self, 2, 0, 0);
        sbm_search_keep_if_better(self);
    }
    cut_by_degree(self);
    sbm_search_revert(self);
    if (self->graph->small && self->credit > DENSE * corrected.score &&
        (self->best.score < to_beat || degree_cut_saving(self, SBM_MODEL_BERNOULLI) == 0))
        cut_into_cliques(self);
    if (self->best.score < to_beat) {
        const bool worth_it = !explained && self->graph->small && sbm_blocks_are_large(self);
        improve(self, effort(self) - !worth_it);
    } else {
        switch_model(self, SBM_MODEL_DEGREE_CORRECTED);
        self->best = corrected;
    }
}

/* For when more blocks are asked for than the data would choose. */
static void force_blocks(sbm_searcher *self, uint32_t fewest)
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
    improve(self, effort(self));
    /* The nodes of one batch do not see each other leave, so together they can empty a block. */
    if (self->best.blocks < fewest)
        sbm_search_change(self, (sbm_fit_step){&sbm_do_fill, .fewest = fewest});
}

void sbm_search(sbm_journal *journal)
{
    const sbm_fit_options *options = journal->options;
    sbm_searcher self = {.journal = journal,
                         .graph = journal->state->graph,
                         .model = options->model ? options->model : SBM_MODEL_DEGREE_CORRECTED,
                         .fewest = 1,
                         .most = options->max_blocks};
    sbm_search_change(&self, (sbm_fit_step){.action = &sbm_do_count});
    sbm_search_keep(&self);
    const bool has_core = !self.graph->small || self.graph->shape.edges >= LEAST_EDGES_FOR_CORE;
    const bool explained = self.most == 1 || (has_core && start_from_core(&self));
    if (!explained)
        search_whole(&self);

    if (options->model == SBM_MODEL_AUTO)
        try_bernoulli(&self, explained);
    else if (options->model == SBM_MODEL_BERNOULLI)
        cut_by_degree(&self);
    sbm_search_revert(&self);

    /* It can shorten the description to give hubs, or any range of degrees, blocks of their own.
     * Those say nothing about who links to whom. */
    if (!options->hard && self.model != SBM_MODEL_BERNOULLI && self.best.blocks < self.most) {
        sbm_search_change(&self,
                          (sbm_fit_step){&sbm_do_merge_by_links, .fewest = 1, .most = self.most});
        sbm_search_keep(&self);
    }

    /* Hard moves would undo faint blocks, so any more that are asked for stay single nodes. */
    if (!explained && !options->hard && sbm_find_faint_blocks(&self))
        sbm_journal_step(journal, (sbm_fit_step){&sbm_do_fill, .fewest = options->min_blocks});
    else if (self.best.blocks < options->min_blocks)
        force_blocks(&self, options->min_blocks);
    sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_drop_embedding});
}

void sbm_choose_model(sbm_journal *journal)
{
    sbm_searcher self = {.journal = journal, .graph = journal->state->graph};
    if (journal->options->model != SBM_MODEL_AUTO)
        return;
    switch_model(&self, SBM_MODEL_DEGREE_CORRECTED);
    const double to_beat = challenge(&self);
    if (self.now.score >= to_beat)
        switch_model(&self, SBM_MODEL_DEGREE_CORRECTED);
}
