/* One public call in progress: its runtime, its memory budget and its first error. */
#ifndef SBM_BASE_JOB_H
#define SBM_BASE_JOB_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/common.h"
#include "sbm/runtime.h"

/* The stages that are still to come, so that their progress can be told on one scale. */
typedef struct sbm_outline {
    struct sbm_outlined_stage {
        const char *name;
        uint32_t cost;
    } stages[6];
    uint64_t reached;
} sbm_outline;

typedef struct sbm_job {
    sbm_runtime runtime;
    sbm_error *error;
    _Atomic(sbm_status) status;
    bool avx2;
    pthread_t caller;
    sbm_outline outline;

    /* The budget: see budget.h. */
    atomic_size_t charged;
    size_t enough; /* if set, a cap under which the whole job is known to fit */
    bool (*reclaim)(void *owner);
    void *reclaim_owner;
} sbm_job;

/* Checks the runtime (NULL means the defaults) and clears `error`. A job needs no clean-up. */
sbm_status sbm_job_start(sbm_job *job, const sbm_runtime *runtime, sbm_error *error);

/* For a later call on what an earlier one left open, from any thread. A failure so far stands. */
sbm_status sbm_job_resume(sbm_job *job, sbm_error *error);

/* Record a failure and return `status`. The first one is kept, from whichever thread. */
void sbm_record_failure(sbm_job *job, sbm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define sbm_fail(job, status, ...) (sbm_record_failure(job, status, __VA_ARGS__), (status))

/* The same for a system call: the text of `errno` follows the message. */
void sbm_record_errno(sbm_job *job, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define sbm_fail_errno(job, ...) (sbm_record_errno(job, __VA_ARGS__), SBM_ERROR_SYSTEM)

/* The first failure so far, or SBM_OK. After several allocations, one look here checks them all. */
static inline sbm_status sbm_job_status(sbm_job *job)
{
    return atomic_load(&job->status);
}

/* As sbm_job_status, but also fails with SBM_ERROR_INTERRUPTED if the caller wants to stop. */
sbm_status sbm_job_poll(sbm_job *job);

/* For the thread that started the job only. `done` and `total` are the stage's own. */
void sbm_progress(sbm_job *job, const char *stage, uint64_t done, uint64_t total);
/* For a stage that cannot tell its total. Unless it is outlined, it goes by what it has `counted`.
 */
void sbm_progress_count(sbm_job *job, const char *stage, uint64_t done, const char *counted);
/* A `routine` note tells of nothing amiss, so a terse runtime leaves it out. */
void sbm_tell(const sbm_job *job, bool routine, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define sbm_note(job, ...) sbm_tell(job, false, __VA_ARGS__)
#define sbm_note_routine(job, ...) sbm_tell(job, true, __VA_ARGS__)

/* Seconds on a monotonic clock. */
double sbm_seconds(void);

#endif
