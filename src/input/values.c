#include "input/values.h"

#include <inttypes.h>
#include <math.h>

#include "base/decimal.h"
#include "base/table.h"

/* A missing value is a real, and NaN. */
typedef struct value {
    enum { WHOLE, REAL, TEXT } kind;
    int64_t whole;
    double real;
    const char *text;
    size_t length;
} value;

sbm_status sbm_value_reader_start(sbm_job *job, const sbm_values *values, size_t count,
                                  const char *what, sbm_value_reader *reader)
{
    static const size_t sizes[] = {sizeof(int32_t), sizeof(int64_t), sizeof(double), sizeof(char *),
                                   1};
    if (!values || (size_t)values->type >= SBM_COUNT(sizes) || (count && !values->data))
        return sbm_fail(job, SBM_ERROR_USAGE, "%s are no array of a known type", what);
    *reader = (sbm_value_reader){.type = values->type,
                                 .next = values->data,
                                 .stride = values->stride ? values->stride : sizes[values->type]};
    return SBM_OK;
}

SBM_INLINE value next_value(sbm_value_reader *reader)
{
    const char *at = reader->next;
    value read = {.kind = WHOLE};
    int32_t narrow = 0;
    if (reader->type == SBM_VALUE_PACKED) {
        read.text = at;
        reader->next += strlen(at) + 1;
    } else {
        reader->next += reader->stride;
    }
    switch (reader->type) {
    case SBM_VALUE_INT32:
        memcpy(&narrow, at, sizeof narrow);
        read.whole = narrow;
        return read;
    case SBM_VALUE_INT64:
        memcpy(&read.whole, at, sizeof read.whole);
        return read;
    case SBM_VALUE_REAL:
        memcpy(&read.real, at, sizeof read.real);
        if (fabs(read.real) < 0x1p53 && read.real == (double)(int64_t)read.real)
            read.whole = (int64_t)read.real;
        else
            read.kind = REAL;
        return read;
    case SBM_VALUE_STRINGS:
        memcpy((void *)&read.text, at, sizeof read.text);
        break;
    default:
        break;
    }
    if (!read.text || !*read.text)
        return (value){.kind = REAL, .real = NAN};
    return (value){.kind = TEXT, .text = read.text, .length = strlen(read.text)};
}

static char *put_whole(char *text, int64_t whole)
{
    *text = '-';
    return sbm_table_number(text + (whole < 0), whole < 0 ? 0 - (uint64_t)whole : (uint64_t)whole);
}

/* As the caller counts. */
static uint64_t shown_index(const sbm_job *job, uint64_t index)
{
    return index + (job->runtime.wording == SBM_WORDING_R);
}

static sbm_status refuse_id(sbm_job *job, const value *read, const char *item, uint64_t index,
                            bool skippable)
{
    index = shown_index(job, index);
    if (read->kind == TEXT)
        return sbm_fail(job, SBM_ERROR_INPUT,
                        "%s %" PRIu64 ": the id '%s' is longer than the limit of %d bytes", item,
                        index, SBM_SHOW(read->text, read->length), SBM_MAX_ID_BYTES);
    if (isnan(read->real))
        return sbm_fail(job, SBM_ERROR_INPUT, "%s %" PRIu64 ": an id is missing%s", item, index,
                        skippable ? "; use --skip-missing to skip such edges" : "");
    return sbm_fail(job, SBM_ERROR_INPUT,
                    "%s %" PRIu64 ": the id %g is a float that is no exact whole number; give ids "
                    "as integers or as strings",
                    item, index, read->real);
}

SBM_INLINE sbm_status next_id(sbm_job *job, sbm_value_reader *reader, const char *item,
                              uint64_t index, bool *missing, bool skippable, sbm_id *id)
{
    const value read = next_value(reader);
    if (read.kind == WHOLE && (uint64_t)read.whole < SBM_ID_NUMBER_LIMIT)
        *id = (sbm_id){.value = (uint32_t)read.whole};
    else if (read.kind == WHOLE)
        *id = (sbm_id){reader->digits,
                       (uint32_t)(put_whole(reader->digits, read.whole) - reader->digits)};
    else if (read.kind == TEXT && read.length <= SBM_MAX_ID_BYTES)
        *id = sbm_id_of_text(read.text, (uint32_t)read.length);
    else if (missing && read.kind == REAL && isnan(read.real))
        *missing = true;
    else
        return refuse_id(job, &read, item, index, skippable);
    return SBM_OK;
}

sbm_status sbm_next_id(sbm_job *job, sbm_value_reader *reader, const char *item, uint64_t index,
                       sbm_id *id)
{
    return next_id(job, reader, item, index, NULL, false, id);
}

void sbm_write_next_value(sbm_writer *writer, sbm_value_reader *reader)
{
    const value read = next_value(reader);
    const size_t length = SBM_MIN(read.length, SBM_MAX_ID_BYTES);
    char *text = sbm_writer_reserve(writer, SBM_FIELD_BYTES(length) + SBM_DECIMAL_BYTES);
    if (read.kind == TEXT)
        text = sbm_table_field(text, read.text, length);
    else if (read.kind == WHOLE)
        text = put_whole(text, read.whole);
    else
        text = isfinite(read.real) ? sbm_exact_decimal(text, read.real) : stpcpy(text, "NA");
    sbm_writer_advance(writer, text);
}

