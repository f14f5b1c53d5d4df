#include "pass/keyed_sums.h"

#include "pass/exchange.h"

enum {
    TERM_BYTES = 64,     /* about, in a sorter */
    SHARED_TERMS = 16384 /* by all the ranks together, at a time */
};

sbm_status sbm_keyed_sums_open(sbm_job *job, uint64_t expected, sbm_keyed_sums *sums)
{
    const size_t memory = SBM_MIN(expected * TERM_BYTES, job->runtime.memory / 16);
    *sums = (sbm_keyed_sums){.sorter = sbm_sorter_create(job, memory), .memory = memory};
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

/* Each rank fills its part of `terms`, and pads it with zeros. False once none had any left. */
static bool share_some(sbm_keyed_sums *sums, sbm_graph *graph, sbm_sorter *own,
                       uint64_t (*terms)[2], size_t each)
{
    sbm_sort_record term;
    uint64_t(*part)[2] = memset(terms + graph->ranks->rank * each, 0, each * sizeof *terms);
    size_t count = 0;
    for (; count < each && sbm_sorter_next(own, &term); count++) {
        part[count][0] = term.key;
        part[count][1] = term.value;
    }
    if (!sbm_ranks_any(graph->ranks, count > 0) ||
        sbm_exchange_parts(graph, terms, each * sizeof *terms) != SBM_OK)
        return false;
    for (size_t i = 0; i < graph->ranks->count * each; i++)
        if (terms[i][1])
            sbm_keyed_sums_add(sums, terms[i][0], terms[i][1]);
    return true;
}

sbm_status sbm_keyed_sums_share(sbm_keyed_sums *sums, sbm_graph *graph)
{
    const size_t each = sbm_divide_up(SHARED_TERMS, graph->ranks->count);
    uint64_t(*terms)[2] = sbm_alloc(graph->job, graph->ranks->count * each, sizeof *terms,
                                    "the exchange between ranks");
    sbm_sorter *all = sbm_sorter_create(graph->job, sums->memory);
    if (all) {
        sbm_sorter *own = sums->sorter;
        sums->sorter = all;
        while (sbm_job_status(graph->job) == SBM_OK && share_some(sums, graph, own, terms, each))
            continue;
        sbm_sorter_destroy(own);
    }
    sbm_free(graph->job, terms);
    return sbm_job_status(graph->job);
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
