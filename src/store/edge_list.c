#include "store/edge_list.h"

#include "base/budget.h"
#include "base/decimal.h"
#include "base/sort.h"
#include "base/table.h"
#include "store/codec.h"
#include "store/layout.h"
#include "store/names.h"

enum { SHORT_FIELD = 32 };
#define REPORT_EVERY 65536 /* edges */

typedef struct listing {
    sbm_job *job;
    const sbm_shape *shape;
    sbm_writer *writer;
    sbm_names *names;
    sbm_cursor *cursor;
    uint64_t steps, all_steps;

    /* Either every id is in memory, as a field of the table, or the edges go through a sort. */
    char *fields;
    uint64_t *starts;
    sbm_sorter *sorter;

    uint32_t named; /* nodes whose ids have been read; `field` has the last */
    uint32_t field_length;
    char field[SBM_FIELD_BYTES(SBM_NAME_BYTES)];
    bool weighted;
    double weights[SBM_RECORD_ENTRIES];
    uint32_t list[SBM_RECORD_ENTRIES + SBM_CODEC_WRITE_SLACK];
} listing;

static sbm_status count_steps(listing *state, size_t steps)
{
    const uint64_t before = state->steps;
    state->steps += steps;
    if (before / REPORT_EVERY == state->steps / REPORT_EVERY)
        return SBM_OK;
    sbm_progress(state->job, "listing the edges", state->steps, state->all_steps);
    return sbm_job_poll(state->job);
}

/* Reading is cheapest in node order, and starts again for an earlier node. */
static sbm_status read_field(listing *state, uint32_t node)
{
    if (node + 1 < state->named) {
        sbm_names_rewind(state->names);
        state->named = 0;
    }
    for (; state->named <= node; state->named++) {
        sbm_name name;
        SBM_TRY(sbm_names_next(state->names, &name));
        if (state->named == node)
            state->field_length =
                (uint32_t)(sbm_table_field(state->field, name.text, name.length) - state->field);
    }
    return SBM_OK;
}

/* Leaves `fields` NULL if they do not fit. */
static sbm_status load_fields(listing *state)
{
    const uint32_t nodes = state->shape->nodes;
    uint64_t bytes = 0;
    for (uint32_t node = 0; node < nodes; node++) {
        SBM_TRY(read_field(state, node));
        bytes += state->field_length;
    }
    const size_t start_bytes = ((size_t)nodes + 1) * sizeof *state->starts;
    state->starts = sbm_alloc_spare(state->job, start_bytes + bytes + SHORT_FIELD);
    if (!state->starts)
        return SBM_OK;
    state->fields = (char *)state->starts + start_bytes;
    for (uint32_t node = 0; node < nodes; node++) {
        SBM_TRY(read_field(state, node));
        memcpy(state->fields + state->starts[node], state->field, state->field_length);
        state->starts[node + 1] = state->starts[node] + state->field_length;
    }
    return SBM_OK;
}

/* SHORT_FIELD bytes can be read from `text`. */
static inline void put_field(sbm_writer *writer, const char *text, size_t length, char end)
{
    if (length >= SHORT_FIELD) {
        sbm_write(writer, text, length);
        sbm_write(writer, &end, 1);
        return;
    }
    char *out = sbm_writer_reserve(writer, SHORT_FIELD);
    memcpy(out, text, SHORT_FIELD);
    out[length] = end;
    sbm_writer_advance(writer, out + length + 1);
}

static void put_weight(sbm_writer *writer, double weight)
{
    char *end = sbm_exact_decimal(sbm_writer_reserve(writer, SBM_DECIMAL_BYTES + 1), weight);
    *end++ = '\n';
    sbm_writer_advance(writer, end);
}

static void print_targets(listing *state, uint32_t source, const uint32_t *targets,
                          const double *weights, size_t count)
{
    const uint64_t *starts = state->starts;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(state->fields + starts[targets[i]]);
    for (size_t i = 0; i < count; i++) {
        put_field(state->writer, state->fields + starts[source],
                  starts[source + 1] - starts[source], '\t');
        put_field(state->writer, state->fields + starts[targets[i]],
                  starts[targets[i] + 1] - starts[targets[i]], state->weighted ? '\t' : '\n');
        if (state->weighted)
            put_weight(state->writer, weights[i]);
    }
}

