/* Records on disk are permuted in two steps. Each window of places that fits in memory is rewritten
 * in the order of its nodes, and one sweep then draws on all the windows, each in sequence. */
#include "search/nested/by_place.h"

#include <string.h>

#include "pass/pass.h"

#define BUFFER_BYTES (64 * SBM_KIB)

static const char what[] = "the nodes' new places";

typedef struct permuter {
    const sbm_nesting *nesting;
    sbm_spool *records;
    size_t width;
    const sbm_record_field *fields;
    uint32_t window; /* in places */

    uint64_t first, written; /* of the window being rewritten */
    char *held, *buffer;
    size_t buffered;

    sbm_range_reader *readers; /* one per window; NULL if the records are in memory */
} permuter;

static void copy_words(char *to, const char *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += sizeof(uint32_t))
        memcpy(to + done, from + done, sizeof(uint32_t));
}

static void write_buffer(permuter *order)
{
    (void)sbm_spool_write(order->records, order->written, order->buffer, order->buffered);
    order->written += order->buffered;
    order->buffered = 0;
}

static void rewrite_nodes(void *context, const sbm_chunk *chunk)
{
    permuter *order = context;
    const uint32_t *places = chunk->own[0];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const uint64_t at = places[i] - order->first;
        if (at >= order->window)
            continue;
        if (order->buffered + order->width > BUFFER_BYTES)
            write_buffer(order);
        copy_words(order->buffer + order->buffered, order->held + at * order->width, order->width);
        order->buffered += order->width;
    }
}

static size_t window_bytes(const permuter *order, uint64_t first)
{
    return SBM_MIN(order->window, order->nesting->graph->shape.nodes - first) * order->width;
}

static sbm_status rewrite_windows(permuter *order)
{
    sbm_graph *graph = order->nesting->graph;
    sbm_pass sweep = {.visit = rewrite_nodes,
                      .context = order,
                      .columns = {{sbm_nesting_places(order->nesting), SBM_READ}},
                      .in_order = true};
    for (; order->first < graph->shape.nodes; order->first += order->window) {
        order->written = order->first * order->width;
        SBM_TRY(sbm_spool_read(order->records, order->written, order->held,
                               window_bytes(order, order->first)));
        SBM_TRY(sbm_sweep_run(graph, &sweep));
        write_buffer(order);
    }
    return sbm_job_status(graph->job);
}

static sbm_status open_windows(permuter *order)
{
    const sbm_graph *graph = order->nesting->graph;
    sbm_job *job = graph->job;
    order->window = SBM_MIN(graph->shape.nodes, job->runtime.memory / 4 / order->width);
    const size_t windows = sbm_divide_up(graph->shape.nodes, order->window);
    order->held = sbm_alloc(job, order->window, order->width, what);
    order->buffer = sbm_alloc(job, 1, BUFFER_BYTES, what);
    if (sbm_job_status(job) == SBM_OK)
        (void)rewrite_windows(order);
    sbm_free(job, order->held);
    sbm_free(job, order->buffer);

    const size_t each = SBM_MIN(BUFFER_BYTES, job->runtime.memory / 16 / windows) + order->width;
    order->buffer = sbm_alloc(job, windows, each, what);
    order->readers = sbm_alloc(job, windows, sizeof *order->readers, what);
    SBM_TRY(sbm_job_status(job));
    for (size_t w = 0; w < windows; w++)
        order->readers[w] =
            sbm_spool_range(order->records, w * order->window * order->width,
                            window_bytes(order, w * order->window), order->buffer + w * each, each);
    return SBM_OK;
}

static void fill_columns(void *context, const sbm_chunk *chunk)
{
    const permuter *order = context;
    const uint32_t *places = chunk->own[SBM_RECORD_FIELDS];
    for (uint32_t i = chunk->begin - chunk->first; i < chunk->end - chunk->first; i++) {
        const char *record = NULL;
        if (!order->readers)
            record = order->records->data + places[i] * order->width;
        else if (sbm_range_take(&order->readers[places[i] / order->window], order->width,
                                &record) != SBM_OK)
            return;
        for (unsigned f = 0; f < SBM_RECORD_FIELDS; f++) {
            const sbm_record_field *field = &order->fields[f];
            if (field->column)
                copy_words((char *)chunk->own[f] + i * field->column->width, record + field->offset,
                           field->column->width);
        }
    }
}

sbm_status sbm_records_to_columns(const sbm_nesting *nesting, sbm_spool *records, size_t width,
                                  const sbm_record_field fields[SBM_RECORD_FIELDS])
{
    permuter order = {.nesting = nesting, .records = records, .width = width, .fields = fields};
    sbm_pass sweep = {.visit = fill_columns, .context = &order, .in_order = !records->data};
    for (unsigned f = 0; f < SBM_RECORD_FIELDS; f++) {
        sweep.columns[f].column = fields[f].column;
        sweep.columns[f].use = fields[f].column ? SBM_WRITE : SBM_READ;
    }
    sweep.columns[SBM_RECORD_FIELDS].column = sbm_nesting_places(nesting);
    sbm_status status = records->data ? SBM_OK : open_windows(&order);
    if (status == SBM_OK)
        status = sbm_sweep_run(nesting->graph, &sweep);
    sbm_free(nesting->graph->job, order.buffer);
    sbm_free(nesting->graph->job, order.readers);
    return status;
}
