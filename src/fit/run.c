#include "fit/run.h"

#include <stdio.h>

#include "base/random.h"
#include "fit/checkpoint.h"
#include "fit/fit.h"
#include "pass/exchange.h"

void *sbm_list_add(sbm_job *job, sbm_list *list, size_t item_bytes)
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

void sbm_run_close(sbm_run *run)
{
    sbm_job *job = run->work->graph->job;
    sbm_free(job, run->journal.items);
    sbm_free(job, run->candidates.items);
    sbm_free(job, run->trace.items);
    sbm_free(job, run->stages.items);
}

uint64_t sbm_run_settings_hash(const sbm_run *run)
{
    const sbm_fit_options *options = run->options;
    uint64_t settings[] = {0,
                           options->min_blocks,
                           options->max_blocks,
                           options->model,
                           options->cases,
                           options->controls,
                           options->effort,
                           options->seed,
                           options->hard,
                           run->start_hash};
    memcpy(settings, &options->holdout, sizeof options->holdout);
    return XXH3_64bits(settings, sizeof settings);
}

void sbm_run_save_after_failure(sbm_run *run)
{
    sbm_job *job = run->work->graph->job;
    if (sbm_job_status(job) != SBM_ERROR_MEMORY || !run->checkpoint)
        return;
    const sbm_error failure = *job->error;
    atomic_store(&job->status, SBM_OK);
    const bool saved = sbm_ranks_first(run->options->ranks) && sbm_checkpoint_save(run) == SBM_OK;
    atomic_store(&job->status, SBM_OK);
    sbm_record_failure(job, failure.status, "%s%s", failure.message,
                       saved ? ", with --resume to go on from the checkpoint" : "");
}

static sbm_status check_ranks(const sbm_run *run, bool finished)
{
    const sbm_graph *graph = run->work->graph;
    if (!run->options->ranks || !graph->store)
        return SBM_OK;
    sbm_finding last = {0};
    if (run->steps)
        last = ((const sbm_finding *)run->journal.items)[run->steps - 1];
    last.seconds = 0;
    return sbm_ranks_in_step(graph->job, run->options->ranks,
                             XXH3_64bits_withSeed(&last, sizeof last, 2 * run->steps + finished));
}

static sbm_status save_if_due(sbm_run *run, double seconds)
{
    sbm_job *job = run->work->graph->job;
    const bool asked = job->runtime.should_stop && job->runtime.should_stop(job->runtime.user);
    const bool stopping = sbm_ranks_any(run->options->ranks, asked);
    if (stopping || sbm_seconds() - run->saved_at >= seconds) {
        SBM_TRY(sbm_checkpoint_save(run));
        run->saved_at = sbm_seconds();
    }
    if (!stopping)
        return SBM_OK;
    (void)sbm_ranks_any(run->options->ranks, false); /* no rank leaves before the first has saved */
    return sbm_fail(job, SBM_ERROR_INTERRUPTED,
                    "interrupted; repeat the command with --resume to go on from %s",
                    run->checkpoint);
}

sbm_status sbm_run_finish(sbm_run *run)
{
    enum { WORTH_SAVING_SECONDS = 30 };
    SBM_TRY(sbm_job_status(run->work->graph->job));
    SBM_TRY(check_ranks(run, true));
    if (!run->checkpoint)
        return SBM_OK;
    return save_if_due(run, SBM_MIN(run->options->checkpoint_seconds, WORTH_SAVING_SECONDS));
}

static sbm_status take_step(sbm_run *run, sbm_step *step)
{
    sbm_graph *graph = run->work->graph;
    SBM_TRY(check_ranks(run, false));
    if (run->checkpoint)
        SBM_TRY(save_if_due(run, run->options->checkpoint_seconds));
    else if (graph->store)
        SBM_TRY(sbm_job_poll(graph->job));
    sbm_finding *finding = sbm_list_add(graph->job, &run->journal, sizeof *finding);
    if (!finding)
        return SBM_ERROR_MEMORY;
    if (!step->key)
        step->key = sbm_hash(run->options->seed, run->steps);
    const uint64_t writes = graph->writes;
    const uint32_t passes = graph->passes;
    const double began = sbm_seconds();
    const sbm_status status = step->action(run->work, step, finding);
    finding->blocks = run->work->labelling.blocks;
    finding->seconds = sbm_seconds() - began;
    if (status == SBM_OK)
        return SBM_OK;
    run->journal.count--;
    graph->passes = passes;
    if (graph->writes == writes)
        sbm_run_save_after_failure(run);
    return status;
}

sbm_finding sbm_run_step(sbm_run *run, sbm_step step)
{
    if (!sbm_run_ok(run) || (run->steps == run->journal.count && take_step(run, &step) != SBM_OK))
        return (sbm_finding){.blocks = 1};
    return ((const sbm_finding *)run->journal.items)[run->steps++];
}

void sbm_run_stage(sbm_run *run, const char *name, uint32_t passes)
{
    sbm_graph *graph = run->work->graph;
    if (!graph->store)
        return;
    if (graph->stage) {
        sbm_stage_cost *cost = sbm_list_add(graph->job, &run->stages, sizeof *cost);
        if (cost)
            *cost = (sbm_stage_cost){graph->stage, graph->passes - graph->stage_start,
                                     sbm_seconds() - run->stage_began, sbm_peak_memory()};
    }
    run->stage_began = sbm_seconds();
    sbm_graph_begin_stage(graph, name, passes);
}
