/* Gathers what the formats find, and passes it to the sink as one graph. */
#ifndef SBM_INPUT_BATCH_H
#define SBM_INPUT_BATCH_H

#include "input/ids.h"
#include "input/numbers.h"
#include "input/weights.h"

enum { SBM_LEFT, SBM_RIGHT, SBM_AS_WRITTEN };

typedef struct sbm_batch {
    sbm_job *job;
    const sbm_edge_sink *sink;
    const sbm_input_options *options;
    sbm_input_report *report;
    sbm_input_outlook outlook;
    bool started;
    bool mirrored; /* each pair also stands for its reverse */
    bool reads_weights;
    sbm_comma_watch commas;

    size_t number_count, edge_count, node_count, text_bytes;
    uint32_t numbers[2 * SBM_SINK_BATCH];
    sbm_id edges[2 * SBM_SINK_BATCH];
    double number_weights[SBM_SINK_BATCH], edge_weights[SBM_SINK_BATCH];
    sbm_id nodes[SBM_SINK_BATCH];
    char text[4 * SBM_MAX_ID_BYTES];
} sbm_batch;

/* Comes before an input's first pair or node. The first call starts the sink. A later one fails,
 * at `line` of the text, if it contradicts that and the options do not settle it. */
sbm_status sbm_batch_declare(sbm_batch *batch, sbm_text *text, uint64_t line,
                             sbm_direction direction, bool bipartite);

/* With a weight of 1. */
sbm_status sbm_batch_edge(sbm_batch *batch, const sbm_id ends[2]);

/* Every weight that an input gives comes through here, as it is written, or empty. A zero is no
 * edge, though its nodes are kept. A failure is at `line` of the text. */
sbm_status sbm_batch_weighted_edge(sbm_batch *batch, sbm_text *text, uint64_t line,
                                   const sbm_id ends[2], const sbm_field *field);

/* The same once the weight is read. NaN is one that is missing, and is skipped. */
sbm_status sbm_batch_valued_edge(sbm_batch *batch, const sbm_id ends[2], double weight);

/* In a bipartite graph, `side` chooses the prefix. */
sbm_status sbm_batch_node(sbm_batch *batch, sbm_id node, int side);

/* The nodes from 1 to `count`. */
sbm_status sbm_batch_numbered_nodes(sbm_batch *batch, uint64_t count, int side);

/* Takes rows by the fast path for as long as it can, up to `most`, and says how many it took. The
 * shape's `weights` are not read. */
sbm_status sbm_batch_number_rows(sbm_batch *batch, sbm_text *text, const sbm_row_shape *shape,
                                 uint64_t most, uint64_t *taken);

sbm_status sbm_batch_flush(sbm_batch *batch);

#endif
