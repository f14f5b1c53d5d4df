#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "analysis/attributes/columns.h"
#include "analysis/dictionary.h"
#include "base/budget.h"
#include "base/range.h"
#include "base/sort.h"
#include "input/fields.h"

static void note_counts(const sbm_attributes *table, const sbm_rows *rows)
{
    uint64_t missing = 0;
    for (uint32_t column = 0; column < table->count; column++)
        missing += table->columns[column].missing - table->absent_nodes;
    char caveats[SBM_CAVEAT_BYTES];
    sbm_rows_caveats(rows, caveats);
    sbm_tell(table->job, !table->absent_nodes && !table->unknown_rows,
             "Read %" PRIu32 " attribute%s from %s, with the ids in %s%s. Missing cells: %" PRIu64
             "; nodes without a row: %" PRIu32 "; rows of ids that the graph lacks: %" PRIu64 ".",
             table->count, table->count == 1 ? "" : "s", table->name, sbm_rows_columns(rows),
             caveats, missing, table->absent_nodes, table->unknown_rows);
}

static void note_spoilt(const sbm_attributes *table, const sbm_attribute *column)
{
    const sbm_witness *cause = column->word.line ? &column->word : &column->doubt;
    sbm_note(
        table->job,
        "%s:%" PRIu64 ": '%s' %s, so the column '%s' is read as classes, and has no means. %s.",
        table->name, cause->line, cause->shown,
        column->word.line ? "is no number" : "could be a decimal, or have a mark for thousands",
        SBM_SHOW(column->name, strlen(column->name)),
        column->word.line ? "Write a plain number or NA there"
                          : "Export it with a decimal point and no other mark");
}

static sbm_status note_cases(const sbm_attributes *table)
{
    sbm_dictionary words;
    SBM_TRY(sbm_dictionary_create(table->job, SBM_MOST_TYPED_WORDS,
                                  (size_t)SBM_MOST_TYPED_WORDS * SBM_CELL_BYTES,
                                  "the values of an attribute", &words));
    for (uint32_t column = 0; column < table->count; column++) {
        const sbm_attribute *about = &table->columns[column];
        if (about->kind != SBM_ATTRIBUTE_WORDS || about->values > SBM_MOST_TYPED_WORDS)
            continue;
        sbm_dictionary_clear(&words);
        sbm_cell_text cell;
        for (uint32_t code = 0; code < about->values; code++)
            if (sbm_attributes_code_text(table, column, code, &cell) == SBM_OK)
                (void)sbm_dictionary_add(&words, (sbm_id){cell.text, (uint32_t)strlen(cell.text)});
        sbm_dictionary_note_cases(table->job, &words, table->name, "the values");
    }
    sbm_free(table->job, words.entries);
    return sbm_job_status(table->job);
}

static sbm_status number_columns(sbm_attributes *table)
{
    SBM_TRY(sbm_file_open_spill(table->job, &table->codes));
    SBM_TRY(sbm_file_open_spill(table->job, &table->holders));
    for (uint32_t column = 0; column < table->count; column++)
        if (table->columns[column].kind != SBM_ATTRIBUTE_NUMBERS)
            SBM_TRY(sbm_attributes_number(table, column));
    return note_cases(table);
}

static sbm_status read_table(sbm_attributes *table, sbm_store *store, sbm_node_table *source,
                             const sbm_input_options *options)
{
    sbm_job *job = table->job;
    const sbm_rows *rows = sbm_node_table_rows(source);
    (void)snprintf(table->name, sizeof table->name, "%s", sbm_rows_name(rows));
    table->nodes = sbm_store_shape(store)->nodes;
    table->count = sbm_node_table_columns(source)->count;
    table->columns =
        sbm_alloc(job, table->count, sizeof *table->columns, "the table of attributes");
    SBM_TRY(sbm_job_status(job));
    /* A header of words over words looks like a row. It is taken for one only if its id is a
     * node's. */
    SBM_TRY(sbm_attributes_join(table, store, source, options->header == SBM_CHOICE_AUTO,
                                sbm_attributes_sort_memory(job)));
    note_counts(table, rows);
    for (uint32_t column = 0; column < table->count; column++)
        if (table->columns[column].spoilt)
            note_spoilt(table, &table->columns[column]);
    return SBM_OK;
}

