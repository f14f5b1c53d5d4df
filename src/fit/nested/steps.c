#include "fit/nested/steps.h"

#include <math.h>

#include "estimate/conditional.h"
#include "fit/nested/adopt.h"
#include "fit/nested/levels.h"
#include "fit/weights/nested.h"
#include "search/nested/census.h"
#include "search/nested/join.h"
#include "search/nested/parting.h"
#include "search/nested/thin.h"
#include "search/nested/top_tier.h"

enum { TOP_ROUNDS = 6 };

static sbm_status price_levels(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    sbm_levels levels = {0};
    SBM_TRY(sbm_labelling_count(&state->labelling));
    SBM_TRY(sbm_find_levels(&state->labelling.totals, step->options, &levels));
    finding->saving = levels.saving - (step->options->hard ? levels.sharing : 0);
    return SBM_OK;
}

static sbm_round_settings settings_of(const sbm_block_state *state, const sbm_fit_step *step)
{
    return (sbm_round_settings){.counting = &state->labelling.counting,
                                .law = &sbm_model_of(state->graph->job, step->nested->model)->rows,
                                .task_bytes = sbm_task_bytes(state->graph),
                                .cell_price = step->nested->cell_price,
                                .rounds = step->nested->rounds,
                                .restraint = step->nested->restraint,
                                .isolated = step->nested->isolated,
                                .nodes_wait = step->nested->nodes_wait,
                                .key = step->key,
                                .progress = step->nested->progress};
}

/* The tiers above several work sets belong to none of them. Those of two modes are also thinned
 * there, which a single work set needs only at the end. */
static sbm_status search_top(sbm_nesting *nesting, sbm_round_settings settings, uint32_t sets)
{
    const bool last = settings.rounds.first + settings.rounds.count == settings.rounds.total;
    if (sets == 1 && !(last && nesting->graph->shape.left_nodes))
        return SBM_OK;
    sbm_nesting next = {0};
    settings.rounds = (sbm_rounds){0, TOP_ROUNDS, TOP_ROUNDS};
    SBM_TRY(sbm_round_top(nesting, &settings, &next));
    sbm_nesting_move(nesting, &next);
    return SBM_OK;
}

/* The trial is dealt under the next step's key, so that one deal serves both. */
static sbm_status deal_trial(sbm_nested_state *nested, uint64_t key)
{
    sbm_nested_drop_deal(nested);
    nested->deal_key = key;
    return sbm_deal_open(sbm_trial_nesting(nested), key, &nested->deal);
}

static sbm_status split_mixed(sbm_nesting *nesting, sbm_round_settings settings)
{
    if (!nesting->graph->weighting || !nesting->graph->shape.left_nodes)
        return SBM_OK;
    sbm_finding found = {0};
    sbm_nesting next = {0};
    SBM_TRY(sbm_weigh_nesting(nesting, &found));
    settings.cell_price = found.cell_price;
    SBM_TRY(sbm_round_split_mixed(nesting, settings, &next));
    sbm_nesting_move(nesting, &next);
    return SBM_OK;
}

static sbm_status nest(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    const sbm_round_settings settings = settings_of(state, step);
    sbm_nesting clusters = {0};
    sbm_deal *deal = NULL;
    uint32_t seeded = 0;
    if (sbm_nesting_from_clusters(state->graph, step->key, &clusters) == SBM_OK &&
        sbm_deal_open(&clusters, step->key, &deal) == SBM_OK) {
        seeded = sbm_deal_sets(deal);
        (void)sbm_round_seed(deal, &settings, sbm_trial_nesting(nested));
    }
    sbm_deal_close(deal);
    sbm_nesting_close(&clusters);
    SBM_TRY(sbm_job_status(state->graph->job));
    SBM_TRY(split_mixed(sbm_trial_nesting(nested), settings));
    if (settings.isolated)
        SBM_TRY(sbm_part_isolated(sbm_trial_nesting(nested)));
    SBM_TRY(sbm_part_nesting(sbm_trial_nesting(nested)));
    SBM_TRY(search_top(sbm_trial_nesting(nested), settings, seeded));
    SBM_TRY(deal_trial(nested, step->nested->deal));
    finding->sets = sbm_deal_sets(nested->deal);
    sbm_nested_end_trial(nested, true);
    return SBM_OK;
}

