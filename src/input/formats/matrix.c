/* Adjacency and incidence matrices in delimited text, with or without names. */
#include <inttypes.h>

#include "base/budget.h"
#include "base/random.h"
#include "input/formats/reader.h"

/* A header's names, each with a NUL in the place of its separator. */
#define NAME_BYTES (SBM_MAX_LINE_BYTES + SBM_TEXT_SLACK)

typedef struct matrix {
    sbm_reader *reader;
    sbm_text *text;
    sbm_grid grid;
    char *names; /* NULL if the columns are numbered from 1 */
    uint64_t rows, columns;
    uint64_t name_balance; /* the hashes of the columns' names, less those of the rows' */
    bool two_mode;
} matrix;

static sbm_field_cursor cursor_at_row(const matrix *self)
{
    return (sbm_field_cursor){self->text->at, self->text->end,
                              self->reader->table.layout.separator};
}

static sbm_status read_name(matrix *self, const sbm_field *field, sbm_field *name)
{
    if (!field->length)
        return sbm_text_fail(self->text,
                             "a row or a column of the matrix has no name; give it one");
    return sbm_literal_text(self->text, field, &self->reader->table.spaces[0], name);
}

static sbm_status read_header(matrix *self)
{
    self->names = sbm_alloc(self->text->job, 1, NAME_BYTES, "the names of the columns");
    if (!self->names)
        return SBM_ERROR_MEMORY;
    sbm_field_cursor cursor = cursor_at_row(self);
    sbm_field field, name;
    if (self->grid.corner)
        (void)sbm_next_field(&cursor, &field);
    char *end = self->names;
    for (bool after_empty = false; sbm_next_field(&cursor, &field); after_empty = !field.length) {
        if (!field.length)
            continue;
        SBM_TRY(read_name(self, after_empty ? &(sbm_field){0} : &field, &name));
        end = (char *)mempcpy(end, name.text, name.length) + 1;
        self->name_balance += XXH3_64bits(name.text, name.length);
        self->columns++;
    }
    self->reader->report->skipped++;
    return SBM_OK;
}

/* Walks along the columns' ids. */
typedef struct column_walk {
    const char *name;
    uint32_t number;
} column_walk;

static sbm_id next_column(column_walk *walk)
{
    walk->number++;
    if (!walk->name)
        return (sbm_id){.value = walk->number};
    const uint32_t length = (uint32_t)strlen(walk->name);
    walk->name += length + 1;
    return sbm_id_of_text(walk->name - length - 1, length);
}

static bool names_a_column(const matrix *self, sbm_id id)
{
    column_walk walk = {self->names, 0};
    while (walk.number < self->columns)
        if (sbm_same_id(next_column(&walk), id))
            return true;
    return false;
}

/* Rows and columns are the same nodes, unless they are named differently. */
static sbm_status declare(matrix *self, sbm_id first_row)
{
    sbm_reader *reader = self->reader;
    const sbm_grid *grid = &self->grid;
    self->two_mode = reader->options->bipartite ||
                     (grid->row_names && self->names && !names_a_column(self, first_row));
    sbm_describe(reader, "an %s matrix separated by %s, with %s",
                 self->two_mode ? "incidence" : "adjacency",
                 sbm_separator_name(reader->table.layout.separator),
                 self->names       ? grid->row_names ? "names on its rows and columns" : "a header"
                 : grid->row_names ? "names on its rows"
                                   : "nodes numbered from 1");
    SBM_TRY(sbm_take_own_weights(reader, self->text->line, "its entries", NULL));
    if (grid->row_names && !self->names && !self->two_mode)
        return sbm_text_fail(self->text, "the matrix names its rows and not its columns; add a "
                                         "header, or use --bipartite if they are different nodes");
    return sbm_batch_declare(&reader->batch, self->text, self->text->line,
                             self->two_mode ? SBM_DIRECTION_AUTO : SBM_DIRECTION_DIRECTED,
                             self->two_mode);
}

