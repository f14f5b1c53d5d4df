#include "api/columns.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "input/real.h"

enum { MOST_COLUMNS = 32, HEADER_BYTES = 512, RELEASE_ROWS = 1 << 16 };

typedef struct text_table {
    sbm_result_table shown;
    sbm_result_column columns[MOST_COLUMNS];
    char names[HEADER_BYTES];
    const char *body;
    sbm_mapping owned;
} text_table;

/* Takes a field, without its quotes, and returns what ends it: a tab, a line end or the NUL. */
static const char *take_field(const char *at, sbm_field *field)
{
    const bool quoted = *at == '"';
    const char *start = at + quoted, *end = start;
    while (quoted && *end && (*end != '"' || end[1] == '"'))
        end += 1 + (*end == '"');
    while (!quoted && *end && *end != '\t' && *end != '\n')
        end++;
    *field = (sbm_field){.text = start, .length = (uint32_t)(end - start), .quoted = quoted};
    return end + (quoted && *end);
}

/* Only if it is spelt as an integer is printed, so that no id changes. */
static bool read_integer(const sbm_field *field, int64_t *number)
{
    const bool negative = *field->text == '-';
    const char *at = field->text + negative, *end = field->text + field->length;
    if (field->quoted || at >= end || (*at == '0' && field->length > 1))
        return false;
    for (*number = 0; at < end; at++)
        if (*at < '0' || *at > '9' || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, negative ? '0' - *at : *at - '0', number))
            return false;
    return true;
}

/* Returns the bytes, the NUL among them. `text` may be NULL. */
static size_t read_text(const sbm_field *field, char *text)
{
    size_t length = 0;
    for (uint32_t i = 0; i < field->length; i++, length++) {
        i += field->quoted && field->text[i] == '"';
        if (text)
            text[length] = field->text[i];
    }
    if (text)
        text[length] = '\0';
    return length + 1;
}

static sbm_value_type first_type(const char *name)
{
    static const char *const whole[] = {"node",  "nodes", "source", "target",
                                        "block", "from",  "to",     "edges"};
    if (strcmp(name, "description") == 0 || strcmp(name, "best_connected") == 0)
        return SBM_VALUE_PACKED;
    bool integer = strncmp(name, "level", strlen("level")) == 0;
    for (size_t i = 0; i < SBM_COUNT(whole); i++)
        integer |= strcmp(name, whole[i]) == 0;
    return integer ? SBM_VALUE_INT64 : SBM_VALUE_REAL;
}

/* For a column of integers that holds anything else. A fit without counts has expected edges. */
static sbm_value_type second_type(const char *name)
{
    return strcmp(name, "edges") == 0 ? SBM_VALUE_REAL : SBM_VALUE_PACKED;
}

static bool name_columns(text_table *table, const char *header)
{
    const size_t length = strcspn(header, "\n");
    if (length >= sizeof table->names)
        return false;
    memcpy(table->names, header, length);
    char *rest = table->names;
    while (rest && table->shown.column_count < MOST_COLUMNS) {
        const char *name = strsep(&rest, "\t");
        table->columns[table->shown.column_count++] =
            (sbm_result_column){name, first_type(name), 0};
    }
    return !rest;
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at != '\0');
}

/* Gives back the pages that have been read, so that only the copies stay resident. */
static void release_before(const text_table *table, const char *at, size_t row)
{
    if (row % RELEASE_ROWS != RELEASE_ROWS - 1)
        return;
    const char *start = table->body - (uintptr_t)table->body % (uintptr_t)getpagesize();
    (void)madvise((void *)start, (size_t)(at - start), MADV_DONTNEED);
}

/* Counts the rows, and settles the columns' types and sizes. False if a row has the wrong width. */
static bool survey(text_table *table, bool may_be_narrower)
{
    sbm_result_table *shown = &table->shown;
    for (const char *at = table->body; *at; shown->rows++) {
        size_t width = 0;
        release_before(table, at, shown->rows);
        for (bool more = true; more; width++) {
            sbm_field field;
            int64_t number = 0;
            if (width == shown->column_count)
                return false;
            sbm_result_column *column = &table->columns[width];
            at = take_field(at, &field);
            if (*at != '\t' && *at != '\n')
                return false;
            more = *at++ == '\t';
            column->bytes += field.quoted ? read_text(&field, NULL) : field.length + 1;
            if (column->type == SBM_VALUE_INT64 && !read_integer(&field, &number))
                column->type = second_type(column->name);
        }
        if (may_be_narrower && shown->rows == 0)
            shown->column_count = width;
        if (width != shown->column_count)
            return false;
    }
    for (size_t i = 0; i < shown->column_count; i++)
        if (table->columns[i].type != SBM_VALUE_PACKED)
            table->columns[i].bytes = shown->rows * sizeof(double);
    return true;
}

sbm_status sbm_columns_open(sbm_job *job, const char *name, sbm_mapping text, bool owned,
                            const char *header, sbm_result_table **table)
{
    text_table *opened = calloc(1, sizeof *opened);
    if (!opened) {
        if (owned)
            sbm_unmap(&text);
        return sbm_fail(job, SBM_ERROR_MEMORY, "the system has no memory for a table");
    }
    opened->shown.columns = opened->columns;
    opened->owned = owned ? text : (sbm_mapping){0};
    const char *first = text.bytes;
    while (*first == '#')
        first = next_line(first);
    opened->body = header ? first : next_line(first);
    if (name_columns(opened, header ? header : first) && survey(opened, header != NULL)) {
        *table = &opened->shown;
        return SBM_OK;
    }
    sbm_result_table_close(&opened->shown);
    return sbm_fail(job, SBM_ERROR_DAMAGED,
                    "the fit's table of %s is not as it was written; restore it, or fit again",
                    name);
}

void sbm_result_table_copy(const sbm_result_table *table, size_t column, void *values)
{
    const size_t width = table->column_count;
    if (column >= width)
        return;
    const sbm_value_type type = table->columns[column].type;
    const char *at = ((const text_table *)table)->body;
    char *text = values;
    for (size_t row = 0; row < table->rows; row++) {
        sbm_field field = {.text = ""}, other;
        release_before((const text_table *)table, at, row);
        for (size_t i = 0; i < width; i++)
            at = take_field(at, i == column ? &field : &other) + 1;
        if (type == SBM_VALUE_PACKED)
            text += read_text(&field, text);
        else if (type == SBM_VALUE_INT64)
            (void)read_integer(&field, (int64_t *)values + row);
        else if (!sbm_field_real(&field, (double *)values + row))
            ((double *)values)[row] = NAN;
    }
}

void sbm_result_table_close(sbm_result_table *table)
{
    if (table)
        sbm_unmap(&((text_table *)table)->owned);
    free(table);
}
