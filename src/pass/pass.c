#include "pass/pass.h"

#include <string.h>

#include "pass/driver.h"

/* Kernels score a node against its neighbours' old state. Where a neighbour in the same batch
 * changes too, the block totals need a correction, so keep the edges where that may happen. */
static void keep_batch_edges(sbm_worker *worker, const sbm_graph_rows *rows)
{
    const sbm_chunk *chunk = &worker->chunk;
    const uint32_t nodes = chunk->end - chunk->first;
    const uint32_t *ids = rows->ids;
    uint32_t count = worker->kept_count;
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        const uint32_t source = row->node - chunk->first;
        if (chunk->changed[source] || row->flags & SBM_ROW_CONTINUES) {
            if (count + row->length[0] >= SBM_KEPT_EDGES) {
                worker->overflowed = true;
                break;
            }
            for (uint32_t i = 0, at = count; rows->marks && i < row->length[0]; i++) {
                worker->kept_marks[at] = rows->marks[ids - rows->ids + i];
                at += ids[i] - chunk->first < nodes;
            }
            for (uint32_t i = 0; i < row->length[0]; i++) {
                worker->kept[count][0] = source;
                worker->kept[count][1] = ids[i] - chunk->first;
                count += ids[i] - chunk->first < nodes;
            }
        }
        ids += row->length[0] + row->length[1];
    }
    worker->kept_count = count;
}

static sbm_status visit_rows(void *stage, const sbm_graph_rows *rows)
{
    sbm_worker *worker = stage;
    worker->chunk.rows = rows->rows;
    worker->chunk.row_count = rows->row_count;
    worker->chunk.marks = rows->marks;
    if (!worker->gatherer)
        worker->chunk.index = rows->ids;
    worker->pass->visit(worker->pass->context, &worker->chunk);
    if (worker->kept && !worker->overflowed)
        keep_batch_edges(worker, rows);
    return SBM_OK;
}

static sbm_status visit_screened_rows(void *stage, const sbm_graph_rows *rows)
{
    const sbm_chunk *chunk = &((const sbm_worker *)stage)->chunk;
    sbm_graph_rows one = *rows;
    for (one.row_count = 1; one.rows < rows->rows + rows->row_count; one.rows++) {
        one.id_count = one.rows->length[0] + one.rows->length[1];
        if (chunk->changed[one.rows->node - chunk->first])
            SBM_TRY(visit_rows(stage, &one));
        one.ids += one.id_count;
        one.marks = one.marks ? one.marks + one.id_count : NULL;
    }
    return SBM_OK;
}

static sbm_status interact_in_rows(void *stage, const sbm_graph_rows *rows)
{
    const sbm_worker *worker = stage;
    const sbm_chunk *chunk = &worker->chunk;
    const uint32_t *ids = rows->ids;
    for (const sbm_graph_row *row = rows->rows; row < rows->rows + rows->row_count; row++) {
        const uint32_t source = row->node - chunk->first;
        for (uint32_t i = 0; chunk->changed[source] && i < row->length[0]; i++) {
            const uint32_t target = ids[i] - chunk->first;
            if (target < chunk->end - chunk->first && chunk->changed[target])
                worker->pass->interact(worker->pass->context, chunk, source, target,
                                       rows->marks ? rows->marks[ids - rows->ids + i] : 0);
        }
        ids += row->length[0] + row->length[1];
    }
    return SBM_OK;
}

static sbm_status visit_piece(const sbm_driver *driver, unsigned w, uint32_t in_batch,
                              sbm_row_sink sink)
{
    const sbm_graph *graph = driver->graph;
    const uint32_t begin = driver->batch.begin + in_batch * graph->piece_nodes;
    const sbm_piece piece = {
        .index = driver->batch.begin / graph->batch_nodes * graph->batch_pieces + in_batch,
        .begin = begin,
        .end = begin + SBM_MIN(graph->piece_nodes, driver->batch.end - begin),
    };
    if (graph->stops_in_passes)
        SBM_TRY(sbm_job_poll(graph->job));
    if (!driver->sweep)
        return sbm_feed_read(graph->feed, w, piece, sink);
    sbm_chunk *chunk = &driver->workers[w].chunk;
    chunk->begin = piece.begin;
    chunk->end = piece.end;
    driver->pass->visit(driver->pass->context, chunk);
    return SBM_OK;
}