sbm_status sbm_attributes_open(sbm_job *job, sbm_store *store, const char *path,
                               const char *id_column, const sbm_input_options *options,
                               sbm_attributes **table)
{
    *table = sbm_alloc(job, 1, sizeof **table, "the table of attributes");
    if (!*table)
        return SBM_ERROR_MEMORY;
    (*table)->job = job;
    sbm_node_table *source = NULL;
    if (sbm_node_table_open(job, path, id_column, options, &source) == SBM_OK)
        (void)read_table(*table, store, source, options);
    sbm_node_table_close(source);
    if (sbm_job_status(job) != SBM_OK || number_columns(*table) != SBM_OK) {
        sbm_attributes_close(*table);
        *table = NULL;
    }
    return sbm_job_status(job);
}

void sbm_attributes_close(sbm_attributes *table)
{
    if (!table)
        return;
    sbm_file *files[] = {&table->keys, &table->codes, &table->holders, &table->rows,
                         &table->row_ends};
    for (size_t i = 0; i < SBM_COUNT(files); i++)
        (void)sbm_file_close(files[i]);
    sbm_free(table->job, table->columns);
    sbm_free(table->job, table);
}

uint32_t sbm_attributes_find(const sbm_attributes *table, const char *name, size_t length)
{
    const sbm_field wanted = {.text = name, .length = (uint32_t)length};
    uint32_t found = SBM_NO_ATTRIBUTE;
    const size_t prefix = strlen(SBM_UNNAMED_COLUMN);
    for (uint32_t column = table->count; column--;) {
        const char *own = table->columns[column].name;
        const bool named = sbm_field_is(&wanted, own);
        if (named && memcmp(own, name, length) == 0)
            return column;
        if (named ||
            (strncmp(own, SBM_UNNAMED_COLUMN, prefix) == 0 && sbm_field_is(&wanted, own + prefix)))
            found = column;
    }
    return found;
}

sbm_status sbm_attributes_codes(const sbm_attributes *table, uint32_t column, uint32_t first,
                                uint32_t count, uint32_t *codes)
{
    return sbm_file_read(&table->codes, sbm_cell_offset(table, column, first, sizeof *codes), codes,
                         count * sizeof *codes);
}

sbm_status sbm_attributes_numbers(const sbm_attributes *table, uint32_t column, uint32_t first,
                                  uint32_t count, double *numbers)
{
    return sbm_file_read(&table->keys, sbm_cell_offset(table, column, first, sizeof *numbers),
                         numbers, count * sizeof *numbers);
}

sbm_status sbm_attributes_text(const sbm_attributes *table, uint32_t column, uint32_t node,
                               sbm_cell_text *cell)
{
    cell->text[0] = '\0';
    uint64_t key = 0, bounds[2];
    SBM_TRY(sbm_file_read(&table->keys, sbm_cell_offset(table, column, node, sizeof key), &key,
                          sizeof key));
    if (sbm_key_is_missing(&table->columns[column], key))
        return SBM_OK;
    SBM_TRY(sbm_file_read(&table->row_ends, node * sizeof *bounds, bounds, sizeof bounds));
    char buffer[4096];
    sbm_range_reader row = {&table->rows, bounds[0], bounds[1], buffer, sizeof buffer, 0, 0};
    uint8_t length = 0;
    for (uint32_t passed = 0; passed <= column; passed++) {
        SBM_TRY(sbm_range_copy(&row, &length, sizeof length));
        SBM_TRY(sbm_range_copy(&row, cell->text, length));
    }
    cell->text[length] = '\0';
    return SBM_OK;
}

sbm_status sbm_attributes_code_text(const sbm_attributes *table, uint32_t column, uint32_t code,
                                    sbm_cell_text *cell)
{
    uint32_t node = 0;
    SBM_TRY(sbm_file_read(&table->holders, sbm_cell_offset(table, column, code, sizeof node), &node,
                          sizeof node));
    return sbm_attributes_text(table, column, node, cell);
}
