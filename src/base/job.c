#include "base/job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/budget.h"
#include "base/cpu.h"
#include "base/format.h"
#include "base/wording.h"

sbm_status sbm_job_start(sbm_job *job, const sbm_runtime *runtime, sbm_error *error)
{
    *job = (sbm_job){.runtime = runtime ? *runtime : sbm_runtime_defaults(), .error = error};
    *error = (sbm_error){.status = SBM_OK};
    job->caller = pthread_self();
    job->avx2 = !job->runtime.portable && sbm_cpu_has_avx2();
    atomic_store(&job->charged, SBM_PROCESS_BYTES);
    if (job->runtime.memory < SBM_MIN_MEMORY)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "a memory cap of %" PRIu64 " bytes is too small; use --memory 32M or more",
                        job->runtime.memory);
    if (job->runtime.threads < 1 || job->runtime.threads > SBM_MAX_THREADS)
        return sbm_fail(job, SBM_ERROR_USAGE, "--threads must be from 1 to %d, not %u",
                        SBM_MAX_THREADS, job->runtime.threads);
    return SBM_OK;
}

sbm_status sbm_job_resume(sbm_job *job, sbm_error *error)
{
    job->error = error;
    job->caller = pthread_self();
    *error = (sbm_error){.status = sbm_job_status(job)};
    if (error->status != SBM_OK)
        (void)snprintf(error->message, sizeof error->message, "an earlier call failed");
    return error->status;
}

static void record(sbm_job *job, sbm_status status, const char *cause, const char *format,
                   va_list arguments)
{
    sbm_status expected = SBM_OK;
    if (!atomic_compare_exchange_strong(&job->status, &expected, status))
        return;
    char *message = job->error->message;
    job->error->status = status;
    (void)sbm_vformat(message, sizeof job->error->message, format, arguments);
    const size_t length = strlen(message);
    if (cause)
        (void)snprintf(message + length, sizeof job->error->message - length, ": %s", cause);
    sbm_reword(&job->runtime, message, sizeof job->error->message);
}

void sbm_record_failure(sbm_job *job, sbm_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(job, status, NULL, format, arguments);
    va_end(arguments);
}

void sbm_record_errno(sbm_job *job, const char *format, ...)
{
    char buffer[128];
    const char *cause = strerror_r(errno, buffer, sizeof buffer);
    va_list arguments;
    va_start(arguments, format);
    record(job, SBM_ERROR_SYSTEM, cause, format, arguments);
    va_end(arguments);
}

sbm_status sbm_job_poll(sbm_job *job)
{
    const sbm_runtime *runtime = &job->runtime;
    if (runtime->should_stop &&
        (!runtime->calling_thread_only || pthread_equal(pthread_self(), job->caller)) &&
        runtime->should_stop(runtime->user))
        sbm_record_failure(job, SBM_ERROR_INTERRUPTED, "interrupted");
    return sbm_job_status(job);
}

/* An outlined stage never goes back, and one that no longer knows its total stands still. */
static void follow_outline(sbm_outline *outline, const char *name, uint64_t *done, uint64_t *total)
{
    enum { TICKS = 1000 };
    const double share = *total ? SBM_MIN((double)*done / (double)*total, 1) : 0;
    bool listed = false;
    uint64_t whole = 0;
    for (size_t i = 0; i < SBM_COUNT(outline->stages) && outline->stages[i].name; i++) {
        const uint64_t ticks = (uint64_t)TICKS * outline->stages[i].cost;
        if (strcmp(outline->stages[i].name, name) == 0) {
            listed = true;
            outline->reached = SBM_MAX(outline->reached, whole + (uint64_t)(share * (double)ticks));
        }
        whole += ticks;
    }
    if (listed) {
        *done = outline->reached;
        *total = whole;
    }
}

void sbm_progress(sbm_job *job, const char *stage, uint64_t done, uint64_t total)
{
    if (!job->runtime.progress)
        return;
    follow_outline(&job->outline, stage, &done, &total);
    job->runtime.progress(job->runtime.user, stage, done, total);
}

void sbm_progress_count(sbm_job *job, const char *stage, uint64_t done, const char *counted)
{
    if (!job->runtime.progress)
        return;
    uint64_t total = 0;
    follow_outline(&job->outline, stage, &done, &total);
    job->runtime.progress(job->runtime.user, total ? stage : counted, done, total);
}

void sbm_tell(const sbm_job *job, bool routine, const char *format, ...)
{
    if (!job->runtime.note || (routine && job->runtime.terse))
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)sbm_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    sbm_reword(&job->runtime, line, sizeof line);
    job->runtime.note(job->runtime.user, line);
}

double sbm_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
