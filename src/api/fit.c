/* The public call: from a store's path to a fit's directory. */
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/attributes/terms.h"
#include "analysis/describe/saved.h"
#include "analysis/start.h"
#include "analysis/succession/earlier_fit.h"
#include "api/needs.h"
#include "api/pack.h"
#include "api/runs.h"
#include "base/budget.h"
#include "base/random.h"
#include "base/staging.h"
#include "fit/law/fitted_law.h"
#include "fit/saved/format.h"
#include "model/weights/law.h"
#include "output/writers.h"
#include "pass/exchange.h"

#define CHECKPOINT_SUFFIX ".checkpoint"

struct sbm_fit {
    sbm_job job;
    sbm_fit_options options;
    sbm_finished_fit finished;
    sbm_needs needs;
    sbm_fit_summary summary;
    sbm_block_summary *blocks; /* for the summary */
    sbm_staging *staging;      /* NULL unless this process writes the outputs */
    sbm_start *start;
    sbm_table_terms *terms;
    sbm_earlier_fit *earlier;
    sbm_stability stability;
    sbm_holdout *holdout;
    char checkpoint[PATH_MAX + sizeof CHECKPOINT_SUFFIX];
    char parent[PATH_MAX + sizeof CHECKPOINT_SUFFIX]; /* the directory that holds the output */
};

const sbm_output_kind SBM_FIT_OUTPUT = {
    .noun = "fit",
    .files = (const char *const[]){SBM_FIT_JSON_NAME, SBM_MEMBERSHIPS_NAME, SBM_POSTERIOR_NAME,
                                   SBM_HIERARCHY_NAME, SBM_REPORT_NAME, SBM_SAVED_FIT_NAME,
                                   SBM_SAVED_LINKS_NAME, SBM_DESCRIPTIONS_NAME, NULL},
    .signature = "\"" SBM_FIT_FORMAT "\"",
};

/* A fit whose output has no name has no checkpoint either. */
static bool has_checkpoint(const sbm_fit *fit)
{
    return fit->finished.output_path && !sbm_in_folder(&fit->job, fit->finished.output_path);
}

static bool needs_one_level(const sbm_fit_options *options)
{
    return options->max_blocks || options->cases || options->controls ||
           (options->init && !sbm_is_fit(options->init)) || options->enumerate ||
           options->covariates;
}

static sbm_status check_covariates(sbm_fit *fit, sbm_terms *terms)
{
    sbm_fit_options *options = &fit->options;
    const char *wrong = NULL;
    if (!options->attributes)
        wrong = "needs the table of --attributes, whose columns it names";
    else if (options->enumerate)
        wrong = "cannot be used with --enumerate, which sums a model without them";
    else if (options->cases && options->cases != SBM_RESERVOIR_ALL)
        wrong = "uses every edge, so leave out --cases; --controls sets the size of the sample";
    else if (options->weight_law != SBM_WEIGHT_LAW_AUTO &&
             options->weight_law != SBM_WEIGHT_LAW_NONE)
        wrong = "models whether an edge exists, and not its weight, so leave out --weight-law";
    if (wrong)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE, "--covariates %s", wrong);
    options->weight_law = SBM_WEIGHT_LAW_NONE;
    if (options->cases && !options->controls)
        options->controls = SBM_RESERVOIR_ALL;
    return sbm_terms_check(&fit->job, options->covariates, terms);
}

/* The fitting checks the options that it reads itself. */
static sbm_status check_options(sbm_fit *fit)
{
    const sbm_fit_options *options = &fit->options;
    if (!(options->holdout >= 0 && options->holdout < 1))
        return sbm_fail(&fit->job, SBM_ERROR_USAGE,
                        "--holdout must be a fraction below 1, such as 0.1, not %g",
                        options->holdout);
    if (options->runs > SBM_MAX_RUNS)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE, "--runs must be from 1 to %d, not %u",
                        SBM_MAX_RUNS, options->runs);
    if (options->resume && !has_checkpoint(fit))
        return sbm_fail(&fit->job, SBM_ERROR_USAGE,
                        "--resume needs the output (-o), beside which the checkpoint lies");
    return SBM_OK;
}

