/* Tables other than graphs, in the same dialects and compressions, a row at a time. */
#ifndef SBM_INPUT_ROWS_H
#define SBM_INPUT_ROWS_H

#include "input/input.h"

/* Known column names win over position, and further columns are ignored. */
typedef enum sbm_table_kind {
    SBM_TABLE_PAIRS,   /* source and target */
    SBM_TABLE_CLASSES, /* node and block, which may be a word: memberships.tsv, posterior.tsv */
    SBM_TABLE_NODES    /* node alone */
} sbm_table_kind;

typedef struct sbm_row {
    sbm_id ids[2]; /* their text is valid until the next row is read */
    double weight; /* of a class, from a column named `probability`; otherwise 1 */
    uint64_t line; /* counts from 1; 0 when the table has ended */
} sbm_row;

typedef struct sbm_rows sbm_rows;

/* "-" is standard input. `options` may be NULL. An open table holds about 1.5 MiB of the budget,
 * and its decompressor's window, so open it before giving the rest of the budget away. */
sbm_status sbm_rows_open(sbm_job *job, const char *path, sbm_table_kind kind,
                         const sbm_input_options *options, sbm_rows **rows);
/* Takes NULL. */
void sbm_rows_close(sbm_rows *rows);

/* Polls the job. A table without rows is no failure. */
sbm_status sbm_rows_next(sbm_rows *rows, sbm_row *row);

/* For readers of further columns: the layout, and the fields of the row that was read last. */
struct sbm_delimited *sbm_rows_table(sbm_rows *rows);
/* As sbm_text_caveats. */
void sbm_rows_caveats(const sbm_rows *rows, char *caveats);

/* "columns 1 (id) and 3 (class)", as they were last chosen. */
const char *sbm_rows_columns(const sbm_rows *rows);

/* Once all is read: tells the user of those columns, and of any damage that cannot be ruled out. */
void sbm_rows_note(const sbm_rows *rows, const char *contents);

/* The path, or "standard input". Messages start with "NAME:LINE: ". */
const char *sbm_rows_name(const sbm_rows *rows);

#endif
