#include "input/sniff/columns.h"

#include <inttypes.h>
#include <stdio.h>

#include "input/sniff/doubts.h"

static sbm_status find_given(const sbm_body *rows, const sbm_field *given, uint32_t *column)
{
    const uint32_t shift = rows->shift;
    uint64_t number = 0;
    if (sbm_field_count(given, &number)) {
        *column = (uint32_t)number - 1;
        if (number > 0 && number < SBM_MAX_COLUMNS)
            return SBM_OK;
        return sbm_fail(rows->text->job, SBM_ERROR_USAGE, "--columns counts from 1 to %d, not %s",
                        SBM_MAX_COLUMNS - 1, SBM_SHOW_FIELD(given));
    }
    /* `*column` is taken, which tells two columns of one name apart. */
    for (uint32_t i = 0; rows->header && i < rows->header->count; i++) {
        const sbm_field *name = &rows->header->fields[i];
        if (i + shift != *column && sbm_fields_match(name, given)) {
            *column = i + shift;
            return SBM_OK;
        }
    }
    const sbm_sampled_row *top = &rows->sample->rows[rows->first - (rows->first > 0)];
    return sbm_text_fail_at(rows->text, top->line,
                            "no column is named '%s' in '%s'; give --columns two of the names, or "
                            "two numbers counting from 1",
                            SBM_SHOW_FIELD(given),
                            SBM_SHOW(top->start, (size_t)(top->stop - top->start)));
}

static sbm_status take_given(const sbm_body *rows, const char *given, uint32_t columns[2])
{
    sbm_field names[2];
    SBM_TRY(sbm_split_column_option(rows->text->job, given, names));
    columns[0] = SBM_NO_COLUMN;
    SBM_TRY(find_given(rows, &names[0], &columns[0]));
    columns[1] = columns[0];
    SBM_TRY(find_given(rows, &names[1], &columns[1]));
    if (columns[0] == columns[1])
        return sbm_fail(rows->text->job, SBM_ERROR_USAGE,
                        "--columns needs two different columns, not '%s'", given);
    return SBM_OK;
}

static void shift_column(uint32_t *column, uint32_t shift)
{
    if (*column != SBM_NO_COLUMN)
        *column += shift;
}

static void yield_to_ids(uint32_t *column, const uint32_t ids[2])
{
    if (*column == ids[0] || *column == ids[1])
        *column = SBM_NO_COLUMN;
}

sbm_status sbm_split_column_option(sbm_job *job, const char *given, sbm_field names[2])
{
    const char *comma = strchr(given, ',');
    if (!comma || comma == given || !comma[1] || strchr(comma + 1, ','))
        return sbm_fail(job, SBM_ERROR_USAGE,
                        "--columns needs two names or numbers, as in 2,3 or from,to; not '%s'",
                        given);
    const char *second = sbm_skip_blanks(comma + 1);
    names[0] = (sbm_field){.text = given, .length = (uint32_t)(comma - given)};
    names[1] = (sbm_field){.text = second, .length = (uint32_t)strlen(second)};
    return SBM_OK;
}

/* Each column's number, with its name or else its first value. */
static void list_columns(const sbm_body *rows, char listing[SBM_LISTING_BYTES])
{
    enum { SHOWN_BYTES = 28, ENTRY_BYTES = SHOWN_BYTES + 16 };
    const sbm_split *row = rows->header;
    if (!row && rows->first < rows->end)
        row = sbm_sample_row(rows->sample, rows->first);
    char *end = stpcpy(listing, rows->shift ? "1 (), " : "");
    for (uint32_t i = 0; row && i < row->width; i++) {
        if (end + ENTRY_BYTES > listing + SBM_LISTING_BYTES) {
            (void)stpcpy(end, "...");
            return;
        }
        char shown[SHOWN_BYTES];
        sbm_printable(shown, sizeof shown, row->fields[i].text, row->fields[i].length);
        end += snprintf(end, ENTRY_BYTES - sizeof "...", "%" PRIu32 " (%s)%s", i + rows->shift + 1,
                        shown, i + 1 < row->width ? ", " : "");
    }
}

