/* METIS graphs (Karypis, METIS manual 5.1, section 4.1.1): line i lists the neighbours of node i.
 */
#include <inttypes.h>

#include "base/weight.h"
#include "input/formats/reader.h"
#include "input/tokens.h"

#define OTHER_FORMAT "if this is no METIS file, use --format edges or --format adjacency"

typedef struct metis {
    uint64_t nodes, edges;
    uint64_t leading; /* a node's size and weights, before its neighbours */
    bool weighted;    /* a weight follows each neighbour */
    uint64_t entries, loops;
    uint64_t
        balance; /* the hashes of the entries that are taken, less those of their mirror images */
    sbm_separators blanks;
} metis;

/* NODES EDGES [FORMAT [WEIGHTS]]. FORMAT's digits mean node sizes, node weights, edge weights. */
static sbm_status read_header(sbm_reader *reader, const char *stop, metis *graph)
{
    sbm_text *text = &reader->text;
    sbm_split *row = &reader->table.row;
    uint64_t numbers[4] = {0};
    bool good = sbm_split_row(text->at, stop + 1, ' ', row) && row->width >= 2 && row->width <= 4;
    for (uint32_t i = 0; good && i < row->width; i++)
        good = sbm_field_count(&row->fields[i], &numbers[i]);
    const uint64_t format = numbers[2];
    if (!good || format > 111 || format / 10 % 10 > 1 || format % 10 > 1 || numbers[3] > UINT32_MAX)
        return sbm_text_fail(text, "expected the counts of nodes and edges; " OTHER_FORMAT);
    SBM_TRY(sbm_check_declared(text, numbers[0], numbers[1]));
    *graph = (metis){
        .nodes = numbers[0],
        .edges = numbers[1],
        .leading = format / 100 + (format / 10 % 10 ? SBM_MAX(numbers[3], 1) : 0),
        .weighted = format % 10,
    };
    sbm_set_separators(&graph->blanks, " \t");
    sbm_text_pass_line(text, stop);
    reader->report->skipped++;
    return SBM_OK;
}

/* Weights add up, so where they are kept an undirected edge is taken from one end only. */
static sbm_status add_entry(sbm_reader *reader, metis *graph, const sbm_id ends[2],
                            const sbm_field *weight)
{
    sbm_batch *batch = &reader->batch;
    const uint32_t from = ends[0].value, to = ends[1].value;
    if (batch->outlook.weighted && !batch->outlook.directed && !batch->outlook.bipartite &&
        from != to) {
        double value = 1;
        if (batch->reads_weights)
            SBM_TRY(sbm_read_weight(&reader->text, reader->text.line, reader->options, weight,
                                    &batch->commas, &value));
        graph->balance += sbm_weighted_pair_hash(from, to, sbm_weight_bits(value));
        if (from > to)
            return SBM_OK;
    }
    return graph->weighted
               ? sbm_batch_weighted_edge(batch, &reader->text, reader->text.line, ends, weight)
               : sbm_batch_edge(batch, ends);
}

static sbm_status read_neighbours(sbm_reader *reader, metis *graph, uint32_t node)
{
    sbm_text *text = &reader->text;
    sbm_id ends[2] = {{.value = node}};
    for (uint64_t index = 0;; index++) {
        sbm_field field;
        SBM_TRY(sbm_next_token(text, &graph->blanks, &field));
        const bool is_weight = graph->weighted && (index - graph->leading) % 2;
        if (!field.text && index > graph->leading && is_weight)
            return sbm_text_fail_at(text, text->line - 1, "a weight is missing; " OTHER_FORMAT);
        if (!field.text)
            return SBM_OK;
        if (index < graph->leading)
            continue;
        if (is_weight) {
            SBM_TRY(add_entry(reader, graph, ends, &field));
            continue;
        }
        const uint64_t neighbour = sbm_id_number(field.text, field.length);
        if (neighbour < 1 || neighbour > graph->nodes)
            return sbm_text_fail(text,
                                 "expected a node from 1 to %" PRIu64 ", not '%s'; " OTHER_FORMAT,
                                 graph->nodes, SBM_SHOW_FIELD(&field));
        graph->entries++;
        graph->loops += neighbour == node;
        ends[1].value = (uint32_t)neighbour;
        if (!graph->weighted)
            SBM_TRY(add_entry(reader, graph, ends, &field));
    }
}

static sbm_status read_lists(sbm_reader *reader, metis *graph)
{
    sbm_text *text = &reader->text;
    uint64_t lists = 0;
    for (bool more = true; lists < graph->nodes;) {
        SBM_TRY(sbm_start_line(text, &more));
        if (!more)
            break;
        if (sbm_is_comment_mark(*text->at)) {
            const char *stop = NULL;
            SBM_TRY(sbm_text_line(text, &stop));
            sbm_text_pass_line(text, stop);
            reader->report->skipped++;
        } else {
            SBM_TRY(read_neighbours(reader, graph, (uint32_t)++lists));
        }
    }
    /* Editors drop the blank lines of isolated nodes at the end, so the edges decide. Writers
     * differ on whether a loop counts once or twice. */
    const uint64_t expected = 2 * graph->edges;
    if (graph->entries == expected || graph->entries + graph->loops == expected)
        return SBM_OK;
    return sbm_text_fail_at(text, text->line - 1,
                            "the graph is %s: its %" PRIu64 " edges need %" PRIu64
                            " entries, and it has %" PRIu64 "; " OTHER_FORMAT,
                            graph->entries < expected ? "truncated" : "malformed", graph->edges,
                            expected, graph->entries);
}

sbm_status sbm_read_metis(sbm_reader *reader)
{
    sbm_text *text = &reader->text;
    const char *stop = NULL;
    SBM_TRY(sbm_skip_comments(text, &reader->report->skipped, &stop));
    if (!stop)
        return SBM_OK;
    metis graph;
    SBM_TRY(read_header(reader, stop, &graph));
    sbm_describe(reader, "a METIS graph, which lists each edge twice");
    SBM_TRY(
        sbm_take_own_weights(reader, text->line - 1, graph.weighted ? "its lists" : NULL, NULL));
    if (graph.leading)
        sbm_describe(reader, "; the nodes' weights ignored");
    SBM_TRY(
        sbm_batch_declare(&reader->batch, text, text->line - 1, SBM_DIRECTION_UNDIRECTED, false));
    SBM_TRY(read_lists(reader, &graph));
    if (graph.balance)
        return sbm_text_fail_at(text, text->line - 1,
                                "some edge is not listed with the same weight at both its ends; "
                                "mend that, or use --directed");
    SBM_TRY(sbm_skip_comments(text, &reader->report->skipped, &stop));
    if (stop)
        return sbm_text_fail(text, "there are more lines than the %" PRIu64 " nodes; " OTHER_FORMAT,
                             graph.nodes);
    return sbm_batch_numbered_nodes(&reader->batch, graph.nodes, SBM_LEFT);
}
