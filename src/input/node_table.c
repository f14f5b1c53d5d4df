#include "input/node_table.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/budget.h"
#include "base/random.h"
#include "input/delimited.h"
#include "input/sniff/doubts.h"

enum { PACKED_BYTES = SBM_MAX_COLUMNS * (SBM_CELL_BYTES + 1), HASH_DIGITS = 16 };

struct sbm_node_table {
    sbm_job *job;
    sbm_rows *rows;
    sbm_delimited *delimited;
    uint64_t layout_line;
    uint64_t header_print;
    uint32_t id_column, width;
    sbm_node_columns columns;
    uint16_t place[SBM_MAX_COLUMNS];
    char names[PACKED_BYTES], cells[PACKED_BYTES];
    sbm_id_space space;
};

/* The sampled rows of data, as the layout was last found. */
static sbm_body body_of(sbm_delimited *delimited)
{
    sbm_layout_search *search = &delimited->search;
    const sbm_layout *layout = &delimited->layout;
    const sbm_split *header = layout->header ? &search->top.header : NULL;
    return (sbm_body){delimited->text,
                      &search->sample,
                      header,
                      search->top.body,
                      .end = sbm_sample_part_end(&search->sample, search->top.body),
                      .shift = header ? layout->header_width - header->count : 0};
}

static uint64_t print_of_header(const sbm_body *rows)
{
    uint64_t print = rows->shift;
    for (uint32_t i = 0; rows->header && i < rows->header->width; i++)
        print = XXH3_64bits_withSeed(rows->header->fields[i].text, rows->header->fields[i].length,
                                     print);
    return print;
}

static uint32_t width_of(const sbm_body *rows)
{
    return rows->header ? rows->header->width + rows->shift : sbm_count_columns(rows);
}

/* pandas and R write an index without a name. It is the node unless it only counts the rows and
 * the next column could be that. */
static bool starts_with_row_numbers(const sbm_body *rows)
{
    if (!rows->header || sbm_name_over(rows, 0)->length)
        return false;
    uint64_t first = 0, number = 0;
    for (uint32_t row = rows->first; row < rows->end; row++) {
        if (!sbm_field_count(&sbm_sample_row(rows->sample, row)->fields[0], &number))
            return false;
        first = row == rows->first ? number : first;
        if (first > 1 || number != first + row - rows->first)
            return false;
    }
    const sbm_census next = sbm_sample_census(rows->sample, rows->first, rows->end, 1);
    return next.fractions + next.grouped == 0 &&
           sbm_sample_distinct(rows->sample, rows->first, rows->end, 1) == rows->end - rows->first;
}

static sbm_status choose_id_column(sbm_node_table *table, const sbm_body *rows, const char *given)
{
    const sbm_layout *layout = &table->delimited->layout;
    if (!given) {
        table->id_column = layout->naming.placed
                               ? layout->naming.columns[0]
                               : table->width > 2 && starts_with_row_numbers(rows);
        return SBM_OK;
    }
    const sbm_field name = {.text = given, .length = (uint32_t)strlen(given)};
    uint64_t number = 0;
    (void)sbm_field_count(&name, &number);
    for (table->id_column = 0; table->id_column < table->width; table->id_column++)
        if (number ? number == table->id_column + 1
                   : sbm_fields_match(sbm_name_over(rows, table->id_column), &name))
            return SBM_OK;
    return sbm_fail(table->job, SBM_ERROR_INPUT,
                    "%s has no column '%s'; give --id-column a name or a number among: %s",
                    rows->text->name, SBM_SHOW_FIELD(&name), layout->listing);
}

/* Returns the end. */
static char *pack_text(char *cell, const char *text, uint32_t length)
{
    if (length <= SBM_CELL_BYTES) {
        *cell = (char)length;
        return mempcpy(cell + 1, text, length);
    }
    uint32_t kept = SBM_CELL_BYTES - HASH_DIGITS - (uint32_t)sizeof "...";
    while (kept && (text[kept] & 0xC0) == 0x80) /* within a character of UTF-8 */
        kept--;
    char *end = mempcpy(cell + 1, text, kept);
    end +=
        snprintf(end, SBM_CELL_BYTES - kept, "...%016" PRIx64, (uint64_t)XXH3_64bits(text, length));
    *cell = (char)(end - cell - 1);
    return end;
}

/* In quotes, NA may be a word: it is left for the column's other values to settle. */
static sbm_status pack_field(sbm_node_table *table, const sbm_field *field, bool is_name,
                             char **end)
{
    sbm_field plain = *field;
    if (!is_name && !field->quoted && sbm_field_spelling(field) == SBM_SPELLING_MISSING)
        plain.length = 0;
    else if (field->length <= SBM_MAX_ID_BYTES && (field->escape || field->control))
        SBM_TRY(sbm_literal_text(table->delimited->text, field, &table->space, &plain));
    if (plain.length)
        sbm_trim_field(&plain, plain.text + plain.length);
    for (; plain.length && sbm_is_blank(*plain.text); plain.length--)
        plain.text++;
    *end = pack_text(*end, plain.length ? plain.text : "", plain.length);
    return SBM_OK;
}