static sbm_status adopt_hierarchy(sbm_block_state *state, const sbm_fit_step *step,
                                  sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    SBM_TRY(sbm_adopt_hierarchy(state, step));
    if (step->nested->isolated)
        SBM_TRY(sbm_part_isolated(sbm_trial_nesting(nested)));
    SBM_TRY(deal_trial(nested, step->nested->deal));
    finding->sets = sbm_deal_sets(nested->deal);
    sbm_nested_end_trial(nested, true);
    return SBM_OK;
}

/* Poisson degrees would not reach so far above their mean. */
static bool has_hubs(const sbm_shape *shape)
{
    const double mean = 2 * (double)shape->edges / shape->nodes;
    return (double)shape->max_degree > mean + 6 * sqrt(mean + 1);
}

static void describe(const sbm_shape *shape, const sbm_census *census, sbm_model_kind model,
                     sbm_finding *finding)
{
    const double corrected =
        census->length[SBM_MODEL_DEGREE_CORRECTED] - (has_hubs(shape) ? census->credit : 0);
    finding->score = census->length[model] + finding->weights;
    finding->credit = census->credit;
    finding->focus = census->length[SBM_MODEL_BERNOULLI] < corrected ? SBM_MODEL_BERNOULLI
                                                                     : SBM_MODEL_DEGREE_CORRECTED;
}

static sbm_status judge_trial(sbm_nested_state *nested, const sbm_nested_settings *settings,
                              sbm_finding *finding)
{
    sbm_nested_drop_deal(nested);
    if (sbm_trial_nesting(nested)->graph->weighting)
        SBM_TRY(sbm_weigh_nesting(sbm_trial_nesting(nested), finding));
    SBM_TRY(deal_trial(nested, settings->deal + 1));
    sbm_census census;
    SBM_TRY(sbm_census_take(nested->deal, false, &census));
    describe(&sbm_trial_nesting(nested)->graph->shape, &census, settings->model, finding);
    sbm_census_close(&census);
    if (finding->score >= settings->bar)
        sbm_nested_drop_deal(nested);
    sbm_nested_end_trial(nested, finding->score < settings->bar);
    return SBM_OK;
}

static sbm_status nested_rounds(sbm_block_state *state, const sbm_fit_step *step,
                                sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    const sbm_round_settings settings = settings_of(state, step);
    SBM_TRY(sbm_nested_deal(nested, step->nested->deal));
    const uint32_t sets = sbm_deal_sets(nested->deal);
    SBM_TRY(sbm_round_improve(nested->deal, &settings, sbm_trial_nesting(nested)));
    sbm_nested_drop_deal(nested);
    SBM_TRY(search_top(sbm_trial_nesting(nested), settings, sets));
    return judge_trial(nested, step->nested, finding);
}

static sbm_status join_large(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    uint32_t label = step->nested->label;
    SBM_TRY(sbm_join_large_blocks(sbm_current_nesting(nested), &state->labelling.labels,
                                  step->nested->isolated > 0, &label, sbm_trial_nesting(nested)));
    if (label == step->nested->label)
        return SBM_OK;
    finding->label = label;
    return judge_trial(nested, step->nested, finding);
}

static sbm_status thin_levels(sbm_block_state *state, const sbm_fit_step *step,
                              sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    const unsigned tier =
        sbm_find_thin_tier(&sbm_current_nesting(nested)->tree, step->nested->label);
    finding->label = tier;
    if (!tier)
        return SBM_OK;
    SBM_TRY(sbm_drop_tier(sbm_current_nesting(nested), tier, sbm_trial_nesting(nested)));
    return judge_trial(nested, step->nested, finding);
}

