/* An ingest in steps, for a graph that comes in pieces. */
#ifndef SBM_INGEST_INGEST_H
#define SBM_INGEST_INGEST_H

#include "base/staging.h"
#include "ingest/edge_sort.h"
#include "sbm/ingest.h"
#include "store/builder.h"

/* It must not move in memory. */
typedef struct sbm_intake {
    sbm_job job;
    sbm_runtime caller;
    sbm_staging *staging;
    sbm_collector collector;
    sbm_edge_sink sink; /* takes the graph once the intake is open */
    sbm_edge_sort sort;
    sbm_builder *builder;
    bool reading, forecast_given;
    bool directed;
    bool overflowed;
    uint32_t overflow[2]; /* the ends of the first edge whose weights add up to infinity */
} sbm_intake;

/* Starts the job. Close the intake even after a failure; the job stays usable. */
sbm_status sbm_intake_start(sbm_intake *state, const sbm_runtime *runtime, sbm_error *error);
void sbm_intake_close(sbm_intake *state);

/* Names the store, at any time before the end. */
sbm_status sbm_intake_claim(sbm_intake *state, const char *store, bool force);

sbm_status sbm_intake_open(sbm_intake *state);
/* Sends files to the sink. */
sbm_status sbm_intake_read(sbm_intake *state, const char *const *inputs, size_t count,
                           const sbm_input_options *options, sbm_input_report *report);

/* If the temporary files are in memory, and the graph or `other_bytes` are too much for that, moves
 * them and the job's folder to the disk. */
sbm_status sbm_intake_make_room(sbm_intake *state, uint64_t other_bytes);

/* Writes the store. The names are for messages, and `summary->input` is the reader's. */
sbm_status sbm_intake_finish(sbm_intake *state, const char *first_input, const char *node_list,
                             sbm_ingest_summary *summary);

#endif
