/* From arrays or files to a result, by way of a store that the caller need never see. */
#include "sbm/builder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "analysis/ids.h"
#include "analysis/scratch.h"
#include "api/pack.h"
#include "base/budget.h"
#include "ingest/ingest.h"
#include "input/values.h"

#define GRAPH_NAME "the graph"

/* A table from memory is written out, so that it is read just as a file is. */
typedef struct node_table {
    char path[PATH_MAX];
    sbm_writer writer;
    size_t column_count;
    uint64_t rows;
} node_table;

struct sbm_graph_builder {
    const sbm_settings *settings;
    sbm_intake intake;
    sbm_folder folder;
    sbm_scratch scratch; /* holds a store that is too large for memory */
    sbm_batch *batch;    /* NULL until arrays come */
    sbm_ingest_summary summary;
    node_table attributes, start;
    char input[PATH_MAX], store[PATH_MAX]; /* the first file that was read; the store, once known */
    uint64_t table_bytes;
    bool ended;
};

sbm_status sbm_graph_builder_open(const sbm_settings *settings, sbm_graph_builder **builder,
                                  sbm_error *error)
{
    sbm_graph_builder *self = *builder = calloc(1, sizeof *self);
    if (!self) {
        *error = (sbm_error){SBM_ERROR_MEMORY, "the system has no memory for a graph"};
        return error->status;
    }
    self->settings = settings;
    const sbm_runtime runtime = sbm_folder_runtime(&settings->runtime, &self->folder, true);
    sbm_status status = sbm_intake_start(&self->intake, &runtime, error);
    if (status == SBM_OK && settings->store)
        status = sbm_intake_claim(&self->intake, settings->store, settings->fit.force);
    if (status == SBM_OK)
        status = sbm_intake_open(&self->intake);
    if (status != SBM_OK) {
        sbm_graph_builder_close(self);
        *builder = NULL;
    }
    return status;
}

static void end_input(sbm_graph_builder *builder)
{
    (void)sbm_writer_close(&builder->attributes.writer);
    (void)sbm_writer_close(&builder->start.writer);
    sbm_free(&builder->intake.job, builder->batch);
    builder->batch = NULL;
    builder->ended = true;
}

void sbm_graph_builder_close(sbm_graph_builder *builder)
{
    if (!builder)
        return;
    sbm_error ignored;
    (void)sbm_job_resume(&builder->intake.job, &ignored);
    end_input(builder);
    sbm_intake_close(&builder->intake);
    sbm_scratch_remove(&builder->scratch);
    sbm_folder_close(&builder->folder);
    free(builder);
}

static sbm_status resume(sbm_graph_builder *builder, sbm_error *error)
{
    sbm_job *job = &builder->intake.job;
    SBM_TRY(sbm_job_resume(job, error));
    return builder->ended ? sbm_fail(job, SBM_ERROR_USAGE, "this graph has been fitted already")
                          : SBM_OK;
}

static sbm_status refuse_mixture(sbm_job *job)
{
    return sbm_fail(job, SBM_ERROR_USAGE,
                    "a graph comes from arrays or from one list of files, so its edges and its "
                    "--nodes cannot be some of each");
}

static sbm_status start_arrays(sbm_graph_builder *builder, sbm_error *error)
{
    sbm_job *job = &builder->intake.job;
    const sbm_settings *settings = builder->settings;
    SBM_TRY(resume(builder, error));
    if (*builder->input || settings->input.nodes)
        return refuse_mixture(job);
    if (builder->batch)
        return SBM_OK;
    sbm_batch *batch = builder->batch = sbm_alloc(job, 1, sizeof *batch, "a batch of edges");
    if (!batch)
        return SBM_ERROR_MEMORY;
    batch->job = job;
    batch->sink = &builder->intake.sink;
    batch->options = &settings->input;
    batch->report = &builder->summary.input;
    return sbm_batch_declare(
        batch, NULL, 0, settings->unless_symmetric ? SBM_DIRECTION_DIRECTED : SBM_DIRECTION_AUTO,
        false);
}

sbm_status sbm_graph_builder_add_edges(sbm_graph_builder *builder, const sbm_values *sources,
                                       const sbm_values *targets, const sbm_values *weights,
                                       size_t count, sbm_error *error)
{
    SBM_TRY(start_arrays(builder, error));
    SBM_TRY(sbm_intake_make_room(&builder->intake, 2 * sizeof(uint32_t) * count));
    SBM_TRY(sbm_batch_edge_values(builder->batch, sources, targets, weights, count));
    sbm_progress(&builder->intake.job, "taking edges", builder->summary.input.lines, 0);
    return SBM_OK;
}

