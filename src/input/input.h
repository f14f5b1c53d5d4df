/* Bytes in, pairs of ids out. */
#ifndef SBM_INPUT_INPUT_H
#define SBM_INPUT_INPUT_H

#include "base/job.h"
#include "base/two_mode.h"
#include "sbm/input.h"

/* An id is text. A canonical decimal below 2^31 (no sign, no leading zero) always travels as a
 * number, since that is the common case and needs no table; every other id travels as bytes:
 * from 1 to SBM_MAX_ID_BYTES of them, none of them NUL. */
#define SBM_ID_NUMBER_LIMIT (UINT32_C(1) << 31)

/* In a bipartite graph a number N stands for the id left:N, and N plus this for right:N, so that
 * the text is spelt once for each node and not for each edge. Text has its prefix already. */
#define SBM_ID_RIGHT SBM_ID_NUMBER_LIMIT

typedef struct sbm_id {
    const char *text; /* NULL for a number */
    uint32_t value;   /* the number, or the length of the text */
} sbm_id;

/* What is known before the first edge. */
typedef struct sbm_input_outlook {
    bool directed, bipartite;
    /* The direction is only the input's word: if it returns every edge, the graph is undirected. */
    bool declared;
    bool weighted;
    bool counted; /* each weight is 1, so that their sums count the rows */
    /* The reader has charged its buffers and its first decompressor. It may charge this much more,
     * for later inputs and frames, so the sink must leave that free. */
    size_t headroom;
} sbm_input_outlook;

/* No call to a sink carries more edges or nodes. */
enum { SBM_SINK_BATCH = 4096 };

/* Where a reader sends what it finds, from the calling thread. `start` comes first, once.
 * `ends` holds source, target, source, target. Loops and repeats are passed on. Text is valid only
 * during the call. Edges may not keep the order of their lines. */
typedef struct sbm_edge_sink {
    sbm_status (*start)(void *user, const sbm_input_outlook *outlook);
    sbm_status (*number_edges)(void *user, const uint32_t *ends, size_t edges);
    sbm_status (*edges)(void *user, const sbm_id *ends, size_t edges);
    sbm_status (*nodes)(void *user, const sbm_id *nodes, size_t count);
    sbm_status (*start_list)(void *user); /* the nodes that follow are those of options->nodes */
    void *user;
    /* If the outlook is weighted, this comes before each call with edges, with a weight for each.
     */
    sbm_status (*weights)(void *user, const double *weights, size_t edges);
} sbm_edge_sink;

/* Reads the inputs ("-" is standard input), and then options->nodes, as one graph. It polls the
 * job and reports progress, so call it from the job's own thread. It fails with "no edges" if the
 * inputs hold no pair at all; whether anything but loops came is for the sink to say. */
sbm_status sbm_input_read(sbm_job *job, const char *const *paths, size_t count,
                          const sbm_input_options *options, const sbm_edge_sink *sink,
                          sbm_input_report *report);

#endif
