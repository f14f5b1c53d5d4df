#include "fit/covariates/search.h"

#include "fit/covariates/steps.h"
#include "fit/flat/model_choice.h"
#include "fit/flat/search.h"
#include "fit/stages.h"

enum {
    FEWEST_CONTROLS = 128,
    /* The default never draws more than the larger of these, so a pass is linear in the graph. */
    AFFORDABLE_CONTROLS = 2048,
    CONTROLS_PER_EDGE_END = 32,
    TOO_FEW = 16, /* times fewer than wanted is worth telling */
    FIRST_PASSES = 30,
    SLOPE_PASSES = 6, /* enough to show that a term is collinear */
    MOST_ROUNDS = 8,
    MOVING_PASSES = 3,
    SETTLING_PASSES = 20,
    AVERAGED_PASSES = 10,
    MOST_EXACT_PASSES = 1000,
    IDLE_PASSES = 24,
    MOST_TURN = 4,
    /* The first search may take this many blocks for each one that -k allows, or else this many. */
    BLOCKS_PER_BLOCK = 4,
    ROOMY_BLOCKS = 128,
    /* If the covariates stood for all but one in this many of its blocks, they may have hidden
       others. */
    MASKING = 3,
    UNMASKING_PASSES = 24
};

/* The effects are near enough for the search once a step is this small, in log odds. */
#define ROUGH_STEP 0.1
/* What controls may add to the variance of a degree while nodes move, as a share of its own. */
#define ALLOWED_NOISE 0.25
/* Memberships have settled when a pass gains this many nats per node, or this share of the least so
 * far. */
#define SETTLED_PER_NODE 1e-3
#define SETTLED_SHARE 0.8
/* Exact passes that get no further have converged if each would gain less, in nats. */
#define HARMLESS_GAIN 0.01
/* The dispersion that the controls' noise and the blocks' own selection may add. */
#define DISPERSION_ALLOWANCE 1.15

typedef struct fitter {
    sbm_journal *journal;
    const sbm_fit_options *options;
    const sbm_shape *shape;
    uint32_t blocks;
    bool degree_corrected;
    double saturation, noise; /* as the last pass found these three */
    sbm_stray strays;
    sbm_finding found;
} fitter;

/* One pass's controls add about n s / M of the variance that the graph's own chance gives a node's
 * degree, where s is the mean probability of an edge's pair. The default makes that 1. */
static uint32_t choose_controls(const fitter *self)
{
    const double nodes = self->shape->nodes;
    if (self->options->controls)
        return self->options->controls >= nodes ? SBM_RESERVOIR_ALL : self->options->controls;
    const double most = SBM_MAX(AFFORDABLE_CONTROLS,
                                CONTROLS_PER_EDGE_END * 2.0 * (double)self->shape->edges / nodes);
    const double wanted = SBM_MIN(SBM_MAX(nodes * self->saturation, FEWEST_CONTROLS),
                                  SBM_MIN(most, SBM_MAX_RESERVOIR));
    return 2 * wanted >= nodes ? SBM_RESERVOIR_ALL : (uint32_t)sbm_round_up((uint64_t)wanted, 32);
}

/* Only the passes that β is averaged over need so many. The θ and the memberships feel just the
 * noise that the strata leave, which is far less where the terms are weak. */
static uint32_t choose_fewer_controls(const fitter *self)
{
    const uint32_t most = choose_controls(self);
    const double wanted = SBM_MAX(self->noise / ALLOWED_NOISE, FEWEST_CONTROLS);
    if (self->options->controls || most == SBM_RESERVOIR_ALL || wanted >= most)
        return most;
    return (uint32_t)sbm_round_up((uint64_t)wanted, 32);
}

static void take(fitter *self, sbm_fit_step step)
{
    self->found = sbm_journal_step(self->journal, step);
    self->blocks = self->found.blocks;
}