/* Before anything is written, so that the commonest failures of a rank leave nothing behind. */
static sbm_status meet_ranks(sbm_fit *fit)
{
    sbm_job *job = &fit->job;
    const sbm_ranks *ranks = fit->options.ranks;
    if (!ranks)
        return SBM_OK;
    job->enough = SBM_MIN_MEMORY + ranks->memory;
    SBM_TRY(sbm_charge(job, ranks->memory, "MPI's own memory"));
    if (!sbm_ranks_agree(ranks, XXH3_64bits(SBM_VERSION, sizeof SBM_VERSION)))
        return sbm_fail(job, SBM_ERROR_INPUT, "the ranks do not all run the same version of sbm");
    if (!sbm_ranks_agree(ranks, sbm_store_shape(fit->finished.store)->identity))
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "the ranks do not all hold the same store; copy %s to every machine again",
                        fit->finished.store_path);
    return SBM_OK;
}

static sbm_status name_checkpoint(sbm_fit *fit, const char *output)
{
    size_t length = strlen(output);
    if (length >= PATH_MAX)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE, "the output's name is too long");
    while (length > 1 && (output[length - 1] == '/' || !strncmp(output + length - 2, "/.", 2)))
        length--;
    char copy[sizeof fit->checkpoint];
    (void)snprintf(copy, sizeof copy, "%.*s", (int)length, output);
    SBM_TRY(sbm_path_beside(&fit->job, fit->checkpoint, copy, "", CHECKPOINT_SUFFIX));
    (void)snprintf(fit->parent, sizeof fit->parent, "%s",
                   dirname(memcpy(copy, fit->checkpoint, sizeof copy)));
    return SBM_OK;
}

/* A claim refuses a file that is not ours, and clears what a run killed while saving left. */
static sbm_status protect_checkpoint(sbm_fit *fit, unsigned run)
{
    char path[sizeof fit->checkpoint + SBM_RUN_SUFFIX_BYTES];
    sbm_name_run_checkpoint(fit->checkpoint, run, path, sizeof path);
    static const sbm_output_kind kind = {.noun = "checkpoint", .signature = SBM_CHECKPOINT_MAGIC};
    sbm_staging *claim = NULL;
    SBM_TRY(sbm_staging_claim(&fit->job, path, &kind, true, &claim));
    sbm_staging_release(claim);
    if (run > 0 && fit->options.force && !fit->options.resume)
        (void)unlink(path); /* or an interruption before this run could lead back to it */
    if (access(path, F_OK) != 0 || fit->options.resume || fit->options.force)
        return SBM_OK;
    return sbm_fail(&fit->job, SBM_ERROR_SYSTEM,
                    "%s holds an unfinished fit; use --resume to go on with it, or --force to "
                    "start again",
                    path);
}

static void remove_checkpoints(const sbm_fit *fit)
{
    char path[sizeof fit->checkpoint + SBM_RUN_SUFFIX_BYTES];
    for (unsigned run = 0; run < sbm_count_runs(&fit->options); run++) {
        sbm_name_run_checkpoint(fit->checkpoint, run, path, sizeof path);
        (void)unlink(path);
    }
}

/* Claims the output, if this process writes it, and settles where temporary files go. */
static sbm_status find_places(sbm_fit *fit)
{
    sbm_job *job = &fit->job;
    const char *output = fit->finished.output_path;
    if (has_checkpoint(fit))
        SBM_TRY(name_checkpoint(fit, output));
    if (output && sbm_ranks_first(fit->options.ranks) && !fit->options.dry_run) {
        SBM_TRY(sbm_staging_claim(job, output, &SBM_FIT_OUTPUT, fit->options.force, &fit->staging));
        for (unsigned run = 0; run < sbm_count_runs(&fit->options); run++)
            if (has_checkpoint(fit))
                SBM_TRY(protect_checkpoint(fit, run));
    }
    /* Another rank's machine may not have the output's directory. */
    if (!job->runtime.temp_dir && output && access(fit->parent, W_OK) == 0)
        job->runtime.temp_dir = fit->parent;
    if (!job->runtime.temp_dir && job->runtime.folder)
        job->runtime.temp_dir = sbm_temp_disk(job);
    if (!job->runtime.temp_dir)
        job->runtime.temp_dir = getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir;
    return SBM_OK;
}

static sbm_status forecast(sbm_fit *fit, const sbm_fit_request *request)
{
    sbm_job *job = &fit->job;
    const sbm_shape *shape = sbm_store_shape(request->store);
    SBM_TRY(sbm_forecast_needs(job, request, sbm_names_bytes(fit->finished.names), &fit->needs));
    fit->summary = (sbm_fit_summary){.nodes = shape->nodes,
                                     .edges = shape->edges,
                                     .directed = shape->directed,
                                     .forecast = fit->needs.text};
    if (fit->options.dry_run)
        return SBM_OK;
    sbm_note_routine(job, "%s", fit->needs.text);
    return sbm_require_room(job, &fit->needs,
                            fit->staging ? sbm_staging_directory(fit->staging) : NULL);
}

