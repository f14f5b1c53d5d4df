#include "fit/fit.h"

#include "fit/checkpoint.h"
#include "fit/converge.h"
#include "fit/covariates/search.h"
#include "fit/flat/adopt.h"
#include "fit/flat/memory.h"
#include "fit/flat/model_choice.h"
#include "fit/nested/levels.h"
#include "fit/nested/search.h"
#include "fit/result.h"
#include "fit/stages.h"
#include "fit/weights/choice.h"
#include "pass/exchange.h"

sbm_fit_options sbm_fit_defaults(void)
{
    return (sbm_fit_options){.effort = 1, .seed = 1, .checkpoint_seconds = 120};
}

static sbm_status check_reservoir(sbm_job *job, const char *name, uint32_t size)
{
    if (size <= SBM_MAX_RESERVOIR || size == SBM_RESERVOIR_ALL)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_USAGE, "%s must be from 1 to %d, or all, not %u", name,
                    SBM_MAX_RESERVOIR, size);
}

static sbm_status check_options(sbm_job *job, const sbm_fit_options *options)
{
    if (options->min_blocks > options->max_blocks || options->max_blocks > SBM_MAX_BLOCKS)
        return sbm_fail(job, SBM_ERROR_USAGE, "-k must be a rising range from 1 to %d, not %u:%u",
                        SBM_MAX_BLOCKS, options->min_blocks, options->max_blocks);
    if (options->model != SBM_MODEL_AUTO && !sbm_model_of(job, options->model))
        return sbm_fail(job, SBM_ERROR_USAGE, "there is no model number %d", options->model);
    if (options->effort < 1 || options->effort > SBM_MAX_EFFORT)
        return sbm_fail(job, SBM_ERROR_USAGE, "--effort must be from 1 to %d, not %u",
                        SBM_MAX_EFFORT, options->effort);
    SBM_TRY(check_reservoir(job, "--cases", options->cases));
    return check_reservoir(job, "--controls", options->controls);
}

/* A start that is no earlier fit's, or whose graph is the same, is taken as it is. */
static bool skips_search(const sbm_fit_request *request)
{
    return request->start && !(request->earlier && request->earlier->changed);
}

sbm_status sbm_fit_settle_options(sbm_job *job, const sbm_fit_request *request,
                                  sbm_fit_options *options)
{
    const uint32_t nodes = sbm_store_shape(request->store)->nodes;
    const uint32_t fewest = sbm_fewest_blocks(sbm_store_shape(request->store));
    *options = *request->options;
    SBM_TRY(check_options(job, options));
    SBM_TRY(sbm_check_weight_options(job, sbm_store_shape(request->store), options));
    if (options->min_blocks > nodes)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "cannot make %u blocks of %u nodes; use -k %u or fewer",
                        options->min_blocks, nodes, nodes);
    if (skips_search(request) && options->max_blocks &&
        (request->start_blocks < options->min_blocks ||
         request->start_blocks > SBM_MAX(options->max_blocks, fewest)))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "the table for --init has %u blocks, which is not what -k asks for; leave "
                        "out -k, or change it",
                        request->start_blocks);
    if (skips_search(request))
        options->min_blocks = options->max_blocks = request->start_blocks;
    if (!options->max_blocks)
        options->max_blocks = options->nested
                                  ? SBM_FIRST_STAGE_BLOCKS
                                  : SBM_MAX(SBM_DEFAULT_MAX_BLOCKS, request->start_blocks);

    options->min_blocks = SBM_MAX(options->min_blocks, fewest);
    options->max_blocks = SBM_MIN(SBM_MAX(options->max_blocks, fewest), nodes);
    return SBM_OK;
}

static sbm_status check_memory(sbm_job *job, const sbm_fit_request *request,
                               const sbm_fit_options *options)
{
    const sbm_shape shape = sbm_fitted_shape(request->store, options);
    const sbm_flat_needs needs =
        sbm_flat_needs_of(job, &shape, options->ranks, !skips_search(request));
    job->enough = sbm_flat_least_cap(&needs, options->max_blocks);
    return sbm_flat_require_memory(job, &needs, options->min_blocks, options->max_blocks);
}

static sbm_status open_state(sbm_job *job, const sbm_fit_request *request, sbm_fit_state *state)
{
    const sbm_fit_options *options = &state->options;
    sbm_journal *journal = &state->journal;
    SBM_TRY(sbm_fit_settle_options(job, request, &state->options));
    SBM_TRY(check_memory(job, request, options));
    SBM_TRY(sbm_graph_open(job, request->store, options->ranks, &state->graph));
    state->graph.stops_in_passes = !request->checkpoint && !state->graph.among_ranks;
    *journal = (sbm_journal){.state = &state->block_state,
                             .options = options,
                             .request = request,
                             .checkpoint = request->checkpoint,
                             .saved_at = sbm_seconds(),
                             .stage_began = sbm_seconds()};
    job->outline = (sbm_outline){0};
    sbm_graph_begin_stage(&state->graph, "read", 1);
    if (sbm_fits_weights(&state->graph.shape, options))
        SBM_TRY(sbm_start_weighting(&state->graph, options->weight_law, &state->weighting));
    SBM_TRY(sbm_block_state_open(&state->graph, sbm_first_model(options), 1 - options->holdout,
                                 &state->block_state));
    if (skips_search(request))
        SBM_TRY(sbm_adopt_labels(&state->block_state.labelling, request, &journal->start_hash));
    if (request->earlier)
        journal->start_hash = request->earlier->hash;
    state->block_state.covariates = request->covariates;
    if (request->covariates)
        journal->start_hash = sbm_hash(journal->start_hash, request->covariates->hash);
    if (!sbm_ranks_agree(options->ranks, sbm_journal_settings_hash(journal)))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "the ranks do not all have the same options and tables");
    return options->resume && journal->checkpoint ? sbm_checkpoint_load(journal) : SBM_OK;
}

