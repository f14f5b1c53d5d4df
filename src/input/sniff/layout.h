/* A table's dialect and columns, found from its first rows. */
#ifndef SBM_INPUT_SNIFF_LAYOUT_H
#define SBM_INPUT_SNIFF_LAYOUT_H

#include "input/sniff/comments.h"
#include "input/sniff/grid.h"
#include "input/sniff/header.h"

typedef enum sbm_header_kind {
    SBM_HEADER_NONE,
    SBM_HEADER_ROW,
    SBM_HEADER_COMMENT,
    SBM_HEADER_INHERITED /* from an earlier input that had nothing else */
} sbm_header_kind;

typedef struct sbm_line_print {
    size_t length;
    uint64_t hash;
} sbm_line_print;

enum { SBM_LISTING_BYTES = 480, SBM_HEADER_BYTES = 8192 };

#define SBM_WITH_OR_WITHOUT_INDEX " 2,3 or --columns 1,2"

enum { SBM_TARGET_SIDE = 2, SBM_BOTH_SIDES = 3 };

/* What only the whole of an edge list can settle: see watch.h. */
typedef struct sbm_suspicions {
    bool ends;            /* the two columns may be a key, or an id and its name */
    bool node_table;      /* and the header says so */
    bool index;           /* the first column may count the rows */
    uint8_t lonely_sides; /* the first row may be no edge, if its ids on these sides never recur */
    uint64_t edge_count;  /* or if this many rows follow it, unless that is 0 */
} sbm_suspicions;

typedef struct sbm_layout {
    char separator;
    sbm_header_kind header;
    uint32_t titles;
    sbm_naming naming;               /* with its columns counted as in the rows */
    char listing[SBM_LISTING_BYTES]; /* of all the columns, fit to print */
    bool has_dictionaries;           /* {'weight': 1} */
    bool may_have_weights;           /* in a column that is not named as theirs */
    bool mostly_missing;             /* an id column is empty in most sampled rows */
    sbm_grid grid; /* if that is sure, the table is a matrix, and only the separator counts here */
    sbm_suspicions suspicions;
    sbm_id_rules rules[2];
    bool starts_with_number; /* the first column is numeric, so no row starts with # */

    uint32_t header_width;
    uint32_t width, count; /* of the first row of data */
    bool first_is_list;    /* see sbm_looks_like_list */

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
    bool takes_matrix;
    const char *inherited; /* a line to serve as the header if the table has none, or NULL */
    char header_line[SBM_HEADER_BYTES]; /* the header that was found, cut to fit, with a line end */
} sbm_layout_search;

/* Moves the text past the titles and the header, and adds their lines to `*skipped`. */
sbm_status sbm_find_layout(sbm_text *text, sbm_layout_search *search, sbm_layout *layout,
                           uint64_t *skipped);

/* Whether the fields after the second could be more ids, rather than weights or attributes. */
bool sbm_looks_like_list(const sbm_split *row);

sbm_line_print sbm_print_of(const char *line, const char *stop);

#endif
