#include "fit/journal.h"

#include <stdio.h>

#include "base/random.h"
#include "fit/checkpoint.h"
#include "pass/exchange.h"

void *sbm_array_add(sbm_job *job, sbm_array *list, size_t item_bytes)
{
    if (list->count == list->room) {
        const size_t room = SBM_MAX(2 * list->room, 64);
        void *items = sbm_alloc(job, room, item_bytes, "the record of the fit");
        if (!items)
            return NULL;
        if (list->count)
            memcpy(items, list->items, list->count * item_bytes);
        sbm_free(job, list->items);
        list->items = items;
        list->room = room;
    }
    return memset((char *)list->items + list->count++ * item_bytes, 0, item_bytes);
}

void sbm_journal_close(sbm_journal *journal)
{
    sbm_job *job = journal->state->graph->job;
    sbm_free(job, journal->entries.items);
    sbm_free(job, journal->candidates.items);
    sbm_free(job, journal->trace.items);
    sbm_free(job, journal->stages.items);
}

void sbm_journal_note(sbm_journal *journal, sbm_candidate candidate)
{
    sbm_array *list = &journal->candidates;
    sbm_candidate *entries = list->items;
    for (size_t i = 0; i < list->count; i++) {
        if (entries[i].blocks == candidate.blocks && entries[i].model == candidate.model &&
            entries[i].soft == candidate.soft) {
            entries[i].score = SBM_MIN(entries[i].score, candidate.score);
            return;
        }
    }
    sbm_candidate *added = sbm_array_add(journal->state->graph->job, list, sizeof *added);
    if (added)
        *added = candidate;
}

uint64_t sbm_journal_settings_hash(const sbm_journal *journal)
{
    const sbm_fit_options *options = journal->given ? journal->given : journal->options;
    uint64_t settings[] = {0,
                           options->min_blocks,
                           options->max_blocks,
                           options->model,
                           options->cases,
                           options->controls,
                           options->effort,
                           options->seed,
                           options->hard,
                           options->nested,
                           options->weight_law,
                           journal->start_hash};
    memcpy(settings, &options->holdout, sizeof options->holdout);
    return XXH3_64bits(settings, sizeof settings);
}

static sbm_status stop_at_checkpoint(const sbm_journal *journal)
{
    return sbm_fail(journal->state->graph->job, SBM_ERROR_INTERRUPTED,
                    "interrupted; repeat the command with --resume to go on from %s",
                    journal->checkpoint);
}

void sbm_journal_save_after_failure(sbm_journal *journal)
{
    sbm_job *job = journal->state->graph->job;
    const sbm_status status = sbm_job_status(job);
    if ((status != SBM_ERROR_MEMORY && status != SBM_ERROR_INTERRUPTED) || !journal->checkpoint)
        return;
    const sbm_error failure = *job->error;
    atomic_store(&job->status, SBM_OK);
    const bool saved =
        sbm_ranks_first(journal->options->ranks) && sbm_checkpoint_save(journal) == SBM_OK;
    atomic_store(&job->status, SBM_OK);
    if (saved && status == SBM_ERROR_INTERRUPTED)
        (void)stop_at_checkpoint(journal);
    else
        sbm_record_failure(job, failure.status, "%s%s", failure.message,
                           saved ? ", with --resume to go on from the checkpoint" : "");
}

static const sbm_journal_entry *entry_at(const sbm_journal *journal, size_t step)
{
    return (const sbm_journal_entry *)journal->entries.items + step;
}

static sbm_status refuse_replay(const sbm_journal *journal, const char *step)
{
    return sbm_fail(journal->state->graph->job, SBM_ERROR_INPUT,
                    "the checkpoint %s was made by a build of sbm with another search (its step "
                    "%zu is not \"%s\" as this build takes it); resume with that build, or remove "
                    "the checkpoint to start again",
                    journal->checkpoint, journal->steps + 1, step);
}

static sbm_status check_ranks(const sbm_journal *journal, bool finished)
{
    const sbm_graph *graph = journal->state->graph;
    if (!journal->options->ranks || !graph->store)
        return SBM_OK;
    sbm_finding last = {0};
    if (journal->steps)
        last = entry_at(journal, journal->steps - 1)->finding;
    last.seconds = 0;
    return sbm_ranks_in_step(
        graph->job, journal->options->ranks,
        XXH3_64bits_withSeed(&last, sizeof last, 2 * journal->steps + finished));
}