static void note_start(sbm_fit *fit)
{
    if (fit->options.holdout > 0)
        sbm_note(&fit->job, "If the blocks of --init were found with the hidden pairs, the scores "
                            "on those are too good.");
    if (fit->options.runs > 1)
        sbm_note(
            &fit->job,
            "All runs start from the blocks of --init, so they agree more than fresh ones would.");
}

static sbm_status estimate(sbm_fit *fit, sbm_fit_request request)
{
    sbm_job *job = &fit->job;
    sbm_finished_fit *finished = &fit->finished;
    if (fit->options.attributes)
        SBM_TRY(sbm_attributes_open(job, finished->store, fit->options.attributes,
                                    fit->options.id_column, &fit->options.reading,
                                    &finished->attributes));
    if (fit->options.covariates) {
        SBM_TRY(sbm_terms_open(finished->attributes, fit->options.covariates, &fit->terms));
        request.covariates = &fit->terms->covariates;
    }
    if (fit->earlier) {
        sbm_earlier_fit_attach(fit->earlier, &request);
        finished->changes = &fit->earlier->changes;
    } else if (fit->options.init) {
        SBM_TRY(sbm_start_open(job, finished->store, fit->options.init, &fit->options.reading,
                               &fit->start));
        sbm_start_attach(fit->start, &request);
    }
    if (fit->options.init)
        note_start(fit);
    if (fit->options.holdout > 0) {
        SBM_TRY(sbm_holdout_split(job, finished->store, &fit->options, &fit->holdout));
        request.store = sbm_holdout_store(fit->holdout);
    }
    SBM_TRY(sbm_fit_runs(job, &request, &finished->result, &fit->stability));
    finished->stability = fit->stability.summary.count ? &fit->stability : NULL;
    /* No checkpoint can be made from here on, and little is left to do, so a request to stop is
     * met by finishing. Enumeration is the exception: it is long, and its fit is quick. */
    if (has_checkpoint(fit) && !fit->options.enumerate)
        job->runtime.should_stop = NULL;
    if (fit->staging || fit->holdout)
        SBM_TRY(sbm_refit_law(finished->result));
    if (fit->holdout)
        SBM_TRY(sbm_holdout_score(fit->holdout, finished->result, &finished->holdout));
    if (fit->options.enumerate)
        SBM_TRY(sbm_enumerate(job, finished->store, finished->result, &finished->enumeration));
    finished->fitted = sbm_seconds();
    return SBM_OK;
}

static sbm_status summarise(sbm_fit *fit)
{
    sbm_finished_fit *finished = &fit->finished;
    SBM_TRY(sbm_profile_open(finished->result, fit->holdout, &finished->profile));
    SBM_TRY(sbm_run_checks(finished));
    sbm_word_rulings(finished);
    const sbm_fit_result *result = finished->result;
    const sbm_enumeration *exact = finished->enumeration;
    sbm_fit_summary *summary = &fit->summary;
    if (finished->attributes) {
        SBM_TRY(sbm_describe_blocks(&finished->profile, finished->store, finished->attributes,
                                    &finished->descriptions));
        summary->columns = finished->descriptions->columns;
        summary->column_count = finished->attributes->count;
    }
    if (result->connectivity) {
        fit->blocks =
            sbm_alloc(&fit->job, result->blocks, sizeof *fit->blocks, "the table of blocks");
        if (!fit->blocks)
            return SBM_ERROR_MEMORY;
        for (uint32_t number = 0; number < result->blocks; number++)
            fit->blocks[number] = sbm_profile_block(&finished->profile, 0, number);
    }
    summary->levels = finished->profile.levels;
    summary->level = finished->profile.level;
    summary->overview = finished->profile.overview;
    summary->model = result->model->kind;
    summary->weight_law = result->weighting ? result->weighting->law->kind : SBM_WEIGHT_LAW_NONE;
    summary->weights_left_out = sbm_store_shape(finished->store)->weights && !result->weighting;
    summary->blocks = result->blocks;
    summary->block = fit->blocks;
    summary->proportions = result->proportions;
    summary->connectivity = result->connectivity;
    summary->lower_bound = result->lower_bound;
    summary->icl = result->icl;
    summary->description_length = result->description_length;
    summary->certainty = finished->profile.certainty;
    summary->passes = result->passes;
    summary->converged = result->ending.converged;
    summary->holdout_auc = fit->holdout ? finished->holdout.auc : NAN;
    summary->holdout_log_loss = fit->holdout ? finished->holdout.log_loss : NAN;
    summary->log_likelihood = exact ? exact->log_likelihood : NAN;
    summary->max_log_likelihood = exact ? exact->max_log_likelihood : NAN;
    summary->effects = result->effects;
    summary->effect_count = result->effect_count;
    summary->checks = finished->checks;
    summary->check_count = SBM_CHECKS;
    summary->rules = finished->rules;
    summary->rule_count = finished->rule_count;
    summary->changes = finished->changes;
    summary->runs = finished->stability ? &finished->stability->summary : NULL;
    summary->scope = finished->scope;
    return sbm_job_status(&fit->job);
}

