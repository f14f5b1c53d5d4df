/* The pass driver. It streams a graph's rows through a kernel, and owns the threads, the sampling,
 * the spilling, the progress and the exchange between ranks. */
#ifndef SBM_PASS_PASS_H
#define SBM_PASS_PASS_H

#include "pass/graph.h"

enum { SBM_PASS_COLUMNS = 4 };

/* About the least that a worker needs for kept edges, reservoirs and gathering. */
#define SBM_PASS_WORKER_BYTES (1536 * SBM_KIB)

/* How a kernel uses a column. */
enum {
    SBM_READ = 0,  /* reads the node's own value, as with every other use */
    SBM_NEAR = 1,  /* reads the neighbours' values */
    SBM_WRITE = 2, /* writes the node's own value, which no other node reads */
    SBM_CHANGE = 4 /* proposes a new value, which other nodes see from the next batch on */
};

/* What one call of a kernel sees. */
typedef struct sbm_chunk {
    const sbm_graph_row *rows; /* in a pass */
    uint32_t row_count;
    uint32_t begin, end; /* in a sweep: the nodes */

    /* The value of the chunk's i-th neighbour is near[column][index[i]]. */
    const uint32_t *index;
    const void *near[SBM_PASS_COLUMNS];
    const sbm_edge_mark *marks; /* that of the i-th edge; NULL if the graph has none */

    /* These are indexed by node − first. A kernel that changes a node writes `next` for each
     * SBM_CHANGE column and sets `changed`. In order, `next` is `own`. */
    uint32_t first;
    const sbm_degrees *lengths; /* of the whole lists: for buffers and samples */
    const sbm_degrees *degrees; /* the strengths: for models */
    void *own[SBM_PASS_COLUMNS];
    void *next[SBM_PASS_COLUMNS];
    uint8_t *changed;
    bool screening;

    int64_t *sums;
    void *scratch; /* this worker's, zeroed at the start of the pass */
} sbm_chunk;

typedef void sbm_kernel(void *context, const sbm_chunk *chunk);

/* Reservoirs per node and side. A size of 0 draws none: all the 1s are then read, or no 0s. */
typedef struct sbm_sampling {
    uint32_t cases, controls;
    uint64_t key;
} sbm_sampling;

typedef struct sbm_pass {
    sbm_kernel *visit;
    void *context;
    struct {
        sbm_column *column;
        unsigned use;
    } columns[SBM_PASS_COLUMNS];
    size_t scratch_bytes;
    /* What the kernel adds to chunk->sums ends up added to these. Integers, so that the order of
     * addition cannot matter. Without `settle`, they must not be read during the pass. */
    int64_t *sums;
    size_t sum_count;
    sbm_sampling sampling;
    /* One worker of each rank takes all the nodes in order, and the kernel applies any changes. */
    bool in_order;
    /* With `in_order`, this lets the other workers help. They screen a run of nodes while the state
     * holds still: the kernel then only sets `changed`. Those nodes alone are visited in order, and
     * it is cleared for any that stays as it was after all. */
    bool screened;
    bool every_rank; /* takes all the nodes, and exchanges nothing */

    /* Otherwise, after each batch, while `own` is old and `next` is new, these run if they are set:
     * `interact` for each edge with both its ends changed (each way round, if undirected), and
     * `commit` for each changed node, in order. Nodes are counted from batch->first. `interact` may
     * run on any worker, and only adds to batch->sums. */
    void (*interact)(void *context, const sbm_chunk *batch, uint32_t source, uint32_t target,
                     sbm_edge_mark mark);
    void (*commit)(void *context, const sbm_chunk *batch, uint32_t node);
    /* If this is set, `sums` is brought up to date after each batch in which a node changed, and
     * then this runs. Kernels may read `sums`, which holds still within a batch, and add only for
     * nodes that change. */
    void (*settle)(void *context);

    uint64_t changed; /* out: nodes */
} sbm_pass;

sbm_status sbm_pass_run(sbm_graph *graph, sbm_pass *pass);

/* A pass that reads no lists. Every rank sweeps all the nodes. */
sbm_status sbm_sweep_run(sbm_graph *graph, sbm_pass *sweep);

#endif
