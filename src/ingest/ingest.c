#include "ingest/ingest.h"

#include <math.h>

#include "base/folder.h"
#include "base/weight.h"
#include "ingest/forecast.h"
#include "ingest/list_stream.h"
#include "ingest/numbering.h"
#include "sbm/text.h"
#include "store/names.h"

/* Enough pairs to hide what the reader holds in its buffers, and read within a moment. */
#define FORECAST_PAIRS (UINT64_C(2) << 20)

sbm_status sbm_intake_make_room(sbm_intake *state, uint64_t other_bytes)
{
    enum { NODE_BYTES = 4 };
    sbm_job *job = &state->job;
    const sbm_collector *collector = &state->collector;
    const uint64_t bytes =
        NODE_BYTES * collector->ids_seen + collector->piles.text.flushed + collector->table.used;
    if (!sbm_spills_to_memory(job) || bytes + other_bytes <= SBM_FOLDER_MEMORY_BYTES)
        return sbm_job_status(job);
    job->runtime.temp_dir = sbm_temp_disk(job);
    const sbm_file *files[] = {&collector->pairs.file, &collector->weights.file,
                               &collector->piles.text.file, &collector->piles.marks,
                               &collector->epochs};
    for (size_t i = 0; i < SBM_COUNT(files); i++)
        if (files[i]->job)
            SBM_TRY(sbm_move_nameless(job, files[i]->descriptor));
    for (unsigned i = 0; i < job->runtime.folder->count; i++)
        SBM_TRY(sbm_move_nameless(job, job->runtime.folder->files[i].descriptor));
    return SBM_OK;
}

/* The reader's progress tells how much input is left, so the callbacks pass through here. */
static void watch_progress(void *user, const char *stage, uint64_t done, uint64_t total)
{
    sbm_intake *state = user;
    if (state->reading)
        (void)sbm_intake_make_room(state, 0);
    if (state->reading && !state->forecast_given && state->collector.pair_count >= FORECAST_PAIRS) {
        state->forecast_given = true;
        if (done > 0 && done <= total)
            (void)sbm_forecast_from_part(&state->collector,
                                         state->staging ? sbm_staging_directory(state->staging)
                                                        : sbm_temp_disk(&state->job),
                                         (double)done / (double)total);
        else
            sbm_forecast_rate(&state->collector);
    }
    if (state->caller.progress)
        state->caller.progress(state->caller.user, stage, done, total);
}

static void forward_note(void *user, const char *line)
{
    const sbm_runtime *caller = &((sbm_intake *)user)->caller;
    if (caller->note)
        caller->note(caller->user, line);
}

static bool forward_should_stop(void *user)
{
    const sbm_runtime *caller = &((sbm_intake *)user)->caller;
    return caller->should_stop && caller->should_stop(caller->user);
}

/* Every edge is returned if each node's out-list equals its in-list, weights and all. The lists are
 * compared by sums of hashes, and a directed graph usually gives itself away at its first node. */
typedef struct balance {
    uint32_t node;
    uint64_t difference;
} balance;

static bool weigh_list(void *user, uint32_t node, unsigned side, const uint32_t *neighbours,
                       const double *weights, size_t count)
{
    balance *state = user;
    if (node != state->node && state->difference != 0)
        return false;
    state->node = node;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sbm_hash(weights ? sbm_weight_bits(weights[i]) + node : node, neighbours[i]);
    state->difference += side ? -sum : sum;
    return true;
}

static sbm_status settle_direction(sbm_intake *state)
{
    state->directed = state->collector.outlook.directed;
    if (!state->directed || !state->collector.outlook.declared)
        return SBM_OK;
    balance lists = {0};
    SBM_TRY(sbm_stream_lists(&state->sort, "checking the direction", weigh_list, &lists));
    state->directed = lists.difference != 0;
    return SBM_OK;
}

static bool write_list(void *user, uint32_t node, unsigned side, const uint32_t *neighbours,
                       const double *weights, size_t count)
{
    sbm_intake *state = user;
    for (size_t i = 0; weights && !state->overflowed && i < count; i++) {
        state->overflowed |= isinf(weights[i]) && side == 0;
        state->overflow[0] = node;
        state->overflow[1] = neighbours[i];
    }
    return (side == 1 && !state->directed) ||
           sbm_builder_add(state->builder, node, side, neighbours, weights, count) == SBM_OK;
}

sbm_status sbm_intake_open(sbm_intake *state)
{
    state->sink = sbm_collector_sink(&state->collector);
    return sbm_collector_open(&state->job, &state->collector);
}

sbm_status sbm_intake_read(sbm_intake *state, const char *const *inputs, size_t count,
                           const sbm_input_options *options, sbm_input_report *report)
{
    state->reading = true;
    const sbm_status status =
        sbm_input_read(&state->job, inputs, count, options, &state->sink, report);
    state->reading = false;
    return status;
}

/* For what shows only after the reading, so the message ends with how the inputs were read. */
static sbm_status refuse(sbm_intake *state, const char *path, const char *cause,
                         const sbm_input_report *report)
{
    char read[sizeof report->description];
    char *end = stpcpy(read, report->description);
    for (char *at = read; (at = strchr(at, '\n'));)
        *at = at + 1 < end ? ' ' : '\0';
    return sbm_fail(&state->job, SBM_ERROR_INPUT, "%s: %s%s%s", path, cause, *read ? ". " : "",
                    read);
}

