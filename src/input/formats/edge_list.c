/* Edge lists, KONECT's among them. */
#include <inttypes.h>
#include <stdio.h>

#include "input/formats/reader.h"

/* After the fast path has taken nothing, it rests for this many rows. */
enum { REST_ROWS = 32 };

static sbm_direction direction_of_row(const sbm_delimited *table)
{
    const sbm_field *type = sbm_field_at(&table->row, table->layout.naming.direction);
    if (sbm_field_is(type, "directed"))
        return SBM_DIRECTION_DIRECTED;
    return sbm_field_is(type, "undirected") ? SBM_DIRECTION_UNDIRECTED : SBM_DIRECTION_AUTO;
}

static void describe_layout(sbm_reader *reader)
{
    static const char *const headers[] = {"no header", "a header", "a header in a comment",
                                          "the header of an earlier input"};
    const sbm_delimited *table = &reader->table;
    const sbm_layout *layout = &table->layout;
    const sbm_naming *naming = &layout->naming;
    const bool konect = table->declared.format == SBM_FORMAT_KONECT;
    sbm_describe(reader, "%s edge list separated by %s, with %s%s", konect ? "a KONECT" : "an",
                 sbm_separator_name(layout->separator), layout->titles ? "a title and " : "",
                 headers[layout->header]);
    sbm_describe(reader, "; ids in %s", reader->text.columns);
    char place[32] = "its dictionaries";
    if (!layout->has_dictionaries)
        (void)snprintf(place, sizeof place, "column %" PRIu32, naming->weight + 1);
    const bool weighted = naming->weight != SBM_NO_COLUMN || layout->has_dictionaries;
    sbm_describe_weights(reader, weighted ? place : NULL);
    if (!weighted && layout->width > 2)
        sbm_describe(reader, "; other columns and any weights ignored");
    const sbm_direction in_row = direction_of_row(table);
    const sbm_direction direction = in_row ? in_row : table->declared.direction;
    if (direction)
        sbm_describe(reader, "; declared %sdirected",
                     direction == SBM_DIRECTION_DIRECTED ? "" : "un");
}

/* The parts that `split` makes have no header, and their ids are where the first part had them. */
static sbm_status check_columns_carry_over(sbm_reader *reader, uint64_t line)
{
    const sbm_layout *layout = &reader->table.layout;
    const uint32_t *columns = layout->naming.columns;
    const bool moved = columns[0] != 0 || columns[1] != 1;
    if (layout->header || reader->options->columns) {
        reader->moved_width = moved ? layout->count : 0;
        return SBM_OK;
    }
    if (layout->count != reader->moved_width)
        return SBM_OK;
    return sbm_text_fail_at(
        &reader->text, line,
        "there is no header, and the input before had its ids elsewhere than in "
        "columns 1 and 2; if they are parts of one table, join them with cat or use --columns");
}

/* Parts that `split` made have no header, and --header would cost each its first edge. */
static sbm_status check_forced_header(sbm_reader *reader)
{
    const sbm_delimited *table = &reader->table;
    const sbm_layout_search *search = &table->search;
    if (table->layout.header != SBM_HEADER_ROW || !search->top.forced || !reader->header_line[0] ||
        strcmp(reader->header_line, search->header_line) == 0)
        return SBM_OK;
    return sbm_text_fail_at(
        &reader->text, reader->text.line - 1,
        "--header would skip this row, which differs from the header of the "
        "input before; if only the first part has one, join the parts with cat");
}

/* Neo4j's ids are unique only within their group. */
static sbm_status check_id_groups(sbm_reader *reader, uint64_t line)
{
    const uint64_t groups = reader->table.layout.naming.id_groups;
    if (!reader->id_groups)
        reader->id_groups = groups;
    if (!groups || groups == reader->id_groups)
        return SBM_OK;
    return sbm_text_fail_at(&reader->text, line,
                            "the header names other id groups than an earlier one, so the same id "
                            "may be different nodes; ingest the parts apart, or if no id is in two "
                            "groups, take the (GROUP) off each header");
}

/* For the first row under each layout. */
static sbm_status begin_part(sbm_reader *reader, uint64_t line)
{
    SBM_TRY(check_id_groups(reader, line));
    reader->report->weights_left_out |= reader->table.layout.may_have_weights;
    return sbm_watch_begin(&reader->watch, &reader->text, &reader->table.layout, line);
}

/* Passes on what a banner above the row, or Gephi's Type column in it, declares. */
static sbm_status declare(sbm_reader *reader, const sbm_row *row, bool first)
{
    sbm_delimited *table = &reader->table;
    const sbm_declaration *declared = &table->declared;
    const sbm_direction in_row = direction_of_row(table);
    if (!first && !in_row && !table->declared_line)
        return SBM_OK;
    const uint64_t line = table->declared_line ? table->declared_line : row->line;
    table->declared_line = 0;
    if (declared->format == SBM_FORMAT_MATRIX_MARKET && reader->options->format == SBM_FORMAT_AUTO)
        return sbm_text_fail_at(&reader->text, line,
                                "a Matrix Market file starts here; give it as an input of its own");
    if (declared->dynamic && reader->options->format != SBM_FORMAT_EDGES)
        return sbm_text_fail_at(&reader->text, line,
                                "the network is dynamic, so its rows also remove edges; use "
                                "--format edges to take every pair that was ever linked");
    if (first && !in_row)
        SBM_TRY(sbm_check_mention(&reader->text, row->line, declared, reader->options));
    return sbm_batch_declare(&reader->batch, &reader->text, line,
                             in_row ? in_row : declared->direction,
                             declared->bipartite || table->layout.naming.two_id_spaces);
}