static sbm_status save_if_due(sbm_journal *journal, double seconds)
{
    sbm_job *job = journal->state->graph->job;
    const bool asked = job->runtime.should_stop && job->runtime.should_stop(job->runtime.user);
    const bool stopping = sbm_ranks_any(journal->options->ranks, asked);
    if (stopping || sbm_seconds() - journal->saved_at >= seconds) {
        SBM_TRY(sbm_checkpoint_save(journal));
        journal->saved_at = sbm_seconds();
    }
    if (!stopping)
        return SBM_OK;
    (void)sbm_ranks_any(journal->options->ranks,
                        false); /* no rank leaves before the first has saved */
    return stop_at_checkpoint(journal);
}

sbm_status sbm_journal_finish(sbm_journal *journal)
{
    enum { WORTH_SAVING_SECONDS = 30 };
    SBM_TRY(sbm_job_status(journal->state->graph->job));
    if (journal->steps < journal->entries.count)
        return refuse_replay(journal, "finish");
    SBM_TRY(check_ranks(journal, true));
    if (!journal->checkpoint)
        return SBM_OK;
    if (journal->request && journal->request->keep_checkpoint)
        return save_if_due(journal, 0);
    return save_if_due(journal,
                       SBM_MIN(journal->options->checkpoint_seconds, WORTH_SAVING_SECONDS));
}

static uint64_t question_of(const sbm_fit_step *step)
{
    const sbm_action *action = step->action;
    const uint64_t settings = action->hash_settings ? action->hash_settings(step) : 0;
    return XXH3_64bits_withSeed(action->name, strlen(action->name), sbm_hash(step->key, settings));
}

static sbm_status take_step(sbm_journal *journal, const sbm_fit_step *step)
{
    sbm_graph *graph = journal->state->graph;
    SBM_TRY(check_ranks(journal, false));
    if (journal->checkpoint)
        SBM_TRY(save_if_due(journal, journal->options->checkpoint_seconds));
    else if (graph->store)
        SBM_TRY(sbm_job_poll(graph->job));
    sbm_journal_entry *entry = sbm_array_add(graph->job, &journal->entries, sizeof *entry);
    if (!entry)
        return SBM_ERROR_MEMORY;
    entry->question = question_of(step);
    sbm_finding *finding = &entry->finding;
    const uint64_t writes = graph->writes;
    const uint32_t passes = graph->passes;
    const double began = sbm_seconds();
    const sbm_status status = step->action->take(journal->state, step, finding);
    if (journal->state->effects.graph)
        finding->blocks = journal->state->effects.figures.blocks.all;
    else if (!step->nested)
        finding->blocks = journal->state->labelling.blocks;
    finding->seconds = sbm_seconds() - began;
    if (status == SBM_OK)
        return SBM_OK;
    journal->entries.count--;
    graph->passes = passes;
    if (graph->writes == writes || step->nested)
        sbm_journal_save_after_failure(journal);
    return status;
}

static sbm_status answer(sbm_journal *journal, const sbm_fit_step *step)
{
    if (journal->steps == journal->entries.count)
        return take_step(journal, step);
    if (entry_at(journal, journal->steps)->question != question_of(step))
        return refuse_replay(journal, step->action->name);
    return SBM_OK;
}

sbm_finding sbm_journal_step(sbm_journal *journal, sbm_fit_step step)
{
    if (!step.key)
        step.key = sbm_hash(journal->options->seed, journal->draws++);
    if (!sbm_journal_ok(journal) || answer(journal, &step) != SBM_OK)
        return (sbm_finding){.blocks = 1};
    return entry_at(journal, journal->steps++)->finding;
}

void sbm_journal_stage(sbm_journal *journal, const char *name, uint32_t passes)
{
    sbm_graph *graph = journal->state->graph;
    if (!graph->store)
        return;
    if (graph->stage) {
        sbm_stage_cost *cost = sbm_array_add(graph->job, &journal->stages, sizeof *cost);
        if (cost)
            *cost = (sbm_stage_cost){graph->stage, graph->passes - graph->stage_start,
                                     sbm_seconds() - journal->stage_began, sbm_peak_memory()};
    }
    journal->stage_began = sbm_seconds();
    sbm_graph_begin_stage(graph, name, passes);
}
