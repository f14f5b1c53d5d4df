#include "input/batch.h"

#include <math.h>

#include "base/table.h"

static const char *direction_name(bool directed)
{
    return directed ? "directed" : "undirected";
}

sbm_status sbm_batch_declare(sbm_batch *batch, sbm_text *text, uint64_t line,
                             sbm_direction direction, bool bipartite)
{
    const sbm_direction given = batch->options->direction;
    const bool directed = (given ? given : direction) == SBM_DIRECTION_DIRECTED;
    if (!batch->started) {
        batch->started = true;
        batch->outlook.bipartite = bipartite || batch->options->bipartite;
        batch->outlook.directed = directed;
        batch->outlook.declared = directed && !given;
        batch->outlook.weighted = batch->options->weights != NULL;
        batch->outlook.counted = sbm_counts_rows(batch->options);
        batch->reads_weights = sbm_reads_weights(batch->options);
        return batch->sink->start(batch->sink->user, &batch->outlook);
    }
    if (bipartite != batch->outlook.bipartite && (bipartite || direction) &&
        !batch->options->bipartite)
        return sbm_text_fail_at(text, line,
                                "this part has %s, unlike what came before; use --bipartite if "
                                "all of it has two",
                                bipartite ? "two id spaces" : "one id space");
    if (direction && directed != batch->outlook.directed)
        return sbm_text_fail_at(text, line,
                                "this part is declared %s, and what came before was %s; choose "
                                "with --directed or --undirected",
                                direction_name(directed), direction_name(!directed));
    return SBM_OK;
}

sbm_status sbm_batch_flush(sbm_batch *batch)
{
    const sbm_edge_sink *sink = batch->sink;
    if (batch->number_count && batch->outlook.weighted)
        SBM_TRY(sink->weights(sink->user, batch->number_weights, batch->number_count));
    if (batch->number_count)
        SBM_TRY(sink->number_edges(sink->user, batch->numbers, batch->number_count));
    if (batch->edge_count && batch->outlook.weighted)
        SBM_TRY(sink->weights(sink->user, batch->edge_weights, batch->edge_count));
    if (batch->edge_count)
        SBM_TRY(sink->edges(sink->user, batch->edges, batch->edge_count));
    if (batch->node_count)
        SBM_TRY(sink->nodes(sink->user, batch->nodes, batch->node_count));
    batch->number_count = batch->edge_count = batch->node_count = batch->text_bytes = 0;
    return sbm_job_poll(batch->job);
}

/* Afterwards there is room for one more of anything. */
static sbm_status make_room(sbm_batch *batch)
{
    const bool full = batch->number_count == SBM_SINK_BATCH ||
                      batch->edge_count == SBM_SINK_BATCH || batch->node_count == SBM_SINK_BATCH ||
                      batch->text_bytes > sizeof batch->text - 2 * SBM_MAX_ID_BYTES;
    return full ? sbm_batch_flush(batch) : SBM_OK;
}

/* Marks an id with its side, and copies its text, which must outlast the line. */
SBM_INLINE sbm_status keep(sbm_batch *batch, sbm_id id, int side, sbm_id *kept)
{
    const bool prefixed = batch->outlook.bipartite && side != SBM_AS_WRITTEN;
    if (!id.text) {
        *kept = (sbm_id){.value = id.value | (prefixed && side == SBM_RIGHT ? SBM_ID_RIGHT : 0)};
        return SBM_OK;
    }
    char *start = batch->text + batch->text_bytes;
    char *end = start;
    if (prefixed)
        end = side == SBM_LEFT ? stpcpy(end, SBM_LEFT_PREFIX) : stpcpy(end, SBM_RIGHT_PREFIX);
    if (end - start + id.value > SBM_MAX_ID_BYTES)
        return sbm_fail(batch->job, SBM_ERROR_INPUT,
                        "with its prefix, the id '%s' is longer than the limit of %d bytes",
                        SBM_SHOW(id.text, id.value), SBM_MAX_ID_BYTES);
    end = mempcpy(end, id.text, id.value);
    *kept = (sbm_id){start, (uint32_t)(end - start)};
    batch->text_bytes += kept->value;
    return SBM_OK;
}

SBM_INLINE sbm_status add_edge(sbm_batch *batch, sbm_id source, sbm_id target, double weight)
{
    if (source.text || target.text) {
        batch->edge_weights[batch->edge_count] = weight;
        sbm_id *ends = &batch->edges[2 * batch->edge_count++];
        SBM_TRY(keep(batch, source, SBM_LEFT, &ends[0]));
        SBM_TRY(keep(batch, target, SBM_RIGHT, &ends[1]));
    } else {
        batch->number_weights[batch->number_count] = weight;
        uint32_t *ends = &batch->numbers[2 * batch->number_count++];
        ends[0] = source.value;
        ends[1] = target.value | (batch->outlook.bipartite ? SBM_ID_RIGHT : 0);
    }
    return make_room(batch);
}

