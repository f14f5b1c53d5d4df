/* Signs that a table's first two columns are not the ends of its edges, or have lost digits. */
#ifndef SBM_INPUT_SNIFF_DOUBTS_H
#define SBM_INPUT_SNIFF_DOUBTS_H

#include "input/sniff/sample.h"

/* The rows of data in the sample, and the header over them, which is NULL if there is none. */
typedef struct sbm_body {
    sbm_text *text;
    sbm_sample *sample;
    const sbm_split *header;
    uint32_t first, end;
    uint32_t width; /* of the first row */
    uint64_t line;
} sbm_body;

/* R's write.table has no name over its row names, so its header is one field short. `*shift` is 1
 * for such a table. Fails if it cannot be told from one whose last column has no name. */
sbm_status sbm_find_row_names(const sbm_body *rows, uint32_t *shift);

/* Fails if the rows look like tuples, lists, a matrix, or edges after an index or a date. */
sbm_status sbm_check_first_columns(const sbm_body *rows, const sbm_naming *naming);

/* A spreadsheet keeps 15 digits of a number, and in a cell formatted as one writes zeros for the
 * rest. Fails if the ids in these columns look like that. */
sbm_status sbm_check_long_integers(const sbm_body *rows, const uint32_t columns[2]);

#endif
