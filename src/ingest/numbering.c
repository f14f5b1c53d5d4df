#include "ingest/numbering.h"

#include <inttypes.h>

#include "base/budget.h"
#include "base/range.h"
#include "base/sort.h"
#include "base/table.h"
#include "sbm/store.h"
#include "store/names.h"

_Static_assert(SBM_MAX_ID_BYTES <= SBM_NAME_BYTES, "a store holds every id that can be read");

#define BUFFER_BYTES (2 * SBM_NAME_BYTES)
#define REPORT_EVERY 65536

typedef struct numbering {
    sbm_job *job;
    sbm_collector *collector;
    sbm_sorter *by_id;    /* values are positions in the `ids` file */
    sbm_sorter *by_token; /* keys are those positions, and values are nodes */
    char *buffer;
    char spelt[sizeof SBM_RIGHT_PREFIX "2147483647"]; /* a number of a bipartite graph */
    sbm_writer names, translation;
    uint32_t nodes;
    uint64_t steps;
} numbering;

/* Each id from the table is handled three times. */
static sbm_status count_step(numbering *state)
{
    if (++state->steps % REPORT_EVERY != 0)
        return SBM_OK;
    sbm_progress(state->job, "numbering the nodes", state->steps, 3 * state->collector->id_count);
    return sbm_job_poll(state->job);
}

static sbm_status read_id(numbering *state, sbm_range_reader *reader, sbm_sort_record *record)
{
    const char *bytes = NULL;
    sbm_id_entry entry;
    SBM_TRY(sbm_range_take(reader, sizeof entry, &bytes));
    memcpy(&entry, bytes, sizeof entry);
    SBM_TRY(sbm_range_take(reader, sbm_id_entry_bytes(entry.length) - sizeof entry, &bytes));
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    if (!entry.length && state->collector->outlook.bipartite) {
        char *digits =
            stpcpy(state->spelt, number & SBM_ID_RIGHT ? SBM_RIGHT_PREFIX : SBM_LEFT_PREFIX);
        bytes = state->spelt;
        entry.length = (uint32_t)(sbm_table_number(digits, number & ~SBM_ID_RIGHT) - bytes);
    }
    record->key = entry.length ? sbm_name_key(bytes, entry.length) : number;
    record->bytes = bytes;
    record->length = record->key < SBM_NAME_NUMBER_LIMIT ? 0 : entry.length;
    return SBM_OK;
}

static sbm_status sort_ids(numbering *state)
{
    sbm_collector *collector = state->collector;
    sbm_range_reader reader = {.file = &collector->ids,
                               .end = collector->id_bytes,
                               .buffer = state->buffer,
                               .capacity = BUFFER_BYTES};
    for (sbm_sort_record record = {0}; record.value < collector->id_count; record.value++) {
        SBM_TRY(read_id(state, &reader, &record));
        /* The bitmap may have grown over a number since the table took it. */
        if (record.key < collector->numbers.limit)
            sbm_number_set_add(collector->numbers.cells, (uint32_t)record.key);
        SBM_TRY(sbm_sorter_add(state->by_id, &record));
        SBM_TRY(count_step(state));
    }
    return sbm_file_close(&collector->ids);
}

static void name_numbers(numbering *state)
{
    sbm_number_set *set = &state->collector->numbers;
    state->nodes = sbm_number_set_count(set);
    for (uint64_t cell = 0; cell < sbm_divide_up(set->limit, 32); cell++)
        for (uint32_t bits = set->cells[cell].present; bits; bits &= bits - 1)
            sbm_names_put_number(&state->names, 32 * cell + (unsigned)__builtin_ctz(bits));
}

static sbm_status check_count(numbering *state)
{
    if (state->nodes <= SBM_MAX_NODES)
        return SBM_OK;
    return sbm_fail(state->job, SBM_ERROR_INPUT,
                    "the input has more than %" PRIu32 " nodes, which is the limit", SBM_MAX_NODES);
}

static sbm_status name_others(numbering *state)
{
    sbm_collector *collector = state->collector;
    const sbm_number_set *set = &collector->numbers;
    sbm_sort_record id, last = {.key = UINT64_MAX, .bytes = state->buffer};
    while (sbm_sorter_next(state->by_id, &id)) {
        const bool is_new = sbm_sort_compare(&id, &last) != 0;
        if (is_new) {
            memcpy(state->buffer, id.bytes, id.length);
            last = (sbm_sort_record){id.key, id.value, state->buffer, id.length};
        }
        if ((id.value < collector->first_listed) != (last.value < collector->first_listed))
            collector->list_unshared = false;
        if (is_new && id.key >= set->limit) {
            if (id.length)
                sbm_names_put(&state->names, id.bytes, id.length);
            else
                sbm_names_put_number(&state->names, id.key);
            state->nodes++;
            SBM_TRY(check_count(state));
        }
        const uint32_t node = id.key < set->limit
                                  ? sbm_number_set_rank(set->cells, (uint32_t)id.key)
                                  : state->nodes - 1;
        SBM_TRY(
            sbm_sorter_add(state->by_token, &(sbm_sort_record){.key = id.value, .value = node}));
        SBM_TRY(count_step(state));
    }
    return sbm_job_status(state->job);
}

static sbm_status write_translation(numbering *state)
{
    SBM_TRY(sbm_writer_open_spill(state->job, &state->translation));
    for (sbm_sort_record token; sbm_sorter_next(state->by_token, &token);) {
        sbm_write(&state->translation, &(uint32_t){(uint32_t)token.value}, sizeof(uint32_t));
        SBM_TRY(count_step(state));
    }
    SBM_TRY(sbm_writer_flush(&state->translation));
    const sbm_file *file = &state->translation.file;
    return sbm_file_duplicate(state->job, file->descriptor, file->name, &state->collector->ids);
}

static sbm_status run(numbering *state, const char *directory)
{
    SBM_TRY(sbm_names_create(state->job, directory, &state->names));
    state->buffer = sbm_alloc(state->job, BUFFER_BYTES, 1, "a buffer of ids");
    const size_t half = sbm_budget_left(state->job) / 2 - SBM_WRITER_BYTES;
    state->by_id = sbm_sorter_create(state->job, SBM_MIN(half, SBM_ID_SORT_BYTES));
    state->by_token = sbm_sorter_create(state->job, SBM_MIN(half, SBM_ID_SORT_BYTES));
    if (!state->buffer || !state->by_id || !state->by_token)
        return SBM_ERROR_MEMORY;

    SBM_TRY(sort_ids(state));
    name_numbers(state);
    SBM_TRY(check_count(state));
    SBM_TRY(name_others(state));
    sbm_sorter_destroy(state->by_id);
    state->by_id = NULL;
    return write_translation(state);
}

sbm_status sbm_number_nodes(sbm_collector *collector, const char *directory)
{
    numbering state = {.job = collector->job, .collector = collector};
    (void)run(&state, directory);
    (void)sbm_writer_close(&state.names);
    (void)sbm_writer_close(&state.translation);
    sbm_sorter_destroy(state.by_id);
    sbm_sorter_destroy(state.by_token);
    sbm_free(state.job, state.buffer);
    collector->nodes = state.nodes;
    collector->id_bytes = collector->id_count = 0;
    return sbm_job_status(state.job);
}
