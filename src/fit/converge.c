#include "fit/converge.h"

#include <math.h>

#include "fit/fit.h"

enum {
    MAX_PASSES = 1000,
    MAX_PLAIN_PASSES = 200,
    MAX_RESTRAINT = 6,
    MAX_BELIEF_PASSES = 300,
    SPARSE_DEGREE = 16,
    TRIAL_PASSES = 12, /* between two measurements of what a trial lacks */
    MOST_SWINGS = 6,   /* before the steps of belief propagation are taken to be too long */
    /* The default's first reservoirs. They grow once if their noise lowered the bound or many
     * nodes changed, and then hold everything. */
    FIRST_CASES = 128,
    FIRST_CONTROLS = 512,
    GROWTH = 16,
    /* Drift is measured over this many passes. */
    LAG = 4
};

/* Variational EM is too sure, by up to as much again as the entropy that it leaves. Where that is
 * under this share of what the blocks explain, its probabilities are within about 0.02 of true. */
#define NOTABLE_DOUBT 0.15

/* Belief propagation ends when a pass gains less than this, in nats per node. */
#define SETTLED_GAIN 2e-5

/* Neighbours follow a node that moves, so steps this much longer than Newton's halve the passes. At
 * 2 they would never settle, nor in a batch, where neighbours move together. */
#define OVER_RELAXATION 1.5F

/* A trial of some number of blocks ends sooner: at this share of the penalty that it has to repay,
 * or of all that it still lacks. */
#define TRIAL_PRECISION 0.01

/* A pattern that is still growing may come to gain this many times as fast. */
#define RISING_PACE 4

/* A fall in the bound of under a nat is no evidence that one fit is worse than another. */
#define LEAST_LOSS 1.0

static void record(sbm_journal *journal, sbm_update_settings settings, const sbm_finding *finding)
{
    sbm_trace_row *row = sbm_array_add(journal->state->graph->job, &journal->trace, sizeof *row);
    if (row)
        *row = (sbm_trace_row){settings.cases ? settings.cases : SBM_RESERVOIR_ALL,
                               settings.controls ? settings.controls : SBM_RESERVOIR_ALL,
                               finding->changed, finding->score, finding->seconds};
}

static sbm_finding start(sbm_journal *journal, unsigned slot_count)
{
    return sbm_journal_step(journal,
                            (sbm_fit_step){&sbm_do_start_estimator, .slot_count = slot_count});
}

static sbm_finding update(sbm_journal *journal, sbm_update_settings settings)
{
    const sbm_finding finding =
        sbm_journal_step(journal, (sbm_fit_step){&sbm_do_update, .update = settings});
    record(journal, settings, &finding);
    return finding;
}

/* A gain this small, in nats per pass, ends the passes. Where they cost little, it is smaller. */
static double negligible_gain(const sbm_shape *shape)
{
    const double work = (double)shape->edges / 16384;
    return 1e-3 * shape->nodes * SBM_MIN(work * work, 1);
}

static bool update_exactly(sbm_journal *journal, double bound)
{
    const double negligible = negligible_gain(&journal->state->graph->shape);
    sbm_update_settings settings = {0};
    double last_gain = 0;
    for (unsigned pass = 0; pass < MAX_PASSES && sbm_journal_ok(journal); pass++) {
        const sbm_finding finding = update(journal, settings);
        if (finding.undone) {
            if (++settings.restraint > MAX_RESTRAINT)
                return true;
            continue;
        }
        /* A gain that is small but growing is the start of a climb, not its end. */
        const double gain = ldexp(finding.score - bound, (int)settings.restraint);
        bound = finding.score;
        if (finding.changed == 0 ||
            (gain < negligible && gain < SBM_MAX(last_gain, negligible / 4)))
            return true;
        last_gain = gain;
    }
    return false;
}

static bool update_growing(sbm_journal *journal, double bound)
{
    const sbm_shape *shape = &journal->state->graph->shape;
    for (uint32_t size = 1; size <= GROWTH; size *= GROWTH) {
        const uint32_t cases = size * FIRST_CASES;
        const uint32_t controls = size * FIRST_CONTROLS;
        const sbm_update_settings settings = {.cases = cases < shape->max_degree ? cases : 0,
                                              .controls = controls < shape->nodes ? controls : 0};
        if (!settings.cases && !settings.controls)
            break;
        const sbm_finding finding = update(journal, settings);
        bound = finding.score;
        if (!finding.undone && finding.changed < shape->nodes / 256)
            break;
    }
    return update_exactly(journal, bound);
}