static void pass(fitter *self, sbm_effect_settings settings)
{
    settings.controls = settings.controls ? settings.controls : choose_fewer_controls(self);
    settings.with_bound = !settings.searching && !settings.hold_slopes;
    settings.keep_blocks =
        settings.moves == SBM_MOVE_HARD &&
        (self->options->min_blocks > sbm_fewest_blocks(self->shape) || !settings.searching);
    take(self, (sbm_fit_step){&sbm_do_update_effects, .effects = settings});
    self->saturation = self->found.sketch[SBM_FOUND_SATURATION];
    self->noise = self->found.sketch[SBM_FOUND_NOISE];
    self->strays = (sbm_stray)self->found.sketch[SBM_FOUND_STRAYS];
    sbm_trace_row *row = settings.searching ? NULL
                                            : sbm_array_add(self->journal->state->graph->job,
                                                            &self->journal->trace, sizeof *row);
    if (row)
        *row = (sbm_trace_row){SBM_RESERVOIR_ALL, settings.controls, self->found.changed,
                               settings.with_bound ? self->found.score : NAN, self->found.seconds};
}

static void search_pass(fitter *self, sbm_effect_moves moves, bool hold_effects)
{
    pass(self, (sbm_effect_settings){
                   .moves = moves, .turn = 1, .searching = true, .hold_effects = hold_effects});
}

/* A block that only repeats a covariate takes the place of a real one, so this has room for both.
 */
static void search_plainly(fitter *self)
{
    sbm_journal *journal = self->journal;
    sbm_fit_options roomy = *self->options;
    if (roomy.max_blocks > sbm_fewest_blocks(self->shape)) {
        const uint32_t room = SBM_MAX(BLOCKS_PER_BLOCK * roomy.max_blocks, ROOMY_BLOCKS);
        roomy.max_blocks = SBM_MAX(
            roomy.max_blocks, SBM_MIN(SBM_MIN(room, SBM_DEFAULT_MAX_BLOCKS), self->shape->nodes));
    }
    journal->given = self->options;
    journal->options = &roomy;
    sbm_search(journal);
    sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_count});
    sbm_journal_step(journal, (sbm_fit_step){.action = &sbm_do_keep});
    journal->options = self->options;
}

static void fit_roughly(fitter *self, unsigned held_passes)
{
    while (held_passes--)
        search_pass(self, SBM_STAY, true);
    for (unsigned passes = 0; passes < FIRST_PASSES && sbm_journal_ok(self->journal); passes++) {
        search_pass(self, SBM_STAY, false);
        if (self->found.sketch[SBM_FOUND_STEP] < ROUGH_STEP)
            break;
    }
}

static void restart(fitter *self, bool degree_corrected)
{
    self->degree_corrected = degree_corrected;
    take(self, (sbm_fit_step){&sbm_do_restart_effects, .model = degree_corrected
                                                                    ? SBM_MODEL_DEGREE_CORRECTED
                                                                    : SBM_MODEL_BERNOULLI});
    fit_roughly(self, SLOPE_PASSES);
}

/* A skewed term has dragged the θ with it, so all starts again. True if there was one.
 */
static bool shed_skewed(fitter *self)
{
    bool any = false;
    for (; self->strays == SBM_SKEWED_STRAY && sbm_journal_ok(self->journal); any = true)
        restart(self, self->degree_corrected);
    return any;
}

/* True if that left notably fewer blocks. */
static bool merge(fitter *self, uint32_t most)
{
    const uint32_t before = self->blocks;
    take(self,
         (sbm_fit_step){&sbm_do_merge_exposed, .fewest = self->options->min_blocks, .most = most});
    return self->blocks < before - before / 32 / self->options->effort;
}

static void move(fitter *self, bool hold_effects)
{
    const uint64_t few = self->shape->nodes / 32 / self->options->effort;
    for (unsigned passes = 0; passes < MOVING_PASSES * self->options->effort; passes++) {
        search_pass(self, SBM_MOVE_HARD, hold_effects);
        if (self->found.changed <= few && self->found.sketch[SBM_FOUND_STEP] < ROUGH_STEP)
            break;
    }
}

static void refine(fitter *self, uint32_t most)
{
    merge(self, SBM_MAX_BLOCKS);
    for (unsigned round = 0; self->blocks > 1 && round < MOST_ROUNDS * self->options->effort &&
                             sbm_journal_ok(self->journal);
         round++) {
        move(self, false);
        if (!merge(self, SBM_MAX(most, self->blocks / 2)) && self->blocks <= most)
            return;
    }
    merge(self, most);
}

/* The first search stops where cutting each of its blocks does not pay. A pattern that runs across
 * all of them may pay well, once they are merged. True if it gave more blocks. */
