#include "analysis/simulate/drawing.h"

#include <inttypes.h>
#include <unistd.h>

#include "analysis/ids.h"
#include "base/budget.h"
#include "base/decimal.h"
#include "base/table.h"

#define SIGNATURE "drawn by sbm-sim"

enum { LINE_ROOM = 32, POLL_EVERY = 1 << 12, WEIGHT_DIGITS = 10 };

static const sbm_output_kind edge_list = {.noun = "edge list", .signature = SIGNATURE};
static const sbm_output_kind truth_table = {.noun = "table of blocks", .signature = SIGNATURE};

static sbm_status open_file(sbm_drawing *drawing, const char *path, const sbm_output_kind *kind,
                            sbm_drawn_file *file)
{
    sbm_job *job = drawing->job;
    if (strcmp(path, "-") == 0)
        return sbm_writer_open_descriptor(job, STDOUT_FILENO, "standard output", &file->writer);
    SBM_TRY(sbm_staging_claim(job, path, kind, drawing->options->force, &file->staging));
    return sbm_writer_open(job, sbm_staging_path(file->staging), &file->writer);
}

static void write_kept_id(sbm_drawing *drawing, sbm_writer *writer, uint32_t position, char after)
{
    const sbm_id id = sbm_kept_id(&drawing->kept, position);
    char *text = sbm_writer_reserve(writer, id.text ? SBM_FIELD_BYTES(id.value) + 1 : LINE_ROOM);
    text = sbm_put_id(text, id);
    *text++ = after;
    sbm_writer_advance(writer, text);
}

static sbm_status write_truth(sbm_drawing *drawing, sbm_block_finder *block_at, void *user)
{
    sbm_writer *writer = &drawing->truth_file.writer;
    const bool kept = drawing->options->keep_ids;
    sbm_write_text(writer, "# The block of each node, " SIGNATURE "\n");
    for (uint32_t id = 0; id < drawing->drawn.nodes; id++) {
        if (id % POLL_EVERY == 0) {
            SBM_TRY(sbm_job_poll(drawing->job));
            sbm_progress(drawing->job, "writing the blocks", id, drawing->drawn.nodes);
        }
        const uint32_t position = kept ? id : sbm_shuffle_backward(&drawing->ids, id);
        if (kept)
            write_kept_id(drawing, writer, position, '\t');
        char *text = sbm_writer_reserve(writer, LINE_ROOM);
        if (!kept) {
            text = sbm_table_number(text, id);
            *text++ = '\t';
        }
        text = sbm_table_number(text, block_at(user, position));
        *text++ = '\n';
        sbm_writer_advance(writer, text);
    }
    return sbm_writer_flush(writer);
}

sbm_status sbm_drawing_begin(sbm_drawing *drawing, sbm_simulate_summary graph,
                             sbm_block_finder *block_at, void *user)
{
    const sbm_simulate_options *options = drawing->options;
    drawing->drawn = graph;
    drawing->block_at = block_at;
    drawing->model = user;
    if (!options->edges)
        return sbm_fail(drawing->job, SBM_ERROR_USAGE, "name the edge list to write, with -o");
    if (options->truth && strcmp(options->edges, options->truth) == 0)
        return sbm_fail(drawing->job, SBM_ERROR_USAGE,
                        "the edges and the truth cannot both go to %s", options->edges);
    SBM_TRY(sbm_shuffle_create(drawing->job, drawing->drawn.nodes,
                               sbm_drawing_key(drawing, SBM_DRAW_IDS), &drawing->ids));
    SBM_TRY(open_file(drawing, options->edges, &edge_list, &drawing->edge_file));
    if (options->truth) {
        SBM_TRY(open_file(drawing, options->truth, &truth_table, &drawing->truth_file));
        SBM_TRY(write_truth(drawing, block_at, user));
    }
    /* In SNAP's words, so that sbm-ingest takes the direction from the file. */
    sbm_write_format(&drawing->edge_file.writer,
                     "# %s graph, " SIGNATURE " with seed %" PRIu64 "\n",
                     drawing->drawn.directed ? "Directed" : "Undirected", options->seed);
    return SBM_OK;
}

static void write_id(sbm_drawing *drawing, uint32_t position)
{
    sbm_writer *writer = &drawing->edge_file.writer;
    if (drawing->options->keep_ids) {
        write_kept_id(drawing, writer, position, '\t');
        return;
    }
    char *end = sbm_table_number(sbm_writer_reserve(writer, LINE_ROOM),
                                 sbm_shuffle_forward(&drawing->ids, position));
    *end++ = '\t';
    sbm_writer_advance(writer, end);
}