/* A bare decimal comma between commas cuts a weight in two. */
static sbm_status check_whole_weight(sbm_reader *reader, uint64_t line)
{
    const sbm_layout *layout = &reader->table.layout;
    const sbm_split *row = &reader->table.row;
    const uint32_t width = layout->header ? layout->header_width : layout->count;
    if (layout->separator != ',' || row->width <= width ||
        !sbm_field_count(sbm_field_at(row, layout->naming.weight + 1), &(uint64_t){0}))
        return SBM_OK;
    return sbm_text_fail_at(&reader->text, line,
                            "this row has a field too many, so its weight may hold a comma; put "
                            "the weights in quotes, or write them with a point");
}

static sbm_status add_row(sbm_reader *reader, const sbm_row *row)
{
    const sbm_layout *layout = &reader->table.layout;
    const sbm_split *split = &reader->table.row;
    if (sbm_watch_is_open(&reader->watch))
        sbm_watch_row(&reader->watch, row->ids);
    sbm_batch *batch = &reader->batch;
    if (layout->has_dictionaries) {
        const bool named = batch->reads_weights && strcmp(reader->options->weights, "3") != 0;
        const sbm_field weight =
            sbm_dictionary_value(split, named ? reader->options->weights : "weight");
        return sbm_batch_weighted_edge(batch, &reader->text, row->line, row->ids, &weight);
    }
    if (batch->reads_weights)
        SBM_TRY(check_whole_weight(reader, row->line));
    else if (layout->naming.weight >= split->count)
        return sbm_batch_edge(batch, row->ids);
    return sbm_batch_weighted_edge(batch, &reader->text, row->line, row->ids,
                                   sbm_field_at(split, layout->naming.weight));
}

/* The rows that follow one of numbers, and have its width, pass the same checks as it did. */
static sbm_status add_rows_alike(sbm_reader *reader, uint64_t *taken)
{
    const sbm_delimited *table = &reader->table;
    const sbm_naming *naming = &table->layout.naming;
    const uint32_t width = table->row.width;
    const uint32_t weight = table->layout.has_dictionaries ? 2 : naming->weight;
    const sbm_row_shape shape = {
        .separator = table->layout.separator,
        .width = width,
        .columns = {naming->columns[0], naming->columns[1]},
        .weight = weight < width ? weight : SBM_NO_COLUMN,
        .most = {SBM_ID_NUMBER_LIMIT - 1, SBM_ID_NUMBER_LIMIT - 1},
        .dictionaries = table->layout.has_dictionaries,
    };
    *taken = 0;
    if (sbm_watch_is_open(&reader->watch) || direction_of_row(table) ||
        (width != table->layout.width && !reader->options->format))
        return SBM_OK;
    return sbm_batch_number_rows(&reader->batch, &reader->text, &shape, UINT64_MAX, taken);
}

static sbm_status read_rows(sbm_reader *reader)
{
    sbm_delimited *table = &reader->table;
    SBM_TRY(check_forced_header(reader));
    if (!table->layout.rules[0].numeric)
        reader->separator = table->layout.separator;
    const uint64_t missing_before = reader->report->missing;
    uint64_t rows = 0;
    uint64_t first_line = 0;
    for (uint64_t rest_until = 0, layout_line = 0;;) {
        sbm_row row;
        SBM_TRY(sbm_delimited_next(table, &row));
        if (!row.line)
            break;
        if (rows == 0) {
            first_line = row.line;
            describe_layout(reader);
            SBM_TRY(check_columns_carry_over(reader, row.line));
        }
        if (layout_line != table->layout_line)
            SBM_TRY(begin_part(reader, row.line));
        layout_line = table->layout_line;
        SBM_TRY(declare(reader, &row, rows++ == 0));
        SBM_TRY(add_row(reader, &row));
        if (row.ids[0].text || row.ids[1].text || rows < rest_until)
            continue;
        uint64_t taken = 0;
        SBM_TRY(add_rows_alike(reader, &taken));
        rows += taken;
        rest_until = taken ? 0 : rows + REST_ROWS;
    }
    if (table->layout.header == SBM_HEADER_ROW) {
        memcpy(reader->header_line, table->search.header_line, sizeof reader->header_line);
        reader->header_alone = rows + reader->report->missing == missing_before;
    }
    if (rows > 1 && rows - 1 == table->layout.suspicions.edge_count)
        return sbm_text_fail_at(
            &reader->text, first_line,
            "this row seems to count the nodes and the edges; use --header to skip "
            "it, or --no-header if it is an edge");
    if (rows && rows < table->declared.edges)
        sbm_describe(reader,
                     "; it may be only a part, with %" PRIu64 " of the %" PRIu64
                     " edges that it declares",
                     rows, table->declared.edges);
    return SBM_OK;
}

sbm_status sbm_read_table(sbm_reader *reader)
{
    sbm_delimited *table = &reader->table;
    reader->table_options = *reader->options;
    /* A header that came alone is the one that --header speaks of. */
    if (reader->header_alone) {
        reader->table_options.header = SBM_CHOICE_AUTO;
        table->search.inherited = reader->header_line;
    }
    table->watch = &reader->watch;
    table->search.takes_matrix = reader->options->format != SBM_FORMAT_EDGES;
    SBM_TRY(sbm_delimited_start(table, &reader->text, SBM_TABLE_PAIRS, &reader->table_options, ' ',
                                reader->report));
    return table->layout.grid.evidence ? sbm_read_matrix(reader) : read_rows(reader);
}
