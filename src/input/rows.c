#include "input/rows.h"

#include <stdlib.h>

#include "base/budget.h"
#include "input/delimited.h"
#include "input/sniff/foreign.h"

struct sbm_rows {
    sbm_text text;
    sbm_input_options options;
    sbm_input_report report;
    sbm_delimited table;
};

sbm_status sbm_rows_open(sbm_job *job, const char *path, sbm_table_kind kind,
                         const sbm_input_options *options, sbm_rows **rows)
{
    sbm_rows *opened = sbm_alloc(job, 1, sizeof *opened, "a table reader");
    *rows = NULL;
    if (!opened)
        return SBM_ERROR_MEMORY;
    if (options)
        opened->options = *options;
    sbm_status status = sbm_text_open(job, path, false, &opened->text);
    if (status == SBM_OK)
        status = sbm_require_table(&opened->text, &opened->options);
    opened->options.format = SBM_FORMAT_EDGES; /* there is no other for the user to choose */
    if (status == SBM_OK)
        status = sbm_delimited_start(&opened->table, &opened->text, kind, &opened->options, ' ',
                                     &opened->report);
    if (status == SBM_OK)
        *rows = opened;
    else
        sbm_rows_close(opened);
    return status;
}

void sbm_rows_close(sbm_rows *rows)
{
    if (!rows)
        return;
    sbm_text_close(&rows->text);
    sbm_free(rows->text.job, rows);
}

/* Reads a decimal with a point or a comma, whatever the caller's locale. */
static bool read_weight(const sbm_field *field, double *weight)
{
    char plain[64]; /* as DIGITSeEXPONENT */
    if (!sbm_field_is_number(field) || field->length > sizeof plain / 2)
        return false;
    char *end = plain;
    long exponent = 0;
    bool after_point = false;
    for (const char *at = field->text; at < field->text + field->length; at++) {
        if (*at == 'e' || *at == 'E') {
            exponent += (int16_t)strtol(at + 1, NULL, 10);
            break;
        }
        if (*at == '.' || *at == ',') {
            after_point = true;
        } else {
            *end++ = *at;
            exponent -= after_point;
        }
    }
    end = stpcpy(end, exponent < 0 ? "e-" : "e");
    *sbm_table_number(end, (uint64_t)labs(exponent)) = '\0';
    *weight = strtod(plain, NULL);
    return true;
}

sbm_status sbm_rows_next(sbm_rows *rows, sbm_row *row)
{
    SBM_TRY(sbm_delimited_next(&rows->table, row));
    const uint32_t column = rows->table.layout.naming.weight;
    row->weight = 1;
    if (!row->line || column == SBM_NO_COLUMN || rows->table.kind != SBM_TABLE_CLASSES)
        return SBM_OK;
    const sbm_field *field = sbm_field_at(&rows->table.row, column);
    if (sbm_field_is(field, "1") || read_weight(field, &row->weight))
        return SBM_OK;
    return sbm_text_fail_at(&rows->text, row->line,
                            "the probability '%s' is not a number; mend it, or drop that column",
                            SBM_SHOW_FIELD(field));
}

const char *sbm_rows_columns(const sbm_rows *rows)
{
    return rows->text.columns;
}

void sbm_rows_note(const sbm_rows *rows, const char *contents)
{
    const sbm_text *text = &rows->text;
    char caveats[SBM_CAVEAT_BYTES];
    sbm_text_caveats(text, caveats);
    sbm_note(text->job, "Read %s, with %s header; %s in %s%s.", text->name,
             rows->table.layout.header ? "a" : "no", contents, text->columns, caveats);
}

const char *sbm_rows_name(const sbm_rows *rows)
{
    return rows->text.name;
}
