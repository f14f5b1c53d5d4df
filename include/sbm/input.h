/* How text inputs are read. sbm-input(5) has the rules. */
#ifndef SBM_INPUT_H
#define SBM_INPUT_H

#include "runtime.h"

#define SBM_MAX_ID_BYTES 32768     /* with any `left:` or `right:` prefix */
#define SBM_MAX_LINE_BYTES 1048576 /* adjacency lists and METIS have no such limit */
#define SBM_MAX_NESTING 256        /* of XML elements and GML lists */
#define SBM_MAX_DECLARED_NODES UINT64_C(2147483647)
#define SBM_MAX_DECLARED_EDGES UINT64_C(1000000000000)

typedef enum sbm_format {
    SBM_FORMAT_AUTO,
    SBM_FORMAT_EDGES, /* delimited text, an edge in each row */
    SBM_FORMAT_ADJACENCY,
    SBM_FORMAT_MATRIX_MARKET,
    SBM_FORMAT_METIS,
    SBM_FORMAT_KONECT,
    SBM_FORMAT_GRAPHML,
    SBM_FORMAT_GEXF,
    SBM_FORMAT_GML,
    SBM_FORMAT_PAJEK,
    SBM_FORMAT_MATRIX /* delimited text, a node's links in each row and another's in each column */
} sbm_format;

typedef enum sbm_direction {
    SBM_DIRECTION_AUTO, /* as the input declares, and otherwise undirected */
    SBM_DIRECTION_UNDIRECTED,
    SBM_DIRECTION_DIRECTED
} sbm_direction;

/* As a separator, this stands for the two characters :: */
#define SBM_SEPARATOR_COLONS '\1'

typedef enum sbm_choice { SBM_CHOICE_AUTO, SBM_CHOICE_NO, SBM_CHOICE_YES } sbm_choice;

/* All zeros are the defaults. */
typedef struct sbm_input_options {
    sbm_format format;
    sbm_direction direction;
    const char *columns; /* "A,B": the source and the target, by name or counting from 1 */
    const char *nodes;   /* a table that lists nodes, with or without edges */
    char separator;      /* a space stands for any run of spaces and tabs */
    sbm_choice header;   /* whether the first row names the columns */
    sbm_choice comments; /* whether a line that starts with # or % is a comment */
    bool bipartite;      /* sources and targets are two id spaces */
    bool skip_missing;   /* skip a row that lacks an id, rather than fail */
    bool literal_ids;    /* NA and 2.0 are ids like any other, and no label replaces an id */
    /* The column (by name or counting from 1) or the attribute that has the edges' weights, or
     * "count" for the number of rows that name each edge. NULL leaves the weights out. */
    const char *weights;
} sbm_input_options;

/* How the inputs were read. */
typedef struct sbm_input_report {
    uint64_t lines;   /* in all, without those of `nodes` */
    uint64_t pairs;   /* found in them, loops and repeats included */
    uint64_t skipped; /* lines that were blank, comments, titles or headers */
    uint64_t missing; /* rows dropped by `skip_missing` */
    uint64_t zeros;   /* entries dropped for a weight of zero */
    uint64_t respelt; /* ids such as 2.0 or 1e+05 that were read as integers */
    /* For people: the format, compression, separator, header, columns, declared direction and
     * ignored weights. One line for each distinct way that an input was read, each with its \n. */
    char description[2048];
    bool weights_left_out; /* the input has weights, or a column that may be, and none was kept */
} sbm_input_report;

#endif
