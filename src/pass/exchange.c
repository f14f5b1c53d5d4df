#include "pass/exchange.h"

#include <string.h>

#include "base/random.h"

/* A change travels as the node's place in the batch, then its SBM_CHANGE columns. */
static size_t record_bytes(const sbm_pass *pass)
{
    size_t bytes = 0;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (pass->columns[c].use & SBM_CHANGE)
            bytes += pass->columns[c].column->width;
    return bytes ? sizeof(uint32_t) + bytes : 0;
}

sbm_status sbm_exchange_open(sbm_graph *graph, const sbm_pass *pass, sbm_exchange *exchange)
{
    const char *what = "the exchange between ranks";
    sbm_job *job = graph->job;
    exchange->graph = graph;
    exchange->bounds = sbm_alloc(job, graph->ranks->count + 1, sizeof(uint32_t), what);
    exchange->bytes = sbm_alloc(job, graph->ranks->count, sizeof(int64_t), what);
    exchange->records = sbm_alloc(job, graph->batch_nodes, record_bytes(pass), what);
    return sbm_job_status(job);
}

void sbm_exchange_close(sbm_exchange *exchange)
{
    if (!exchange->graph)
        return;
    sbm_free(exchange->graph->job, exchange->bounds);
    sbm_free(exchange->graph->job, exchange->bytes);
    sbm_free(exchange->graph->job, exchange->records);
}

static sbm_status hash_column(const sbm_column *column, uint64_t *hash)
{
    char values[32 * SBM_KIB];
    const uint32_t nodes = column->graph->shape.nodes, step = sizeof values / column->width;
    for (uint64_t first = 0; first < nodes; first += step) {
        const uint32_t count = SBM_MIN(step, nodes - first);
        SBM_TRY(sbm_column_read(column, first, count, values));
        *hash = sbm_hash(*hash, XXH3_64bits(values, count * column->width));
    }
    return SBM_OK;
}

sbm_status sbm_exchange_check(sbm_exchange *exchange, const sbm_pass *pass)
{
    const sbm_graph *graph = exchange->graph;
    uint64_t hash = sbm_hash(graph->passes, pass->sum_count);
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        hash = sbm_hash(hash, pass->columns[c].use);
        if (pass->columns[c].column)
            SBM_TRY(hash_column(pass->columns[c].column, &hash));
    }
    return sbm_ranks_in_step(graph->job, graph->ranks, hash);
}

static uint32_t piece_offset(const sbm_graph *graph, const sbm_chunk *batch, uint32_t piece)
{
    return SBM_MIN((uint64_t)piece * graph->piece_nodes, batch->end - batch->begin);
}

static uint64_t work_before(const sbm_graph *graph, const sbm_chunk *batch, uint32_t piece)
{
    const uint32_t node = batch->begin + piece_offset(graph, batch, piece);
    return sbm_store_entries_before(graph->store, node) + 4 * (uint64_t)node;
}

void sbm_exchange_divide(sbm_exchange *exchange, const sbm_chunk *batch)
{
    const sbm_graph *graph = exchange->graph;
    const unsigned ranks = graph->ranks->count;
    const uint32_t pieces = sbm_divide_up(batch->end - batch->begin, graph->piece_nodes);
    const uint64_t start = work_before(graph, batch, 0);
    const uint64_t work = work_before(graph, batch, pieces) - start;
    uint32_t piece = 0;
    for (unsigned rank = 1; rank < ranks; rank++) {
        const uint64_t goal = start + work * rank / ranks;
        while (piece < pieces &&
               work_before(graph, batch, piece) + work_before(graph, batch, piece + 1) < 2 * goal)
            piece++;
        exchange->bounds[rank] = piece;
    }
    exchange->bounds[ranks] = pieces;
}

static uint32_t rank_offset(const sbm_exchange *exchange, const sbm_chunk *batch, unsigned rank)
{
    return piece_offset(exchange->graph, batch, exchange->bounds[rank]);
}

static size_t share(sbm_exchange *exchange, void *buffer)
{
    const sbm_ranks *ranks = exchange->graph->ranks;
    size_t total = 0;
    for (unsigned rank = 0; rank < ranks->count; rank++)
        total += (size_t)exchange->bytes[rank];
    if (total)
        ranks->share(ranks->user, buffer, exchange->bytes);
    exchange->graph->bytes_exchanged += total;
    return total;
}

static void share_written(sbm_exchange *exchange, const sbm_chunk *batch, void *own, size_t width)
{
    for (unsigned rank = 0; rank < exchange->graph->ranks->count; rank++)
        exchange->bytes[rank] = (int64_t)width * (rank_offset(exchange, batch, rank + 1) -
                                                  rank_offset(exchange, batch, rank));
    share(exchange, own);
}

/* Copies one node's new values to a record or from it, and returns the record's end. */
static uint8_t *copy_change(const sbm_pass *pass, const sbm_chunk *batch, uint32_t node,
                            uint8_t *record, bool to_record)
{
    record += sizeof node;
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++) {
        if (!(pass->columns[c].use & SBM_CHANGE))
            continue;
        const size_t width = pass->columns[c].column->width;
        uint8_t *value = (uint8_t *)batch->next[c] + node * width;
        memcpy(to_record ? record : value, to_record ? value : record, width);
        record += width;
    }
    return record;
}

