#include "fit/nested/search.h"

#include <math.h>

#include "fit/nested/levels.h"
#include "fit/nested/steps.h"
#include "fit/stages.h"
#include "fit/weights/choice.h"
#include "fit/weights/nested.h"

enum {
    /* Work sets are cut afresh after this many rounds, since their frozen labels go stale. */
    SHARED_ROUNDS = 2,
    SOLE_ROUNDS = 4,
    MOST_RESTRAINT = 3,
    MOST_FAILURES = 8
};

/* How many times as patient --hard is. In two modes, twice the rounds saved only 2% more. */
#define HARD_FACTOR 3
#define TWO_MODE_HARD_FACTOR 1.5

/* In nats per edge and step. */
#define IDLE_GAIN 0.005

/* What a step at full heat may lose, in nats per node. */
#define NOISE 0.05

/* Over a single block, in nats per node. Heat alone adds up to about half of this. */
#define HOPELESS_EXCESS 1.0

/* Going on from an earlier fit takes one more round for this share of changed edge ends. */
#define CHANGE_PER_ROUND 0.08

typedef struct searcher {
    sbm_journal *journal;
    const sbm_shape *shape;
    sbm_nested_settings settings;
    uint32_t linked; /* the nodes, less those that are set apart */
    uint32_t sets;
    sbm_finding best;
    double hopeless;            /* a length at which the rounds end */
    sbm_finding first_law, law; /* as from sbm_do_weigh_nesting; zeros without weights */
} searcher;

static double patience_of(const sbm_fit_options *options, const sbm_shape *shape)
{
    const double hard = shape->left_nodes ? TWO_MODE_HARD_FACTOR : HARD_FACTOR;
    return (options->hard ? hard : 1) * options->effort;
}

/* The gain falls by about half with each pair of rounds. It does so more slowly where nodes have
 * few edges, but there a round costs less too. */
static unsigned count_rounds(const searcher *self)
{
    const double degree = 2 * (double)self->shape->edges / self->linked;
    const unsigned pairs = (unsigned)fmax(fmin(30 / sqrt(degree + 1), 8), 3);
    return 2 * (unsigned)(pairs * patience_of(self->journal->options, self->shape));
}

static sbm_finding take(searcher *self, const sbm_action *action)
{
    return sbm_journal_step(self->journal, (sbm_fit_step){action, .nested = &self->settings});
}

static double credited(const searcher *self, sbm_finding found)
{
    const bool credit = self->journal->options->model != SBM_MODEL_DEGREE_CORRECTED &&
                        self->settings.model == SBM_MODEL_DEGREE_CORRECTED;
    return found.score - (credit ? found.credit : 0);
}

/* False if the step was undone. */
static bool note_trial(searcher *self, sbm_finding found)
{
    self->settings.deal++;
    if (found.score >= self->settings.bar)
        return false;
    self->best = found;
    self->settings.cell_price = found.cell_price;
    const sbm_model_kind asked_for = self->journal->options->model;
    if (asked_for == SBM_MODEL_AUTO || asked_for == self->settings.model)
        sbm_journal_note(self->journal, (sbm_candidate){self->settings.model, found.blocks, false,
                                                        credited(self, found)});
    return true;
}

/* Work sets share the pairs between them, so their gains need not add up. If a step loses, it is
 * undone, and from then on only half as many sets change at a time. Returns the gain. */
static double take_rounds(searcher *self, sbm_rounds rounds)
{
    sbm_nested_settings *settings = &self->settings;
    const double before = self->best.score;
    settings->rounds = rounds;
    settings->bar = before + sbm_heat_of(rounds) * NOISE * self->linked;
    const sbm_finding found = take(self, &sbm_do_nested_rounds);
    if (!note_trial(self, found) && self->sets > 1)
        settings->restraint = SBM_MIN(settings->restraint + 1, MOST_RESTRAINT);
    return before - found.score;
}

/* For an action that tries one change, and says where to go on from. Each trial counts the whole
 * graph, so they end once too many more have failed than have paid. */
static void try_each(searcher *self, const sbm_action *action)
{
    sbm_nested_settings *settings = &self->settings;
    int failures = 0;
    do {
        settings->bar = self->best.score;
        const sbm_finding found = take(self, action);
        settings->label = (uint32_t)found.label;
        if (settings->label)
            failures += note_trial(self, found) ? -1 : 1;
    } while (settings->label && failures < MOST_FAILURES);
    settings->label = 0;
}

/* Each stage's usual cost, in tenths of a round. The last two go at the pace of one thread. Rounds
 * under another model or law lengthen the count, and do not start it again. */
static void outline_rest(const searcher *self, unsigned rounds)
{
    sbm_job *job = self->journal->state->graph->job;
    const uint32_t serial = SBM_MIN(job->runtime.threads, self->sets);
    const uint32_t spent = job->outline.stages[0].cost + job->outline.stages[1].cost;
    job->outline = (sbm_outline){.stages = {{"earlier rounds", spent},
                                            {SBM_STAGE_LEVELS, 10 * rounds + 2},
                                            {SBM_STAGE_ESTIMATE, self->settings.hard ? 0 : 6},
                                            {SBM_STAGE_SCORE, 5},
                                            {SBM_STAGE_LAW, 4 * serial},
                                            {SBM_STAGE_WRITING, serial}}};
}

