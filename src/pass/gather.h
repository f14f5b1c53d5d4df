/* A stage for passes whose neighbour state has spilled. It collects as many rows as memory holds,
 * reads the state once in stripes of nodes, and gives the kernel a copy with one value per
 * neighbour, so that kernels never know. */
#ifndef SBM_PASS_GATHER_H
#define SBM_PASS_GATHER_H

#include "pass/pass.h"

typedef struct sbm_gatherer sbm_gatherer;

/* Takes about `bytes`, but at least room for `least_ids`. NULL means that the job has failed. */
sbm_gatherer *sbm_gatherer_create(const sbm_graph *graph, const sbm_pass *pass, size_t bytes,
                                  uint32_t least_ids);
void sbm_gatherer_destroy(sbm_gatherer *gatherer);

/* Puts the gatherer in front of `next`. Each time, it first points the `index` and `near` of
 * `chunk` at its copy. */
sbm_row_sink sbm_gatherer_before(sbm_gatherer *gatherer, sbm_chunk *chunk, sbm_row_sink next);
sbm_status sbm_gatherer_flush(sbm_gatherer *gatherer);

#endif