/* The ids can be read only from a store that is whole, so this waits until then. */
static sbm_status refuse_overflow(sbm_intake *state, const char *path, const char *directory)
{
    char ids[2][128] = {"", ""};
    sbm_store *store = NULL;
    sbm_names *names = NULL;
    if (sbm_store_open(&state->job, directory, &store) == SBM_OK)
        (void)sbm_names_open(store, &names);
    sbm_name name;
    for (uint32_t node = 0; names && node <= SBM_MAX(state->overflow[0], state->overflow[1]) &&
                            sbm_names_next(names, &name) == SBM_OK;
         node++)
        if (node == state->overflow[0] || node == state->overflow[1])
            sbm_printable(ids[node == state->overflow[1]], sizeof *ids, name.text, name.length);
    sbm_names_close(names);
    sbm_store_close(store);
    return sbm_fail(
        &state->job, SBM_ERROR_INPUT,
        "%s: the weights of the edge from '%s' to '%s' overflow when they are added up; "
        "divide all the weights by a constant",
        path, ids[0], ids[1]);
}

static sbm_weight_kind weight_kind(const sbm_intake *state, const sbm_input_report *report)
{
    if (state->sort.weight_bytes)
        return SBM_WEIGHTS_COUNTS;
    return report->weights_left_out ? SBM_WEIGHTS_LEFT_OUT : SBM_WEIGHTS_NONE;
}

sbm_status sbm_intake_finish(sbm_intake *state, const char *first_input, const char *node_list,
                             sbm_ingest_summary *summary)
{
    sbm_job *job = &state->job;
    const char *directory = sbm_staging_path(state->staging);
    const char *disk = sbm_staging_directory(state->staging);
    SBM_TRY(sbm_collector_finish(&state->collector));
    SBM_TRY(sbm_forecast_rest(&state->collector, disk, !state->forecast_given));
    SBM_TRY(sbm_number_nodes(&state->collector, directory));
    if (state->collector.list_unshared)
        return refuse(
            state, node_list,
            "this table of --nodes shares no id with the edges; put the column of their ids "
            "first and name it id, or if it lists only nodes without edges, add one that has some",
            &summary->input);
    SBM_TRY(sbm_forecast_rest(&state->collector, disk, false));
    SBM_TRY(sbm_edge_sort_deal(&state->collector, &state->sort));
    sbm_collector_close(&state->collector);
    const uint64_t pairs = state->collector.pair_count;
    if (pairs == state->sort.self_loops)
        return refuse(state, first_input,
                      "no edges, only self-loops; check --columns, or use --bipartite if the "
                      "two columns hold different kinds of node",
                      &summary->input);

    SBM_TRY(settle_direction(state));
    summary->all_returned = state->collector.outlook.directed && !state->directed;
    SBM_TRY(sbm_builder_open(job, directory, state->collector.nodes, state->directed, true,
                             &state->builder));
    SBM_TRY(sbm_builder_expect(state->builder, weight_kind(state, &summary->input)));
    summary->listed_twice = sbm_listed_twice(&state->sort);
    SBM_TRY(sbm_stream_lists(&state->sort, "writing the store", write_list, state));
    sbm_edge_sort_close(&state->sort);
    SBM_TRY(sbm_builder_finish(state->builder, pairs, state->sort.self_loops));
    SBM_TRY(sbm_store_read_info(job, directory, &summary->store));
    if (state->overflowed)
        return refuse_overflow(state, first_input, directory);
    if (summary->store.edges == 0)
        return refuse(state, first_input,
                      "no edges, since the weights of each add up to zero; check --weights",
                      &summary->input);
    SBM_TRY(sbm_job_poll(job));
    return sbm_staging_commit(state->staging);
}

sbm_status sbm_intake_start(sbm_intake *state, const sbm_runtime *runtime, sbm_error *error)
{
    sbm_job *job = &state->job;
    SBM_TRY(sbm_job_start(job, runtime, error));
    state->caller = job->runtime;
    job->runtime.progress = watch_progress;
    job->runtime.note = forward_note;
    job->runtime.should_stop = forward_should_stop;
    job->runtime.user = state;
    return SBM_OK;
}

sbm_status sbm_intake_claim(sbm_intake *state, const char *store, bool force)
{
    return sbm_staging_claim(&state->job, store, &SBM_STORE_OUTPUT, force, &state->staging);
}

void sbm_intake_close(sbm_intake *state)
{
    sbm_builder_close(state->builder);
    sbm_edge_sort_close(&state->sort);
    sbm_collector_close(&state->collector);
    sbm_staging_release(state->staging);
    state->builder = NULL;
    state->staging = NULL;
}

sbm_status sbm_ingest(const char *const *inputs, size_t input_count, const char *store,
                      const sbm_ingest_options *options, const sbm_runtime *runtime,
                      sbm_ingest_summary *summary, sbm_error *error)
{
    const sbm_ingest_options chosen = options ? *options : (sbm_ingest_options){0};
    sbm_ingest_summary unwanted;
    summary = summary ? summary : &unwanted;
    *summary = (sbm_ingest_summary){0};
    sbm_intake state = {0};
    SBM_TRY(sbm_intake_start(&state, runtime, error));
    if (input_count == 0)
        return sbm_fail(&state.job, SBM_ERROR_USAGE, "no input was given");
    if (sbm_intake_claim(&state, store, chosen.force) == SBM_OK &&
        sbm_intake_open(&state) == SBM_OK &&
        sbm_intake_read(&state, inputs, input_count, &chosen.input, &summary->input) == SBM_OK)
        (void)sbm_intake_finish(&state, inputs[0], chosen.input.nodes, summary);
    sbm_intake_close(&state);
    return sbm_job_status(&state.job);
}