static void share_changes(sbm_exchange *exchange, const sbm_pass *pass, const sbm_chunk *batch)
{
    const sbm_ranks *ranks = exchange->graph->ranks;
    const uint32_t begin = rank_offset(exchange, batch, ranks->rank);
    const uint32_t end = rank_offset(exchange, batch, ranks->rank + 1);
    int64_t mine = 0;
    for (uint32_t node = begin; node < end; node++)
        mine += batch->changed[node];
    memset(exchange->bytes, 0, ranks->count * sizeof(int64_t));
    exchange->bytes[ranks->rank] = mine * (int64_t)record_bytes(pass);
    sbm_exchange_sums(exchange->graph, exchange->bytes, ranks->count);

    uint8_t *record = exchange->records;
    for (unsigned rank = 0; rank < ranks->rank; rank++)
        record += exchange->bytes[rank];
    for (uint32_t node = begin; node < end; node++) {
        if (batch->changed[node]) {
            memcpy(record, &node, sizeof node);
            record = copy_change(pass, batch, node, record, true);
        }
    }
    const size_t total = share(exchange, exchange->records);
    for (record = exchange->records; record < exchange->records + total;) {
        uint32_t node = 0;
        memcpy(&node, record, sizeof node);
        batch->changed[node] = 1;
        record = copy_change(pass, batch, node, record, false);
    }
}

void sbm_exchange_batch(sbm_exchange *exchange, const sbm_pass *pass, const sbm_chunk *batch)
{
    for (unsigned c = 0; c < SBM_PASS_COLUMNS; c++)
        if (pass->columns[c].use & SBM_WRITE)
            share_written(exchange, batch, batch->own[c], pass->columns[c].column->width);
    if (record_bytes(pass))
        share_changes(exchange, pass, batch);
}

/* In short runs, since the library behind `sum` takes a buffer as large, outside our budget. */
static void sum(const sbm_ranks *ranks, int64_t *values, size_t count)
{
    const size_t run = 256 * SBM_KIB / sizeof *values;
    for (size_t done = 0; ranks && done < count; done += run)
        ranks->sum(ranks->user, values + done, SBM_MIN(run, count - done));
}

void sbm_exchange_sums(sbm_graph *graph, int64_t *sums, size_t count)
{
    sum(graph->ranks, sums, count);
    graph->bytes_exchanged += count * sizeof *sums;
}

sbm_status sbm_exchange_parts(sbm_graph *graph, void *parts, size_t bytes)
{
    sbm_exchange exchange = {.graph = graph};
    exchange.bytes =
        sbm_alloc(graph->job, graph->ranks->count, sizeof(int64_t), "the exchange between ranks");
    if (!exchange.bytes)
        return SBM_ERROR_MEMORY;
    for (unsigned rank = 0; rank < graph->ranks->count; rank++)
        exchange.bytes[rank] = (int64_t)bytes;
    share(&exchange, parts);
    sbm_exchange_close(&exchange);
    return SBM_OK;
}

/* In three limbs, which have room for the carries. */
void sbm_exchange_exact_sums(sbm_graph *graph, sbm_exact *sums, size_t count)
{
    const sbm_exact limb = (sbm_exact)1 << 40;
    for (sbm_exact *each = sums; each < sums + count; each++) {
        int64_t limbs[] = {(int64_t)(*each % limb), (int64_t)(*each / limb % limb),
                           (int64_t)(*each / limb / limb)};
        sbm_exchange_sums(graph, limbs, SBM_COUNT(limbs));
        *each = (limbs[2] * limb + limbs[1]) * limb + limbs[0];
    }
}

bool sbm_ranks_any(const sbm_ranks *ranks, bool mine)
{
    int64_t votes = mine;
    sum(ranks, &votes, 1);
    return votes > 0;
}

void sbm_ranks_broadcast(const sbm_ranks *ranks, int64_t *data, size_t count)
{
    if (!sbm_ranks_first(ranks))
        memset(data, 0, count * sizeof *data);
    sum(ranks, data, count);
}

bool sbm_ranks_agree(const sbm_ranks *ranks, uint64_t value)
{
    int64_t first = (int64_t)value;
    sbm_ranks_broadcast(ranks, &first, 1);
    return !sbm_ranks_any(ranks, first != (int64_t)value);
}

/* One sum of one word, so that ranks that have come to different checks still meet. */
sbm_status sbm_ranks_in_step(sbm_job *job, const sbm_ranks *ranks, uint64_t hash)
{
    if (!ranks)
        return SBM_OK;
    const int64_t mine = (int64_t)(hash % (INT64_MAX / ranks->count));
    int64_t total = mine;
    sum(ranks, &total, 1);
    if (total == mine * ranks->count)
        return SBM_OK;
    return sbm_fail(job, SBM_ERROR_SYSTEM,
                    "the ranks' arithmetic differs, so they have reached different results; run "
                    "them with the same build of sbm and of the C library, on one kind of "
                    "processor");
}
