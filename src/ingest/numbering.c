#include "ingest/numbering.h"

#include <inttypes.h>

#include "base/budget.h"
#include "base/sort.h"
#include "base/table.h"
#include "sbm/store.h"
#include "store/names.h"

_Static_assert(SBM_MAX_ID_BYTES <= SBM_NAME_BYTES, "a store holds every id that can be read");

#define REPORT_EVERY 65536

typedef struct numbering {
    sbm_job *job;
    sbm_collector *collector;
    sbm_sorter *by_id;    /* values count the sifted ids, above a bit for those of the list */
    sbm_sorter *by_token; /* keys are those values, and values are nodes */
    char *buffer;
    char spelt[sizeof SBM_RIGHT_PREFIX "2147483647"]; /* a number of a bipartite graph */
    sbm_writer names;
    uint32_t nodes;
    uint64_t sifted, steps;
} numbering;

static sbm_status sort_id(void *user, sbm_id id, bool listed)
{
    numbering *state = user;
    sbm_collector *collector = state->collector;
    if (!id.text && collector->outlook.bipartite) {
        char *digits =
            stpcpy(state->spelt, id.value & SBM_ID_RIGHT ? SBM_RIGHT_PREFIX : SBM_LEFT_PREFIX);
        const char *end = sbm_table_number(digits, id.value & ~SBM_ID_RIGHT);
        id = (sbm_id){state->spelt, (uint32_t)(end - state->spelt)};
    }
    const uint64_t key = id.text ? sbm_name_key(id.text, id.value) : id.value;
    /* The bitmap may have grown over a number since the table took it. */
    if (key < collector->numbers.limit)
        sbm_number_set_add(collector->numbers.cells, (uint32_t)key);
    if (state->sifted % REPORT_EVERY == 0)
        SBM_TRY(sbm_job_poll(state->job));
    return sbm_sorter_add(
        state->by_id, &(sbm_sort_record){key, state->sifted++ << 1 | listed, id.text ? id.text : "",
                                         key < SBM_NAME_NUMBER_LIMIT ? 0 : id.value});
}

static sbm_status count_step(numbering *state)
{
    if (++state->steps % REPORT_EVERY != 0)
        return SBM_OK;
    sbm_progress(state->job, "numbering the nodes", state->steps, state->sifted);
    return sbm_job_poll(state->job);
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
        if ((id.value ^ last.value) & 1)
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

static sbm_status run(numbering *state, const char *directory)
{
    SBM_TRY(sbm_names_create(state->job, directory, &state->names));
    state->buffer = sbm_alloc(state->job, SBM_NAME_BYTES, 1, "a buffer of ids");
    sbm_collector *collector = state->collector;
    const size_t room = sbm_budget_left(state->job) - 2 * SBM_WRITER_BYTES;
    const size_t sort_bytes = SBM_MIN(room / 2, SBM_ID_SORT_BYTES);
    state->by_id = sbm_sorter_create(state->job, sort_bytes);
    if (!state->buffer || !state->by_id)
        return SBM_ERROR_MEMORY;
    SBM_TRY(sbm_piles_sift(&collector->piles, room - sort_bytes,
                           collector->list_unshared ? collector->first_listed : 0, sort_id, state));

    state->by_token = sbm_sorter_create(state->job, sort_bytes);
    if (!state->by_token)
        return SBM_ERROR_MEMORY;
    name_numbers(state);
    SBM_TRY(check_count(state));
    SBM_TRY(name_others(state));
    sbm_sorter_destroy(state->by_id);
    state->by_id = NULL;
    sbm_sorter *nodes = state->by_token;
    state->by_token = NULL;
    return sbm_piles_translate(&collector->piles, nodes);
}

sbm_status sbm_number_nodes(sbm_collector *collector, const char *directory)
{
    numbering state = {.job = collector->job, .collector = collector};
    (void)run(&state, directory);
    (void)sbm_writer_close(&state.names);
    sbm_sorter_destroy(state.by_id);
    sbm_sorter_destroy(state.by_token);
    sbm_free(state.job, state.buffer);
    collector->nodes = state.nodes;
    return sbm_job_status(state.job);
}