static bool unmask(fitter *self, uint32_t most)
{
    const uint32_t before = self->blocks;
    const sbm_searcher searcher = {.journal = self->journal};
    sbm_search_embed(&searcher, SBM_EMBED_ACROSS, UNMASKING_PASSES * self->options->effort);
    const sbm_split_settings cuts = {.ways = before <= 4 ? SBM_MAX_WAYS : 4,
                                     .max_blocks = SBM_MAX_BLOCKS};
    take(self, (sbm_fit_step){&sbm_do_cut_across, .split = cuts});
    search_pass(self, SBM_STAY, true);
    move(self, true);
    refine(self, most);
    return self->blocks > before;
}

static void find_blocks(fitter *self, bool has_start)
{
    const uint32_t fewest = self->blocks, most = self->options->max_blocks;
    if (most == fewest)
        return;
    take(self, (sbm_fit_step){.action = &sbm_do_adopt_labels});
    const uint32_t plain = self->blocks;
    if (plain > fewest) {
        /* Blocks that repeat a covariate leave its effect unknown, so the first merges keep the
         * effects that were found without them. */
        search_pass(self, SBM_STAY, true);
        search_pass(self, SBM_STAY, true);
        refine(self, most);
    }
    /* Those blocks may have stood for the degrees too. */
    if (self->options->model == SBM_MODEL_AUTO && !self->degree_corrected && self->blocks < plain) {
        restart(self, true);
        refine(self, most);
    }
    if (has_start ||
        self->blocks > SBM_MAX(plain / MASKING, SBM_MAX(fewest, self->options->min_blocks)))
        return;
    take(self, (sbm_fit_step){.action = &sbm_do_label_classes});
    if (self->found.changed)
        unmask(self, most);
    for (bool more = true;
         more && self->blocks * plain <= SBM_MOST_STAND_INS && sbm_journal_ok(self->journal);) {
        take(self, (sbm_fit_step){.action = &sbm_do_cross_labels});
        more = unmask(self, most);
    }
}

/* In nats per pass. Where passes cost little, it is smaller. */
static double negligible(const fitter *self)
{
    const double edges = (double)self->shape->edges;
    return SBM_MIN(1e-6 + 1e-10 * edges * edges, 1e-5 * edges);
}

static bool converge_exactly(fitter *self, sbm_effect_moves moves)
{
    /* Some nodes sit each pass out, so one quiet pass is not enough. */
    const unsigned needed = moves == SBM_STAY ? 1 : self->shape->nodes < 1000 ? 8 : 2;
    uint32_t turn = 1;
    double least = INFINITY;
    for (unsigned passes = 0, quiet = 0, idle = 0;
         passes < MOST_EXACT_PASSES && sbm_journal_ok(self->journal); passes++) {
        pass(self, (sbm_effect_settings){SBM_RESERVOIR_ALL, moves, .turn = turn});
        const float *found = self->found.sketch;
        const double left = found[SBM_FOUND_MOVED] + found[SBM_FOUND_UNSETTLED] * turn * turn;
        quiet = left < negligible(self) ? quiet + 1 : 0;
        if (quiet == needed)
            return true;
        /* Steps that swing to and fro are halved. */
        idle = left < 0.99 * least || quiet ? 0 : idle + 1;
        least = idle ? least : left;
        if (idle == IDLE_PASSES && turn == MOST_TURN)
            return least < HARMLESS_GAIN;
        if (idle == IDLE_PASSES) {
            turn *= 2;
            idle = 0;
            least = INFINITY;
        }
    }
    return least < HARMLESS_GAIN;
}

/* Fresh controls keep the memberships astir, so they have settled when they change hardly at all,
 * or little less than before. The parameters are then averaged. */
static bool converge_by_sampling(fitter *self, sbm_effect_moves moves, uint32_t controls)
{
    const unsigned effort = self->options->effort;
    double least = INFINITY;
    unsigned idle = 0;
    for (unsigned passes = 1;
         idle < effort && passes <= SETTLING_PASSES * effort && sbm_journal_ok(self->journal);
         passes++) {
        pass(self, (sbm_effect_settings){.moves = moves, .turn = SBM_MIN(passes, 2)});
        const double moved = self->found.sketch[SBM_FOUND_MOVED];
        idle += passes >= 3 &&
                (moved <= SETTLED_PER_NODE * self->shape->nodes || moved > SETTLED_SHARE * least);
        least = SBM_MIN(least, moved);
    }
    for (unsigned turn = 1, restarts = 0;
         turn <= AVERAGED_PASSES * effort && sbm_journal_ok(self->journal); turn++) {
        pass(self, (sbm_effect_settings){controls, SBM_STAY, .turn = turn, .hold_slopes = true});
        /* The first θ still shares its errors with the slopes, and an effect that is still on its
         * way would drag the mean. */
        if (turn == 1 && (!restarts || self->found.sketch[SBM_FOUND_STEP] > 3 * ROUGH_STEP) &&
            restarts++ < FIRST_PASSES)
            turn = 0;
    }
    return idle == effort;
}

