/* Edge lists, KONECT's among them, and the list of further nodes. */
#include <inttypes.h>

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
    static const char *const headers[] = {"no header", "a header", "a header in a comment"};
    const sbm_delimited *table = &reader->table;
    const sbm_layout *layout = &table->layout;
    const sbm_naming *naming = &layout->naming;
    const bool konect = table->declared.format == SBM_FORMAT_KONECT;
    sbm_describe(reader, "%s edge list separated by %s, with %s%s", konect ? "a KONECT" : "an",
                 sbm_separator_name(layout->separator), layout->titles ? "a title and " : "",
                 headers[layout->header]);
    for (int side = 0; side < 2; side++) {
        sbm_describe(reader, "%s %" PRIu32, side ? " and" : "; ids in columns",
                     naming->columns[side] + 1);
        if (layout->names[side][0])
            sbm_describe(reader, " (%s)", layout->names[side]);
    }
    if (naming->weight != SBM_NO_COLUMN)
        sbm_describe(reader, "; weights ignored, except that 0 is no edge");
    else if (layout->width > 2)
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
    return sbm_batch_declare(&reader->batch, &reader->text, line,
                             in_row ? in_row : declared->direction,
                             declared->bipartite || table->layout.naming.two_id_spaces);
}

static sbm_status add_row(sbm_reader *reader, const sbm_row *row)
{
    const sbm_layout *layout = &reader->table.layout;
    const sbm_split *split = &reader->table.row;
    const bool zero = layout->weight_in_braces
                          ? sbm_field_is(sbm_field_at(split, 2), "{'weight':") &&
                                sbm_field_is_zero(sbm_field_at(split, 3))
                          : layout->naming.weight < split->count &&
                                sbm_field_is_zero(&split->fields[layout->naming.weight]);
    if (!zero)
        return sbm_batch_edge(&reader->batch, row->ids);
    reader->report->zeros++;
    SBM_TRY(sbm_batch_node(&reader->batch, row->ids[0], SBM_LEFT));
    return sbm_batch_node(&reader->batch, row->ids[1], SBM_RIGHT);
}

/* The rows that follow one of numbers, and have its width, pass the same checks as it did. */
static sbm_status add_rows_alike(sbm_reader *reader, uint64_t *taken)
{
    const sbm_delimited *table = &reader->table;
    const sbm_naming *naming = &table->layout.naming;
    const uint32_t width = table->row.width;
    const uint32_t weight = table->layout.weight_in_braces ? 3 : naming->weight;
    const sbm_row_shape shape = {
        .separator = table->layout.separator,
        .width = width,
        .columns = {naming->columns[0], naming->columns[1]},
        .weight = weight < width ? weight : SBM_NO_COLUMN,
        .most = {SBM_ID_NUMBER_LIMIT - 1, SBM_ID_NUMBER_LIMIT - 1},
    };
    *taken = 0;
    if (direction_of_row(table) || (width != table->layout.width && !reader->options->format))
        return SBM_OK;
    return sbm_batch_number_rows(&reader->batch, &reader->text, &shape, UINT64_MAX, taken);
}

sbm_status sbm_read_edge_list(sbm_reader *reader)
{
    sbm_delimited *table = &reader->table;
    SBM_TRY(sbm_delimited_start(table, &reader->text, SBM_TABLE_PAIRS, reader->options, ' ',
                                reader->report));
    if (!table->layout.rules[0].numeric)
        reader->separator = table->layout.separator;
    uint64_t rows = 0;
    uint64_t first_line = 0;
    for (uint64_t rest_until = 0;;) {
        sbm_row row;
        SBM_TRY(sbm_delimited_next(table, &row));
        if (!row.line)
            break;
        if (rows == 0) {
            first_line = row.line;
            describe_layout(reader);
            SBM_TRY(check_columns_carry_over(reader, row.line));
        }
        SBM_TRY(declare(reader, &row, rows++ == 0));
        SBM_TRY(add_row(reader, &row));
        if (row.ids[0].text || row.ids[1].text || rows < rest_until)
            continue;
        uint64_t taken = 0;
        SBM_TRY(add_rows_alike(reader, &taken));
        rows += taken;
        rest_until = taken ? 0 : rows + REST_ROWS;
    }
    if (rows > 1 && rows - 1 == table->layout.possible_edge_count)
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

static bool has_prefix(sbm_id id, const char *prefix)
{
    return id.text && id.value > strlen(prefix) && memcmp(id.text, prefix, strlen(prefix)) == 0;
}

sbm_status sbm_read_node_list(sbm_reader *reader)
{
    /* The options that describe the edges' columns do not describe this table. */
    const sbm_input_options options = {
        .comments = reader->options->comments,
        .skip_missing = reader->options->skip_missing,
        .literal_ids = reader->options->literal_ids,
    };
    sbm_input_report uncounted = {0};
    sbm_delimited *table = &reader->table;
    SBM_TRY(sbm_delimited_start(table, &reader->text, SBM_TABLE_NODES, &options, reader->separator,
                                &uncounted));
    sbm_describe(reader, "a list of nodes, with %s header; ids in column %" PRIu32,
                 table->layout.header ? "a" : "no", table->layout.naming.columns[0] + 1);
    for (;;) {
        sbm_row row;
        SBM_TRY(sbm_delimited_next(table, &row));
        if (!row.line)
            return SBM_OK;
        if (reader->batch.outlook.bipartite && !has_prefix(row.ids[0], SBM_LEFT_PREFIX) &&
            !has_prefix(row.ids[0], SBM_RIGHT_PREFIX))
            return sbm_text_fail_at(
                &reader->text, row.line,
                "the graph is bipartite, so put left: or right: before each id");
        SBM_TRY(sbm_batch_node(&reader->batch, row.ids[0], SBM_AS_WRITTEN));
    }
}