SBM_INLINE sbm_status add_pair(sbm_batch *batch, const sbm_id ends[2], double weight)
{
    batch->report->pairs++;
    if (batch->mirrored && !sbm_same_id(ends[0], ends[1]))
        SBM_TRY(add_edge(batch, ends[1], ends[0], weight));
    return add_edge(batch, ends[0], ends[1], weight);
}

sbm_status sbm_batch_edge(sbm_batch *batch, const sbm_id ends[2])
{
    return add_pair(batch, ends, 1);
}

sbm_status sbm_batch_node(sbm_batch *batch, sbm_id node, int side)
{
    SBM_TRY(keep(batch, node, side, &batch->nodes[batch->node_count++]));
    return make_room(batch);
}

/* For weights that are not kept: 0 for no edge, and otherwise 1. */
static double presence(sbm_batch *batch, const sbm_field *weight)
{
    if (weight->length && sbm_field_is_zero(weight))
        return 0;
    if (!batch->report->weights_left_out)
        batch->report->weights_left_out = sbm_is_weight_beyond_one(weight);
    return 1;
}

sbm_status sbm_batch_weighted_edge(sbm_batch *batch, sbm_text *text, uint64_t line,
                                   const sbm_id ends[2], const sbm_field *field)
{
    double weight = 0;
    if (batch->reads_weights)
        SBM_TRY(sbm_read_weight(text, line, batch->options, field, &batch->commas, &weight));
    else
        weight = presence(batch, field);
    return sbm_batch_valued_edge(batch, ends, weight);
}

sbm_status sbm_batch_valued_edge(sbm_batch *batch, const sbm_id ends[2], double weight)
{
    if (weight != 0 && !isnan(weight))
        return add_pair(batch, ends, weight);
    batch->report->zeros += weight == 0;
    batch->report->missing += weight != 0;
    SBM_TRY(sbm_batch_node(batch, ends[0], SBM_LEFT));
    return sbm_batch_node(batch, ends[1], SBM_RIGHT);
}

sbm_status sbm_batch_numbered_nodes(sbm_batch *batch, uint64_t count, int side)
{
    for (uint64_t node = 1; node <= count; node++)
        SBM_TRY(sbm_batch_node(batch, (sbm_id){.value = (uint32_t)node}, side));
    return SBM_OK;
}

/* Until a weight other than 1 has shown that some are left out, they are all read. */
static size_t read_rows(sbm_batch *batch, sbm_text *text, sbm_row_shape shape, uint32_t *ends,
                        double *weights, size_t room)
{
    sbm_input_report *report = batch->report;
    const bool looking = shape.weight != SBM_NO_COLUMN && !batch->outlook.weighted &&
                         !report->weights_left_out && !shape.dictionaries;
    shape.weights = batch->reads_weights || looking ? weights : NULL;
    const size_t rows = SBM_PICK(batch->job, sbm_read_numbers)(text, &shape, ends, room);
    for (size_t row = 0; looking && row < rows; row++)
        report->weights_left_out |= weights[row] != 1;
    for (size_t row = 0; batch->outlook.counted && row < rows; row++)
        weights[row] = 1;
    batch->commas.without |= rows > 0;
    return rows;
}

sbm_status sbm_batch_number_rows(sbm_batch *batch, sbm_text *text, const sbm_row_shape *shape,
                                 uint64_t most, uint64_t *taken)
{
    enum { STAGED = 256 };
    const bool direct = !batch->mirrored;
    *taken = 0;
    if (batch->reads_weights && shape->weight == SBM_NO_COLUMN)
        return SBM_OK;
    for (size_t rows = 0, room = 0; rows == room && *taken < most; *taken += rows) {
        room = SBM_MIN(most - *taken, direct ? SBM_SINK_BATCH - batch->number_count : STAGED);
        if (direct) {
            uint32_t *ends = batch->numbers + 2 * batch->number_count;
            rows = read_rows(batch, text, *shape, ends, batch->number_weights + batch->number_count,
                             room);
            for (size_t row = 0; batch->outlook.bipartite && row < rows; row++)
                ends[2 * row + 1] |= SBM_ID_RIGHT;
            batch->number_count += rows;
            batch->report->pairs += rows;
            SBM_TRY(make_room(batch));
            continue;
        }
        uint32_t staged[2 * STAGED];
        double weights[STAGED] = {0};
        rows = read_rows(batch, text, *shape, staged, weights, room);
        for (size_t row = 0; row < rows; row++)
            SBM_TRY(add_pair(batch,
                             (sbm_id[]){{.value = staged[2 * row]}, {.value = staged[2 * row + 1]}},
                             batch->outlook.weighted ? weights[row] : 1));
    }
    return SBM_OK;
}