static bool converge(fitter *self)
{
    const sbm_effect_moves moves = self->blocks == sbm_fewest_blocks(self->shape) ? SBM_STAY
                                   : self->options->hard                          ? SBM_MOVE_HARD
                                                                                  : SBM_MOVE_SOFT;
    const uint32_t controls = choose_controls(self);
    self->journal->trace.count = 0;
    const double wanted = self->shape->nodes * self->saturation;
    if (!self->options->controls && wanted > TOO_FEW * (double)controls)
        sbm_note(
            self->journal->state->graph->job,
            "Most edges lie among so few of the pairs that %u controls seldom meet one, so each "
            "node's θ and block are rough. --controls %.0f would do better.",
            controls, SBM_MIN(wanted / 2, SBM_MAX_RESERVOIR));
    bool converged = false;
    if (controls == SBM_RESERVOIR_ALL) {
        converged = converge_exactly(self, moves);
        converged &= moves == SBM_STAY || converge_exactly(self, SBM_STAY);
    } else {
        converged = converge_by_sampling(self, moves, controls);
    }
    pass(self, (sbm_effect_settings){controls, SBM_STAY, .turn = 0});
    /* The averaged passes sum no bound of their own, and get that of their mean. */
    sbm_trace_row *rows = self->journal->trace.items;
    for (size_t row = 0; row < self->journal->trace.count; row++)
        if (isnan(rows[row].objective))
            rows[row].objective = self->found.score;
    return converged;
}

static bool estimate(fitter *self)
{
    bool converged = converge(self);
    while (shed_skewed(self))
        converged = converge(self);
    return converged;
}

/* Covariates make degrees differ too, so the first search's choice of degree correction is tried
 * again. With ln θ normal in each block, a dispersion ρ gains (ρ − 1 − ln ρ) / 2 nats per θ. That
 * is rough in a dense graph, so the bounds have the last word: by chance, each θ gains half a nat.
 */
static void weigh_pulls(fitter *self, sbm_ending *ending)
{
    const double pulls = (1.0 + self->shape->directed) * self->shape->nodes,
                 bound = self->found.score;
    take(self, (sbm_fit_step){.action = &sbm_do_weigh_pulls});
    const double ratio =
        SBM_MAX(self->found.score * (1 - self->saturation) / DISPERSION_ALLOWANCE, 1);
    if (pulls * (ratio - 1 - log(ratio)) > log(pulls))
        return;
    restart(self, false);
    ending->converged = estimate(self);
    if (bound - self->found.score <= pulls)
        return;
    restart(self, true);
    ending->converged = estimate(self);
}

sbm_ending sbm_search_with_covariates(sbm_journal *journal, bool has_start)
{
    fitter self = {
        .journal = journal, .options = journal->options, .shape = &journal->state->graph->shape};
    if (has_start)
        sbm_choose_model(journal);
    else
        search_plainly(&self);
    sbm_journal_stage(journal, "effects", 20);
    take(&self, (sbm_fit_step){.action = &sbm_do_begin_effects});
    self.degree_corrected = self.found.changed;
    fit_roughly(&self, 1);
    shed_skewed(&self);
    find_blocks(&self, has_start);
    /* A term that ran off with other blocks, or has lost its meaning with these, is judged afresh.
     */
    if (self.strays)
        restart(&self, self.degree_corrected);
    sbm_journal_stage(journal, SBM_STAGE_ESTIMATE, 2 * AVERAGED_PASSES);
    sbm_ending ending = {.converged = estimate(&self)};
    if (self.options->model == SBM_MODEL_AUTO && self.degree_corrected)
        weigh_pulls(&self, &ending);
    /* What the first search weighed was another model. */
    journal->candidates.count = 0;
    memset(journal->rulings, 0, sizeof journal->rulings);
    return ending;
}
