/* Making a store from edge lists. */
#ifndef SBM_INGEST_H
#define SBM_INGEST_H

#include "input.h"
#include "store.h"

/* All zeros are the defaults. */
typedef struct sbm_ingest_options {
    sbm_input_options input;
    bool force; /* replace an earlier store */
} sbm_ingest_options;

typedef struct sbm_ingest_summary {
    sbm_store_info store;
    sbm_input_report input;
    bool all_returned; /* the input declared a direction but returned every edge, so it has none */
    /* The graph is undirected, and every pair came both ways round with the same weight. The two
     * were taken as one listing of the edge, and not added. */
    bool listed_twice;
} sbm_ingest_summary;

/* Reads the inputs ("-" is standard input) as one graph, and writes the directory `store`, whole or
 * not at all. Repeated edges are merged, and loops are dropped but their nodes kept. The store
 * has the exact sum of each edge's weights, rounded once, if `input.weights` is set. It
 * does not depend on the order of the lines or on the runtime. Time and temporary disk are linear
 * in the input, apart from a sort of the ids that are not small numbers.
 * `options`, `runtime` and `summary` may be NULL. */
SBM_API sbm_status sbm_ingest(const char *const *inputs, size_t input_count, const char *store,
                              const sbm_ingest_options *options, const sbm_runtime *runtime,
                              sbm_ingest_summary *summary, sbm_error *error);

#endif
