/* Sorts a table's rows as the store orders its nodes, and writes them out column by column. */
#include <math.h>
#include <stdio.h>

#include "analysis/attributes/columns.h"
#include "analysis/ids.h"
#include "base/budget.h"
#include "base/random.h"
#include "input/ids.h"
#include "input/real.h"

#define BATCH_BYTES SBM_MIB
#define EXACT_BELOW 0x1p53 /* whole numbers from here on may share a double, so they are words */

/* What a column's numbers have shown so far. */
typedef struct marks {
    uint32_t no_numbers, words;
    bool fraction;
    bool decimal_point, decimal_comma; /* in a number that cannot have it for thousands */
    sbm_witness point, comma;          /* in one that can */
} marks;

typedef struct joiner {
    sbm_attributes *table;
    const sbm_node_columns *columns;
    sbm_sorter *sorter;
    char *record; /* while sorting, the row; then the last id */

    bool ended; /* the current row of the sorted table */
    sbm_sort_record id;
    const char *cells;
    uint32_t bytes;

    uint64_t
        header_line; /* of a first full row, which may be a header that the reader did not see */
    sbm_shown_id unknown_id, absent_id;
    marks *marks;
    uint64_t *keys; /* a run of `batch` nodes for each column */
    uint32_t batch;
    sbm_writer rows, row_ends;
} joiner;

static bool is_full(const sbm_node_row *row)
{
    uint32_t length = 1;
    for (const char *cell = row->cells, *text; length && cell < row->cells + row->bytes;)
        cell = sbm_unpack_cell(cell, &text, &length);
    return length > 0;
}

/* A record is the id, a NUL and the cells. No id holds a NUL, so they sort as the ids alone would.
 */
static sbm_status sort_rows(joiner *join, sbm_node_table *source, bool may_hide_header)
{
    enum { MOST_TITLES = 3 };
    may_hide_header &= !join->columns->has_header;
    for (uint64_t rows = 0;; rows++) {
        sbm_node_row row;
        SBM_TRY(sbm_node_table_next(source, &row));
        if (!row.line)
            return SBM_OK;
        may_hide_header &= row.id.text && rows <= MOST_TITLES && !join->header_line;
        if (may_hide_header && is_full(&row))
            join->header_line = row.line;
        sbm_sort_record record = sbm_id_record(row.id);
        char *end = mempcpy(join->record, record.bytes, record.length);
        *end++ = '\0';
        end = mempcpy(end, row.cells, row.bytes);
        SBM_TRY(sbm_sorter_add(join->sorter, &(sbm_sort_record){record.key, row.line, join->record,
                                                                (uint32_t)(end - join->record)}));
    }
}

static sbm_status next_row(joiner *join)
{
    sbm_sort_record next;
    join->ended = !sbm_sorter_next(join->sorter, &next);
    if (join->ended)
        return sbm_job_status(join->table->job);
    const uint32_t length = (uint32_t)strlen(next.bytes);
    join->cells = next.bytes + length + 1;
    join->bytes = next.length - length - 1;
    next.length = length;
    if (join->id.value && sbm_sort_compare(&next, &join->id) == 0)
        return sbm_refuse_repeated_id(
            join->table->job, join->table->name, next, (uint64_t[]){next.value, join->id.value},
            "name the ids' column with --id-column, among:", join->columns->listing);
    join->id = next;
    join->id.bytes = memcpy(join->record, next.bytes, length);
    return SBM_OK;
}

static void name_columns(sbm_attributes *table, const char *names, const uint16_t *place)
{
    for (uint32_t index = 0; index < table->count; index++) {
        char *name = table->columns[index].name;
        const char *text = NULL;
        uint32_t length = 0;
        names = sbm_unpack_cell(names, &text, &length);
        *(char *)mempcpy(name, text, length) = '\0';
        if (!length)
            (void)sprintf(name, SBM_UNNAMED_COLUMN "%u", place[index]);
        for (uint32_t earlier = 0; earlier < index; earlier++)
            if (strcmp(table->columns[earlier].name, name) == 0)
                (void)sprintf(name + SBM_MIN(strlen(name), SBM_CELL_BYTES - sizeof ".1024"), ".%u",
                              place[index]);
    }
}