static sbm_status list_columns(sbm_node_table *table, const sbm_body *rows)
{
    sbm_node_columns *columns = &table->columns;
    *columns = (sbm_node_columns){0, table->names, table->place, rows->header != NULL,
                                  table->delimited->layout.listing};
    char *end = table->names;
    for (uint32_t column = 0; column < table->width; column++) {
        const sbm_field *name = sbm_name_over(rows, column);
        if (column == table->id_column || (column == 0 && rows->header && !name->length))
            continue;
        table->place[columns->count++] = (uint16_t)(column + 1);
        SBM_TRY(pack_field(table, name, true, &end));
    }
    if (columns->count)
        return SBM_OK;
    return sbm_fail(table->job, SBM_ERROR_INPUT,
                    "%s has only a column of ids when separated by %s; add the attributes, or "
                    "check --separator",
                    rows->text->name, sbm_separator_name(table->delimited->layout.separator));
}

static sbm_status find_columns(sbm_node_table *table, const char *id_column)
{
    sbm_delimited *delimited = table->delimited;
    const sbm_body rows = body_of(delimited);
    if (rows.first >= rows.sample->count)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s has no rows; each needs a node and its attributes", rows.text->name);
    table->width = width_of(&rows);
    if (table->width >= SBM_MAX_COLUMNS - 1)
        return sbm_fail(table->job, SBM_ERROR_INPUT,
                        "%s has more than the limit of %d columns; leave some out", rows.text->name,
                        SBM_MAX_COLUMNS - 2);
    table->layout_line = delimited->layout_line;
    table->header_print = print_of_header(&rows);
    SBM_TRY(choose_id_column(table, &rows, id_column));
    sbm_move_id_column(&rows, &delimited->search, &delimited->layout, table->id_column);
    return list_columns(table, &rows);
}

sbm_status sbm_node_table_open(sbm_job *job, const char *path, const char *id_column,
                               const sbm_input_options *options, sbm_node_table **table)
{
    sbm_node_table *opened = sbm_alloc(job, 1, sizeof *opened, "a table reader");
    *table = NULL;
    if (!opened)
        return SBM_ERROR_MEMORY;
    opened->job = job;
    sbm_input_options reading = *options;
    reading.columns = NULL;
    sbm_status status = sbm_rows_open(job, path, SBM_TABLE_NODES, &reading, &opened->rows);
    if (status == SBM_OK) {
        opened->delimited = sbm_rows_table(opened->rows);
        status = find_columns(opened, id_column);
    }
    if (status == SBM_OK)
        *table = opened;
    else
        sbm_node_table_close(opened);
    return status;
}

void sbm_node_table_close(sbm_node_table *table)
{
    if (!table)
        return;
    sbm_rows_close(table->rows);
    sbm_free(table->job, table);
}

const sbm_node_columns *sbm_node_table_columns(const sbm_node_table *table)
{
    return &table->columns;
}

const sbm_rows *sbm_node_table_rows(const sbm_node_table *table)
{
    return table->rows;
}

/* Cells that have slipped into other columns would be read without any sign of it. */
static sbm_status check_shape(sbm_node_table *table, uint64_t line)
{
    sbm_delimited *delimited = table->delimited;
    const uint32_t width = delimited->row.width;
    if (delimited->layout_line != table->layout_line) {
        const sbm_body rows = body_of(delimited);
        if (print_of_header(&rows) != table->header_print ||
            delimited->layout.naming.columns[0] != table->id_column)
            return sbm_text_fail_at(delimited->text, line,
                                    "a part with another header starts here; join the parts into "
                                    "one table, with one header");
        table->layout_line = delimited->layout_line;
    }
    const bool spaces = delimited->layout.separator == ' ';
    if (width == table->width || (width < table->width && (!spaces || table->width == 2)))
        return SBM_OK;
    return sbm_text_fail_at(delimited->text, line,
                            "this row has %" PRIu32 " fields where the table has %" PRIu32
                            " columns, when separated by %s; %s",
                            width, table->width, sbm_separator_name(delimited->layout.separator),
                            width > table->width
                                ? "put a value that holds the separator in quotes, "
                                  "and give every column a name"
                                : "write a missing value as NA");
}

sbm_status sbm_node_table_next(sbm_node_table *table, sbm_node_row *row)
{
    sbm_row read;
    SBM_TRY(sbm_rows_next(table->rows, &read));
    *row = (sbm_node_row){read.ids[0], read.line, table->cells, 0};
    if (!read.line)
        return SBM_OK;
    SBM_TRY(check_shape(table, read.line));
    char *end = table->cells;
    for (uint32_t column = 0; column < table->columns.count; column++)
        SBM_TRY(pack_field(table, sbm_field_at(&table->delimited->row, table->place[column] - 1U),
                           false, &end));
    row->bytes = (uint32_t)(end - table->cells);
    return SBM_OK;
}