static sbm_status write_file(sbm_fit *fit, const char *name, sbm_fit_writer *fill)
{
    char path[PATH_MAX];
    sbm_writer writer;
    SBM_TRY(sbm_path_join(&fit->job, path, sbm_staging_path(fit->staging), name));
    SBM_TRY(sbm_writer_open(&fit->job, path, &writer));
    fill(&writer, &fit->finished);
    return sbm_writer_close(&writer);
}

static sbm_status write_outputs(sbm_fit *fit)
{
    SBM_TRY(write_file(fit, SBM_MEMBERSHIPS_NAME, sbm_write_memberships));
    if (fit->options.posterior)
        SBM_TRY(write_file(fit, SBM_POSTERIOR_NAME, sbm_write_posterior));
    SBM_TRY(write_file(fit, SBM_HIERARCHY_NAME, sbm_write_hierarchy));
    if (fit->finished.descriptions)
        SBM_TRY(write_file(fit, SBM_DESCRIPTIONS_NAME, sbm_write_descriptions));
    SBM_TRY(write_file(fit, SBM_SAVED_FIT_NAME, sbm_write_saved_fit));
    if (fit->finished.profile.counts != fit->finished.result->links)
        SBM_TRY(write_file(fit, SBM_SAVED_LINKS_NAME, sbm_write_saved_links));
    SBM_TRY(write_file(fit, SBM_REPORT_NAME, sbm_write_report));
    /* Last, so that its time and peak memory cover the others. */
    SBM_TRY(write_file(fit, SBM_FIT_JSON_NAME, sbm_write_fit_json));
    SBM_TRY(sbm_staging_commit(fit->staging));
    if (has_checkpoint(fit))
        remove_checkpoints(fit);
    return SBM_OK;
}

static sbm_status run(sbm_fit *fit)
{
    sbm_job *job = &fit->job;
    sbm_finished_fit *finished = &fit->finished;
    if (!sbm_ranks_first(fit->options.ranks)) {
        job->runtime.progress = NULL;
        job->runtime.note = NULL;
    }
    SBM_TRY(check_options(fit));
    sbm_covariates spelt = {0};
    if (fit->options.covariates)
        SBM_TRY(check_covariates(fit, &spelt.terms));
    SBM_TRY(sbm_store_open(job, finished->store_path, &finished->store));
    SBM_TRY(meet_ranks(fit));
    if (fit->options.enumerate)
        SBM_TRY(sbm_enumerate_check(job, sbm_store_shape(finished->store), &fit->options));
    SBM_TRY(find_places(fit));
    /* Opening verifies the ids, and damage is better found before the fit than after. */
    SBM_TRY(sbm_names_open(finished->store, &finished->names));
    if (fit->options.init && sbm_is_fit(fit->options.init))
        SBM_TRY(sbm_earlier_fit_open(job, finished->store, &fit->options, &fit->earlier));

    const sbm_fit_request request = {.options = &fit->options,
                                     .store = finished->store,
                                     .covariates = fit->options.covariates ? &spelt : NULL,
                                     .whole = sbm_store_shape(finished->store),
                                     .checkpoint = has_checkpoint(fit) ? fit->checkpoint : NULL};
    SBM_TRY(forecast(fit, &request));
    if (fit->options.dry_run)
        return SBM_OK;
    SBM_TRY(estimate(fit, request));
    SBM_TRY(summarise(fit));
    return fit->staging ? write_outputs(fit) : SBM_OK;
}

