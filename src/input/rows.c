#include "input/rows.h"

#include "base/budget.h"
#include "input/delimited.h"
#include "input/real.h"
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

sbm_status sbm_rows_next(sbm_rows *rows, sbm_row *row)
{
    SBM_TRY(sbm_delimited_next(&rows->table, row));
    const uint32_t column = rows->table.layout.naming.weight;
    row->weight = 1;
    if (!row->line || column == SBM_NO_COLUMN || rows->table.kind != SBM_TABLE_CLASSES)
        return SBM_OK;
    const sbm_field *field = sbm_field_at(&rows->table.row, column);
    if (sbm_field_real(field, &row->weight))
        return SBM_OK;
    return sbm_text_fail_at(&rows->text, row->line,
                            "the probability '%s' is not a number; mend it, or drop that column",
                            SBM_SHOW_FIELD(field));
}

struct sbm_delimited *sbm_rows_table(sbm_rows *rows)
{
    return &rows->table;
}

void sbm_rows_caveats(const sbm_rows *rows, char *caveats)
{
    sbm_text_caveats(&rows->text, caveats);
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
    sbm_note_routine(text->job, "Read %s, with %s header; %s in %s%s.", text->name,
                     rows->table.layout.header ? "a" : "no", contents, text->columns, caveats);
}

const char *sbm_rows_name(const sbm_rows *rows)
{
    return rows->text.name;
}