/* Moves the table up to `node`, or to its end if that is NULL. */
static sbm_status pass_unknown(joiner *join, const sbm_sort_record *node)
{
    while (!join->ended && (!node || sbm_sort_compare(&join->id, node) < 0)) {
        if (join->id.value == join->header_line)
            name_columns(join->table, join->cells, join->columns->place);
        else if (join->table->unknown_rows++ == 0)
            join->unknown_id = sbm_show_id(join->id);
        SBM_TRY(next_row(join));
    }
    return SBM_OK;
}

static void witness(sbm_witness *kept, const sbm_field *cell, uint64_t line)
{
    if (kept->line && kept->line < line)
        return;
    kept->line = line;
    sbm_printable(kept->shown, sizeof kept->shown, cell->text, cell->length);
}

static void note_marks(marks *seen, const sbm_field *cell, uint64_t line)
{
    const bool comma = memchr(cell->text, ',', cell->length);
    if (!comma && !memchr(cell->text, '.', cell->length))
        return;
    const uint32_t sign = cell->text[0] == '-' || cell->text[0] == '+';
    if (sbm_may_be_grouped(&(sbm_field){.text = cell->text + sign, .length = cell->length - sign}))
        witness(comma ? &seen->comma : &seen->point, cell, line);
    else
        *(comma ? &seen->decimal_comma : &seen->decimal_point) = true;
}

static uint64_t key_of(sbm_attribute *column, marks *seen, const sbm_field *cell, uint64_t line)
{
    if (!cell->length) {
        column->missing++;
        return SBM_KEY_MISSING;
    }
    double number = 0;
    const sbm_spelling spelling = sbm_field_spelling(cell);
    if (spelling >= SBM_SPELLING_MISSING) {
        seen->no_numbers++;
        return SBM_KEY_NO_NUMBER;
    }
    if (!sbm_field_real(cell, &number) ||
        (spelling == SBM_SPELLING_INTEGER && fabs(number) >= EXACT_BELOW)) {
        witness(&column->word, cell, line);
        seen->words++;
        return XXH3_64bits(cell->text, cell->length) >> 1;
    }
    if (spelling != SBM_SPELLING_INTEGER) {
        note_marks(seen, cell, line);
        seen->fraction |= number != floor(number);
    }
    number += 0.0; /* −0 is 0 */
    column->least = SBM_MIN(column->least, number);
    column->most = SBM_MAX(column->most, number);
    uint64_t key = 0;
    memcpy(&key, &number, sizeof key);
    return key;
}

/* `cells` is NULL for a node without a row. */
static void add_node(joiner *join, uint32_t place, const char *cells)
{
    sbm_attributes *table = join->table;
    if (cells)
        sbm_write(&join->rows, cells, join->bytes);
    sbm_write(&join->row_ends, &(uint64_t){sbm_writer_position(&join->rows)}, sizeof(uint64_t));
    for (uint32_t column = 0; column < table->count; column++) {
        sbm_field cell = {.text = ""};
        if (cells)
            cells = sbm_unpack_cell(cells, &cell.text, &cell.length);
        join->keys[(size_t)column * join->batch + place] =
            key_of(&table->columns[column], &join->marks[column], &cell, join->id.value);
    }
}

static sbm_status join_batch(joiner *join, sbm_names *names, uint32_t first, uint32_t count)
{
    sbm_attributes *table = join->table;
    for (uint32_t place = 0; place < count; place++) {
        sbm_name name;
        SBM_TRY(sbm_names_next(names, &name));
        const sbm_sort_record node = sbm_id_record((sbm_id){name.text, name.length});
        SBM_TRY(pass_unknown(join, &node));
        const bool found = !join->ended && sbm_sort_compare(&join->id, &node) == 0;
        add_node(join, place, found ? join->cells : NULL);
        if (found)
            SBM_TRY(next_row(join));
        else if (table->absent_nodes++ == 0)
            join->absent_id = sbm_show_id(node);
    }
    for (uint32_t column = 0; column < table->count; column++)
        SBM_TRY(
            sbm_file_write(&table->keys, sbm_cell_offset(table, column, first, sizeof(uint64_t)),
                           join->keys + (size_t)column * join->batch, count * sizeof(uint64_t)));
    return sbm_job_poll(table->job);
}

