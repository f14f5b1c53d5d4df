#include "ingest/collector.h"

#include <inttypes.h>

#include "base/budget.h"
#include "base/weight.h"
#include "sbm/store.h"

/* The bitmap may cover this many numbers, and so many more for each id read. Its size thus follows
 * the input's, and never one id's value. */
#define FREE_NUMBERS (UINT64_C(1) << 22)
enum { NUMBERS_PER_ID = 32 };

#define GROUP_BYTES (128 * SBM_KIB) /* a group of ids ends with the pair that passes this */
#define SLACK_BYTES (128 * SBM_KIB)

sbm_status sbm_collector_open(sbm_job *job, sbm_collector *collector)
{
    *collector = (sbm_collector){.job = job};
    SBM_TRY(sbm_writer_open_spill(job, &collector->pairs));
    return sbm_file_open_spill(job, &collector->epochs);
}

void sbm_collector_close(sbm_collector *collector)
{
    (void)sbm_writer_close(&collector->pairs);
    (void)sbm_writer_close(&collector->weights);
    sbm_piles_close(&collector->piles);
    (void)sbm_file_close(&collector->epochs);
    sbm_id_table_destroy(collector->job, &collector->table);
    sbm_free(collector->job, collector->numbers.cells);
    collector->numbers = (sbm_number_set){0};
}

static sbm_status end_epoch(sbm_collector *collector, bool last)
{
    sbm_id_table *table = &collector->table;
    const sbm_epoch epoch = {collector->pair_count, table->count};
    SBM_TRY(sbm_piles_add(&collector->piles, table, last));
    SBM_TRY(sbm_file_append(&collector->epochs, &epoch, sizeof epoch));
    collector->epoch_count++;
    sbm_id_table_destroy(collector->job, table);
    return SBM_OK;
}

static size_t spare_memory(const sbm_collector *collector)
{
    const size_t left = sbm_budget_left(collector->job);
    return left - SBM_MIN(left, collector->outlook.headroom + SLACK_BYTES);
}

/* The numbers below this may join the bitmap now. */
static uint32_t coverable(const sbm_collector *collector)
{
    if (collector->outlook.bipartite) /* its numbers stand for text, and sort as text */
        return 0;
    const size_t spare = spare_memory(collector) + collector->table.capacity;
    const size_t bytes =
        SBM_MIN(collector->job->runtime.memory / 4, spare - SBM_MIN(spare, SBM_ID_TABLE_MIN_BYTES));
    const uint64_t affordable = bytes / sizeof(sbm_number_cell) * 32;
    const uint64_t deserved = FREE_NUMBERS + NUMBERS_PER_ID * collector->ids_seen;
    const uint64_t limit = SBM_MIN(SBM_MIN(affordable, deserved), SBM_ID_NUMBER_LIMIT);
    /* Growth by small steps would copy the bitmap too often. */
    const uint32_t present = collector->numbers.limit;
    return limit >= present + (uint64_t)present / 8 ? (uint32_t)limit : present;
}

/* Grows the bitmap over `number`, which is below `allowed`. It has first call on memory, since it
 * holds an id in a hundredth of the room that the table needs. */
static sbm_status cover(sbm_collector *collector, uint32_t number, uint32_t allowed)
{
    if (number < collector->numbers.limit)
        return SBM_OK;
    const uint32_t limit = (uint32_t)SBM_MIN(allowed, (uint64_t)number + number / 4 + 1024);
    if (sbm_number_set_bytes(limit) > spare_memory(collector))
        SBM_TRY(end_epoch(collector, false));
    return sbm_number_set_grow(collector->job, &collector->numbers, limit);
}

static sbm_status make_room(sbm_collector *collector, size_t count, size_t bytes)
{
    sbm_id_table *table = &collector->table;
    if (table->region && !sbm_id_table_reserve(table, count, bytes))
        SBM_TRY(end_epoch(collector, false));
    if (table->region)
        return SBM_OK;
    if (!collector->piles.text.buffer)
        SBM_TRY(sbm_piles_open(collector->job, &collector->piles));
    const size_t spare = spare_memory(collector);
    const size_t size = SBM_MIN(spare - spare / 8, SBM_ID_TABLE_MAX_BYTES);
    return sbm_id_table_create(collector->job, SBM_MAX(size, SBM_ID_TABLE_MIN_BYTES), table);
}

