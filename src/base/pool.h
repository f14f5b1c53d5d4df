/* Threads that all run one task, and then wait for the next. */
#ifndef SBM_BASE_POOL_H
#define SBM_BASE_POOL_H

#include "base/job.h"

/* Each thread's stack, which is charged to the budget. */
#define SBM_STACK_BYTES (128 * SBM_KIB)

typedef struct sbm_pool sbm_pool;

/* A task reports a failure through the job. */
typedef void sbm_task(void *context, unsigned worker);

/* `workers` counts the calling thread, which is worker 0. NULL means that the job has failed. */
sbm_pool *sbm_pool_create(sbm_job *job, unsigned workers);
void sbm_pool_destroy(sbm_pool *pool);

/* Runs the task on every worker, waits for all of them, and returns the job's status. */
sbm_status sbm_pool_run(sbm_pool *pool, sbm_task *task, void *context);
/* The same, but the wait itself never asks whether the caller wants to stop. */
sbm_status sbm_pool_run_unpolled(sbm_pool *pool, sbm_task *task, void *context);

#endif