static sbm_status read_entry(matrix *self, const sbm_id ends[2], const sbm_field *field)
{
    sbm_reader *reader = self->reader;
    const sbm_entry_kind kind = sbm_entry_of(field);
    if (kind == SBM_ENTRY_LINK)
        return sbm_batch_weighted_edge(&reader->batch, self->text, self->text->line, ends, field);
    if (kind == SBM_ENTRY_WORD)
        return sbm_text_fail(
            self->text,
            "'%s' is no number, so the matrix is damaged or truncated; mend it, or use "
            "--columns if this is an edge list",
            SBM_SHOW_FIELD(field));
    if (kind == SBM_ENTRY_NONE || (!self->two_mode && sbm_same_id(ends[0], ends[1])))
        return SBM_OK;
    reader->report->missing++;
    if (reader->options->skip_missing)
        return SBM_OK;
    return sbm_text_fail(self->text, "an entry is '%s'; use --skip-missing to take it as no edge",
                         SBM_SHOW_FIELD(field));
}

/* `diagonal` gives the ids of rows that have no names. */
static sbm_status read_row(matrix *self, column_walk *diagonal)
{
    sbm_field_cursor cursor = cursor_at_row(self);
    sbm_field field, name;
    sbm_id ends[2] = {{.value = (uint32_t)++self->rows}};
    SBM_TRY(sbm_check_declared(self->text, self->rows, 0));
    if (self->grid.row_names && sbm_next_field(&cursor, &field)) {
        SBM_TRY(read_name(self, &field, &name));
        self->name_balance -= XXH3_64bits(name.text, name.length);
        ends[0] = sbm_id_of_text(name.text, name.length);
    } else if (!self->reader->options->bipartite && self->rows <= self->columns) {
        ends[0] = next_column(diagonal);
    }
    if (self->rows == 1)
        SBM_TRY(declare(self, ends[0]));
    SBM_TRY(sbm_batch_node(&self->reader->batch, ends[0], SBM_LEFT));
    column_walk walk = {self->names, 0};
    bool too_long = false;
    while (!too_long && sbm_next_field(&cursor, &field)) {
        too_long = walk.number == self->columns && field.length;
        if (walk.number == self->columns)
            continue;
        ends[1] = next_column(&walk);
        SBM_TRY(read_entry(self, ends, &field));
    }
    if (!too_long && walk.number == self->columns)
        return SBM_OK;
    return sbm_text_fail(self->text,
                         "the row is %s for a matrix of %" PRIu64 " columns; mend it, or use "
                         "--columns if this is an edge list",
                         too_long ? "too long" : "truncated, or too short", self->columns);
}

static sbm_status check_shape(matrix *self)
{
    sbm_text *text = self->text;
    const bool square = self->rows == self->columns;
    if (self->reader->options->bipartite || !self->rows)
        return SBM_OK;
    if (!self->two_mode && !square)
        return sbm_text_fail_at(text, text->line - 1,
                                "the matrix has %" PRIu64 " rows and %" PRIu64 " columns; it is "
                                "truncated, or needs --bipartite if they are different nodes",
                                self->rows, self->columns);
    if (square && self->grid.row_names && self->name_balance)
        return sbm_text_fail_at(text, text->line - 1,
                                "the matrix is square, but its rows and columns have different "
                                "names; make them alike if they are the same nodes, or else use "
                                "--bipartite");
    return SBM_OK;
}

static sbm_status read_rows(matrix *self)
{
    sbm_delimited *table = &self->reader->table;
    column_walk diagonal = {0};
    self->columns = self->grid.column_names ? 0 : self->grid.columns;
    for (bool found = true, first = true;; first = false) {
        SBM_TRY(sbm_delimited_split(table, &found));
        if (!found)
            break;
        if (first && self->grid.column_names) {
            SBM_TRY(read_header(self));
            diagonal.name = self->names;
        } else {
            SBM_TRY(read_row(self, &diagonal));
        }
        sbm_delimited_pass(table);
    }
    SBM_TRY(check_shape(self));
    for (column_walk walk = {self->names, 0}; self->rows && walk.number < self->columns;)
        SBM_TRY(sbm_batch_node(&self->reader->batch, next_column(&walk), SBM_RIGHT));
    return SBM_OK;
}

sbm_status sbm_read_matrix(sbm_reader *reader)
{
    matrix self = {.reader = reader, .text = &reader->text, .grid = reader->table.layout.grid};
    const sbm_status status = read_rows(&self);
    sbm_free(reader->text.job, self.names);
    return status;
}