uint32_t sbm_count_columns(const sbm_body *rows)
{
    uint32_t width = rows->header ? rows->header->width + rows->shift : 0;
    for (uint32_t row = rows->first; row < rows->end; row++)
        width = SBM_MAX(width, sbm_sample_row(rows->sample, row)->width);
    return width;
}

void sbm_name_columns(const sbm_body *rows, const uint32_t columns[2])
{
    const int count = rows->sample->kind == SBM_TABLE_NODES ? 1 : 2;
    char *end = stpcpy(rows->text->columns, count == 1 ? "column " : "columns ");
    for (int side = 0; side < count; side++) {
        const sbm_field *name = sbm_name_over(rows, columns[side]);
        end = sbm_table_number(stpcpy(end, side ? " and " : ""), columns[side] + 1);
        if (name->length)
            end = stpcpy(stpcpy(stpcpy(end, " ("), SBM_SHOW_FIELD(name)), ")");
    }
    *end = '\0';
}

static sbm_status read_header(sbm_body *rows, sbm_layout *layout)
{
    sbm_naming *naming = &layout->naming;
    const sbm_table_kind kind = rows->sample->kind;
    *naming = sbm_read_names(rows->header, kind);
    sbm_name_columns(rows, naming->columns);
    SBM_TRY(sbm_find_row_names(rows));
    shift_column(&naming->columns[0], rows->shift);
    shift_column(&naming->columns[1], rows->shift);
    shift_column(&naming->weight, rows->shift);
    shift_column(&naming->direction, rows->shift);
    /* The row names are the nodes, if the header has only a class. */
    if (rows->shift && rows->header->count == 1 && kind == SBM_TABLE_CLASSES)
        memcpy(naming->columns, (uint32_t[]){0, 1}, sizeof naming->columns);
    layout->header_width = rows->header->count + rows->shift;
    list_columns(rows, layout->listing);
    return SBM_OK;
}

sbm_status sbm_choose_columns(sbm_text *text, sbm_layout_search *search, sbm_layout *layout)
{
    sbm_sample *sample = &search->sample;
    sbm_naming *naming = &layout->naming;
    sbm_body rows = {text,
                     sample,
                     layout->header ? &search->top.header : NULL,
                     search->top.body,
                     .end = sbm_sample_part_end(sample, search->top.body),
                     .listing = layout->listing};
    if (rows.first < rows.end) {
        rows.width = sbm_sample_row(sample, rows.first)->width;
        rows.line = sample->rows[rows.first].line;
    }
    list_columns(&rows, layout->listing);
    if (rows.header)
        SBM_TRY(read_header(&rows, layout));
    text->columns[0] = '\0';
    if (sample->options->columns &&
        !(sample->kind == SBM_TABLE_CLASSES && sbm_needs_no_columns(&rows)))
        SBM_TRY(take_given(&rows, sample->options->columns, naming->columns));
    else if (rows.width && sample->kind == SBM_TABLE_CLASSES)
        SBM_TRY(sbm_choose_class_column(&rows, naming));
    sbm_name_columns(&rows, naming->columns);
    yield_to_ids(&naming->weight, naming->columns);
    yield_to_ids(&naming->direction, naming->columns);
    if (!rows.width || sample->kind != SBM_TABLE_PAIRS)
        return SBM_OK;
    SBM_TRY(sbm_choose_weight_column(&rows, layout));
    if (!naming->placed && !sample->options->columns)
        SBM_TRY(sbm_check_first_columns(&rows, naming));
    if (!sample->options->literal_ids)
        SBM_TRY(sbm_check_long_integers(&rows, naming->columns));
    /* A file that declares itself a graph has its ends first. */
    if (search->declared->format != SBM_FORMAT_KONECT)
        layout->suspicions = sbm_find_suspicions(&rows, naming, search->top.may_be_header);
    return SBM_OK;
}