static sbm_status prune_levels(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    sbm_nesting_top top;
    sbm_pruning pruning = {0};
    if (sbm_nesting_top_open(sbm_current_nesting(nested), &top) == SBM_OK &&
        sbm_prune_top(&state->labelling.counting, step->nested->bar, step->nested->hard, &top.top,
                      &pruning) == SBM_OK &&
        pruning.pruned && sbm_nesting_top_graft(&top, sbm_trial_nesting(nested)) == SBM_OK) {
        sbm_nested_drop_deal(nested);
        sbm_nested_end_trial(nested, true);
    }
    sbm_nesting_top_close(&top);
    finding->saving = -pruning.cost;
    return sbm_job_status(state->graph->job);
}

static sbm_status estimate_shares(sbm_block_state *state, const sbm_fit_step *step,
                                  sbm_finding *finding)
{
    sbm_nested_state *nested = &state->nested;
    const sbm_round_settings settings = settings_of(state, step);
    SBM_TRY(sbm_nested_deal(nested, step->nested->deal));
    SBM_TRY(sbm_nested_open_shares(state->graph, nested));
    SBM_TRY(sbm_estimate_shares(nested->deal, &settings, sbm_trial_nesting(nested), &nested->shares,
                                &finding->changed));
    sbm_nested_drop_deal(nested);
    sbm_nested_end_trial(nested, true);
    return SBM_OK;
}

static sbm_status drop_nesting(sbm_block_state *state, const sbm_fit_step *step,
                               sbm_finding *finding)
{
    (void)step, (void)finding;
    sbm_nested_state_close(&state->nested);
    return SBM_OK;
}

/* The work sets need the flat tables' memory. The passes within a step show no progress of their
 * own, and how many there are depends on the cap, so each round counts as one. */
static sbm_status take(sbm_block_state *state, const sbm_fit_step *step, sbm_finding *finding,
                       unsigned rounds,
                       sbm_status (*work)(sbm_block_state *, const sbm_fit_step *, sbm_finding *))
{
    sbm_graph *graph = state->graph;
    sbm_nested_state *nested = &state->nested;
    const uint32_t passes = graph->passes;
    const char *stage = graph->stage;
    state->labelling.counted = false;
    sbm_partition_release(&state->labelling.totals);
    graph->stage = NULL;
    const sbm_status status = work(state, step, finding);
    graph->stage = stage;
    graph->passes = passes + rounds;
    if (status != SBM_OK) {
        sbm_nested_drop_deal(nested);
        sbm_column_close(&nested->shares);
        sbm_nested_end_trial(nested, false);
    }
    finding->blocks = sbm_current_nesting(nested)->tree.count[1];
    return status;
}

static uint64_t hash_nested(const sbm_fit_step *step)
{
    const sbm_nested_settings *of = step->nested;
    return SBM_HASH_SETTINGS(of->model, of->rounds.first, of->rounds.count, of->rounds.total,
                             of->restraint, of->label, of->isolated, of->hard, of->nodes_wait,
                             of->bar, of->cell_price, (double)(of->deal >> 11));
}

#define NESTED_ACTION(name, work, rounds)                                                          \
    static sbm_status take_##work(sbm_block_state *state, const sbm_fit_step *step,                \
                                  sbm_finding *finding)                                            \
    {                                                                                              \
        return take(state, step, finding, rounds, work);                                           \
    }                                                                                              \
    const sbm_action sbm_do_##work = {name, take_##work, hash_nested}

const sbm_action sbm_do_price_levels = {"price the levels", price_levels, NULL};
NESTED_ACTION("nest", nest, 1);
NESTED_ACTION("adopt the hierarchy", adopt_hierarchy, 1);
NESTED_ACTION("nested rounds", nested_rounds, step->nested->rounds.count);
NESTED_ACTION("join large blocks", join_large, 0);
NESTED_ACTION("thin the levels", thin_levels, 0);
NESTED_ACTION("prune the levels", prune_levels, 1);
NESTED_ACTION("estimate the shares", estimate_shares, 1);
NESTED_ACTION("drop the nesting", drop_nesting, 0);
