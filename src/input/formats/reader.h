/* The readers of each format, and what they work with. */
#ifndef SBM_INPUT_FORMATS_READER_H
#define SBM_INPUT_FORMATS_READER_H

#include "input/batch.h"
#include "input/delimited.h"

typedef struct sbm_reader {
    sbm_text text;
    const sbm_input_options *options;
    sbm_input_options table_options; /* as they apply to this input, if it is a table */
    sbm_input_report *report;
    char separator;       /* of an edge list of words, whose ids may hold the other marks */
    uint32_t moved_width; /* of the last table with a header, if that moved the id columns */
    uint64_t id_groups;   /* of the first header that had any */
    char header_line[SBM_HEADER_BYTES]; /* of the last table that had one, or empty */
    bool header_alone;                  /* that table had no rows */
    sbm_watch watch;
    char description[512]; /* of this input */
    sbm_delimited table;   /* zeroed for each input; other formats use its row and spaces */
    sbm_batch batch;
} sbm_reader;

typedef sbm_status sbm_format_reader(sbm_reader *reader);
sbm_format_reader sbm_read_table, sbm_read_adjacency, sbm_read_metis, sbm_read_matrix_market,
    sbm_read_graphml, sbm_read_gexf, sbm_read_gml, sbm_read_pajek, sbm_read_node_list;

/* For a table that has been started, and found to be a matrix. */
sbm_format_reader sbm_read_matrix;

/* Adds to the description. */
void sbm_describe(sbm_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Says what becomes of the weights. `place` is where they are, or NULL if there are none. */
void sbm_describe_weights(sbm_reader *reader, const char *place);

/* The same for a format that has only one place for them, which --weights calls `weight`, or else
 * `column` if that is not NULL. Fails if it asks for any other, or for weights that are not there.
 */
sbm_status sbm_take_own_weights(sbm_reader *reader, uint64_t line, const char *place,
                                const char *column);

/* Fails if a header declares more than the limits allow. */
sbm_status sbm_check_declared(sbm_text *text, uint64_t nodes, uint64_t edges);

#endif
