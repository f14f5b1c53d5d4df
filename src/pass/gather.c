#include "pass/gather.h"

#include <string.h>

enum {
    STRIPE_BITS = 14,
    /* One more system call costs about as much as reading this many bytes. */
    READ_COST = 2048,
    IDS_PER_ROW = 8
};

struct sbm_gatherer {
    sbm_job *job;
    const sbm_pass *pass;
    sbm_chunk *chunk;
    sbm_row_sink next;
    sbm_graph_rows rows;
    uint32_t stripes;
    uint32_t *stripe_ends;
    uint32_t *order; /* places in `rows.ids`, by stripe; afterwards 0, 1, 2... for the kernel */
    uint8_t *stripe;
    uint8_t *values[SBM_PASS_COLUMNS];
};

static size_t near_width(const sbm_pass *pass, unsigned c)
{
    return pass->columns[c].use & SBM_NEAR ? pass->columns[c].column->width : 0;
}

sbm_gatherer *sbm_gatherer_create(const sbm_graph *graph, const sbm_pass *pass, size_t bytes,
                                  uint32_t least_ids)
{
    const char *what = "the buffers for spilled state";
    sbm_job *job = graph->job;
    sbm_gatherer *made = sbm_alloc(job, 1, sizeof *made, what);
    if (!made)
        return NULL;
    *made = (sbm_gatherer){.job = job, .pass = pass};
    made->stripes = (graph->shape.nodes >> STRIPE_BITS) + 1;
    size_t per_id = 2 * sizeof(uint32_t) + sizeof(sbm_graph_row) / IDS_PER_ROW;
    per_id += graph->weighting ? sizeof(sbm_edge_mark) : 0;
    size_t widest = 0;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        per_id += near_width(pass, c);
        widest = SBM_MAX(widest, near_width(pass, c));
    }
    const size_t fixed = (widest << STRIPE_BITS) + made->stripes * sizeof(uint32_t) + 64 * SBM_KIB;
    const uint64_t per_batch =
        (2 * graph->shape.edges / graph->batches +
         (2 * pass->sampling.controls + IDS_PER_ROW) * (uint64_t)graph->batch_nodes);
    uint64_t ids = SBM_MIN((bytes - SBM_MIN(bytes, fixed)) / per_id, per_batch);
    ids = SBM_MIN(SBM_MAX(ids, least_ids), UINT32_MAX / 2);

    (void)sbm_graph_rows_alloc(job, ids / IDS_PER_ROW, ids, graph->weighting, &made->rows);
    made->stripe_ends = sbm_alloc(job, made->stripes, sizeof(uint32_t), what);
    made->order = sbm_alloc(job, ids + SBM_LOOKAHEAD, sizeof(uint32_t), what);
    made->stripe = sbm_alloc(job, widest, 1 << STRIPE_BITS, what);
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        made->values[c] = sbm_alloc(job, ids, near_width(pass, c), what);
    if (sbm_job_status(job) == SBM_OK)
        return made;
    sbm_gatherer_destroy(made);
    return NULL;
}

void sbm_gatherer_destroy(sbm_gatherer *gatherer)
{
    if (!gatherer)
        return;
    sbm_job *job = gatherer->job;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        sbm_free(job, gatherer->values[c]);
    sbm_free(job, gatherer->stripe);
    sbm_free(job, gatherer->order);
    sbm_free(job, gatherer->stripe_ends);
    sbm_free(job, gatherer->rows.rows);
    sbm_free(job, gatherer);
}

static void sort_by_stripe(sbm_gatherer *gatherer)
{
    const sbm_graph_rows *rows = &gatherer->rows;
    uint32_t *ends = gatherer->stripe_ends;
    memset(ends, 0, gatherer->stripes * sizeof *ends);
    for (uint32_t i = 0; i < rows->id_count; i++)
        ends[rows->ids[i] >> STRIPE_BITS]++;
    for (uint32_t stripe = 0, start = 0; stripe < gatherer->stripes; stripe++) {
        const uint32_t count = ends[stripe];
        ends[stripe] = start;
        start += count;
    }
    for (uint32_t i = 0; i < rows->id_count; i++)
        gatherer->order[ends[rows->ids[i] >> STRIPE_BITS]++] = i;
}

/* Every width is even, and a call to memcpy would cost more than the copy. */
static inline void copy_value(uint8_t *to, const uint8_t *from, size_t width)
{
    size_t done = 0;
    for (; done + 4 <= width; done += 4)
        memcpy(to + done, from + done, 4);
    if (done < width)
        memcpy(to + done, from + done, 2);
}

static sbm_status gather_stripe(sbm_gatherer *gatherer, unsigned c, uint32_t first,
                                const uint32_t *places, uint32_t count)
{
    const sbm_column *column = gatherer->pass->columns[c].column;
    const uint32_t *ids = gatherer->rows.ids;
    const size_t width = column->width;
    uint8_t *values = gatherer->values[c];
    const uint32_t nodes = SBM_MIN(1U << STRIPE_BITS, column->graph->shape.nodes - first);
    if (!column->data && (size_t)count * READ_COST < nodes * width) {
        for (uint32_t i = 0; i < count; i++)
            SBM_TRY(sbm_column_read(column, ids[places[i]], 1, values + places[i] * width));
        return SBM_OK;
    }
    if (!column->data)
        SBM_TRY(sbm_column_read(column, first, nodes, gatherer->stripe));
    const uint8_t *stripe = column->data ? column->data + first * width : gatherer->stripe;
    for (uint32_t i = 0; i < count; i++)
        copy_value(values + places[i] * width, stripe + (ids[places[i]] - first) * width, width);
    return SBM_OK;
}

sbm_status sbm_gatherer_flush(sbm_gatherer *gatherer)
{
    sort_by_stripe(gatherer);
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        if (!near_width(gatherer->pass, c))
            continue;
        for (uint32_t stripe = 0, start = 0; start < gatherer->rows.id_count; stripe++) {
            const uint32_t end = gatherer->stripe_ends[stripe];
            SBM_TRY(gather_stripe(gatherer, c, stripe << STRIPE_BITS, gatherer->order + start,
                                  end - start));
            start = end;
        }
        gatherer->chunk->near[c] = gatherer->values[c];
    }
    for (uint32_t i = 0; i < gatherer->rows.id_count; i++)
        gatherer->order[i] = i;
    gatherer->chunk->index = gatherer->order;
    return sbm_graph_rows_flush(&gatherer->rows, gatherer->next);
}

static sbm_status collect(void *stage, const sbm_graph_rows *rows)
{
    sbm_gatherer *gatherer = stage;
    if (!sbm_graph_rows_fit(&gatherer->rows, rows->row_count, rows->id_count))
        SBM_TRY(sbm_gatherer_flush(gatherer));
    sbm_graph_rows_append(&gatherer->rows, rows);
    return SBM_OK;
}

sbm_row_sink sbm_gatherer_before(sbm_gatherer *gatherer, sbm_chunk *chunk, sbm_row_sink next)
{
    gatherer->chunk = chunk;
    gatherer->next = next;
    return (sbm_row_sink){collect, gatherer};
}
