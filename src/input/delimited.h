/* Delimited text, a row of ids at a time. */
#ifndef SBM_INPUT_DELIMITED_H
#define SBM_INPUT_DELIMITED_H

#include "input/sniff/watch.h"

typedef struct sbm_delimited {
    sbm_text *text;
    const sbm_input_options *options;
    sbm_table_kind kind;
    sbm_input_report *report; /* counts what is skipped or respelt */
    sbm_watch *watch;         /* of an edge list, or NULL */
    sbm_layout layout;
    uint64_t layout_line;  /* where the text stood when the layout had been found */
    uint32_t false_alarms; /* rows that were tried as a header */

    sbm_declaration declared;
    uint64_t declared_line; /* of the latest banner, or 0 */

    sbm_split row; /* the one that was read last */
    sbm_id_space spaces[2];
    sbm_layout_search search;
} sbm_delimited;

/* Reads the comments at the top, and finds the layout. `table` must be zeroed, but for its watch
 * and what its search takes or inherits. `fallback` is the separator for a table that shows none.
 */
sbm_status sbm_delimited_start(sbm_delimited *table, sbm_text *text, sbm_table_kind kind,
                               const sbm_input_options *options, char fallback,
                               sbm_input_report *report);

/* For a matrix. Splits the next row that has a field, and leaves the text at its start. */
sbm_status sbm_delimited_split(sbm_delimited *table, bool *found);

static inline void sbm_delimited_pass(sbm_delimited *table)
{
    table->text->line += table->row.lines - 1;
    sbm_text_pass_line(table->text, table->row.stop);
}

/* Sets the row's ids and its line, which is 0 at the end. */
sbm_status sbm_delimited_next(sbm_delimited *table, sbm_row *row);

#endif
