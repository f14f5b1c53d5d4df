#include "pass/keyed_sums.h"

enum { TERM_BYTES = 64 }; /* about, in a sorter */

sbm_status sbm_keyed_sums_open(sbm_job *job, uint64_t expected, sbm_keyed_sums *sums)
{
    const size_t memory = SBM_MIN(expected * TERM_BYTES, job->runtime.memory / 16);
    *sums = (sbm_keyed_sums){.sorter = sbm_sorter_create(job, memory)};
    if (sums->sorter)
        pthread_mutex_init(&sums->lock, NULL);
    return sbm_job_status(job);
}

void sbm_keyed_sums_close(sbm_keyed_sums *sums)
{
    if (!sums->sorter)
        return;
    sbm_sorter_destroy(sums->sorter);
    pthread_mutex_destroy(&sums->lock);
    *sums = (sbm_keyed_sums){0};
}

void sbm_keyed_sums_add(sbm_keyed_sums *sums, uint64_t key, uint64_t value)
{
    pthread_mutex_lock(&sums->lock);
    if (!sums->failed)
        sums->failed =
            sbm_sorter_add(sums->sorter, &(sbm_sort_record){.key = key, .value = value}) != SBM_OK;
    pthread_mutex_unlock(&sums->lock);
}

bool sbm_keyed_sums_next(sbm_keyed_sums *sums, uint64_t *key, __uint128_t *sum)
{
    if (!sums->begun)
        sums->more = sbm_sorter_next(sums->sorter, &sums->ahead);
    sums->begun = true;
    if (!sums->more)
        return false;
    *key = sums->ahead.key;
    *sum = 0;
    for (; sums->more && sums->ahead.key == *key;
         sums->more = sbm_sorter_next(sums->sorter, &sums->ahead))
        *sum += sums->ahead.value;
    return true;
}
