/* Several inputs, each in its own format, as one graph. */
#include "input/input.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/budget.h"
#include "input/formats/document.h"
#include "input/sniff/columns.h"
#include "input/sniff/foreign.h"
#include "input/sniff/format.h"

/* What a source allocates beside its windows, at its most layers. */
#define LAYER_BYTES SBM_MIB

typedef struct reading {
    sbm_job *job;
    uint64_t total_bytes, done_bytes; /* of the files; the total is 0 if there is a pipe */
    size_t window_bytes;              /* the most that any input is known to need */
    bool may_grow;                    /* a later frame or a pipe may need more */
    bool late_document;               /* an input after the first may be a document */
    sbm_reader reader;
} reading;

static sbm_format_reader *reader_of(sbm_format format)
{
    switch (format) {
    case SBM_FORMAT_GRAPHML:
        return sbm_read_graphml;
    case SBM_FORMAT_GEXF:
        return sbm_read_gexf;
    case SBM_FORMAT_GML:
        return sbm_read_gml;
    case SBM_FORMAT_PAJEK:
        return sbm_read_pajek;
    case SBM_FORMAT_ADJACENCY:
        return sbm_read_adjacency;
    case SBM_FORMAT_MATRIX_MARKET:
        return sbm_read_matrix_market;
    case SBM_FORMAT_METIS:
        return sbm_read_metis;
    default:
        return sbm_read_table;
    }
}

static bool is_document(sbm_format format)
{
    return format == SBM_FORMAT_GRAPHML || format == SBM_FORMAT_GEXF || format == SBM_FORMAT_GML ||
           format == SBM_FORMAT_PAJEK;
}

/* Looks into a file before the work starts: it must open, and its window must fit. `late` is for
 * edges that will be read after the sink has shared out the budget. */
static sbm_status survey_input(reading *self, const char *path, bool late, bool *sized)
{
    struct stat about;
    if (strcmp(path, "-") == 0 ||
        (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode))) {
        *sized = false;
        self->may_grow = true;
        self->late_document |= late;
        return SBM_OK;
    }
    sbm_text *text = &self->reader.text;
    const sbm_status status = sbm_text_open(self->job, path, false, text);
    if (status == SBM_OK) {
        const sbm_source_facts *facts = sbm_source_about(text->source);
        self->total_bytes += facts->size;
        self->window_bytes = SBM_MAX(self->window_bytes, facts->charged);
        self->may_grow |= facts->compressed;
        self->late_document |= late && is_document(sbm_find_format(text, self->reader.options));
    }
    sbm_text_close(text);
    return status;
}

static sbm_status survey_inputs(reading *self, const char *const *paths, size_t count)
{
    const char *nodes = self->reader.options->nodes;
    bool sized = true;
    size_t from_stdin = 0;
    for (size_t i = 0; i < count + (nodes != NULL); i++) {
        const char *path = i < count ? paths[i] : nodes;
        from_stdin += strcmp(path, "-") == 0;
        SBM_TRY(survey_input(self, path, i > 0 && i < count, &sized));
    }
    if (from_stdin > 1)
        return sbm_fail(self->job, SBM_ERROR_USAGE, "standard input (-) can be read only once");
    if (!sized)
        self->total_bytes = 0;
    return SBM_OK;
}

static void report_progress(void *user, const sbm_text *text)
{
    const reading *self = user;
    const uint64_t position = self->done_bytes + sbm_source_about(text->source)->position;
    if (self->total_bytes)
        sbm_progress(self->job, "reading", position, self->total_bytes);
    else
        sbm_progress(self->job, "reading lines", self->reader.report->lines + text->line, 0);
}

static size_t headroom(const reading *self, const sbm_source_facts *open)
{
    const size_t share = self->may_grow ? self->job->runtime.memory / SBM_WINDOW_SHARE : 0;
    const size_t windows = SBM_MAX(self->window_bytes, share);
    return windows - SBM_MIN(windows, open->charged) + LAYER_BYTES +
           (self->late_document ? SBM_DOCUMENT_BYTES : 0);
}

/* Inputs that were read alike share the line of the first of them. */
static void add_description(reading *self)
{
    const sbm_reader *reader = &self->reader;
    const char *wrappers = sbm_source_about(reader->text.source)->wrappers;
    char *all = reader->report->description;
    const size_t used = strlen(all);
    char caveats[SBM_CAVEAT_BYTES];
    sbm_text_caveats(&reader->text, caveats);
    char how[sizeof reader->description + sizeof caveats + 128];
    (void)snprintf(how, sizeof how, "%s%s%s as %s%s%s.\n", *wrappers ? " (" : "",
                   *wrappers ? wrappers + 2 : "", *wrappers ? ")" : "", reader->description,
                   reader->batch.outlook.bipartite ? "; two id spaces, left: and right:" : "",
                   caveats);
    if (!reader->description[0] || strstr(all, how))
        return;
    char line[sizeof how + 256];
    char name[200];
    sbm_printable(name, sizeof name, reader->text.name, strlen(reader->text.name));
    const int length = snprintf(line, sizeof line, "Read %s%s", name, how);
    if (used + (size_t)length < sizeof reader->report->description)
        memcpy(all + used, line, (size_t)length + 1);
}