static bool is_in_doubt(sbm_journal *journal)
{
    const sbm_finding found =
        sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_weigh_doubt});
    return found.entropy > NOTABLE_DOUBT * SBM_MAX(found.score, 0);
}

static double measure_beliefs(sbm_journal *journal)
{
    return sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_measure_beliefs}).score;
}

typedef struct swings {
    double least, last, slope;
    unsigned count;
} swings;

/* How often the gain has turned since it last fell to a clear new low. A climb turns it twice. */
static unsigned count_swings(swings *self, double gain)
{
    const double slope = gain - self->last;
    self->count += slope * self->slope < 0;
    if (gain < 0.9 * self->least)
        *self = (swings){.least = gain};
    self->last = gain;
    self->slope = slope;
    return self->count;
}

/* A trial has a `penalty`, and a `goal` for the log-likelihood, which may be −∞. */
static sbm_ending propagate(sbm_journal *journal, double penalty, double goal)
{
    const sbm_shape *shape = &journal->state->graph->shape;
    const double settled = SBM_MAX(SETTLED_GAIN * shape->nodes, TRIAL_PRECISION * penalty);
    sbm_ending ending = {0};
    /* A dense graph's passes are dear, and start nearer to their end. */
    const double most =
        MAX_BELIEF_PASSES *
        fmin(fmax(SPARSE_DEGREE / 2.0 * shape->nodes / (double)shape->edges, 0.05), 1);
    float relaxation = journal->state->graph->small ? OVER_RELAXATION : 1;
    double reached = -INFINITY;
    swings gains = {.least = INFINITY};
    while (!ending.converged && ending.belief_passes < most && sbm_journal_ok(journal)) {
        const sbm_finding found =
            sbm_journal_step(journal, (sbm_fit_step){&sbm_do_propagate, .relaxation = relaxation});
        if (count_swings(&gains, found.gain) == MOST_SWINGS)
            relaxation = 1;
        ending.converged = found.gain <= settled;
        if (++ending.belief_passes % TRIAL_PASSES || !isfinite(goal) || ending.converged)
            continue;
        /* Nodes can gain for ever by trading spare blocks, while the likelihood stands still. */
        const double before = reached;
        reached = measure_beliefs(journal);
        const double pace = fmin(found.gain, RISING_PACE * (reached - before) / TRIAL_PASSES);
        if (reached < goal && pace < TRIAL_PRECISION * (goal - reached))
            break;
    }
    return ending;
}

static sbm_ending estimate_by_default(sbm_journal *journal)
{
    const bool converged = update_growing(journal, start(journal, SBM_MAX_SLOTS).score);
    if (journal->state->graph->weighting || !is_in_doubt(journal))
        return (sbm_ending){.converged = converged};
    return propagate(journal, 0, -INFINITY);
}

static double distance(const sbm_finding *a, const sbm_finding *b)
{
    double sum = 0;
    for (unsigned i = 0; i < SBM_SKETCH; i++)
        sum += (a->sketch[i] - b->sketch[i]) * (a->sketch[i] - b->sketch[i]);
    return sqrt(sum);
}

/* Parameters that drift go about LAG times as far in LAG passes as in one; with only sampling noise
 * they go no further. Reservoirs that hold nearly everything have no noise to go by, and stop as
 * exact passes do. */
static bool update_plainly(sbm_journal *journal, sbm_update_settings settings)
{
    const double negligible = negligible_gain(&journal->state->graph->shape);
    sbm_finding past[LAG + 1];
    for (unsigned pass = 0; pass < MAX_PLAIN_PASSES && sbm_journal_ok(journal); pass++) {
        memmove(past + 1, past, LAG * sizeof *past);
        past[0] = update(journal, settings);
        if (pass < LAG)
            continue;
        double noise = 0;
        double unrest = 0;
        for (unsigned i = 0; i < LAG; i++) {
            noise += distance(&past[i], &past[i + 1]) / LAG;
            unrest += fabs(past[i].score - past[i + 1].score) / LAG;
        }
        if (distance(&past[0], &past[LAG]) <= 1.25 * noise || unrest < negligible)
            return true;
    }
    return false;
}