sbm_status sbm_graph_builder_add_nodes(sbm_graph_builder *builder, const sbm_values *ids,
                                       sbm_block_side side, size_t count, sbm_error *error)
{
    SBM_TRY(start_arrays(builder, error));
    if (builder->settings->input.bipartite && side == SBM_SIDE_NONE)
        return sbm_fail(&builder->intake.job, SBM_ERROR_USAGE,
                        "under --bipartite, nodes must be given as left or right ones");
    SBM_TRY(sbm_intake_make_room(&builder->intake, sizeof(uint32_t) * count));
    return sbm_batch_node_values(builder->batch, ids, side == SBM_SIDE_RIGHT ? SBM_RIGHT : SBM_LEFT,
                                 count);
}

static sbm_status keep_path(sbm_job *job, char *kept, const char *path)
{
    if (!*path || strlen(path) >= PATH_MAX)
        return sbm_fail(job, SBM_ERROR_USAGE, "a path is empty or too long");
    memcpy(kept, path, strlen(path) + 1);
    return SBM_OK;
}

static sbm_status take_store(sbm_graph_builder *builder)
{
    sbm_job *job = &builder->intake.job;
    const sbm_input_options *input = &builder->settings->input;
    sbm_store_info store;
    SBM_TRY(sbm_store_read_info(job, builder->input, &store));
    if ((input->direction && store.directed != (input->direction == SBM_DIRECTION_DIRECTED)) ||
        (input->weights && !store.weighted) || (input->bipartite && !store.left_nodes) ||
        input->nodes || input->columns || builder->settings->store)
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "%s is a store, whose nodes, direction, sides and weights were settled "
                        "when it was made; leave out the options that would change them",
                        builder->input);
    SBM_TRY(sbm_intake_make_room(&builder->intake, store.bytes));
    return keep_path(job, builder->store, builder->input);
}

sbm_status sbm_graph_builder_read(sbm_graph_builder *builder, const char *const *paths,
                                  size_t count, sbm_error *error)
{
    sbm_job *job = &builder->intake.job;
    struct stat facts;
    SBM_TRY(resume(builder, error));
    if (builder->batch || *builder->input)
        return refuse_mixture(job);
    SBM_TRY(keep_path(job, builder->input, count ? paths[0] : ""));
    if (count == 1 && stat(paths[0], &facts) == 0 && S_ISDIR(facts.st_mode))
        return take_store(builder);
    return sbm_intake_read(&builder->intake, paths, count, &builder->settings->input,
                           &builder->summary.input);
}

/* Between calls a table is closed, since its file may move to the disk. */
static sbm_status reopen_table(sbm_job *job, node_table *table)
{
    sbm_file file;
    SBM_TRY(sbm_file_open(job, table->path, O_WRONLY | O_APPEND, &file));
    (void)sbm_writer_open_descriptor(job, file.descriptor, table->path, &table->writer);
    (void)sbm_file_close(&file);
    return sbm_job_status(job);
}

static sbm_status start_table(sbm_job *job, node_table *table, const char *name,
                              const sbm_node_rows *rows)
{
    SBM_TRY(sbm_folder_path(job, name, true, table->path));
    SBM_TRY(sbm_writer_open(job, table->path, &table->writer));
    table->column_count = rows->column_count;
    sbm_value_reader names;
    SBM_TRY(sbm_value_reader_start(job, &(sbm_values){SBM_VALUE_STRINGS, rows->names, 0},
                                   rows->column_count, "the columns' names", &names));
    sbm_write_text(&table->writer, "node");
    for (size_t column = 0; column < rows->column_count; column++) {
        sbm_write_text(&table->writer, "\t");
        sbm_write_next_value(&table->writer, &names);
    }
    sbm_write_text(&table->writer, "\n");
    return SBM_OK;
}

/* The readers are the ids' and then the columns'; `spelt` has room for an id and its prefix. */
static sbm_status write_rows(sbm_job *job, node_table *table, const sbm_node_rows *rows,
                             sbm_value_reader *readers, char *spelt)
{
    sbm_writer *writer = &table->writer;
    for (size_t i = 0; i <= rows->column_count; i++)
        SBM_TRY(sbm_value_reader_start(job, i ? &rows->columns[i - 1] : &rows->ids, rows->count,
                                       "a table's columns", &readers[i]));
    for (size_t row = 0; row < rows->count; row++) {
        sbm_id id;
        SBM_TRY(sbm_next_id(job, &readers[0], "the table's row", table->rows++, &id));
        if (rows->side != SBM_SIDE_NONE)
            id = sbm_prefixed_id(rows->side == SBM_SIDE_LEFT ? SBM_LEFT_PREFIX : SBM_RIGHT_PREFIX,
                                 id, spelt);
        char *field = sbm_writer_reserve(writer, SBM_FIELD_BYTES(SBM_PREFIXED_ID_BYTES));
        sbm_writer_advance(writer, sbm_put_id(field, id));
        for (size_t column = 1; column <= rows->column_count; column++) {
            sbm_write_text(writer, "\t");
            sbm_write_next_value(writer, &readers[column]);
        }
        sbm_write_text(writer, "\n");
    }
    return SBM_OK;
}