static sbm_status put_pairs(sbm_collector *collector, const uint32_t *tokens, size_t pairs)
{
    sbm_write(&collector->pairs, tokens, 2 * pairs * sizeof *tokens);
    collector->pair_count += pairs;
    if (collector->pair_count > SBM_MAX_EDGES)
        return sbm_fail(collector->job, SBM_ERROR_INPUT,
                        "the input has more than %" PRIu64 " edges, which is the limit",
                        SBM_MAX_EDGES);
    return sbm_job_status(collector->job);
}

/* Makes tokens for the first ids, in one epoch, and says how many: an even number, or all. */
static sbm_status tokenize_group(sbm_collector *collector, const sbm_id *ids, size_t *count,
                                 uint32_t *tokens)
{
    sbm_id others[SBM_ID_GROUP];
    uint32_t places[SBM_ID_GROUP], serials[SBM_ID_GROUP];
    size_t taken = 0, other_count = 0, bytes = 0;
    for (; taken < SBM_MIN(*count, SBM_ID_GROUP) && (taken % 2 || bytes < GROUP_BYTES); taken++) {
        const sbm_id id = ids[taken];
        const bool covered = !id.text && id.value < collector->numbers.limit;
        if (covered && collector->list_unshared)
            collector->list_unshared = !sbm_number_set_has(collector->numbers.cells, id.value);
        if (covered && !collector->list_unshared) {
            sbm_number_set_add(collector->numbers.cells, id.value);
            tokens[taken] = id.value;
        } else {
            bytes += sbm_id_entry_bytes(id.text ? id.value : 0);
            places[other_count] = (uint32_t)taken;
            others[other_count++] = id;
        }
    }
    *count = taken;
    if (other_count == 0)
        return SBM_OK;
    SBM_TRY(make_room(collector, other_count, bytes));
    sbm_id_table_intern(&collector->table, others, other_count, serials);
    for (size_t i = 0; i < other_count; i++)
        tokens[places[i]] = SBM_TABLE_TOKEN | serials[i];
    return SBM_OK;
}

static sbm_status take_ids(sbm_collector *collector, const sbm_id *ids, size_t count, bool paired)
{
    collector->ids_seen += count;
    const uint32_t allowed = coverable(collector);
    uint32_t end = 0;
    for (size_t i = 0; i < count; i++)
        if (!ids[i].text && ids[i].value < allowed)
            end = SBM_MAX(end, ids[i].value + 1);
    if (end > 0)
        SBM_TRY(cover(collector, end - 1, allowed));

    for (size_t done = 0; done < count;) {
        uint32_t tokens[SBM_ID_GROUP];
        size_t part = count - done;
        SBM_TRY(tokenize_group(collector, ids + done, &part, tokens));
        if (paired)
            SBM_TRY(put_pairs(collector, tokens, part / 2));
        done += part;
    }
    return SBM_OK;
}

static sbm_status take_edges(void *user, const sbm_id *ends, size_t edges)
{
    return take_ids(user, ends, 2 * edges, true);
}

static sbm_status take_nodes(void *user, const sbm_id *nodes, size_t count)
{
    return take_ids(user, nodes, count, false);
}

static sbm_status take_uncovered_numbers(sbm_collector *collector, const uint32_t *ends,
                                         size_t count)
{
    sbm_id ids[8 * SBM_ID_GROUP];
    for (size_t done = 0; done < count; done += SBM_COUNT(ids)) {
        const size_t part = SBM_MIN(count - done, SBM_COUNT(ids));
        for (size_t i = 0; i < part; i++)
            ids[i] = (sbm_id){.value = ends[done + i]};
        SBM_TRY(take_ids(collector, ids, part, true));
    }
    return SBM_OK;
}

