/* A table with a column of ids and any others, in the dialects of rows.h, a row at a time. */
#ifndef SBM_INPUT_NODE_TABLE_H
#define SBM_INPUT_NODE_TABLE_H

#include "input/rows.h"

/* A longer cell keeps its start, and a hash of the whole. */
#define SBM_CELL_BYTES 200

/* A row's cells are packed, the id's aside: each is a byte of length, and then its text. A missing
 * value has none. */
typedef struct sbm_node_row {
    sbm_id id;
    uint64_t line; /* counts from 1; 0 when the table has ended */
    const char *cells;
    uint32_t bytes;
} sbm_node_row;

/* Returns the next cell. */
static inline const char *sbm_unpack_cell(const char *cell, const char **text, uint32_t *length)
{
    *length = (uint8_t)*cell;
    *text = cell + 1;
    return *text + *length;
}

typedef struct sbm_node_columns {
    uint32_t count;        /* the id's aside; at least 1 */
    const char *names;     /* packed as a row's cells; all empty without a header */
    const uint16_t *place; /* of each in the file, from 1 */
    bool has_header;
    const char *listing; /* of all the columns, for messages */
} sbm_node_columns;

typedef struct sbm_node_table sbm_node_table;

/* `id_column` is a name, a number from 1, or NULL to find it; options->columns is not used. Fails
 * for a table without rows, or with nothing but ids. Holds about 2 MiB of the budget. */
sbm_status sbm_node_table_open(sbm_job *job, const char *path, const char *id_column,
                               const sbm_input_options *options, sbm_node_table **table);
/* Takes NULL. */
void sbm_node_table_close(sbm_node_table *table);

const sbm_node_columns *sbm_node_table_columns(const sbm_node_table *table);

/* For its name, and the column of the ids. */
const sbm_rows *sbm_node_table_rows(const sbm_node_table *table);

/* The row is valid until the next one is read. */
sbm_status sbm_node_table_next(sbm_node_table *table, sbm_node_row *row);

#endif