static void settle_kind(sbm_attribute *column, const marks *seen, uint32_t nodes,
                        bool commas_elsewhere)
{
    /* 1,200 is a decimal only beside such as 0,5; and then 1.200 is none. */
    if (!seen->decimal_comma && !commas_elsewhere)
        column->doubt = seen->comma;
    else if (!seen->decimal_point)
        column->doubt = seen->point;
    column->kind = column->word.line                       ? SBM_ATTRIBUTE_WORDS
                   : seen->fraction && !column->doubt.line ? SBM_ATTRIBUTE_NUMBERS
                                                           : SBM_ATTRIBUTE_CODES;
    column->spoilt = seen->fraction && column->kind != SBM_ATTRIBUTE_NUMBERS &&
                     seen->words < (nodes - column->missing - seen->no_numbers) / 2;
    if (column->kind != SBM_ATTRIBUTE_WORDS)
        column->missing += seen->no_numbers;
}

static sbm_status join_nodes(joiner *join, sbm_names *names, const sbm_rows *rows)
{
    sbm_attributes *table = join->table;
    name_columns(table, join->columns->names, join->columns->place);
    for (uint32_t column = 0; column < table->count; column++) {
        table->columns[column].least = INFINITY;
        table->columns[column].most = -INFINITY;
    }
    sbm_write(&join->row_ends, &(uint64_t){0}, sizeof(uint64_t));
    SBM_TRY(next_row(join));
    for (uint64_t first = 0; first < table->nodes; first += join->batch)
        SBM_TRY(join_batch(join, names, (uint32_t)first,
                           (uint32_t)SBM_MIN(join->batch, table->nodes - first)));
    SBM_TRY(pass_unknown(join, NULL));
    if (table->absent_nodes == table->nodes)
        return sbm_fail(
            table->job, SBM_ERROR_INPUT,
            "%s shares no id with the graph: its %s has such as '%s', and the graph such "
            "as '%s'; check that it belongs to this graph, or name the ids' column with "
            "--id-column, among: %s",
            table->name, sbm_rows_columns(rows), join->unknown_id.text, join->absent_id.text,
            join->columns->listing);
    bool commas = false;
    for (uint32_t column = 0; column < table->count; column++)
        commas |= join->marks[column].decimal_comma && !table->columns[column].word.line;
    for (uint32_t column = 0; column < table->count; column++)
        settle_kind(&table->columns[column], &join->marks[column], table->nodes, commas);
    return SBM_OK;
}

/* Keeps the writer's file, and gives back its buffer. */
static void keep_file(sbm_writer *writer, sbm_file *file)
{
    if (writer->file.job && sbm_writer_flush(writer) == SBM_OK)
        (void)sbm_file_duplicate(writer->file.job, writer->file.descriptor, writer->file.name,
                                 file);
    (void)sbm_writer_close(writer);
}

sbm_status sbm_attributes_join(sbm_attributes *table, sbm_store *store, sbm_node_table *source,
                               bool may_hide_header, size_t memory)
{
    sbm_job *job = table->job;
    const char *what = "the table of attributes";
    joiner join = {.table = table,
                   .columns = sbm_node_table_columns(source),
                   .batch = (uint32_t)(BATCH_BYTES / sizeof(uint64_t) / table->count),
                   .record = sbm_alloc(job, SBM_SORT_MAX_RECORD, 1, what),
                   .marks = sbm_alloc(job, table->count, sizeof(marks), what),
                   .keys = sbm_alloc(job, BATCH_BYTES, 1, what),
                   .sorter = sbm_sorter_create(job, memory)};
    sbm_names *names = NULL;
    if (sbm_job_status(job) == SBM_OK && sort_rows(&join, source, may_hide_header) == SBM_OK &&
        sbm_names_open(store, &names) == SBM_OK &&
        sbm_file_open_spill(job, &table->keys) == SBM_OK &&
        sbm_writer_open_spill(job, &join.rows) == SBM_OK &&
        sbm_writer_open_spill(job, &join.row_ends) == SBM_OK)
        (void)join_nodes(&join, names, sbm_node_table_rows(source));
    keep_file(&join.rows, &table->rows);
    keep_file(&join.row_ends, &table->row_ends);
    sbm_names_close(names);
    sbm_sorter_destroy(join.sorter);
    sbm_free(job, join.keys);
    sbm_free(job, join.marks);
    sbm_free(job, join.record);
    return sbm_job_status(job);
}