static void write_weighted_edge(sbm_drawing *drawing, uint32_t source, uint32_t target)
{
    sbm_random random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_WEIGHTS),
                                          (uint64_t)source << 32 | target);
    const sbm_pair_weights pair = sbm_weights_between(&drawing->weights, SBM_BY_SIZE, 1,
                                                      drawing->block_at(drawing->model, source),
                                                      drawing->block_at(drawing->model, target));
    write_id(drawing, source);
    write_id(drawing, target);
    sbm_writer *writer = &drawing->edge_file.writer;
    char *end = sbm_decimal(sbm_writer_reserve(writer, SBM_DECIMAL_BYTES + 1),
                            drawing->weights.law->draw(pair, &random), WEIGHT_DIGITS);
    *end++ = '\n';
    sbm_writer_advance(writer, end);
}

static void write_edges(sbm_drawing *drawing, uint32_t source, uint32_t *targets, size_t count)
{
    drawing->drawn.edges += count;
    if (drawing->weights.law) {
        for (size_t i = 0; i < count; i++)
            write_weighted_edge(drawing, source, targets[i]);
        return;
    }
    if (drawing->options->keep_ids) {
        for (size_t i = 0; i < count; i++) {
            write_kept_id(drawing, &drawing->edge_file.writer, source, '\t');
            write_kept_id(drawing, &drawing->edge_file.writer, targets[i], '\n');
        }
        return;
    }
    char prefix[LINE_ROOM] = "";
    char *prefix_end = sbm_table_number(prefix, sbm_shuffle_forward(&drawing->ids, source));
    *prefix_end++ = '\t';
    for (size_t i = 0; i < count; i++)
        targets[i] = sbm_shuffle_forward(&drawing->ids, targets[i]);

    char *text = sbm_writer_reserve(&drawing->edge_file.writer, count * LINE_ROOM);
    for (size_t i = 0; i < count; i++) {
        memcpy(text, prefix, LINE_ROOM / 2);
        text = sbm_table_number(text + (prefix_end - prefix), targets[i]);
        *text++ = '\n';
    }
    sbm_writer_advance(&drawing->edge_file.writer, text);
}

void sbm_drawing_write(sbm_drawing *drawing, uint32_t source, uint32_t *targets, size_t count)
{
    if (!drawing->turned)
        write_edges(drawing, source, targets, count);
    for (size_t i = 0; drawing->turned && i < count; i++)
        write_edges(drawing, targets[i], &(uint32_t){source}, 1);
}

sbm_status sbm_drawing_next_source(sbm_drawing *drawing, uint32_t position, sbm_random *random)
{
    if (drawing->sources++ % POLL_EVERY == 0) {
        SBM_TRY(sbm_job_poll(drawing->job));
        sbm_progress(drawing->job, "drawing the edges", drawing->sources, drawing->drawn.nodes);
    }
    *random = sbm_random_stream(sbm_drawing_key(drawing, SBM_DRAW_LINKS), position);
    return SBM_OK;
}

static uint32_t population_block(void *user, uint32_t position)
{
    const sbm_population *population = user;
    return sbm_population_cohort_of(population, position) / population->classes;
}

sbm_status sbm_drawing_begin_population(sbm_drawing *drawing, sbm_population *population)
{
    const sbm_simulate_summary graph = {population->nodes, population->blocks, 0,
                                        population->directed};
    return sbm_drawing_begin(drawing, graph, population_block, population);
}

sbm_status sbm_drawing_link(sbm_drawing *drawing, const sbm_population *population,
                            uint32_t position, uint32_t cohort, double pull)
{
    sbm_walk walk = {.position = position, .cohort = cohort, .pull = pull};
    SBM_TRY(sbm_drawing_next_source(drawing, position, &walk.random));
    if (pull <= 0)
        return SBM_OK;
    sbm_walk_start(population, &walk);
    uint32_t targets[SBM_WALK_BATCH];
    while (!walk.ended)
        sbm_drawing_write(drawing, position, targets, sbm_walk_next(population, &walk, targets));
    return sbm_job_status(drawing->job);
}

sbm_status sbm_drawing_finish(sbm_drawing *drawing, sbm_simulate_summary *summary)
{
    *summary = drawing->drawn;
    (void)sbm_writer_close(&drawing->truth_file.writer);
    (void)sbm_writer_close(&drawing->edge_file.writer);
    sbm_staging *const stagings[] = {drawing->edge_file.staging, drawing->truth_file.staging};
    for (size_t i = 0; i < SBM_COUNT(stagings); i++) {
        if (stagings[i])
            (void)sbm_staging_commit(stagings[i]);
        sbm_staging_release(stagings[i]);
    }
    sbm_free(drawing->job, drawing->ids.steps);
    sbm_kept_ids_close(&drawing->kept);
    sbm_saved_weights_close(&drawing->weights);
    return sbm_job_status(drawing->job);
}
