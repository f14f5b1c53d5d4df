#include "search/nested/crew.h"

#include "search/nested/cut.h"

/* Left free for what the tasks' spill files and the allocator's rounding take. */
#define MARGIN (64 * SBM_KIB)

static const char what[] = "a work set";

typedef struct shift {
    const sbm_deal *deal;
    const sbm_crew *crew;
    sbm_work_set *queue; /* this rank's sets */
    uint32_t count;
    atomic_uint next;
    uint64_t load;
    _Atomic(uint64_t) load_done;
    sbm_set_worker *workers;
    unsigned worker_count;
} shift;

static sbm_status queue_sets(shift *work)
{
    const sbm_deal *deal = work->deal;
    work->queue = sbm_alloc(deal->graph->job, deal->count, sizeof *work->queue, what);
    if (!work->queue)
        return SBM_ERROR_MEMORY;
    for (uint32_t set = 0; set < deal->count; set++)
        if (sbm_deal_holds(deal, set))
            work->queue[work->count++] = deal->sets[set];
    sbm_sort_work_sets(work->queue, work->count);
    for (uint32_t i = 0; i < work->count; i++)
        work->load += work->queue[i].load;
    return SBM_OK;
}

static sbm_status hire_workers(shift *work)
{
    sbm_graph *graph = work->deal->graph;
    const size_t buffer_bytes = work->deal->lists.data ? 0 : SBM_SET_BUFFER_BYTES;
    const size_t each = work->crew->memory_bytes + buffer_bytes + MARGIN;
    const unsigned wanted = SBM_MIN(graph->workers, work->count);
    const size_t affordable = sbm_graph_make_room(graph, wanted * each) / each;
    const unsigned count = SBM_MIN(wanted, SBM_MAX(affordable, 1));
    work->workers = sbm_alloc(graph->job, count, sizeof *work->workers, what);
    while (sbm_job_status(graph->job) == SBM_OK && work->worker_count < count)
        work->workers[work->worker_count++] =
            (sbm_set_worker){.deal = work->deal,
                             .context = work->crew->context,
                             .memory = sbm_alloc(graph->job, 1, work->crew->memory_bytes, what),
                             .buffer = sbm_alloc(graph->job, 1, buffer_bytes, what)};
    return sbm_job_status(graph->job);
}

static void take_sets(void *context, unsigned w)
{
    shift *work = context;
    sbm_job *job = work->deal->graph->job;
    for (uint32_t i;
         w < work->worker_count && (i = atomic_fetch_add(&work->next, 1)) < work->count;) {
        sbm_work_set *set = &work->queue[i];
        set->worker = &work->workers[w];
        if (sbm_job_poll(job) != SBM_OK)
            return;
        const sbm_status status = work->crew->task(set);
        if (status != SBM_OK)
            sbm_record_failure(job, status, "a work set could not be finished");
        const uint64_t done = atomic_fetch_add(&work->load_done, set->load) + set->load;
        const sbm_stage_part part = work->crew->progress;
        if (w == 0 && part.name)
            sbm_progress(job, part.name, part.before * work->load + part.size * done,
                         part.whole * work->load);
        else if (w == 0 && work->deal->graph->stage)
            sbm_graph_report(work->deal->graph, done, work->load);
    }
}

static void run_workers(shift *work)
{
    sbm_graph *graph = work->deal->graph;
    sbm_graph_hold_stops(graph);
    graph->in_pass = true;
    if (work->worker_count > 1)
        (void)sbm_pool_run(graph->pool, take_sets, work);
    else
        take_sets(work, 0);
    graph->in_pass = false;
    sbm_graph_release_stops(graph);
}

static void dismiss_workers(shift *work)
{
    sbm_job *job = work->deal->graph->job;
    for (sbm_set_worker *each = work->workers; each < work->workers + work->worker_count; each++) {
        if (work->crew->finish && sbm_job_status(job) == SBM_OK)
            work->crew->finish(each);
        sbm_free(job, each->memory);
        sbm_free(job, each->buffer);
    }
    sbm_free(job, work->workers);
}

sbm_status sbm_crew_run(const sbm_deal *deal, const sbm_crew *crew)
{
    sbm_job *job = deal->graph->job;
    shift work = {.deal = deal, .crew = crew};
    if (queue_sets(&work) == SBM_OK && hire_workers(&work) == SBM_OK)
        run_workers(&work);
    dismiss_workers(&work);
    sbm_free(job, work.queue);
    return sbm_job_status(job);
}