/* For progress: the deal, the census and the figures. */
enum { NESTED_SCORING_PASSES = 3 };

/* Takes the search's nesting, and counts its links and its exact figures. */
static sbm_status count_nested(sbm_fit_state *state, sbm_model_kind model)
{
    sbm_nested_fit *nested = &state->nested;
    sbm_nested_state *search = &state->block_state.nested;
    nested->model = model;
    sbm_nested_drop_deal(search);
    sbm_nesting_move(&nested->nesting, sbm_current_nesting(search));
    if (search->shares.graph)
        sbm_column_move(&nested->shares, &search->shares);
    const uint32_t passes = state->graph.passes;
    sbm_deal *deal = NULL;
    if (sbm_deal_open(&nested->nesting, state->options.seed, &deal) == SBM_OK &&
        sbm_census_take(deal, true, &nested->census) == SBM_OK) {
        state->graph.passes = passes + NESTED_SCORING_PASSES - 1;
        (void)sbm_soft_figures_count(deal, nested->shares.graph ? &nested->shares : NULL, model,
                                     state->block_state.visible, &nested->figures);
    }
    sbm_deal_close(deal);
    state->graph.passes = passes + 1;
    for (size_t row = 0; row < state->journal.trace.count; row++)
        ((sbm_trace_row *)state->journal.trace.items)[row].objective = nested->figures.lower_bound;
    return sbm_job_status(state->job);
}

static sbm_status fit_covariates(sbm_fit_state *state, bool has_start)
{
    state->result.ending = sbm_search_with_covariates(&state->journal, has_start);
    sbm_journal_stage(&state->journal, SBM_STAGE_SCORE, 1);
    SBM_TRY(sbm_journal_finish(&state->journal));
    return sbm_fit_conclude_covariates(state);
}

static sbm_status fit(sbm_job *job, const sbm_fit_request *request, sbm_fit_state *state)
{
    const sbm_fit_options *options = &state->options;
    sbm_journal *journal = &state->journal;
    SBM_TRY(open_state(job, request, state));
    if (request->covariates)
        return fit_covariates(state, skips_search(request));
    sbm_model_kind nested = SBM_MODEL_AUTO; /* the hierarchy's, if the work sets leave one */
    if (skips_search(request))
        (void)sbm_choose_weight_law(journal);
    if (skips_search(request))
        sbm_choose_model(journal);
    else if (request->earlier && request->earlier->nested && !request->earlier->distant)
        nested = sbm_continue_nested(journal);
    else if (options->nested)
        nested = sbm_search_nested(journal, sbm_search(journal));
    else
        sbm_search(journal);
    state->result.ending.converged = true;
    if (nested == SBM_MODEL_AUTO) {
        sbm_journal_stage(journal, SBM_STAGE_ESTIMATE, 6);
        state->result.ending = sbm_converge(journal, options->min_blocks);
    }
    sbm_journal_stage(journal, SBM_STAGE_SCORE,
                      nested == SBM_MODEL_AUTO ? 1 : NESTED_SCORING_PASSES);
    SBM_TRY(sbm_journal_finish(journal));
    if (nested == SBM_MODEL_AUTO)
        return sbm_fit_conclude(state);
    SBM_TRY(count_nested(state, nested));
    return sbm_fit_conclude_nested(state);
}

sbm_status sbm_fit_run(sbm_job *job, const sbm_fit_request *request, sbm_fit_result **result)
{
    *result = NULL;
    sbm_fit_state *state = sbm_alloc(job, 1, sizeof *state, "the fit");
    if (!state)
        return SBM_ERROR_MEMORY;
    state->job = job;
    state->result.state = state;
    const sbm_shape *whole = request->whole ? request->whole : sbm_store_shape(request->store);
    state->result.origin =
        (sbm_saved_origin){whole->identity, whole->edges, request->options->nested};
    const sbm_status status = fit(job, request, state);
    if (status == SBM_OK)
        *result = &state->result;
    else
        sbm_fit_free(&state->result);
    return status;
}

void sbm_fit_free(sbm_fit_result *result)
{
    if (!result)
        return;
    sbm_fit_state *state = result->state;
    sbm_fit_release_result(state);
    if (state->block_state.graph)
        sbm_journal_close(&state->journal);
    sbm_block_state_close(&state->block_state);
    sbm_graph_close(&state->graph);
    sbm_weighting_close(&state->weighting);
    sbm_free(state->job, state);
}
