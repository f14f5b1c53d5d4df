#include "fit/flat/model_choice.h"

#include "fit/fit.h"
#include "fit/flat/improve.h"

/* Estimates of what another model could save are allowed to be this many nats short. */
#define BENEFIT_OF_DOUBT 20
/* The credit, as a share of the description, that shows dense blocks. */
#define DENSE 0.01

static void switch_model(sbm_searcher *self, sbm_model_kind model)
{
    const bool at_best = self->at_best;
    self->model = sbm_model_of(self->graph->job, model);
    sbm_search_change(self, (sbm_fit_step){&sbm_do_switch_model, .model = model});
    self->at_best = at_best;
}

void sbm_search_begin(sbm_searcher *self)
{
    self->model = sbm_model_of(self->graph->job, SBM_MODEL_DEGREE_CORRECTED);
    sbm_search_change(self, (sbm_fit_step){&sbm_do_begin, .model = SBM_MODEL_DEGREE_CORRECTED});
    self->linked = self->graph->shape.nodes - self->now.changed;
    self->single = self->now.score;
    self->single_credit = self->now.credit;
    sbm_search_keep(self);
}

void sbm_search_correct_degrees(sbm_searcher *self)
{
    switch_model(self, SBM_MODEL_DEGREE_CORRECTED);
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
static void cut_by_degree(sbm_searcher *self, sbm_model_kind asked_for)
{
    while (self->now.blocks < self->most && sbm_journal_ok(self->journal)) {
        const double before = self->now.score;
        const double saving = degree_cut_saving(self, asked_for);
        if (saving == 0 || before - saving > self->best.score + BENEFIT_OF_DOUBT)
            break;
        sbm_search_round(self, SBM_CUT_BY_DEGREE);
        if (before - self->now.score < SBM_MAX(self->now.score - self->best.score, 1))
            break;
    }
    sbm_search_revert(self);
}

/* A block that is a little shorter under degree correction can be much longer without it. The step
 * draws nothing, and where nothing merges, there is nothing to revert. */
static void merge_spare_blocks(sbm_searcher *self)
{
    const uint32_t before = self->now.blocks;
    const bool at_best = self->at_best;
    sbm_search_change(self,
                      (sbm_fit_step){&sbm_do_merge, 1, .fewest = self->fewest, .most = self->most});
    self->at_best = at_best && self->now.blocks == before;
}

/* The Bernoulli model starts from the degree-corrected partition, and true says that it won. It
 * then gets rounds of its own, since its cheaper blocks let fainter cuts pay. */
static bool try_bernoulli(sbm_searcher *self, bool explained)
{
    const double to_beat = challenge(self);
    self->dense = self->credit > DENSE * self->best.score;
    self->best.score = self->rival = to_beat;
    if (self->now.score >= to_beat + BENEFIT_OF_DOUBT)
        merge_spare_blocks(self);
    if (self->now.score < to_beat + BENEFIT_OF_DOUBT) {
        sbm_search_move(self, 2, 0, 0);
        sbm_search_keep_if_better(self);
    }
    cut_by_degree(self, SBM_MODEL_AUTO);
    if (self->dense &&
        (self->best.score < to_beat || degree_cut_saving(self, SBM_MODEL_BERNOULLI) == 0))
        sbm_search_repeat(self, SBM_CUT_INTO_CLIQUES, 1, 1);
    if (self->best.score >= to_beat)
        return false;
    /* This model gives isolated nodes their block without being told. */
    self->journal->rulings[SBM_RULE_ISOLATED] = (sbm_ruling){0};
    const bool worth_it = self->dense || !explained;
    sbm_search_improve(self, sbm_search_effort(self) - !worth_it);
    return true;
}

/* A model that is named takes the same steps as one that is chosen, and then goes on. So naming it
 * cannot make its fit worse. */
sbm_model_kind sbm_search_models(sbm_searcher *self, bool explained)
{
    const sbm_model_kind asked_for = self->journal->options->model;
    const sbm_finding corrected = self->best;
    if (asked_for == SBM_MODEL_DEGREE_CORRECTED)
        return asked_for;
    const bool won = try_bernoulli(self, explained);
    if (asked_for == SBM_MODEL_BERNOULLI) {
        self->best = self->now;
        cut_by_degree(self, asked_for);
        sbm_search_improve(self, sbm_search_effort(self) - (won && explained));
    } else if (!won) {
        switch_model(self, SBM_MODEL_DEGREE_CORRECTED);
        self->best = corrected;
    }
    return won ? SBM_MODEL_BERNOULLI : SBM_MODEL_DEGREE_CORRECTED;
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
