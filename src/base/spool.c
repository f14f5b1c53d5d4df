#include "base/spool.h"

#include <string.h>
#include <unistd.h>

#include "base/budget.h"

/* So little that it is worth holding under any cap. */
#define SMALL_BYTES (256 * SBM_KIB)
/* More than the lowest cap, and enough for two threads to have a work set each. */
#define KEPT_BYTES (40 * SBM_MIB)

static bool may_hold(sbm_job *job, uint64_t bytes)
{
    const uint64_t kept_free = SBM_MAX(KEPT_BYTES, job->runtime.memory / 4);
    return bytes <= SMALL_BYTES || bytes + kept_free <= sbm_budget_left(job);
}

sbm_status sbm_spool_open(sbm_job *job, uint64_t expected, sbm_spool *spool)
{
    *spool = (sbm_spool){.job = job};
    pthread_mutex_init(&spool->opening, NULL);
    spool->data = may_hold(job, expected) ? sbm_alloc_spare(job, expected) : NULL;
    if (spool->data) {
        spool->held = expected;
        return SBM_OK;
    }
    SBM_TRY(sbm_file_open_spill(job, &spool->file));
    if (ftruncate(spool->file.descriptor, (off_t)expected) != 0)
        return sbm_fail_errno(job, "cannot extend %s", spool->file.name);
    return SBM_OK;
}

void sbm_spool_close(sbm_spool *spool)
{
    if (!spool->job)
        return;
    sbm_free(spool->job, spool->data);
    (void)sbm_file_close(&spool->file);
    pthread_mutex_destroy(&spool->opening);
    *spool = (sbm_spool){0};
}

static size_t held_part(const sbm_spool *spool, uint64_t offset, size_t bytes)
{
    return offset < spool->held ? SBM_MIN(bytes, spool->held - offset) : 0;
}

sbm_status sbm_spool_read(const sbm_spool *spool, uint64_t offset, void *data, size_t bytes)
{
    const size_t held = held_part(spool, offset, bytes);
    if (held)
        memcpy(data, spool->data + offset, held);
    return sbm_file_read(&spool->file, offset + held, (char *)data + held, bytes - held);
}

sbm_status sbm_spool_write(sbm_spool *spool, uint64_t offset, const void *data, size_t bytes)
{
    const size_t held = held_part(spool, offset, bytes);
    if (held)
        memcpy(spool->data + offset, data, held);
    if (held == bytes)
        return SBM_OK;
    pthread_mutex_lock(&spool->opening);
    const sbm_status opened =
        spool->file.job ? SBM_OK : sbm_file_open_spill(spool->job, &spool->file);
    pthread_mutex_unlock(&spool->opening);
    SBM_TRY(opened);
    return sbm_file_write(&spool->file, offset + held, (const char *)data + held, bytes - held);
}

sbm_range_reader sbm_spool_range(const sbm_spool *spool, uint64_t offset, uint64_t bytes,
                                 void *buffer, size_t capacity)
{
    if (spool->data)
        return (sbm_range_reader){.file = &spool->file,
                                  .buffer = spool->data + offset,
                                  .capacity = bytes,
                                  .filled = bytes};
    return (sbm_range_reader){.file = &spool->file,
                              .offset = offset,
                              .end = offset + bytes,
                              .buffer = buffer,
                              .capacity = capacity};
}