static void work(void *context, unsigned w)
{
    const sbm_driver *driver = context;
    if (w >= driver->worker_count)
        return;
    sbm_worker *worker = &driver->workers[w];
    worker->chunk = driver->batch;
    worker->chunk.scratch = worker->scratch;
    worker->chunk.sums = worker->own_sums ? worker->own_sums : driver->pass->sums;
    const bool sifting = driver->pass->screened && !driver->batch.screening;
    sbm_row_sink sink = {sifting ? visit_screened_rows : visit_rows, worker};
    if (worker->gatherer)
        sink = sbm_gatherer_before(worker->gatherer, &worker->chunk, sink);
    if (worker->sampler)
        sink = sbm_sampler_before(worker->sampler, sink);
    if (driver->rereading)
        sink = (sbm_row_sink){interact_in_rows, worker};

    for (unsigned turn = 0; turn < driver->worker_count; turn++) {
        sbm_worker *owner = &driver->workers[(w + turn) % driver->worker_count];
        for (uint32_t piece; (piece = atomic_fetch_add(&owner->next_piece, 1)) < owner->end_piece;)
            if (visit_piece(driver, w, piece, sink) != SBM_OK)
                return;
    }
    if (worker->gatherer && !driver->rereading)
        (void)sbm_gatherer_flush(worker->gatherer);
}

static sbm_status run_pieces(sbm_driver *driver, unsigned workers, uint32_t begin, uint32_t end)
{
    for (unsigned w = 0; w < workers; w++) {
        atomic_store(&driver->workers[w].next_piece, begin + (end - begin) * w / workers);
        driver->workers[w].end_piece = begin + (end - begin) * (w + 1) / workers;
    }
    if (workers > 1)
        return sbm_pool_run_unpolled(driver->graph->pool, work, driver);
    work(driver, 0);
    return sbm_job_status(driver->graph->job);
}

static sbm_status run_screened(sbm_driver *driver, uint32_t pieces)
{
    const uint32_t run = driver->graph->run_pieces;
    for (uint32_t begin = 0; begin < pieces; begin += run) {
        const uint32_t end = SBM_MIN(begin + run, pieces);
        driver->batch.screening = true;
        SBM_TRY(run_pieces(driver, driver->worker_count, begin, end));
        driver->batch.screening = false;
        SBM_TRY(run_pieces(driver, 1, begin, end));
    }
    return SBM_OK;
}

static sbm_status run_workers(sbm_driver *driver)
{
    const sbm_graph *graph = driver->graph;
    uint32_t begin = 0;
    uint32_t end = sbm_divide_up(driver->batch.end - driver->batch.begin, graph->piece_nodes);
    if (driver->pass->screened)
        return run_screened(driver, end);
    if (driver->exchange.graph) {
        sbm_exchange_divide(&driver->exchange, &driver->batch);
        begin = driver->exchange.bounds[graph->ranks->rank];
        end = driver->exchange.bounds[graph->ranks->rank + 1];
    }
    return run_pieces(driver, driver->worker_count, begin, end);
}

static sbm_status own_values(const sbm_chunk *batch, const sbm_column *column, void *window,
                             void **values)
{
    *values = column->data ? column->data + batch->begin * column->width : window;
    return column->data ? SBM_OK
                        : sbm_column_read(column, batch->begin, batch->end - batch->begin, window);
}

static sbm_status load_batch(sbm_driver *driver, uint32_t index)
{
    const sbm_graph *graph = driver->graph;
    sbm_chunk *batch = &driver->batch;
    batch->first = batch->begin = index * graph->batch_nodes;
    batch->end = batch->begin + SBM_MIN(graph->batch_nodes, graph->shape.nodes - batch->begin);
    void *degrees = NULL;
    SBM_TRY(own_values(batch, &graph->degrees, driver->windows[SBM_PASS_COLUMNS], &degrees));
    /* Each entry of a list stands for one edge. */
    batch->lengths = batch->degrees = (const sbm_degrees *)degrees;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        const sbm_column *column = driver->pass->columns[c].column;
        if (!column)
            continue;
        SBM_TRY(own_values(batch, column, driver->windows[c], &batch->own[c]));
        batch->near[c] = column->data;
        batch->next[c] = driver->proposals[c] ? driver->proposals[c] : batch->own[c];
    }
    return SBM_OK;
}

static sbm_status interact(sbm_driver *driver)
{
    const sbm_chunk *batch = &driver->workers[0].chunk;
    for (unsigned w = 0; w < driver->worker_count; w++)
        driver->rereading |= driver->workers[w].overflowed;
    for (unsigned w = 0; w < driver->worker_count; w++) {
        sbm_worker *worker = &driver->workers[w];
        for (uint32_t i = 0; !driver->rereading && i < worker->kept_count; i++) {
            const uint32_t *ends = worker->kept[i];
            if (batch->changed[ends[0]] & batch->changed[ends[1]])
                driver->pass->interact(driver->pass->context, batch, ends[0], ends[1],
                                       worker->kept_marks ? worker->kept_marks[i] : 0);
        }
        worker->kept_count = 0;
        worker->overflowed = false;
    }
    const sbm_status status = driver->rereading ? run_workers(driver) : SBM_OK;
    driver->rereading = false;
    return status;
}