/* A search that has stopped gaining goes straight to its last, cold step. */
static void anneal(searcher *self, unsigned first, unsigned total)
{
    const double patience = patience_of(self->journal->options, self->shape);
    const double idle = IDLE_GAIN * (double)self->shape->edges / (patience * patience);
    const unsigned size = self->sets > 1 ? SHARED_ROUNDS : SOLE_ROUNDS;
    self->best.score = INFINITY;
    outline_rest(self, total - first);
    for (unsigned round = first; round < total && sbm_journal_ok(self->journal);) {
        const unsigned count = SBM_MIN(size, total - round);
        self->settings.progress =
            (sbm_stage_part){SBM_STAGE_LEVELS, round - first, count, total - first};
        const double gain = take_rounds(self, (sbm_rounds){round, count, total});
        if (self->best.score > self->hopeless)
            break;
        round += count;
        if (gain >= 0 && gain < idle)
            round = SBM_MAX(round, total - SHARED_ROUNDS);
    }
}

/* The degree-corrected search does not see its credit, so it joins small cliques that the Bernoulli
 * model keeps apart. That model therefore has a cold step before the two are compared. */
static bool try_bernoulli(searcher *self, unsigned total)
{
    sbm_nested_settings *settings = &self->settings;
    settings->bar = credited(self, self->best);
    settings->model = SBM_MODEL_BERNOULLI;
    settings->rounds = (sbm_rounds){total, SHARED_ROUNDS, total};
    settings->progress = (sbm_stage_part){0};
    if (note_trial(self, take(self, &sbm_do_nested_rounds)))
        return true;
    settings->model = SBM_MODEL_DEGREE_CORRECTED;
    return false;
}

/* A model that is named takes the same steps as one that is chosen, so its fit is no worse. */
static void choose_model(searcher *self, unsigned total, double bar)
{
    const sbm_model_kind asked_for = self->journal->options->model;
    const bool named = asked_for == SBM_MODEL_BERNOULLI;
    if (self->settings.model != SBM_MODEL_DEGREE_CORRECTED)
        return;
    if (!named && (asked_for != SBM_MODEL_AUTO || self->best.score >= bar))
        return;
    const bool won = self->best.focus == SBM_MODEL_BERNOULLI && try_bernoulli(self, total);
    if (!won && !named)
        return;
    self->settings.model = SBM_MODEL_BERNOULLI;
    anneal(self, won ? total - 3 * SHARED_ROUNDS : 0, total);
}

static sbm_fit_step weighing_step(const searcher *self)
{
    return (sbm_fit_step){&sbm_do_weigh_nesting, .law = SBM_WEIGHT_LAW_AUTO,
                          .nested = &self->settings};
}

static void weigh_start(searcher *self)
{
    if (!self->journal->state->graph->weighting)
        return;
    self->best = self->first_law = self->law = sbm_journal_step(self->journal, weighing_step(self));
    self->settings.cell_price = self->law.cell_price;
}

/* Many blocks may suit another law than a few did. True if the law has changed. */
static bool choose_law(searcher *self)
{
    if (!sbm_try_weight_laws(self->journal, weighing_step(self), self->law, &self->law))
        return false;
    self->settings.cell_price = self->law.cell_price;
    self->journal->candidates.count = 0;
    return true;
}

static void estimate(searcher *self)
{
    sbm_journal *journal = self->journal;
    self->settings.progress = (sbm_stage_part){SBM_STAGE_ESTIMATE, 0, 1, 1};
    sbm_journal_stage(journal, SBM_STAGE_ESTIMATE, 1);
    const sbm_finding found = take(self, &sbm_do_estimate_shares);
    sbm_trace_row *row = sbm_array_add(journal->state->graph->job, &journal->trace, sizeof *row);
    if (row)
        *row = (sbm_trace_row){SBM_RESERVOIR_ALL, SBM_RESERVOIR_ALL, found.changed, NAN,
                               found.seconds};
}

/* Returns the length that is left. */
static double prune(searcher *self)
{
    if (self->shape->left_nodes)
        try_each(self, &sbm_do_thin_levels);
    self->settings.bar = self->best.score - self->best.weights;
    const sbm_finding pruned = take(self, &sbm_do_prune_levels);
    sbm_note_pruning(self->journal, pruned.blocks, -pruned.saving);
    return self->best.score - pruned.saving;
}

/* True if it finds a hierarchy that is shorter than `bar`, which saves `saving`. Where a graph has
 * few blocks and faint, the search starts from noise, and stays far longer than a single block. */
