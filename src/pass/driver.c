#include "pass/driver.h"

static const char what[] = "a pass's buffers";

/* The most that a worker's sampler and gatherer take for each place in the larger reservoir. */
enum { BYTES_PER_DRAW = 384 };

static sbm_column *column_at(const sbm_driver *driver, unsigned c)
{
    return c < SBM_PASS_COLUMNS ? driver->pass->columns[c].column : &driver->graph->degrees;
}

static void want_near_columns(const sbm_pass *pass, bool wanted)
{
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (pass->columns[c].use & SBM_NEAR)
            pass->columns[c].column->wanted = wanted;
}

/* What a batch takes if every column has spilled. */
static size_t batch_bytes(const sbm_driver *driver)
{
    size_t per_node = sizeof(sbm_degrees) + 1;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (column_at(driver, c))
            per_node +=
                column_at(driver, c)->width * (driver->pass->columns[c].use & SBM_CHANGE ? 2 : 1);
    return per_node * driver->graph->batch_nodes;
}

/* Each worker has its own sums and reservoirs, so large ones leave room for fewer workers. No pass
 * may fail for workers that it could have done without. */
static unsigned count_workers(const sbm_driver *driver)
{
    const sbm_graph *graph = driver->graph;
    if ((driver->pass->in_order && !driver->pass->screened) || graph->workers == 1)
        return 1;
    const size_t sums = driver->pass->sum_count * sizeof(int64_t);
    const size_t draws = SBM_MAX(driver->pass->sampling.cases, driver->pass->sampling.controls);
    const size_t each = sums + draws * BYTES_PER_DRAW + driver->pass->scratch_bytes +
                        SBM_PASS_WORKER_BYTES + SBM_CURSOR_BYTES;
    const size_t room = sbm_columns_room(graph) + SBM_CURSOR_BYTES;
    const size_t affordable = SBM_MIN(1 + graph->job->runtime.memory / 8 / (sums + 1),
                                      (room - SBM_MIN(room, batch_bytes(driver))) / each);
    return SBM_MAX(SBM_MIN(graph->workers, affordable), 1);
}

static sbm_status prepare_worker(sbm_driver *driver, sbm_worker *worker)
{
    const sbm_pass *pass = driver->pass;
    sbm_job *job = driver->graph->job;
    worker->pass = pass;
    worker->scratch = sbm_alloc(job, 1, pass->scratch_bytes, what);
    if (worker != driver->workers || pass->settle || driver->exchange.graph)
        worker->own_sums = sbm_alloc(job, pass->sum_count, sizeof(int64_t), "the k×k tables");
    if (pass->interact && !pass->in_order)
        worker->kept = sbm_alloc(job, SBM_KEPT_EDGES, sizeof *worker->kept, what);
    if (worker->kept && driver->graph->weighting)
        worker->kept_marks = sbm_alloc(job, SBM_KEPT_EDGES, sizeof *worker->kept_marks, what);
    if (pass->sampling.cases || pass->sampling.controls)
        worker->sampler = sbm_sampler_create(driver->graph, pass->sampling, &driver->batch);
    return sbm_job_status(job);
}

static sbm_status prepare_changes(sbm_driver *driver)
{
    const sbm_graph *graph = driver->graph;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        if (!(driver->pass->columns[c].use & SBM_CHANGE))
            continue;
        if (!driver->batch.changed)
            driver->batch.changed = sbm_alloc(graph->job, graph->batch_nodes, 1, what);
        if (!driver->pass->in_order)
            driver->proposals[c] =
                sbm_alloc(graph->job, graph->batch_nodes, column_at(driver, c)->width, what);
    }
    return sbm_job_status(graph->job);
}