sbm_status sbm_fit_store(const char *store, const char *output, const sbm_fit_options *options,
                         const sbm_runtime *runtime, sbm_fit **fit, sbm_error *error)
{
    if (fit)
        *fit = NULL;
    /* It holds the budget, so it cannot be charged to it. */
    sbm_fit *work = calloc(1, sizeof *work);
    if (!work) {
        *error = (sbm_error){SBM_ERROR_MEMORY, "the system has no memory for a fit"};
        return error->status;
    }
    work->options = options ? *options : sbm_fit_defaults();
    work->options.nested &= !needs_one_level(&work->options);
    work->finished = (sbm_finished_fit){.job = &work->job,
                                        .options = &work->options,
                                        .store_path = store,
                                        .output_path = output,
                                        .started = sbm_seconds()};
    sbm_status status = sbm_job_start(&work->job, runtime, error);
    if (status == SBM_OK)
        status = run(work);
    sbm_start_close(work->start);
    sbm_staging_release(work->staging);
    if (status == SBM_OK && fit)
        *fit = work;
    else
        sbm_fit_close(work);
    return status;
}

void sbm_fit_close(sbm_fit *fit)
{
    if (!fit)
        return;
    sbm_job *job = &fit->job;
    sbm_error ignored; /* the caller's may be gone */
    job->error = &ignored;
    sbm_finished_fit *finished = &fit->finished;
    sbm_diagnostics_free(job, &finished->diagnostics);
    sbm_descriptions_close(finished->descriptions);
    sbm_profile_close(&finished->profile);
    sbm_free(job, fit->blocks);
    sbm_free(job, finished->enumeration);
    if (finished->result)
        sbm_fit_free(finished->result);
    sbm_holdout_free(fit->holdout);
    sbm_free(job, fit->terms);
    sbm_earlier_fit_close(fit->earlier);
    sbm_stability_close(&fit->stability);
    sbm_attributes_close(finished->attributes);
    sbm_names_close(finished->names);
    sbm_store_close(finished->store);
    free(fit);
}

const sbm_fit_summary *sbm_fit_summarise(const sbm_fit *fit)
{
    return &fit->summary;
}

/* A later call on a finished fit starts without a failure, and reports to its own `error`. */
static sbm_status reopen(sbm_fit *fit, sbm_error *error)
{
    *error = (sbm_error){.status = SBM_OK};
    fit->job.error = error;
    fit->job.runtime.progress = NULL;
    atomic_store(&fit->job.status, SBM_OK);
    if (!fit->finished.result)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE, "a dry run has no blocks or memberships");
    return SBM_OK;
}

sbm_status sbm_fit_blocks(sbm_fit *fit, unsigned level, uint32_t first, uint32_t count,
                          sbm_block_summary *blocks, sbm_error *error)
{
    sbm_profile *profile = &fit->finished.profile;
    SBM_TRY(reopen(fit, error));
    if (level >= profile->levels)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE, "the fit's levels are 0 to %u, not %u",
                        profile->levels - 1, level);
    const uint32_t most = profile->level[level].blocks;
    if (first > most || count > most - first)
        return sbm_fail(&fit->job, SBM_ERROR_USAGE,
                        "level %u has %u blocks, so it has no %u from number %u on", level, most,
                        count, first);
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = sbm_profile_block(profile, level, first + i);
    return sbm_job_status(&fit->job);
}

sbm_status sbm_fit_describe(sbm_fit *fit, unsigned level, uint32_t number,
                            sbm_block_description *description, sbm_error *error)
{
    *description->text = *description->members = '\0';
    SBM_TRY(sbm_fit_blocks(fit, level, number, 1, &(sbm_block_summary){0}, error));
    if (fit->finished.descriptions)
        sbm_word_block(fit->finished.descriptions, level, number, description);
    return sbm_job_status(&fit->job);
}

typedef struct visit {
    sbm_node_visitor *visitor;
    void *user;
} visit;

static bool visit_node(void *user, sbm_name name, const sbm_share *shares, unsigned count,
                       double stability)
{
    const visit *v = user;
    sbm_membership memberships[SBM_MAX_SLOTS];
    for (unsigned i = 0; i < count; i++)
        memberships[i] = (sbm_membership){shares[i].block, (double)shares[i].weight / SBM_ONE};
    return v->visitor(v->user,
                      &(sbm_visited_node){name.text, name.length, memberships, count, stability});
}

sbm_status sbm_fit_visit(sbm_fit *fit, sbm_node_visitor *visitor, void *user, sbm_error *error)
{
    SBM_TRY(reopen(fit, error));
    return sbm_walk_nodes(&fit->finished, fit->finished.result->slots, visit_node,
                          &(visit){visitor, user});
}