static sbm_status next_weight(sbm_batch *batch, sbm_value_reader *reader, uint64_t index,
                              double *weight)
{
    const value read = next_value(reader);
    *weight = read.kind == WHOLE ? (double)read.whole : read.real;
    if (!batch->reads_weights) {
        batch->report->weights_left_out |=
            !batch->outlook.weighted && *weight != 0 && *weight != 1 && !isnan(*weight);
        *weight = *weight != 0;
    }
    if (isfinite(*weight) || (isnan(*weight) && batch->options->skip_missing))
        return SBM_OK;
    return sbm_fail(batch->job, SBM_ERROR_INPUT, "edge %" PRIu64 ": the weight is %s",
                    shown_index(batch->job, index),
                    isnan(*weight) ? "missing; fill it in, or use --skip-missing to drop such edges"
                                   : "infinite; give the edge a finite one, or drop it");
}

SBM_INLINE uint64_t integer_at(const sbm_value_reader *reader, size_t index)
{
    int32_t narrow = 0;
    int64_t wide = 0;
    if (reader->type == SBM_VALUE_INT32)
        memcpy(&narrow, reader->next + index * reader->stride, sizeof narrow);
    else
        memcpy(&wide, reader->next + index * reader->stride, sizeof wide);
    return (uint64_t)(narrow | wide);
}

/* The fast path: takes up to `most` pairs of integers for as long as they are plain numbers and the
 * batch keeps room for one more, and says how many. */
static size_t take_numbers(sbm_batch *batch, sbm_value_reader readers[2], size_t most)
{
    const sbm_value_reader sources = readers[0], targets = readers[1];
    const uint32_t side = batch->outlook.bipartite ? SBM_ID_RIGHT : 0;
    uint32_t *ends = batch->numbers + 2 * batch->number_count;
    most = SBM_MIN(most, SBM_SINK_BATCH - 1 - batch->number_count);
    size_t taken = 0;
    for (; taken < most; taken++) {
        const uint64_t source = integer_at(&sources, taken), target = integer_at(&targets, taken);
        if (source >= SBM_ID_NUMBER_LIMIT || target >= SBM_ID_NUMBER_LIMIT)
            break;
        ends[2 * taken] = (uint32_t)source;
        ends[2 * taken + 1] = (uint32_t)target | side;
    }
    for (int end = 0; end < 2; end++)
        readers[end].next += taken * readers[end].stride;
    batch->number_count += taken;
    batch->report->pairs += taken;
    batch->report->lines += taken;
    return taken;
}

sbm_status sbm_batch_edge_values(sbm_batch *batch, const sbm_values *sources,
                                 const sbm_values *targets, const sbm_values *weights, size_t count)
{
    sbm_job *job = batch->job;
    sbm_input_report *report = batch->report;
    sbm_value_reader readers[3] = {0};
    SBM_TRY(sbm_value_reader_start(job, sources, count, "the sources", &readers[0]));
    SBM_TRY(sbm_value_reader_start(job, targets, count, "the targets", &readers[1]));
    if (weights || batch->reads_weights)
        SBM_TRY(sbm_value_reader_start(job, weights, count, "the weights", &readers[2]));
    if (readers[2].type > SBM_VALUE_REAL)
        return sbm_fail(job, SBM_ERROR_INPUT, "the weights must be numbers, not strings");
    const bool integers = readers[0].type <= SBM_VALUE_INT64 && readers[1].type <= SBM_VALUE_INT64;
    for (size_t i = 0; i < count; i++, report->lines++) {
        if (integers && !weights && !batch->outlook.weighted)
            i += take_numbers(batch, readers, count - i - 1);
        sbm_id ends[2] = {0};
        bool missing = false;
        double weight = 1;
        for (int end = 0; end < 2; end++)
            SBM_TRY(next_id(job, &readers[end], "edge", report->lines,
                            batch->options->skip_missing ? &missing : NULL, true, &ends[end]));
        if (weights)
            SBM_TRY(next_weight(batch, &readers[2], report->lines, &weight));
        report->missing += missing;
        if (!missing)
            SBM_TRY(sbm_batch_valued_edge(batch, ends, weight));
    }
    return SBM_OK;
}

sbm_status sbm_batch_node_values(sbm_batch *batch, const sbm_values *ids, int side, size_t count)
{
    sbm_value_reader reader;
    SBM_TRY(sbm_value_reader_start(batch->job, ids, count, "the nodes", &reader));
    for (size_t i = 0; i < count; i++) {
        sbm_id id = {0};
        SBM_TRY(sbm_next_id(batch->job, &reader, "node", i, &id));
        SBM_TRY(sbm_batch_node(batch, id, side));
    }
    return SBM_OK;
}
