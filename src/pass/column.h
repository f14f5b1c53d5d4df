/* State of a fixed size per node. A column is in memory when the cap allows and otherwise in a
 * spill file; it may move whenever something is allocated, but never during a pass. */
#ifndef SBM_PASS_COLUMN_H
#define SBM_PASS_COLUMN_H

#include "base/file.h"

typedef struct sbm_column {
    struct sbm_graph *graph; /* NULL when closed, so a zeroed column may be closed */
    size_t width;
    uint8_t *data; /* NULL when spilled */
    sbm_file file;
    bool wanted; /* the pass being prepared reads it at random, so it is the last to spill */
    struct sbm_column *next;
} sbm_column;

/* Starts as zeros. The column must not move in memory while it is open. */
sbm_status sbm_column_open(struct sbm_graph *graph, size_t width, sbm_column *column);
void sbm_column_close(sbm_column *column);
/* `to` is closed before, and `from` after. */
void sbm_column_move(sbm_column *to, sbm_column *from);

sbm_status sbm_column_read(const sbm_column *column, uint32_t first, uint32_t count, void *values);
sbm_status sbm_column_write(sbm_column *column, uint32_t first, uint32_t count, const void *values);
sbm_status sbm_column_copy(sbm_column *to, const sbm_column *from);

/* Brings a spilled column back if giving up what is not `wanted` makes room. If `must`, then
 * having no room is a failure. */
sbm_status sbm_column_recall(sbm_column *column, bool must);

/* What the budget would have left without the cached lists and the columns that are not `wanted`.
 */
size_t sbm_columns_room(const struct sbm_graph *graph);

/* Frees some memory: the graph's cached lists, or else a column. False if there is none to free. */
bool sbm_columns_give_way(struct sbm_graph *graph, bool even_wanted);

#endif