static void commit_node(const sbm_driver *driver, uint32_t node)
{
    const sbm_pass *pass = driver->pass;
    const sbm_chunk *batch = &driver->batch;
    if (pass->commit)
        pass->commit(pass->context, batch, node);
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        if (!driver->proposals[c])
            continue;
        const size_t width = pass->columns[c].column->width;
        memcpy((char *)batch->own[c] + node * width, (char *)batch->next[c] + node * width, width);
    }
}

static void pour_sums(int64_t *to, int64_t *from, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

static void pour_slice(void *context, unsigned slice)
{
    const sbm_driver *driver = context;
    const size_t count = driver->pass->sum_count;
    const unsigned workers = driver->worker_count;
    int64_t *local = driver->exchange.graph ? driver->workers[0].own_sums : driver->pass->sums;
    for (const sbm_worker *from = driver->workers;
         slice < workers && from < driver->workers + workers; from++)
        if (from->own_sums && from->own_sums != local)
            pour_sums(local, from->own_sums, count * slice / workers,
                      count * (slice + 1) / workers);
}

/* Moves all the workers' and ranks' sums into the pass's. */
static sbm_status reduce(sbm_driver *driver)
{
    enum { WORTH_THREADS = 1 << 16 };
    const sbm_pass *pass = driver->pass;
    if (driver->worker_count > 1 && pass->sum_count >= WORTH_THREADS)
        SBM_TRY(sbm_pool_run_unpolled(driver->graph->pool, pour_slice, driver));
    else
        for (unsigned slice = 0; slice < driver->worker_count; slice++)
            pour_slice(driver, slice);
    if (driver->exchange.graph) {
        sbm_exchange_sums(driver->graph, driver->workers[0].own_sums, pass->sum_count);
        pour_sums(pass->sums, driver->workers[0].own_sums, 0, pass->sum_count);
    }
    return SBM_OK;
}

static sbm_status commit_changes(sbm_driver *driver)
{
    sbm_pass *pass = driver->pass;
    uint8_t *changed = driver->batch.changed;
    const uint32_t nodes = driver->batch.end - driver->batch.begin;
    const uint64_t before = pass->changed;
    if (pass->in_order) {
        uint32_t count = 0;
        for (uint32_t node = 0; node < nodes; node++)
            count += changed[node];
        pass->changed += count;
    } else {
        SBM_TRY(interact(driver));
        for (uint8_t *at = changed; (at = memchr(at, 1, changed + nodes - at)); at++) {
            commit_node(driver, (uint32_t)(at - changed));
            pass->changed++;
        }
    }
    memset(changed, 0, nodes);
    if (pass->settle && pass->changed > before) {
        SBM_TRY(reduce(driver));
        pass->settle(pass->context);
    }
    return SBM_OK;
}

static sbm_status run_batch(sbm_driver *driver, uint32_t index)
{
    const sbm_chunk *batch = &driver->batch;
    SBM_TRY(load_batch(driver, index));
    SBM_TRY(run_workers(driver));
    if (driver->exchange.graph)
        sbm_exchange_batch(&driver->exchange, driver->pass, batch);
    if (batch->changed)
        SBM_TRY(commit_changes(driver));
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        sbm_column *column = driver->pass->columns[c].column;
        if (driver->pass->columns[c].use & (SBM_WRITE | SBM_CHANGE) && !column->data)
            SBM_TRY(
                sbm_column_write(column, batch->begin, batch->end - batch->begin, batch->own[c]));
    }
    return SBM_OK;
}

static sbm_status run(sbm_graph *graph, sbm_pass *pass, bool sweep)
{
    sbm_driver driver = {.graph = graph, .pass = pass, .sweep = sweep};
    pass->changed = 0;
    sbm_status status = sbm_driver_prepare(&driver);
    if (status == SBM_OK && driver.exchange.graph)
        status = sbm_exchange_check(&driver.exchange, pass);
    graph->in_pass = true;
    for (unsigned c = 0; status == SBM_OK && c < SBM_PASS_COLUMNS; c++)
        graph->writes += (pass->columns[c].use & (SBM_WRITE | SBM_CHANGE)) != 0;
    for (uint32_t batch = 0; status == SBM_OK && batch < graph->batches; batch++) {
        status = run_batch(&driver, batch);
        if (graph->stage && !sweep)
            sbm_graph_report(graph, batch + 1, graph->batches);
    }
    graph->in_pass = false;
    if (status == SBM_OK && !pass->settle)
        status = reduce(&driver);
    sbm_driver_release(&driver);
    graph->passes += !sweep;
    return status;
}

sbm_status sbm_pass_run(sbm_graph *graph, sbm_pass *pass)
{
    return run(graph, pass, false);
}

sbm_status sbm_sweep_run(sbm_graph *graph, sbm_pass *sweep)
{
    return run(graph, sweep, true);
}
