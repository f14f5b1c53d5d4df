#include "input/formats/document.h"

#include "input/formats/labels.h"

static sbm_status take_text(sbm_document *document, const sbm_field *field, int space,
                            sbm_field *taken)
{
    sbm_reader *reader = document->reader;
    return sbm_literal_text(&reader->text, field, &reader->table.spaces[space], taken);
}

sbm_status sbm_document_node(sbm_document *document, const sbm_field *id, const sbm_field *label,
                             int side)
{
    if (!id->length)
        return sbm_text_fail(&document->reader->text, "a node has no id; export the graph again");
    sbm_text_record record = {.tag = (uint16_t)side};
    SBM_TRY(take_text(document, id, 0, &record.parts[0]));
    if (!document->reader->options->literal_ids)
        SBM_TRY(take_text(document, label, 1, &record.parts[1]));
    document->labelled += record.parts[1].length > 0;
    document->relabelled +=
        record.parts[1].length > 0 &&
        (label->length != id->length || memcmp(label->text, id->text, id->length) != 0);
    return sbm_records_add(&document->nodes, &record);
}

sbm_status sbm_document_edge(sbm_document *document, const sbm_field ends[2],
                             const sbm_field *weight, sbm_direction direction)
{
    sbm_text *text = &document->reader->text;
    sbm_text_record record = {.parts[2] = *weight, .tag = (uint16_t)direction};
    for (int side = 0; side < 2; side++) {
        if (!ends[side].length)
            return sbm_text_fail(text, "an edge has no %s; export the graph again",
                                 side ? "target" : "source");
        SBM_TRY(take_text(document, &ends[side], side, &record.parts[side]));
    }
    if (weight->length > SBM_MAX_ID_BYTES)
        return sbm_text_fail(text, "a weight is longer than the limit of %d bytes",
                             SBM_MAX_ID_BYTES);
    document->weighted += weight->length > 0;
    const sbm_input_options *options = document->reader->options;
    if (!weight->length && document->one_by_default)
        record.parts[2] = (sbm_field){.text = "1", .length = 1};
    if (sbm_reads_weights(options)) /* while the line is known */
        SBM_TRY(sbm_read_weight(text, text->line, options, &record.parts[2],
                                &document->reader->batch.commas, &(double){0}));
    document->by_direction[direction]++;
    return sbm_records_add(&document->edges, &record);
}

uint32_t sbm_document_weight_merit(const sbm_document *document, const sbm_field *name)
{
    const sbm_input_options *options = document->reader->options;
    if (!sbm_reads_weights(options) || sbm_wants_usual_weights(options))
        return sbm_weight_merit(name);
    const sbm_field wanted = sbm_weights_name(options);
    return sbm_fields_match(name, &wanted);
}

sbm_status sbm_document_check_depth(sbm_document *document, uint32_t depth)
{
    if (depth <= SBM_MAX_NESTING)
        return SBM_OK;
    return sbm_text_fail(&document->reader->text,
                         "the nesting is deeper than the limit of %d; check that the file is not "
                         "damaged",
                         SBM_MAX_NESTING);
}

sbm_status sbm_document_refuse_second(sbm_document *document)
{
    return sbm_text_fail(&document->reader->text,
                         "a second graph starts here; save each in a file of its own");
}

static sbm_status pass_nodes(sbm_document *document, bool by_label)
{
    sbm_batch *batch = &document->reader->batch;
    for (uint64_t node = 1; !by_label && node <= document->numbered; node++)
        SBM_TRY(sbm_batch_node(batch, (sbm_id){.value = (uint32_t)node},
                               node <= document->left_nodes ? SBM_LEFT : SBM_RIGHT));
    SBM_TRY(sbm_records_rewind(&document->nodes));
    for (uint64_t node = 0; node < document->nodes.count; node++) {
        sbm_text_record record;
        SBM_TRY(sbm_records_next(&document->nodes, &record));
        const sbm_field *name = &record.parts[by_label];
        SBM_TRY(sbm_batch_node(batch, sbm_id_of_text(name->text, name->length), record.tag));
    }
    return SBM_OK;
}

static sbm_status next_label(sbm_document *document, sbm_sorter *labels, int side, sbm_field *end)
{
    sbm_sort_record label;
    if (!sbm_sorter_next(labels, &label))
        return sbm_job_status(document->reader->text.job);
    end->text = memcpy(document->reader->table.spaces[side].bytes, label.bytes, label.length);
    end->length = label.length;
    return SBM_OK;
}

