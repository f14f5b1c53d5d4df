#include "analysis/pair_queue.h"

#include <math.h>

/* With this many, a reading of the links is a small part of the time. More would only take disk. */
enum { MOST_WAITING = 1 << 23 };

/* Beyond this, more memory makes a sort no faster. */
#define MOST_SORT_BYTES (64 * SBM_MIB)

static void close_sorters(sbm_pair_queue *queue)
{
    sbm_sorter_destroy(queue->by_blocks);
    sbm_sorter_destroy(queue->by_pair);
}

static sbm_status renew_sorters(sbm_pair_queue *queue)
{
    close_sorters(queue);
    queue->by_blocks = sbm_sorter_create(queue->job, queue->sort_memory);
    queue->by_pair = sbm_sorter_create(queue->job, queue->sort_memory);
    queue->waiting = 0;
    return sbm_job_status(queue->job);
}

sbm_status sbm_pair_queue_open(sbm_pair_queue *queue, sbm_saved_reader *saved, size_t memory)
{
    queue->law = sbm_pair_law_of(saved);
    if (queue->weighing)
        SBM_TRY(sbm_saved_weights_open(saved, memory / 4, &queue->weights));
    memory -= queue->weights.law ? memory / 4 : 0;
    if (!queue->law.nested)
        return sbm_pair_law_load(&queue->law, memory);
    queue->sort_memory = SBM_MIN(memory / 6, MOST_SORT_BYTES);
    SBM_TRY(sbm_pair_law_load(&queue->law, memory / 3 * 2));
    return renew_sorters(queue);
}

void sbm_pair_queue_close(sbm_pair_queue *queue)
{
    sbm_pair_law_close(&queue->law);
    sbm_saved_weights_close(&queue->weights);
    close_sorters(queue);
}

/* Σ τ τ p over some terms, and the mean of their blocks' weights by that. */
typedef struct pair_sum {
    double chance, weight;
} pair_sum;

static void add_term(pair_sum *sum, pair_sum next)
{
    sum->chance += next.chance;
    if (next.chance > 0)
        sum->weight = sum->weight * (1 - next.chance / sum->chance) +
                      next.weight * (next.chance / sum->chance);
}

static void give_answer(const sbm_pair_queue *queue, sbm_pair_label label, pair_sum sum)
{
    queue->answer(queue->user, label, sum.chance / ((double)SBM_ONE * SBM_ONE),
                  queue->weights.law && sum.chance > 0 ? sum.weight : NAN);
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

static pair_sum value_of(sbm_pair_queue *queue, term next, double pull)
{
    pair_sum value = {next.weight *
                          sbm_edge_probability(queue->law.form, pull,
                                               sbm_block_rate(&queue->law, next.from, next.to)),
                      0};
    if (queue->weights.law)
        value.weight =
            sbm_weights_between(&queue->weights, queue->law.nested ? SBM_BY_TREE : SBM_BY_SIZE, 1,
                                next.from, next.to)
                .mean;
    return value;
}

/* A real, as a sorter carries it. */
typedef union carried {
    double real;
    uint64_t bits;
} carried;

/* What a waiting term carries beside its blocks and its pair's pull. */
typedef struct term_owner {
    uint32_t pair, weight;
} term_owner;

/* A pair's label sorts after its terms. */
#define LABEL_RANK UINT32_MAX

static sbm_status put_off(sbm_pair_queue *queue, const term *terms, size_t count, double pull,
                          sbm_pair_label label)
{
    for (const term *next = terms; next < terms + count; next++) {
        const term_owner owner = {queue->waiting, next->weight};
        SBM_TRY(sbm_sorter_add(queue->by_blocks,
                               &(sbm_sort_record){(uint64_t)next->from << 32 | next->to,
                                                  (carried){pull}.bits, (const char *)&owner,
                                                  sizeof owner}));
    }
    SBM_TRY(sbm_sorter_add(queue->by_pair,
                           &(sbm_sort_record){(uint64_t)queue->waiting << 32 | LABEL_RANK, 0,
                                              label.bytes, label.length}));
    return ++queue->waiting == MOST_WAITING ? sbm_pair_queue_flush(queue) : SBM_OK;
}

sbm_status sbm_pair_queue_ask(sbm_pair_queue *queue, sbm_fitted_node source, sbm_fitted_node target,
                              sbm_pair_label label)
{
    term terms[SBM_MAX_SLOTS * SBM_MAX_SLOTS];
    size_t count = 0;
    double pull = 0;
    if (source.shares) {
        count = list_terms(source, target, terms);
        pull = sbm_pair_pull(&queue->law, source, target);
    }
    if (queue->law.nested)
        return put_off(queue, terms, queue->law.directed ? count : fold_terms(terms, count), pull,
                       label);
    pair_sum sum = {0};
    for (const term *next = terms; next < terms + count; next++)
        add_term(&sum, value_of(queue, *next, pull));
    give_answer(queue, label, sum);
    return SBM_OK;
}

/* Ranks follow the blocks, which fixes the order of each pair's sum. */
static sbm_status value_terms(sbm_pair_queue *queue)
{
    sbm_sort_record record;
    for (uint32_t rank = 0; sbm_sorter_next(queue->by_blocks, &record); rank++) {
        term_owner owner;
        memcpy(&owner, record.bytes, sizeof owner);
        const term next = {(sbm_block_id)(record.key >> 32), (sbm_block_id)record.key,
                           owner.weight};
        const pair_sum value = value_of(queue, next, (carried){.bits = record.value}.real);
        SBM_TRY(sbm_sorter_add(queue->by_pair,
                               &(sbm_sort_record){(uint64_t)owner.pair << 32 | rank,
                                                  (carried){value.chance}.bits,
                                                  (const char *)&value.weight,
                                                  queue->weights.law ? sizeof value.weight : 0}));
    }
    return sbm_job_status(queue->job);
}

sbm_status sbm_pair_queue_flush(sbm_pair_queue *queue)
{
    if (queue->waiting == 0)
        return SBM_OK;
    SBM_TRY(value_terms(queue));
    pair_sum sum = {0};
    for (sbm_sort_record record; sbm_sorter_next(queue->by_pair, &record);) {
        if ((uint32_t)record.key == LABEL_RANK) {
            give_answer(queue, (sbm_pair_label){record.bytes, record.length}, sum);
            sum = (pair_sum){0};
            continue;
        }
        pair_sum next = {(carried){.bits = record.value}.real, 0};
        if (record.length)
            memcpy(&next.weight, record.bytes, sizeof next.weight);
        add_term(&sum, next);
    }
    return renew_sorters(queue);
}
