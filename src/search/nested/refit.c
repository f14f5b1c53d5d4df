#include "search/nested/refit.h"

#include <string.h>

#include "base/random.h"
#include "pass/exchange.h"
#include "search/nested/by_place.h"
#include "search/nested/crew.h"

/* Larger than any set but an oversize one, so that few answers are read twice for their depths. */
enum { DEPTH_WINDOW = 1 << 20 };
#define BUFFER_BYTES (256 * SBM_KIB)

static const char what[] = "the nodes' new places";

typedef struct answers {
    const sbm_deal *deal;
    const sbm_refit *refit;
    sbm_spool records; /* by old place */
    char *buffer;
    uint8_t *depths; /* by new place, for [first, first + count) */
    uint32_t first, count;
} answers;

sbm_status sbm_work_set_answer(sbm_work_set *set, const void *records, uint32_t count)
{
    answers *round = set->worker->context;
    const size_t width = round->refit->width;
    const uint64_t first = (uint64_t)set->first + set->worker->answered;
    if (count > set->count - set->worker->answered)
        return sbm_fail(round->records.job, SBM_ERROR_USAGE, "a work set has too many answers");
    set->worker->answered += count;
    return sbm_spool_write(&round->records, first * width, records, count * width);
}

static sbm_status answer_unchanged(sbm_work_set *set, size_t width)
{
    char records[16 * SBM_KIB] = {0};
    for (uint32_t done = 0, part = 0; done < set->count; done += part) {
        part = SBM_MIN(sizeof records / width, set->count - done);
        for (uint32_t i = 0; i < part; i++) {
            const uint32_t place = set->first + done + i;
            const sbm_placement same = {place, sbm_tree_depth(&set->nesting->tree, place)};
            memcpy(records + i * width, &same, sizeof same);
        }
        SBM_TRY(sbm_work_set_answer(set, records, part));
    }
    return SBM_OK;
}

static sbm_status refit_set(sbm_work_set *set)
{
    sbm_set_worker *worker = set->worker;
    const answers *round = worker->context;
    worker->answered = 0;
    SBM_TRY(round->refit->task(round->refit->context, set, worker->memory));
    if (worker->answered == 0)
        return answer_unchanged(set, round->refit->width);
    if (worker->answered < set->count)
        return sbm_fail(round->records.job, SBM_ERROR_USAGE, "a work set has too few answers");
    return SBM_OK;
}

static sbm_status exchange_set(answers *round, const sbm_work_set *set, int64_t *bytes)
{
    const unsigned owner = set->rank;
    sbm_graph *graph = round->deal->graph;
    const sbm_ranks *ranks = graph->ranks;
    const size_t width = round->refit->width;
    const uint64_t end = ((uint64_t)set->first + set->count) * width;
    SBM_TRY(sbm_ranks_in_step(graph->job, ranks, sbm_hash(end, owner)));
    for (uint64_t at = set->first * width; at < end; at += BUFFER_BYTES) {
        const size_t part = SBM_MIN(BUFFER_BYTES, end - at);
        if (owner == ranks->rank)
            SBM_TRY(sbm_spool_read(&round->records, at, round->buffer, part));
        bytes[owner] = (int64_t)part;
        ranks->share(ranks->user, round->buffer, bytes);
        bytes[owner] = 0;
        graph->bytes_exchanged += part;
        if (owner != ranks->rank)
            SBM_TRY(sbm_spool_write(&round->records, at, round->buffer, part));
    }
    return SBM_OK;
}

static sbm_status collect(answers *round)
{
    const sbm_deal *deal = round->deal;
    const sbm_refit *refit = round->refit;
    const sbm_ranks *ranks = deal->graph->ranks;
    sbm_job *job = deal->graph->job;
    const sbm_crew crew = {.task = refit_set,
                           .context = round,
                           .memory_bytes = refit->memory_bytes,
                           .progress = refit->progress};
    int64_t *bytes = sbm_alloc(job, ranks ? ranks->count : 0, sizeof *bytes, what);
    if (sbm_job_status(job) == SBM_OK &&
        sbm_spool_open(job, deal->graph->shape.nodes * refit->width, &round->records) == SBM_OK &&
        sbm_crew_run(deal, &crew) == SBM_OK)
        round->buffer = sbm_alloc(job, 1, BUFFER_BYTES, what);
    for (uint32_t set = 0; ranks && set < deal->count && sbm_job_status(job) == SBM_OK; set++)
        (void)exchange_set(round, &deal->sets[set], bytes);
    sbm_free(job, bytes);
    return sbm_job_status(job);
}

static sbm_status scatter_depths(answers *round, const sbm_work_set *set)
{
    const size_t width = round->refit->width;
    sbm_range_reader reader = sbm_spool_range(&round->records, set->first * width,
                                              set->count * width, round->buffer, BUFFER_BYTES);
    for (uint32_t i = 0; i < set->count; i++) {
        const char *record = NULL;
        sbm_placement moved;
        SBM_TRY(sbm_range_take(&reader, width, &record));
        memcpy(&moved, record, sizeof moved);
        if (moved.place - set->first >= set->count)
            return sbm_fail(round->records.job, SBM_ERROR_USAGE, "a node has left its work set");
        if (moved.place - round->first < round->count)
            round->depths[moved.place - round->first] = SBM_MIN(moved.depth, SBM_MAX_HEIGHT);
    }
    return SBM_OK;
}

static sbm_status read_depths(void *user, uint32_t first, uint32_t count, uint8_t *depths)
{
    answers *round = user;
    const sbm_deal *deal = round->deal;
    if (first < round->first || first + count > round->first + round->count) {
        round->first = first;
        round->count = SBM_MIN(DEPTH_WINDOW, deal->graph->shape.nodes - first);
        const uint32_t last = sbm_deal_set_of(deal, first + round->count - 1);
        for (uint32_t set = sbm_deal_set_of(deal, first); set <= last; set++)
            SBM_TRY(scatter_depths(round, &deal->sets[set]));
    }
    memcpy(depths, round->depths + (first - round->first), count);
    return SBM_OK;
}

static sbm_status assemble(answers *round, sbm_nesting *next)
{
    sbm_graph *graph = round->deal->graph;
    if (sbm_nesting_begin(graph, next) == SBM_OK)
        round->depths = sbm_alloc(graph->job, SBM_MIN(DEPTH_WINDOW, graph->shape.nodes), 1, what);
    const sbm_status status = sbm_nesting_finish(next, read_depths, round);
    sbm_free(graph->job, round->depths);
    SBM_TRY(status);
    const sbm_record_field fields[] = {{&next->places, offsetof(sbm_placement, place)},
                                       {round->refit->payload, sizeof(sbm_placement)}};
    return sbm_records_to_columns(round->deal->nesting, &round->records, round->refit->width,
                                  fields);
}

sbm_status sbm_deal_refit(sbm_deal *deal, const sbm_refit *refit, sbm_nesting *next)
{
    answers round = {.deal = deal, .refit = refit};
    *next = (sbm_nesting){0};
    sbm_status status = collect(&round);
    if (status == SBM_OK)
        status = assemble(&round, next);
    if (status != SBM_OK)
        sbm_nesting_close(next);
    sbm_free(deal->graph->job, round.buffer);
    sbm_spool_close(&round.records);
    return status;
}
