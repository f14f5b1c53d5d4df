#include "base/trays.h"

#include "base/budget.h"

enum { MOST_WORDS = 16384 }; /* a longer write is no faster */

sbm_status sbm_trays_open(sbm_spool *spool, size_t count, sbm_trays *trays)
{
    const char *what = "the buffers of a temporary file";
    *trays = (sbm_trays){.spool = spool};
    if (spool->data)
        return SBM_OK;
    const size_t affordable = spool->job->runtime.memory / 8 / sizeof(uint32_t) / count;
    trays->count = count;
    trays->room = SBM_MAX(SBM_LEAST_TRAY, SBM_MIN(affordable, MOST_WORDS));
    trays->trays = sbm_alloc(spool->job, count, sizeof(sbm_tray), what);
    trays->words = sbm_alloc(spool->job, count * trays->room, sizeof(uint32_t), what);
    return sbm_job_status(spool->job);
}

static void empty_tray(sbm_trays *trays, size_t tray)
{
    sbm_tray *held = &trays->trays[tray];
    (void)sbm_spool_write(trays->spool, held->start * sizeof(uint32_t),
                          trays->words + tray * trays->room, held->count * sizeof(uint32_t));
    held->count = 0;
}

sbm_status sbm_trays_flush(sbm_trays *trays)
{
    for (size_t tray = 0; tray < trays->count; tray++)
        empty_tray(trays, tray);
    return sbm_job_status(trays->spool->job);
}

void sbm_trays_close(sbm_trays *trays)
{
    if (!trays->spool)
        return;
    sbm_free(trays->spool->job, trays->trays);
    sbm_free(trays->spool->job, trays->words);
    *trays = (sbm_trays){0};
}

uint32_t *sbm_trays_room(sbm_trays *trays, size_t tray, uint64_t at, uint32_t *count)
{
    if (!trays->count)
        return (uint32_t *)(void *)trays->spool->data + at;
    sbm_tray *held = &trays->trays[tray];
    if (held->start + held->count != at ||
        trays->room - held->count < SBM_MIN(*count, SBM_LEAST_TRAY)) {
        empty_tray(trays, tray);
        held->start = at;
    }
    *count = SBM_MIN(*count, trays->room - held->count);
    held->count += *count;
    return trays->words + tray * trays->room + (at - held->start);
}