static bool search(searcher *self, double bar, double saving, bool dear_levels)
{
    self->sets = (uint32_t)take(self, &sbm_do_nest).sets;
    const unsigned total = count_rounds(self);
    weigh_start(self);
    (void)choose_law(self);
    self->hopeless =
        bar + self->first_law.credit - self->law.credit + saving + HOPELESS_EXCESS * self->linked;
    anneal(self, 0, total);
    self->hopeless = INFINITY;
    self->law.score = self->best.weights + sbm_price_nested_sharing(self->journal);
    if (choose_law(self))
        anneal(self, total - SOLE_ROUNDS, total);
    bar += self->first_law.credit - self->law.credit;
    choose_model(self, total, bar);
    try_each(self, &sbm_do_join_large);
    const double length = prune(self);
    return length + (dear_levels ? sbm_price_nested_sharing(self->journal) : 0) < bar;
}

/* The flat search has found large blocks with more care, and by default has merged those that
 * differ only in degree. So it takes a notable gain to replace them. */
static double length_to_beat(sbm_journal *journal, sbm_flat_verdict flat)
{
    const sbm_fit_step price = {&sbm_do_price_levels, .options = journal->options};
    const double length = flat.length - sbm_journal_step(journal, price).saving;
    return length - (flat.large && !journal->options->hard ? SBM_NOTABLE_SHARE * length : 1);
}

static searcher searcher_of(sbm_journal *journal, sbm_model_kind model, uint32_t isolated)
{
    const sbm_fit_options *options = journal->options;
    const sbm_shape *shape = &journal->state->graph->shape;
    isolated = options->hard ? 0 : isolated;
    return (searcher){.journal = journal,
                      .shape = shape,
                      .hopeless = INFINITY,
                      .linked = shape->nodes - isolated,
                      .settings = {.model = model,
                                   .isolated = isolated,
                                   .hard = options->hard,
                                   .deal = sbm_hash(options->seed, 0),
                                   .progress = {"first levels", 0, 1, 1}}};
}

sbm_model_kind sbm_search_nested(sbm_journal *journal, sbm_flat_verdict flat)
{
    const sbm_fit_options *options = journal->options;
    if (flat.kind == SBM_FLAT_SUFFICES)
        return SBM_MODEL_AUTO;
    const bool outgrown = flat.kind == SBM_FLAT_OUTGROWN;
    sbm_journal_stage(journal, SBM_STAGE_LEVELS, 1);
    sbm_journal_begin_phase(journal, SBM_PHASE_NESTED);
    const double bar = outgrown ? INFINITY : length_to_beat(journal, flat);
    const sbm_array flat_candidates = journal->candidates;
    journal->candidates = (sbm_array){0};
    searcher self = searcher_of(journal, flat.model, flat.isolated);
    const bool shorter = search(&self, bar, flat.saving, options->hard || flat.dear_levels);
    /* The two searches' candidates are not under the same prior, so only the winner's stay. */
    sbm_free(journal->state->graph->job,
             shorter ? flat_candidates.items : journal->candidates.items);
    if (!shorter) {
        journal->candidates = flat_candidates;
        journal->state->graph->job->outline = (sbm_outline){0};
        take(&self, &sbm_do_drop_nesting);
        if (self.law.focus != self.first_law.focus)
            sbm_journal_step(journal,
                             (sbm_fit_step){&sbm_do_switch_weight_law,
                                            .law = (sbm_weight_law_kind)self.first_law.focus});
        return SBM_MODEL_AUTO;
    }
    /* These were about the flat blocks. */
    for (sbm_rule rule = 0; rule < SBM_RULE_LEVELS; rule++)
        journal->rulings[rule] = (sbm_ruling){0};
    if (!options->hard)
        estimate(&self);
    return self.settings.model;
}

/* The blocks were settled, so only the last and coolest rounds of a search are taken: the more of
 * them, the more the graph has changed. Their total is odd, so that the last one splits and merges
 * too. */
sbm_model_kind sbm_continue_nested(sbm_journal *journal)
{
    const sbm_fit_options *options = journal->options;
    const sbm_earlier *earlier = journal->request->earlier;
    const sbm_model_kind model = options->model == SBM_MODEL_AUTO ? earlier->kind : options->model;
    sbm_journal_stage(journal, SBM_STAGE_LEVELS, 1);
    const sbm_fit_step begin = {&sbm_do_begin, .model = model};
    const uint32_t isolated =
        earlier->any_isolated ? (uint32_t)sbm_journal_step(journal, begin).changed : 0;
    searcher self = searcher_of(journal, model, isolated);
    const sbm_fit_step adopt = {&sbm_do_adopt_hierarchy, .earlier = earlier,
                                .nested = &self.settings};
    self.sets = (uint32_t)sbm_journal_step(journal, adopt).sets;
    weigh_start(&self);
    (void)choose_law(&self);
    if (earlier->changed) {
        const unsigned total = count_rounds(&self) + 1;
        const unsigned rounds = (unsigned)((1 + floor(earlier->change / CHANGE_PER_ROUND)) *
                                           patience_of(options, self.shape));
        self.settings.nodes_wait = rounds == 1 && !options->hard;
        anneal(&self, total - SBM_MIN(rounds, total), total);
        self.settings.nodes_wait = false;
        choose_model(&self, total, INFINITY);
        (void)prune(&self);
    }
    if (!options->hard)
        estimate(&self);
    return self.settings.model;
}
