/* Fitting a graph that comes from memory, whole or in chunks.
 *
 * The graph is the one that sbm_ingest makes of the same ids, so it gets the same fit. A small one
 * stays in memory. A larger one goes to temporary files, so the cap holds however many edges come.
 * Only a process that is killed leaves any behind, and the next such fit clears them. */
#ifndef SBM_BUILDER_H
#define SBM_BUILDER_H

#include "fit.h"
#include "result.h"
#include "values.h"

/* For one thread at a time. After a failure it can only be closed. */
typedef struct sbm_graph_builder sbm_graph_builder;

/* The settings must outlive the builder, and stay as they are. */
SBM_API sbm_status sbm_graph_builder_open(const sbm_settings *settings, sbm_graph_builder **builder,
                                          sbm_error *error);
/* Takes NULL. */
SBM_API void sbm_graph_builder_close(sbm_graph_builder *builder);

/* Call it for each chunk; the arrays are not kept. `weights` are numbers, and are needed if the
 * setting `weights` is anything but "count". Otherwise they may be NULL, or else a zero is no edge
 * and the rest are left out. Under `bipartite`, sources are left nodes and targets right ones. */
SBM_API sbm_status sbm_graph_builder_add_edges(sbm_graph_builder *builder,
                                               const sbm_values *sources, const sbm_values *targets,
                                               const sbm_values *weights, size_t count,
                                               sbm_error *error);

/* Nodes with or without edges. `side` counts only under `bipartite`, and is needed there. */
SBM_API sbm_status sbm_graph_builder_add_nodes(sbm_graph_builder *builder, const sbm_values *ids,
                                               sbm_block_side side, size_t count, sbm_error *error);

/* In place of edges and nodes: the inputs of sbm_ingest, or one store. */
SBM_API sbm_status sbm_graph_builder_read(sbm_graph_builder *builder, const char *const *paths,
                                          size_t count, sbm_error *error);

/* Some rows of a table of nodes. In a two-mode graph, `side` gives the ids their prefix. */
typedef struct sbm_node_rows {
    size_t count;
    sbm_values ids;
    sbm_block_side side;
    size_t column_count;
    const char *const *names;
    const sbm_values *columns;
} sbm_node_rows;

/* In place of the setting `attributes`. Later calls add rows, under the same columns. */
SBM_API sbm_status sbm_graph_builder_add_attributes(sbm_graph_builder *builder,
                                                    const sbm_node_rows *rows, sbm_error *error);
/* Likewise for `init`: the one column has each node's block. */
SBM_API sbm_status sbm_graph_builder_add_start(sbm_graph_builder *builder,
                                               const sbm_node_rows *rows, sbm_error *error);

/* Ends the graph and fits it, once. *result must be closed, and is NULL after a failure. */
SBM_API sbm_status sbm_graph_builder_fit(sbm_graph_builder *builder, sbm_result **result,
                                         sbm_error *error);

#endif
