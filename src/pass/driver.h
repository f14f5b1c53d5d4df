/* The state of one pass, shared by the file that prepares it and the one that runs it. */
#ifndef SBM_PASS_DRIVER_H
#define SBM_PASS_DRIVER_H

#include "pass/exchange.h"
#include "pass/gather.h"
#include "pass/sampler.h"

/* Edges within a batch that each worker can keep for `interact`. With more, it is read again. */
enum { SBM_KEPT_EDGES = 1 << 16 };

typedef struct sbm_worker {
    /* The pieces that it has yet to start. A worker that is done takes from the others. */
    _Alignas(64) atomic_uint next_piece;
    uint32_t end_piece;

    const sbm_pass *pass;
    sbm_chunk chunk;
    void *scratch;
    int64_t *own_sums; /* NULL for the one worker that adds straight to the pass's sums */
    sbm_sampler *sampler;
    sbm_gatherer *gatherer;
    uint32_t (*kept)[2];
    sbm_edge_mark *kept_marks; /* NULL if the graph has none */
    uint32_t kept_count;
    bool overflowed;
} sbm_worker;

typedef struct sbm_driver {
    sbm_graph *graph;
    sbm_pass *pass;
    bool sweep;
    bool rereading;        /* the batch, for `interact` */
    sbm_exchange exchange; /* unopened if this rank takes every node */
    sbm_chunk batch;       /* what the chunks of the current batch have in common */
    /* For the batch's own values in a column that has spilled. The last is for the degrees. */
    void *windows[SBM_PASS_COLUMNS + 1];
    void *proposals[SBM_PASS_COLUMNS];
    unsigned worker_count;
    sbm_worker *workers;
} sbm_driver;

/* Gets the buffers, and brings into memory what it can of the columns that neighbours read. */
sbm_status sbm_driver_prepare(sbm_driver *driver);
void sbm_driver_release(sbm_driver *driver);

#endif
