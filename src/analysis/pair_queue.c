#include "analysis/pair_queue.h"

#include "base/budget.h"

/* Beyond these, a reading of the links is a small part of the time. */
enum { MOST_WAITING = 1 << 22 };
#define MOST_SORT_BYTES (64 * SBM_MIB)

typedef struct sbm_waiting_pair {
    double pulls, sum;
    uint32_t tag;
} sbm_waiting_pair;

void sbm_pair_queue_use_matrix(sbm_pair_queue *queue, sbm_edge_law law, uint32_t blocks,
                               const double *connectivity)
{
    queue->law = law;
    queue->blocks = blocks;
    queue->connectivity = connectivity;
}

sbm_status sbm_pair_queue_use_hierarchy(sbm_pair_queue *queue, sbm_saved_reader *saved,
                                        size_t memory)
{
    queue->law = (sbm_edge_law){saved->header.degree_corrected, saved->header.directed};
    queue->capacity = SBM_MIN(memory / 4 / sizeof *queue->waiting + 1, MOST_WAITING);
    queue->sort_memory = SBM_MIN(memory / 4, MOST_SORT_BYTES);
    SBM_TRY(sbm_shrunk_rates_open(saved, memory / 2, &queue->rates));
    queue->waiting =
        sbm_alloc(queue->job, queue->capacity, sizeof *queue->waiting, "a batch of pairs");
    queue->terms = sbm_sorter_create(queue->job, queue->sort_memory);
    return sbm_job_status(queue->job);
}

void sbm_pair_queue_close(sbm_pair_queue *queue)
{
    sbm_shrunk_rates_close(&queue->rates);
    sbm_sorter_destroy(queue->terms);
    sbm_free(queue->job, queue->waiting);
}

static void give_answer(const sbm_pair_queue *queue, const sbm_waiting_pair *pair)
{
    queue->answer(queue->user, pair->tag, pair->sum / ((double)SBM_ONE * SBM_ONE));
}

/* A term of a pair's sum: two blocks, and the product of their weights. */
typedef struct term {
    sbm_block_id from, to;
    uint32_t weight;
} term;

static size_t list_terms(sbm_fitted_node source, sbm_fitted_node target, term *terms)
{
    size_t count = 0;
    const sbm_share *from = source.shares;
    for (uint32_t source_sum = 0; source_sum < SBM_ONE; source_sum += from++->weight) {
        const sbm_share *to = target.shares;
        for (uint32_t target_sum = 0; target_sum < SBM_ONE; target_sum += to++->weight)
            terms[count++] = (term){from->block, to->block, from->weight * to->weight};
    }
    return count;
}

/* Undirected, (u, v) and (v, u) become one term, so that the sort fixes the order of the sum. */
static size_t fold_terms(term *terms, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const term next = terms[i];
        const sbm_block_id low = SBM_MIN(next.from, next.to), high = SBM_MAX(next.from, next.to);
        size_t at = 0;
        while (at < kept && (terms[at].from != low || terms[at].to != high))
            at++;
        if (at == kept)
            terms[kept++] = (term){low, high, 0};
        terms[at].weight += next.weight;
    }
    return kept;
}

sbm_status sbm_pair_queue_ask(sbm_pair_queue *queue, sbm_fitted_node source, sbm_fitted_node target,
                              uint32_t tag)
{
    term terms[SBM_MAX_SLOTS * SBM_MAX_SLOTS];
    size_t count = 0;
    sbm_waiting_pair pair = {.tag = tag};
    if (source.shares) {
        count = list_terms(source, target, terms);
        pair.pulls = (double)sbm_source_pull(queue->law, source.degrees) *
                     sbm_target_pull(queue->law, target.degrees);
    }
    if (queue->connectivity) {
        for (const term *next = terms; next < terms + count; next++) {
            const double rate = queue->connectivity[(size_t)next->from * queue->blocks + next->to];
            pair.sum +=
                next->weight * sbm_edge_probability(queue->law, pair.pulls, rate > 0 ? rate : 0);
        }
        give_answer(queue, &pair);
        return SBM_OK;
    }
    if (!queue->law.directed)
        count = fold_terms(terms, count);
    for (const term *next = terms; next < terms + count; next++)
        SBM_TRY(sbm_sorter_add(
            queue->terms, &(sbm_sort_record){(uint64_t)next->from << 32 | next->to,
                                             (uint64_t)queue->count << 32 | next->weight, "", 0}));
    queue->waiting[queue->count++] = pair;
    return queue->count == queue->capacity ? sbm_pair_queue_flush(queue) : SBM_OK;
}

sbm_status sbm_pair_queue_flush(sbm_pair_queue *queue)
{
    if (queue->count == 0)
        return SBM_OK;
    for (sbm_sort_record record; sbm_sorter_next(queue->terms, &record);) {
        sbm_waiting_pair *pair = &queue->waiting[record.value >> 32];
        __builtin_prefetch(pair);
        SBM_TRY(sbm_shrunk_rates_seek(&queue->rates, (sbm_block_id)(record.key >> 32)));
        const double rate = sbm_shrunk_rate(&queue->rates, (sbm_block_id)record.key, NULL);
        pair->sum += (uint32_t)record.value * sbm_edge_probability(queue->law, pair->pulls, rate);
    }
    SBM_TRY(sbm_job_status(queue->job));
    for (uint32_t i = 0; i < queue->count; i++)
        give_answer(queue, &queue->waiting[i]);
    queue->count = 0;
    sbm_sorter_destroy(queue->terms);
    queue->terms = sbm_sorter_create(queue->job, queue->sort_memory);
    return sbm_job_status(queue->job);
}
