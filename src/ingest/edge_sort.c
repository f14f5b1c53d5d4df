#include "ingest/edge_sort.h"

#include "base/budget.h"
#include "base/weight.h"
#include "ingest/keys.h"

enum {
    BUCKET_KEYS = 96 * 1024, /* the aim, at most */
    MOST_BUCKETS = 4096,
    BLOCK_PAIRS = SBM_SINK_BATCH,
    SEGMENT_PAIRS = 256 * 1024, /* a worker's turn, after which its disk is given back */
    PAIRS_PER_WORKER = 64 * 1024
};
#define WORKER_BYTES (6 * SBM_MIB) /* at least */
#define SMALL_CHUNK_BYTES (16 * SBM_KIB)

typedef struct workspace {
    uint32_t ends[2 * BLOCK_PAIRS];
    uint64_t keys[2 * BLOCK_PAIRS];
    uint64_t self_loops, imbalance;
    uint64_t weights[BLOCK_PAIRS];
    uint64_t loads[2 * BLOCK_PAIRS];
    char chunks[];
} workspace;

typedef struct dealing {
    sbm_edge_sort *sort;
    const sbm_collector *collector;
    workspace *spaces[SBM_MOST_SORT_WORKERS];
    uint32_t *translation;  /* the nodes of this epoch's table tokens */
    _Atomic(uint64_t) next; /* pair */
    uint64_t end;
} dealing;

sbm_sort_plan sbm_plan_sort(const sbm_job *job, size_t memory, uint32_t nodes, uint64_t pairs,
                            bool directed)
{
    sbm_sort_plan plan = {.directed = directed, .width = sbm_bit_length(nodes - 1)};
    const uint64_t useful = SBM_MIN(pairs / PAIRS_PER_WORKER, memory / WORKER_BYTES);
    plan.workers =
        (unsigned)SBM_MAX(1, SBM_MIN(useful, SBM_MIN(job->runtime.threads, SBM_MOST_SORT_WORKERS)));

    const size_t share = memory / plan.workers / 4 * 3;
    const uint64_t most = SBM_MIN(MOST_BUCKETS, SBM_MAX(2, share / SMALL_CHUNK_BYTES));
    const uint64_t last_key = ((uint64_t)nodes << directed << plan.width) - 1;
    plan.shift = sbm_bit_length(last_key);
    while (plan.shift > 0 && last_key >> (plan.shift - 1) < most &&
           last_key >> plan.shift < 2 * pairs / BUCKET_KEYS)
        plan.shift--;
    plan.buckets = (uint32_t)(last_key >> plan.shift) + 1;

    /* Small chunks stay in the cache. Large ones suit a sort that will really reach the disk. */
    const uint64_t chunk =
        SBM_MIN(share, SBM_MAX(pairs / 4, plan.buckets * SMALL_CHUNK_BYTES)) / plan.buckets;
    plan.chunk_bytes =
        SBM_MIN(SBM_MAX_CHUNK_BYTES, SBM_MAX(1, chunk / SBM_MIN_CHUNK_BYTES) * SBM_MIN_CHUNK_BYTES);
    return plan;
}

/* Gives both keys of each pair its weight. The ends are nodes by now. */
static sbm_status make_loads(const dealing *state, workspace *space, uint64_t first, size_t pairs)
{
    const sbm_collector *collector = state->collector;
    if (collector->outlook.counted) {
        for (size_t i = 0; i < 2 * pairs; i++)
            space->loads[i] = 1;
        return SBM_OK;
    }
    SBM_TRY(sbm_collector_read_weights(collector, first, pairs, space->weights));
    uint64_t *loads = space->loads;
    uint64_t imbalance = 0;
    for (size_t i = 0; i < pairs; i++) {
        const uint32_t source = space->ends[2 * i], target = space->ends[2 * i + 1];
        if (source == target)
            continue;
        loads[0] = loads[1] = space->weights[i];
        loads += 2;
        imbalance += sbm_weighted_pair_hash(source, target, space->weights[i]);
    }
    space->imbalance += imbalance;
    return SBM_OK;
}

static sbm_status deal_block(const dealing *state, unsigned worker, uint64_t first, size_t pairs)
{
    workspace *space = state->spaces[worker];
    uint32_t *ends = space->ends;
    SBM_TRY(sbm_file_read(&state->collector->pairs.file, first * 2 * sizeof *ends, ends,
                          pairs * 2 * sizeof *ends));
    const sbm_sort_plan *plan = &state->sort->plan;
    const sbm_key_maker maker = {state->collector->numbers.cells, state->translation, plan->width,
                                 plan->directed};
    const size_t count =
        SBM_PICK(state->sort->job, sbm_keys)->make(&maker, ends, pairs, space->keys);
    space->self_loops += pairs - count / 2;
    if (state->sort->weight_bytes)
        SBM_TRY(make_loads(state, space, first, pairs));
    return sbm_buckets_add(&state->sort->dealt[worker], space->keys, space->loads, count);
}