/* The trace of a hard fit has the description length, negated so that it rises too. */
static bool settle_labels(sbm_journal *journal, uint32_t min_blocks)
{
    const sbm_graph *graph = journal->state->graph;
    sbm_finding finding =
        sbm_journal_step(journal, (sbm_fit_step){&sbm_do_fill, .fewest = min_blocks});
    const unsigned affordable = (1 << 18) / (sbm_graph_work(graph) + graph->shape.nodes);
    const sbm_move_settings settings = {
        .tries = SBM_MAX(affordable, 3),
        .min_blocks = finding.blocks == journal->options->max_blocks ? finding.blocks : min_blocks};
    for (unsigned pass = 0; pass < MAX_PASSES && sbm_journal_ok(journal); pass++) {
        const double before = finding.score;
        finding = sbm_journal_step(journal, (sbm_fit_step){&sbm_do_move, .move = settings});
        sbm_finding negated = finding;
        negated.score = -finding.score;
        record(journal, (sbm_update_settings){0}, &negated);
        if (finding.changed == 0 ||
            (!graph->small && before - finding.score < negligible_gain(&graph->shape)))
            return true;
    }
    return false;
}

static uint32_t fixed_size(uint32_t size)
{
    return size == SBM_RESERVOIR_ALL ? 0 : size;
}

/* The plain estimator keeps whatever its draws give, so it is judged by where it ends. */
static sbm_ending estimate_plainly(sbm_journal *journal, sbm_update_settings settings)
{
    const double before = start(journal, journal->options->hard ? 1 : SBM_MAX_SLOTS).score;
    const bool settled = update_plainly(journal, settings);
    const double loss =
        before - sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_recount}).score;
    if (journal->options->hard)
        sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_stop_estimator});
    if (loss > SBM_MAX(negligible_gain(&journal->state->graph->shape), LEAST_LOSS))
        return (sbm_ending){.loss = loss};
    return (sbm_ending){.converged = settled};
}

static sbm_ending estimate(sbm_journal *journal, uint32_t min_blocks)
{
    const sbm_fit_options *options = journal->options;
    const sbm_update_settings plain = {fixed_size(options->cases), fixed_size(options->controls),
                                       .plain = true};
    sbm_ending ending = {0};
    if (plain.cases || plain.controls) {
        ending = estimate_plainly(journal, plain);
    } else if (options->hard) {
        ending.converged = settle_labels(journal, min_blocks);
    } else if (options->cases || options->controls) {
        ending.converged = update_exactly(journal, start(journal, SBM_MAX_SLOTS).score);
    } else {
        ending = estimate_by_default(journal);
    }
    if (options->hard) {
        sbm_journal_step(journal, (sbm_fit_step){&sbm_do_fill, .fewest = min_blocks});
        start(journal, 1);
    }
    return ending;
}

/* Where k is free and below its limit, a block that ends as no node's likeliest is dropped, and the
 * estimate redone. If noise has made the fit worse, that would only lose more blocks. */
sbm_ending sbm_converge(sbm_journal *journal, uint32_t min_blocks)
{
    sbm_journal_begin_phase(journal, SBM_PHASE_ESTIMATE);
    for (;;) {
        const sbm_ending ending = estimate(journal, min_blocks);
        const sbm_finding unused =
            sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_count_unused});
        if (unused.changed == 0 || unused.blocks - unused.changed < min_blocks ||
            unused.blocks == journal->options->max_blocks || ending.loss > 0)
            return ending;
        sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_stop_estimator});
        journal->trace.count = 0;
    }
}

double sbm_soft_score(sbm_journal *journal, double bar)
{
    const sbm_finding first = start(journal, SBM_MAX_SLOTS);
    double likelihood = first.score;
    if (first.blocks > sbm_fewest_blocks(&journal->state->graph->shape)) {
        propagate(journal, first.penalty, first.penalty - bar);
        likelihood = measure_beliefs(journal);
    }
    sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_stop_estimator});
    return first.penalty - likelihood;
}
