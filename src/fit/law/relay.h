/* Hands the rated cells of a stripe of blocks from one thread to another, a batch at a time. While
 * the caller's rates the next batch, the other takes the last one, in the order of its rows. */
#ifndef SBM_FIT_LAW_RELAY_H
#define SBM_FIT_LAW_RELAY_H

#include "fit/law/shrunk_rates.h"

/* All or part of a row. Every block of the stripe has at least one, though it may be empty. */
typedef struct sbm_cell_run {
    uint32_t tier, count;
    sbm_block_id from;
    bool of_stripe; /* the row is one of the stripe's blocks, and `own_rate` is that with itself */
    float own_rate;
} sbm_cell_run;

/* It may run on another thread, so it must leave the rates alone. */
typedef void sbm_run_taker(void *user, const sbm_cell_run *run, const sbm_rated_cell *cells);

typedef struct sbm_relay sbm_relay;

/* NULL means that the job has failed. With one worker, the two take turns. */
sbm_relay *sbm_relay_create(sbm_job *job, unsigned workers, sbm_rated_rows *rated,
                            sbm_run_taker *take, void *user);
void sbm_relay_destroy(sbm_relay *relay);

/* The cells in the columns of blocks [first, end), and of the groups whose first block is one. */
sbm_status sbm_relay_stripe(sbm_relay *relay, sbm_block_id first, sbm_block_id end);

#endif