static sbm_status take_number_edges(void *user, const uint32_t *ends, size_t edges)
{
    sbm_collector *collector = user;
    int32_t largest = 0; /* signed, since every x86-64 can compare those in vectors */
    for (size_t i = 0; i < 2 * edges; i++)
        largest = SBM_MAX(largest, (int32_t)ends[i]);
    if ((uint32_t)largest >= collector->numbers.limit)
        return take_uncovered_numbers(collector, ends, 2 * edges);
    collector->ids_seen += 2 * edges;
    sbm_number_cell *cells = collector->numbers.cells;
    for (size_t i = 0; i < 2 * edges; i++)
        sbm_number_set_add(cells, ends[i]);
    return put_pairs(collector, ends, edges);
}

static sbm_status start_list(void *user)
{
    sbm_collector *collector = user;
    SBM_TRY(end_epoch(collector, false));
    collector->list_unshared = true;
    collector->first_listed = collector->piles.ids;
    return SBM_OK;
}

static sbm_status take_outlook(void *user, const sbm_input_outlook *outlook)
{
    sbm_collector *collector = user;
    collector->outlook = *outlook;
    return outlook->weighted && !outlook->counted
               ? sbm_writer_open_spill(collector->job, &collector->weights)
               : SBM_OK;
}

static sbm_status take_weights(void *user, const double *weights, size_t edges)
{
    sbm_collector *collector = user;
    if (!collector->weights.buffer)
        return SBM_OK;
    uint16_t counts[SBM_SINK_BATCH];
    size_t taken = 0;
    for (; !collector->wide_weights && taken < edges && sbm_is_count(weights[taken], UINT16_MAX);
         taken++)
        counts[taken] = (uint16_t)weights[taken];
    collector->wide_weights |= taken < edges;
    collector->narrow_weights += taken;
    sbm_write(&collector->weights, counts, taken * sizeof *counts);
    sbm_write(&collector->weights, weights + taken, (edges - taken) * sizeof *weights);
    return SBM_OK;
}

static uint64_t weight_offset(const sbm_collector *collector, uint64_t pair)
{
    const uint64_t narrow = SBM_MIN(pair, collector->narrow_weights);
    return narrow * sizeof(uint16_t) + (pair - narrow) * sizeof(double);
}

sbm_status sbm_collector_read_weights(const sbm_collector *collector, uint64_t first, size_t pairs,
                                      uint64_t *loads)
{
    const sbm_file *file = &collector->weights.file;
    const size_t narrow =
        SBM_MIN(pairs, collector->narrow_weights - SBM_MIN(first, collector->narrow_weights));
    uint16_t counts[SBM_SINK_BATCH];
    SBM_TRY(sbm_file_read(file, weight_offset(collector, first), counts, narrow * sizeof *counts));
    for (size_t i = 0; i < narrow; i++)
        loads[i] = collector->wide_weights ? sbm_weight_bits(counts[i]) : counts[i];
    return sbm_file_read(file, weight_offset(collector, first + narrow), loads + narrow,
                         (pairs - narrow) * sizeof *loads);
}

void sbm_collector_discard_weights(const sbm_collector *collector, uint64_t first, uint64_t end)
{
    const uint64_t start = weight_offset(collector, first);
    if (collector->weights.buffer)
        sbm_file_discard(&collector->weights.file, start, weight_offset(collector, end) - start);
}

sbm_edge_sink sbm_collector_sink(sbm_collector *collector)
{
    return (sbm_edge_sink){.start = take_outlook,
                           .number_edges = take_number_edges,
                           .edges = take_edges,
                           .nodes = take_nodes,
                           .start_list = start_list,
                           .user = collector,
                           .weights = take_weights};
}

sbm_status sbm_collector_finish(sbm_collector *collector)
{
    SBM_TRY(end_epoch(collector, true));
    collector->list_unshared &= collector->piles.ids > collector->first_listed;
    if (collector->weights.buffer)
        SBM_TRY(sbm_writer_flush(&collector->weights));
    return sbm_writer_flush(&collector->pairs);
}