/* Each edge is met at its target, whose id is at hand, and takes that id into a sort by source. */
static sbm_status sort_sources(listing *state, uint32_t target, const uint32_t *sources,
                               const double *weights, size_t count)
{
    SBM_TRY(read_field(state, target));
    for (size_t i = 0; i < count; i++) {
        const sbm_sort_record edge = {.key = (uint64_t)sources[i] << 32 | target,
                                      .value = sbm_weight_bits(weights[i]),
                                      .bytes = state->field,
                                      .length = state->field_length};
        SBM_TRY(sbm_sorter_add(state->sorter, &edge));
    }
    return SBM_OK;
}

static sbm_status print_sorted(listing *state)
{
    for (sbm_sort_record edge; sbm_sorter_next(state->sorter, &edge);) {
        SBM_TRY(read_field(state, (uint32_t)(edge.key >> 32)));
        put_field(state->writer, state->field, state->field_length, '\t');
        sbm_write(state->writer, edge.bytes, edge.length);
        sbm_write(state->writer, state->weighted ? "\t" : "\n", 1);
        if (state->weighted)
            put_weight(state->writer, sbm_weight_of_bits(edge.value));
        SBM_TRY(count_steps(state, 1));
    }
    return sbm_job_status(state->job);
}

static sbm_status take_record(listing *state, const sbm_record *record)
{
    const sbm_shape *shape = state->shape;
    uint32_t *list = state->list;
    (*SBM_PICK(state->job, sbm_unpack))(record->packed, shape->width, record->count,
                                        shape->nodes - 1, list);
    /* The edges that leave the node come first if directed, and last if not. */
    uint32_t cut = 0;
    while (cut < record->count &&
           (shape->directed ? record->first + cut < record->degree[0] : list[cut] < record->node))
        cut++;
    const bool before_cut = shape->directed == (state->fields != NULL);
    const uint32_t *others = before_cut ? list : list + cut;
    const uint32_t count = before_cut ? cut : record->count - cut;
    const double *weights = state->weights + (others - list);
    if (state->weighted)
        sbm_record_weights(shape, record, state->weights);
    if (state->fields)
        print_targets(state, record->node, others, weights, count);
    else
        SBM_TRY(sort_sources(state, record->node, others, weights, count));
    return count_steps(state, count);
}

static sbm_status list_edges(listing *state, sbm_store *store)
{
    SBM_TRY(sbm_names_open(store, &state->names));
    SBM_TRY(sbm_cursor_open(store, &state->cursor));
    SBM_TRY(load_fields(state));
    state->all_steps = state->shape->edges * (state->fields ? 1 : 2);
    if (!state->fields) {
        state->sorter = sbm_sorter_create(state->job, sbm_budget_left(state->job));
        SBM_TRY(sbm_job_status(state->job));
    }
    sbm_record record;
    do {
        SBM_TRY(sbm_cursor_next(state->cursor, &record));
        SBM_TRY(take_record(state, &record));
    } while (record.node + 1 < state->shape->nodes ||
             record.first + record.count < record.degree[0] + record.degree[1]);
    return state->fields ? SBM_OK : print_sorted(state);
}

sbm_status sbm_write_edge_list(sbm_store *store, sbm_writer *writer)
{
    sbm_job *job = store->job;
    listing *state = sbm_alloc(job, 1, sizeof *state, "a buffer of edges");
    if (!state)
        return SBM_ERROR_MEMORY;
    state->job = job;
    state->shape = &store->shape;
    state->weighted = sbm_has_weights(store->shape.weights);
    state->writer = writer;
    const sbm_status status = list_edges(state, store);
    sbm_sorter_destroy(state->sorter);
    sbm_free(job, state->starts);
    sbm_cursor_close(state->cursor);
    sbm_names_close(state->names);
    sbm_free(job, state);
    return status;
}
