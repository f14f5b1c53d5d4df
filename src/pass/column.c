#include "pass/column.h"

#include <string.h>
#include <unistd.h>

#include "pass/graph.h"

/* Left free by a column that takes spare memory, lest the next small allocation evict it. */
#define MARGIN SBM_MIB

static size_t column_bytes(const sbm_column *column)
{
    return column->graph->shape.nodes * column->width;
}

static sbm_status open_file(sbm_column *column)
{
    if (column->file.job)
        return SBM_OK;
    sbm_job *job = column->graph->job;
    SBM_TRY(sbm_file_open_spill(job, &column->file));
    if (ftruncate(column->file.descriptor, (off_t)column_bytes(column)) != 0)
        return sbm_fail_errno(job, "cannot extend %s", column->file.name);
    return SBM_OK;
}

static sbm_status spill(sbm_column *column)
{
    SBM_TRY(open_file(column));
    SBM_TRY(sbm_file_write(&column->file, 0, column->data, column_bytes(column)));
    sbm_free(column->graph->job, column->data);
    column->data = NULL;
    return SBM_OK;
}

static sbm_column *next_to_spill(const sbm_graph *graph, bool wanted)
{
    sbm_column *widest = NULL;
    for (sbm_column *column = graph->columns; column; column = column->next)
        if (column->data && column->wanted == wanted && (!widest || column->width > widest->width))
            widest = column;
    return widest;
}

bool sbm_columns_give_way(sbm_graph *graph, bool even_wanted)
{
    if (graph->in_pass)
        return false;
    if (sbm_feed_drop_cache(graph->feed))
        return true;
    sbm_column *column = next_to_spill(graph, false);
    if (!column && even_wanted)
        column = next_to_spill(graph, true);
    return column && spill(column) == SBM_OK;
}

static void *take_spare(const sbm_column *column)
{
    sbm_job *job = column->graph->job;
    const size_t bytes = column_bytes(column);
    return sbm_budget_left(job) >= bytes + MARGIN ? sbm_alloc_spare(job, bytes) : NULL;
}

sbm_status sbm_column_open(sbm_graph *graph, size_t width, sbm_column *column)
{
    *column = (sbm_column){.graph = graph, .width = width, .next = graph->columns};
    graph->columns = column;
    if (!graph->store) {
        column->data = sbm_alloc(graph->job, graph->shape.nodes, width, "the core of the graph");
        return sbm_job_status(graph->job);
    }
    column->data = take_spare(column);
    if (!column->data && sbm_feed_drop_cache(graph->feed))
        column->data = take_spare(column);
    return column->data ? SBM_OK : open_file(column);
}

static sbm_column **link_to(const sbm_column *column)
{
    sbm_column **link = &column->graph->columns;
    while (*link != column)
        link = &(*link)->next;
    return link;
}

void sbm_column_move(sbm_column *to, sbm_column *from)
{
    *to = *from;
    *link_to(from) = to;
    *from = (sbm_column){0};
}

void sbm_column_close(sbm_column *column)
{
    if (!column->graph)
        return;
    *link_to(column) = column->next;
    sbm_free(column->graph->job, column->data);
    (void)sbm_file_close(&column->file);
    *column = (sbm_column){0};
}

size_t sbm_columns_room(const sbm_graph *graph)
{
    size_t room = sbm_budget_left(graph->job) + sbm_feed_cache_bytes(graph->feed);
    for (const sbm_column *other = graph->columns; other; other = other->next)
        if (other->data && !other->wanted)
            room += column_bytes(other);
    return room;
}

sbm_status sbm_column_recall(sbm_column *column, bool must)
{
    sbm_graph *graph = column->graph;
    if (column->data)
        return SBM_OK;
    void *data = NULL;
    if (sbm_columns_room(graph) >= column_bytes(column) + MARGIN)
        while (!(data = take_spare(column)) && sbm_columns_give_way(graph, false))
            continue;
    if (!data && must) {
        (void)sbm_feed_rest(graph->feed, SBM_MAX(graph->readers, 1));
        /* Reclaiming could only evict another column that the pass must have. */
        graph->in_pass = true;
        data =
            sbm_alloc(graph->job, column_bytes(column), 1, "the k×k tables and the nodes' state");
        graph->in_pass = false;
    }
    column->data = data;
    if (data)
        SBM_TRY(sbm_file_read(&column->file, 0, data, column_bytes(column)));
    return sbm_job_status(graph->job);
}

sbm_status sbm_column_read(const sbm_column *column, uint32_t first, uint32_t count, void *values)
{
    if (!column->data)
        return sbm_file_read(&column->file, first * column->width, values, count * column->width);
    memcpy(values, column->data + first * column->width, count * column->width);
    return SBM_OK;
}

sbm_status sbm_column_write(sbm_column *column, uint32_t first, uint32_t count, const void *values)
{
    if (!column->data)
        return sbm_file_write(&column->file, first * column->width, values, count * column->width);
    memcpy(column->data + first * column->width, values, count * column->width);
    return SBM_OK;
}

sbm_status sbm_column_copy(sbm_column *to, const sbm_column *from)
{
    const uint32_t nodes = to->graph->shape.nodes;
    if (from->data)
        return sbm_column_write(to, 0, nodes, from->data);
    if (to->data)
        return sbm_column_read(from, 0, nodes, to->data);
    uint8_t buffer[32 * SBM_KIB];
    const uint32_t step = sizeof buffer / to->width;
    for (uint64_t first = 0; first < nodes; first += step) {
        const uint32_t count = SBM_MIN(step, nodes - first);
        SBM_TRY(sbm_column_read(from, first, count, buffer));
        SBM_TRY(sbm_column_write(to, first, count, buffer));
    }
    return SBM_OK;
}