/* Getting one window can spill a column that had needed none, so go round until all have one. */
static sbm_status prepare_windows(sbm_driver *driver)
{
    const sbm_graph *graph = driver->graph;
    for (bool added = true; added;) {
        added = false;
        for (unsigned c = 0; c <= SBM_PASS_COLUMNS; c++) {
            const sbm_column *column = column_at(driver, c);
            if (!column || column->data || driver->windows[c])
                continue;
            driver->windows[c] = sbm_alloc(graph->job, graph->batch_nodes, column->width, what);
            SBM_TRY(sbm_job_status(graph->job));
            added = true;
        }
    }
    return SBM_OK;
}

static bool near_has_spilled(const sbm_pass *pass)
{
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (pass->columns[c].use & SBM_NEAR && !pass->columns[c].column->data)
            return true;
    return false;
}

/* A kernel that applies its own changes must see the columns themselves, not copies. */
static bool changes_in_place(const sbm_driver *driver)
{
    return driver->pass->in_order && driver->batch.changed;
}

static sbm_status recall_near_columns(sbm_driver *driver)
{
    const sbm_pass *pass = driver->pass;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (pass->columns[c].use & SBM_NEAR)
            SBM_TRY(sbm_column_recall(pass->columns[c].column, changes_in_place(driver)));
    return prepare_windows(driver);
}

/* The state is read once per buffer of rows, so the buffers get all the memory that there is. */
static sbm_status prepare_gatherers(sbm_driver *driver)
{
    sbm_graph *graph = driver->graph;
    if (changes_in_place(driver))
        return recall_near_columns(driver);
    while (sbm_columns_give_way(graph, true))
        continue;
    SBM_TRY(prepare_windows(driver));
    const size_t bytes = sbm_budget_left(graph->job) / driver->worker_count;
    for (unsigned w = 0; w < driver->worker_count; w++)
        driver->workers[w].gatherer = sbm_gatherer_create(graph, driver->pass, bytes,
                                                          sbm_sampler_ids(driver->pass->sampling));
    return sbm_job_status(graph->job);
}

sbm_status sbm_driver_prepare(sbm_driver *driver)
{
    sbm_graph *graph = driver->graph;
    const unsigned workers = count_workers(driver);
    want_near_columns(driver->pass, true);
    graph->readers = driver->sweep ? 0 : workers;
    if (graph->readers)
        SBM_TRY(sbm_feed_wake(graph->feed, graph->readers));
    if (graph->ranks && !driver->sweep && !driver->pass->in_order && !driver->pass->every_rank)
        SBM_TRY(sbm_exchange_open(graph, driver->pass, &driver->exchange));
    driver->workers = sbm_alloc(graph->job, workers, sizeof(sbm_worker), what);
    if (!driver->workers)
        return SBM_ERROR_MEMORY;
    driver->worker_count = workers;
    for (unsigned w = 0; w < workers; w++)
        SBM_TRY(prepare_worker(driver, &driver->workers[w]));
    SBM_TRY(prepare_changes(driver));
    SBM_TRY(recall_near_columns(driver));
    return near_has_spilled(driver->pass) ? prepare_gatherers(driver) : SBM_OK;
}

void sbm_driver_release(sbm_driver *driver)
{
    sbm_job *job = driver->graph->job;
    for (unsigned w = 0; w < driver->worker_count; w++) {
        sbm_worker *worker = &driver->workers[w];
        sbm_gatherer_destroy(worker->gatherer);
        sbm_sampler_destroy(worker->sampler);
        sbm_free(job, worker->kept);
        sbm_free(job, worker->kept_marks);
        sbm_free(job, worker->own_sums);
        sbm_free(job, worker->scratch);
    }
    for (unsigned c = 0; c <= SBM_PASS_COLUMNS; c++)
        sbm_free(job, driver->windows[c]);
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        sbm_free(job, driver->proposals[c]);
    sbm_free(job, driver->batch.changed);
    sbm_free(job, driver->workers);
    sbm_exchange_close(&driver->exchange);
    want_near_columns(driver->pass, false);
    driver->graph->readers = 0;
}