/* Among directed edges, one that is undirected goes both ways. */
static sbm_status pass_edges(sbm_document *document, sbm_sorter *labels, bool any_directed)
{
    sbm_batch *batch = &document->reader->batch;
    SBM_TRY(sbm_records_rewind(&document->edges));
    for (uint64_t edge = 0; edge < document->edges.count; edge++) {
        sbm_text_record record;
        SBM_TRY(sbm_records_next(&document->edges, &record));
        sbm_id ends[2];
        for (int side = 0; side < 2; side++) {
            if (labels)
                SBM_TRY(next_label(document, labels, side, &record.parts[side]));
            ends[side] = sbm_id_of_text(record.parts[side].text, record.parts[side].length);
        }
        const sbm_direction direction = record.tag ? record.tag : document->direction;
        batch->mirrored =
            any_directed && batch->outlook.directed && direction != SBM_DIRECTION_DIRECTED;
        SBM_TRY(sbm_batch_weighted_edge(batch, &document->reader->text, 1, ends, &record.parts[2]));
    }
    batch->mirrored = false;
    return SBM_OK;
}

/* Leaves `*labels` NULL if the nodes keep their ids. */
static sbm_status choose_names(sbm_document *document, sbm_sorter **labels)
{
    sbm_reader *reader = document->reader;
    if (!document->relabelled)
        return SBM_OK;
    const char *obstacle = NULL;
    if (document->labelled < SBM_MAX(document->nodes.count, document->numbered))
        obstacle = "a node has no label";
    else
        SBM_TRY(sbm_label_ends(reader->text.job, &document->nodes, &document->edges, labels,
                               &obstacle));
    if (!obstacle) {
        sbm_describe(reader, "; nodes named by their labels (--literal-ids keeps their ids)");
        return SBM_OK;
    }
    sbm_describe(reader, "; nodes named by their ids, since %s", obstacle);
    sbm_sorter_destroy(*labels);
    *labels = NULL;
    return SBM_OK;
}

static sbm_status pass_on(sbm_document *document, sbm_sorter **labels)
{
    sbm_reader *reader = document->reader;
    if (!document->two_mode && (reader->options->bipartite || reader->batch.outlook.bipartite))
        return sbm_text_fail_at(&reader->text, 1,
                                "the file has one id space, so it cannot join a graph of two; "
                                "read it alone, without --bipartite");
    uint64_t *counts = document->by_direction;
    if (document->direction == SBM_DIRECTION_DIRECTED)
        counts[SBM_DIRECTION_DIRECTED] += counts[SBM_DIRECTION_AUTO];
    const uint64_t directed = counts[SBM_DIRECTION_DIRECTED];
    SBM_TRY(choose_names(document, labels));
    if (sbm_reads_weights(reader->options) && !document->weighted && document->edges.count)
        return sbm_text_fail_at(
            &reader->text, 1,
            "no edge has the attribute '%s'; give --weights one that they "
            "have, or leave it out",
            SBM_SHOW(reader->options->weights, strlen(reader->options->weights)));
    sbm_describe_weights(reader, document->weighted || sbm_reads_weights(reader->options)
                                     ? "its edges' attributes"
                                     : NULL);
    sbm_describe(reader, "; declared %s",
                 !directed ? "undirected"
                 : directed < document->edges.count
                     ? "directed, but for some edges that go both ways"
                     : "directed");
    const sbm_direction direction = directed                ? SBM_DIRECTION_DIRECTED
                                    : document->edges.count ? SBM_DIRECTION_UNDIRECTED
                                                            : document->direction;
    SBM_TRY(sbm_batch_declare(&reader->batch, &reader->text, 1, direction, document->two_mode));
    SBM_TRY(pass_nodes(document, *labels != NULL));
    return pass_edges(document, *labels, directed > 0);
}

sbm_status sbm_read_document(sbm_reader *reader, sbm_status (*parse)(sbm_document *document))
{
    sbm_job *job = reader->text.job;
    sbm_document document = {.reader = reader};
    sbm_sorter *labels = NULL;
    if (sbm_records_open(job, &document.nodes) == SBM_OK &&
        sbm_records_open(job, &document.edges) == SBM_OK && parse(&document) == SBM_OK)
        (void)pass_on(&document, &labels);
    sbm_sorter_destroy(labels);
    sbm_records_close(&document.nodes);
    sbm_records_close(&document.edges);
    return sbm_job_status(job);
}
