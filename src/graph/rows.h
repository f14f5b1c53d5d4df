/* The unit in which lists travel from the store to a kernel. */
#ifndef SBM_GRAPH_ROWS_H
#define SBM_GRAPH_ROWS_H

#include "base/budget.h"

enum {
    /* Few enough that a buffer stays in the processor's cache between its stages. */
    SBM_ROWS_IDS = 16384,
    SBM_ROWS_ROWS = 1024,
    /* Kernels read this far past a row, to prefetch for the rows that follow. */
    SBM_LOOKAHEAD = 128
};

enum {
    SBM_ROW_CONTINUES = 1, /* the node's next row follows, though perhaps in the next buffer */
    SBM_ROW_CONTROLS = 2   /* the ids are sampled 0s */
};

/* All or part of one node's lists: `length[0]` out-neighbours, then `length[1]` in-neighbours. */
typedef struct sbm_graph_row {
    uint32_t node;
    uint32_t length[2];
    uint32_t flags;
} sbm_graph_row;

/* An edge's weight, as a law of the weights sees it (model/weight_law.h). */
typedef int32_t sbm_edge_mark;

/* The rows' ids lie end to end. */
typedef struct sbm_graph_rows {
    sbm_graph_row *rows;
    uint32_t *ids;
    uint32_t row_count, id_count;
    uint32_t row_room, id_room;
    sbm_edge_mark *marks; /* one for each id, or NULL */
} sbm_graph_rows;

/* Takes rows from the stage before it. */
typedef struct sbm_row_sink {
    sbm_status (*take)(void *stage, const sbm_graph_rows *rows);
    void *stage;
} sbm_row_sink;

static inline size_t sbm_graph_rows_bytes(size_t rows, size_t ids, bool marked)
{
    return rows * sizeof(sbm_graph_row) +
           (ids + SBM_LOOKAHEAD) * (sizeof(uint32_t) + marked * sizeof(sbm_edge_mark));
}

/* Lays empty rows out in sbm_graph_rows_bytes of memory, to which `rows` then points. */
static inline sbm_graph_rows sbm_graph_rows_in(void *memory, uint32_t rows, uint32_t ids,
                                               bool marked)
{
    uint32_t *first = (uint32_t *)((sbm_graph_row *)memory + rows);
    return (sbm_graph_rows){memory,
                            first,
                            0,
                            0,
                            rows,
                            ids,
                            marked ? (sbm_edge_mark *)first + ids + SBM_LOOKAHEAD : NULL};
}

static inline sbm_status sbm_graph_rows_alloc(sbm_job *job, uint32_t rows, uint32_t ids,
                                              bool marked, sbm_graph_rows *made)
{
    void *memory = sbm_alloc(job, 1, sbm_graph_rows_bytes(rows, ids, marked), "a pass's buffers");
    if (!memory)
        return SBM_ERROR_MEMORY;
    *made = sbm_graph_rows_in(memory, rows, ids, marked);
    return SBM_OK;
}

static inline bool sbm_graph_rows_fit(const sbm_graph_rows *rows, uint32_t more_rows,
                                      uint32_t more_ids)
{
    return more_rows <= rows->row_room - rows->row_count &&
           more_ids <= rows->id_room - rows->id_count;
}

static inline void sbm_graph_rows_append(sbm_graph_rows *to, const sbm_graph_rows *from)
{
    __builtin_memcpy(to->rows + to->row_count, from->rows, from->row_count * sizeof(sbm_graph_row));
    __builtin_memcpy(to->ids + to->id_count, from->ids, from->id_count * sizeof(uint32_t));
    if (from->marks)
        __builtin_memcpy(to->marks + to->id_count, from->marks,
                         from->id_count * sizeof(sbm_edge_mark));
    to->row_count += from->row_count;
    to->id_count += from->id_count;
}

static inline sbm_status sbm_graph_rows_flush(sbm_graph_rows *rows, sbm_row_sink sink)
{
    const sbm_status status = rows->row_count ? sink.take(sink.stage, rows) : SBM_OK;
    rows->row_count = rows->id_count = 0;
    return status;
}

#endif
