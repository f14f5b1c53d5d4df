/* Where a table's titles and header end, and its data starts. */
#ifndef SBM_INPUT_SNIFF_HEADER_H
#define SBM_INPUT_SNIFF_HEADER_H

#include "input/sniff/sample.h"

typedef struct sbm_table_top {
    uint32_t body; /* the sample's first row of data */
    bool has_header;
    bool doubtful;      /* the row before `body` may be a header or data */
    bool forced;        /* only --header says that the row is one */
    bool may_be_header; /* the first row of data has no sign of being data */
    sbm_split header;   /* working space, and in the end the header */
} sbm_table_top;

void sbm_find_top(sbm_sample *sample, sbm_table_top *top);

/* Whether the row is 0, 1, 2 and so on, as pandas calls columns that have no names. */
bool sbm_counts_columns(const sbm_split *row);

/* Whether the row holds a name that --columns asks for. */
bool sbm_has_given_name(const sbm_sample *sample, const sbm_split *row);

/* Cuts a line that may be a header. If `separator` leaves it in one piece, tries the others. */
void sbm_split_header(const char *line, const char *end, char separator, sbm_table_kind kind,
                      sbm_split *header);

#endif