static sbm_status add_rows(sbm_graph_builder *builder, node_table *table, const char *name,
                           const sbm_node_rows *rows)
{
    sbm_job *job = &builder->intake.job;
    if (!rows->column_count || (*table->path && rows->column_count != table->column_count))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "the table of %s needs a column beside the ids, and the same in every part",
                        name);
    SBM_TRY(sbm_intake_make_room(&builder->intake,
                                 builder->table_bytes + rows->count * rows->column_count));
    if (!*table->path)
        SBM_TRY(start_table(job, table, name, rows));
    else
        SBM_TRY(reopen_table(job, table));
    sbm_value_reader *readers =
        sbm_alloc(job, rows->column_count + 1, sizeof *readers, "a table's columns");
    char *spelt = sbm_alloc(job, 1, SBM_PREFIXED_ID_BYTES, "an id");
    if (readers && spelt)
        (void)write_rows(job, table, rows, readers, spelt);
    sbm_free(job, readers);
    sbm_free(job, spelt);
    builder->table_bytes += sbm_writer_position(&table->writer);
    (void)sbm_writer_close(&table->writer);
    return sbm_job_poll(job);
}

sbm_status sbm_graph_builder_add_attributes(sbm_graph_builder *builder, const sbm_node_rows *rows,
                                            sbm_error *error)
{
    SBM_TRY(resume(builder, error));
    return add_rows(builder, &builder->attributes, "attributes", rows);
}

sbm_status sbm_graph_builder_add_start(sbm_graph_builder *builder, const sbm_node_rows *rows,
                                       sbm_error *error)
{
    SBM_TRY(resume(builder, error));
    sbm_node_rows blocks = *rows;
    blocks.names = (const char *const[]){"block"};
    blocks.column_count = rows->column_count == 1;
    return add_rows(builder, &builder->start, "init", &blocks);
}

static sbm_status finish_arrays(sbm_graph_builder *builder)
{
    const sbm_input_report *report = &builder->summary.input;
    if (builder->batch)
        SBM_TRY(sbm_batch_flush(builder->batch));
    if (report->pairs)
        return SBM_OK;
    return sbm_fail(&builder->intake.job, SBM_ERROR_INPUT,
                    GRAPH_NAME " is empty: it has no edges%s",
                    report->missing ? ", since each lacks an id or a weight"
                    : report->zeros ? ", since every weight is zero"
                                    : "");
}

static sbm_status write_store(sbm_graph_builder *builder)
{
    sbm_intake *intake = &builder->intake;
    sbm_job *job = &intake->job;
    if (builder->settings->store) {
        SBM_TRY(keep_path(job, builder->store, builder->settings->store));
    } else if (sbm_spills_to_memory(job)) {
        SBM_TRY(keep_path(job, builder->store, SBM_FOLDER));
    } else {
        SBM_TRY(sbm_scratch_create(job, &builder->scratch));
        SBM_TRY(sbm_path_join(job, builder->store, builder->scratch.path, "graph"));
        builder->folder.overflow = builder->store;
    }
    if (!intake->staging)
        SBM_TRY(sbm_intake_claim(intake, builder->store, false));
    return sbm_intake_finish(intake, *builder->input ? builder->input : GRAPH_NAME,
                             builder->settings->input.nodes, &builder->summary);
}

static sbm_fit_options fit_options(const sbm_graph_builder *builder)
{
    sbm_fit_options options = builder->settings->fit;
    options.nested = !builder->settings->flat;
    const bool attributes = *builder->attributes.path, start = *builder->start.path;
    if ((attributes || !options.attributes) && (start || !options.init) && (attributes || start))
        options.reading = (sbm_input_options){.separator = '\t', .header = SBM_CHOICE_YES};
    if (attributes) {
        options.attributes = builder->attributes.path;
        options.id_column = "1";
    }
    if (start)
        options.init = builder->start.path;
    return options;
}

sbm_status sbm_graph_builder_fit(sbm_graph_builder *builder, sbm_result **result, sbm_error *error)
{
    sbm_job *job = &builder->intake.job;
    *result = NULL;
    SBM_TRY(resume(builder, error));
    if (!*builder->input)
        SBM_TRY(finish_arrays(builder));
    end_input(builder);
    SBM_TRY(sbm_intake_make_room(&builder->intake, builder->table_bytes));
    if (!*builder->store)
        SBM_TRY(write_store(builder));
    sbm_intake_close(&builder->intake);

    const char *output = builder->settings->output ? builder->settings->output : SBM_FOLDER;
    const sbm_fit_options options = fit_options(builder);
    const sbm_runtime runtime = sbm_folder_runtime(&builder->settings->runtime, &builder->folder,
                                                   sbm_spills_to_memory(job));
    sbm_fit *fit = NULL;
    SBM_TRY(sbm_fit_store(builder->store, output, &options, &runtime, &fit, error));
    if (options.dry_run)
        sbm_note(job, "%s", sbm_fit_summarise(fit)->forecast);
    sbm_fit_close(fit);
    sbm_scratch_remove(&builder->scratch);
    *builder->scratch.path = '\0';
    return options.dry_run ? SBM_OK : sbm_pack_fit(job, output, result);
}
