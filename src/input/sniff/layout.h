/* A table's dialect and columns, found from its first rows. */
#ifndef SBM_INPUT_SNIFF_LAYOUT_H
#define SBM_INPUT_SNIFF_LAYOUT_H

#include "input/sniff/comments.h"
#include "input/sniff/header.h"

typedef enum sbm_header_kind {
    SBM_HEADER_NONE,
    SBM_HEADER_ROW,
    SBM_HEADER_COMMENT
} sbm_header_kind;

typedef struct sbm_line_print {
    size_t length;
    uint64_t hash;
} sbm_line_print;

typedef struct sbm_layout {
    char separator;
    sbm_header_kind header;
    uint32_t titles;
    sbm_naming naming;     /* with its columns counted as in the rows */
    char names[2][80];     /* of the id columns, fit to print; empty without a header */
    bool weight_in_braces; /* {'weight': 1} */
    sbm_id_rules rules[2];
    bool starts_with_number; /* the first column is numeric, so no row starts with # */

    uint32_t header_width;
    uint32_t width, count;        /* of the first row of data */
    bool first_is_list;           /* see sbm_looks_like_list */
    uint64_t possible_edge_count; /* if this many rows follow it, it may be no edge; or 0 */

    /* The titles and the header, which come again in parts that were joined with cat. */
    uint32_t print_count;
    sbm_line_print prints[SBM_MAX_TITLES + 1];
} sbm_layout;

/* Working space, and what the search needs to know. */
typedef struct sbm_layout_search {
    sbm_sample sample;
    sbm_table_top top;
    sbm_declaration *declared; /* gains what comments among the titles declare */
    char separator;            /* if it is settled already */
    char fallback;             /* see sbm_choose_separator */
    char comment[512];         /* the last comment line, which may name the columns */
} sbm_layout_search;

/* Moves the text past the titles and the header, and adds their lines to `*skipped`. */
sbm_status sbm_find_layout(sbm_text *text, sbm_layout_search *search, sbm_layout *layout,
                           uint64_t *skipped);

/* Whether the fields after the second could be more ids, rather than weights or attributes. */
bool sbm_looks_like_list(const sbm_split *row);

sbm_line_print sbm_print_of(const char *line, const char *stop);

#endif