/* `read` is NULL for edges, whose format is to be found. */
static sbm_status read_input(reading *self, const char *path, sbm_format_reader *read)
{
    sbm_reader *reader = &self->reader;
    sbm_text *text = &reader->text;
    sbm_status status = sbm_text_open(self->job, path, reader->batch.started, text);
    if (status == SBM_OK)
        status = read ? sbm_require_table(text, reader->options)
                      : sbm_refuse_foreign(text, reader->options);
    if (status == SBM_OK) {
        const sbm_source_facts *facts = sbm_source_about(text->source);
        text->moved = report_progress;
        text->user = self;
        reader->batch.outlook.headroom = headroom(self, facts);
        reader->description[0] = '\0';
        memset(&reader->table, 0, sizeof reader->table);
        status = (read ? read : reader_of(sbm_find_format(text, reader->options)))(reader);
        reader->report->lines += read ? 0 : text->line - 1;
        self->done_bytes += facts->size;
        add_description(self);
    }
    sbm_text_close(text);
    return status;
}

static sbm_status refuse_empty(const reading *self, const char *path, size_t count)
{
    const sbm_input_report *report = self->reader.report;
    const char *cause = report->missing      ? sbm_reads_weights(self->reader.options)
                                                   ? "every row lacks an id or a weight"
                                                   : "every row has a missing id"
                        : report->zeros      ? "every weight is zero"
                        : report->lines == 0 ? "it is empty"
                        : report->lines == report->skipped
                            ? "it has only blank lines, comments or a header (see --no-header)"
                            : "it has only nodes";
    const char *columns = self->reader.text.columns;
    return sbm_fail(self->job, SBM_ERROR_INPUT, "%s%s: no edges%s%s, since %s; check the export",
                    strcmp(path, "-") == 0 ? "standard input" : path,
                    count > 1 ? " and the other inputs" : "", *columns ? " in " : "", columns,
                    cause);
}

static sbm_status read_all(reading *self, const char *const *paths, size_t count)
{
    const sbm_input_options *options = self->reader.options;
    sbm_field names[2];
    if (count == 0)
        return sbm_fail(self->job, SBM_ERROR_USAGE, "no input was given");
    if (options->columns && options->format > SBM_FORMAT_EDGES &&
        options->format != SBM_FORMAT_KONECT)
        return sbm_fail(self->job, SBM_ERROR_USAGE,
                        "--columns is only for edge lists, not for this --format");
    if (options->weights && !*options->weights)
        return sbm_fail(self->job, SBM_ERROR_USAGE,
                        "--weights needs a column's name or number, or count");
    if (options->columns)
        SBM_TRY(sbm_split_column_option(self->job, options->columns, names));
    SBM_TRY(survey_inputs(self, paths, count));
    for (size_t i = 0; i < count; i++)
        SBM_TRY(read_input(self, paths[i], NULL));
    SBM_TRY(sbm_watch_conclude(&self->reader.watch, self->job));
    SBM_TRY(sbm_conclude_commas(&self->reader.batch.commas, self->job));
    self->reader.report->weights_left_out &= !options->weights;
    if (self->reader.report->pairs == 0)
        return refuse_empty(self, paths[0], count);
    if (options->nodes)
        SBM_TRY(read_input(self, options->nodes, sbm_read_node_list));
    return sbm_batch_flush(&self->reader.batch);
}

sbm_status sbm_input_read(sbm_job *job, const char *const *paths, size_t count,
                          const sbm_input_options *options, const sbm_edge_sink *sink,
                          sbm_input_report *report)
{
    *report = (sbm_input_report){0};
    reading *self = sbm_alloc(job, 1, sizeof *self, "the reader");
    if (!self)
        return SBM_ERROR_MEMORY;
    self->job = job;
    sbm_reader *reader = &self->reader;
    reader->separator = ' ';
    reader->options = reader->batch.options = options;
    reader->report = reader->batch.report = report;
    reader->batch.job = job;
    reader->batch.sink = sink;
    const sbm_status status = read_all(self, paths, count);
    sbm_free(job, self);
    return status;
}
