/* Signs that a table's first two columns are not the ends of its edges, or have lost digits. */
#ifndef SBM_INPUT_SNIFF_DOUBTS_H
#define SBM_INPUT_SNIFF_DOUBTS_H

#include "input/sniff/layout.h"

/* The rows of data in the sample, and the header over them, which is NULL if there is none. */
typedef struct sbm_body {
    sbm_text *text;
    sbm_sample *sample;
    const sbm_split *header;
    uint32_t first, end;
    uint32_t width; /* of the first row */
    uint64_t line;
    uint32_t shift;      /* 1 if the header has no field over the first column */
    const char *listing; /* of the columns, for messages */
} sbm_body;

/* An empty field if the column has no name. */
static inline const sbm_field *sbm_name_over(const sbm_body *rows, uint32_t column)
{
    static const sbm_field none = {.text = ""};
    return rows->header ? sbm_field_at(rows->header, column - rows->shift) : &none;
}

/* Of the header or the widest row. Any one row may end in empty cells. */
uint32_t sbm_count_columns(const sbm_body *rows);

/* Sets the text's `columns`, for messages. */
void sbm_name_columns(const sbm_body *rows, const uint32_t columns[2]);

/* Takes the ids of a table of nodes from another column, just after its layout has been found. */
void sbm_move_id_column(const sbm_body *rows, sbm_layout_search *search, sbm_layout *layout,
                        uint32_t column);

/* R's write.table has no name over its row names, so its header is one field short. Sets the
 * shift for such a table. Fails if it cannot be told from one whose last column has no name. */
sbm_status sbm_find_row_names(sbm_body *rows);

/* Fails if the rows look like tuples, lists, or edges after an index or a date. */
sbm_status sbm_check_first_columns(const sbm_body *rows, const sbm_naming *naming);

/* Sets naming.weight to the column that --weights asks for, once those of the ids are known. */
sbm_status sbm_choose_weight_column(const sbm_body *rows, sbm_layout *layout);

/* For a table with rows. `may_be_header` is said of the first. */
sbm_suspicions sbm_find_suspicions(const sbm_body *rows, const sbm_naming *naming,
                                   bool may_be_header);

/* sbm-compare gives --columns to both of its tables, and it may be meant for the other: this one
 * lacks those columns, and has only two, or starts with node and block as a fit's does. */
bool sbm_needs_no_columns(const sbm_body *rows);

/* Takes the one column that is named as a class, or else the one that can hold classes. Fails if
 * there are several, or none. */
sbm_status sbm_choose_class_column(const sbm_body *rows, sbm_naming *naming);

/* A spreadsheet keeps 15 digits of a number, and in a cell formatted as one writes zeros for the
 * rest. Fails if the ids in these columns look like that. */
sbm_status sbm_check_long_integers(const sbm_body *rows, const uint32_t columns[2]);

#endif