static void deal_segments(void *context, unsigned worker)
{
    dealing *state = context;
    sbm_job *job = state->sort->job;
    while (sbm_job_poll(job) == SBM_OK) {
        const uint64_t first = atomic_fetch_add(&state->next, SEGMENT_PAIRS);
        const uint64_t end = SBM_MIN(first + SEGMENT_PAIRS, state->end);
        if (first >= end)
            return;
        if (worker == 0)
            sbm_progress(job, "sorting the edges", first, state->collector->pair_count);
        for (uint64_t pair = first; pair < end; pair += BLOCK_PAIRS)
            if (deal_block(state, worker, pair, SBM_MIN(BLOCK_PAIRS, end - pair)) != SBM_OK)
                return;
        sbm_file_discard(&state->collector->pairs.file, first * 2 * sizeof(uint32_t),
                         (end - first) * 2 * sizeof(uint32_t));
        sbm_collector_discard_weights(state->collector, first, end);
    }
}

static void flush_buckets(void *context, unsigned worker)
{
    (void)sbm_buckets_flush(&((dealing *)context)->sort->dealt[worker]);
}

static sbm_status deal_epochs(dealing *state)
{
    const sbm_collector *collector = state->collector;
    uint64_t offset = 0;
    for (uint64_t index = 0; index < collector->epoch_count; index++) {
        sbm_epoch epoch;
        SBM_TRY(sbm_file_read(&collector->epochs, index * sizeof epoch, &epoch, sizeof epoch));
        const size_t bytes = epoch.ids * sizeof *state->translation;
        SBM_TRY(sbm_file_read(&collector->piles.codes, offset, state->translation, bytes));
        offset += bytes;
        atomic_store(&state->next, state->end);
        state->end = epoch.pairs_end;
        SBM_TRY(sbm_pool_run(state->sort->pool, deal_segments, state));
    }
    return sbm_pool_run(state->sort->pool, flush_buckets, state);
}

static sbm_status prepare(dealing *state)
{
    sbm_edge_sort *sort = state->sort;
    const sbm_collector *collector = state->collector;
    state->translation =
        sbm_alloc(sort->job, collector->piles.largest, sizeof(uint32_t), "the nodes' numbers");
    SBM_TRY(sbm_job_status(sort->job));
    const sbm_sort_plan plan =
        sbm_plan_sort(sort->job, sbm_budget_left(sort->job), collector->nodes,
                      collector->pair_count, collector->outlook.directed);
    sort->plan = plan;
    sort->pool = sbm_pool_create(sort->job, plan.workers);
    if (!sort->pool)
        return sbm_job_status(sort->job);
    const size_t bytes = sizeof(workspace) + plan.buckets * (plan.chunk_bytes + SBM_CHUNK_GAP);
    for (unsigned worker = 0; worker < plan.workers; worker++) {
        state->spaces[worker] = sbm_alloc(sort->job, 1, bytes, "the sort's buckets");
        if (!state->spaces[worker])
            return SBM_ERROR_MEMORY;
        SBM_TRY(sbm_buckets_open(sort->job, plan.buckets, plan.shift, sort->weight_bytes,
                                 state->spaces[worker]->chunks, plan.chunk_bytes,
                                 &sort->dealt[worker]));
    }
    return SBM_OK;
}

sbm_status sbm_edge_sort_deal(sbm_collector *collector, sbm_edge_sort *sort)
{
    *sort = (sbm_edge_sort){.job = collector->job,
                            .weight_bytes = sbm_weight_bytes(collector),
                            .read_weights = collector->weights.buffer != NULL};
    dealing state = {.sort = sort, .collector = collector};
    sbm_status status = prepare(&state);
    if (status == SBM_OK)
        status = deal_epochs(&state);
    for (unsigned worker = 0; worker < SBM_MOST_SORT_WORKERS && state.spaces[worker]; worker++) {
        sort->self_loops += state.spaces[worker]->self_loops;
        sort->imbalance += state.spaces[worker]->imbalance;
        sbm_free(sort->job, state.spaces[worker]);
    }
    sbm_free(sort->job, state.translation);
    return status;
}

void sbm_edge_sort_close(sbm_edge_sort *sort)
{
    sbm_pool_destroy(sort->pool);
    sort->pool = NULL;
    for (unsigned worker = 0; worker < SBM_MOST_SORT_WORKERS; worker++)
        sbm_buckets_close(&sort->dealt[worker]);
}
