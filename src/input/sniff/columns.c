#include "input/sniff/columns.h"

#include "input/sniff/doubts.h"

static sbm_status find_given(const sbm_body *rows, const sbm_field *given, uint32_t shift,
                             uint32_t *column)
{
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

static sbm_status take_given(const sbm_body *rows, const char *given, uint32_t shift,
                             uint32_t columns[2])
{
    sbm_field names[2];
    SBM_TRY(sbm_split_column_option(rows->text->job, given, names));
    columns[0] = SBM_NO_COLUMN;
    SBM_TRY(find_given(rows, &names[0], shift, &columns[0]));
    columns[1] = columns[0];
    SBM_TRY(find_given(rows, &names[1], shift, &columns[1]));
    if (columns[0] == columns[1])
        return sbm_fail(rows->text->job, SBM_ERROR_USAGE,
                        "--columns needs two different columns, not '%s'", given);
    return SBM_OK;
}

static void shift_column(uint32_t *column, uint32_t shift, const uint32_t ids[2])
{
    if (*column != SBM_NO_COLUMN)
        *column += shift;
    if (ids && (*column == ids[0] || *column == ids[1]))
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

sbm_status sbm_choose_columns(sbm_text *text, sbm_layout_search *search, sbm_layout *layout)
{
    sbm_sample *sample = &search->sample;
    sbm_naming *naming = &layout->naming;
    sbm_body rows = {text, sample, layout->header ? &search->top.header : NULL, search->top.body,
                     .end = sbm_sample_part_end(sample, search->top.body)};
    if (rows.first < rows.end) {
        rows.width = sbm_sample_row(sample, rows.first)->width;
        rows.line = sample->rows[rows.first].line;
    }
    uint32_t shift = 0;
    if (rows.header) {
        *naming = sbm_read_names(rows.header, sample->kind);
        SBM_TRY(sbm_find_row_names(&rows, &shift));
        shift_column(&naming->columns[0], shift, NULL);
        shift_column(&naming->columns[1], shift, NULL);
        /* The row names are the nodes, if the header has only a class. */
        if (shift && rows.header->count == 1 && sample->kind == SBM_TABLE_CLASSES)
            memcpy(naming->columns, (uint32_t[]){0, 1}, sizeof naming->columns);
        layout->header_width = rows.header->count + shift;
    }
    if (sample->options->columns)
        SBM_TRY(take_given(&rows, sample->options->columns, shift, naming->columns));
    else if (!naming->placed && rows.width && sample->kind == SBM_TABLE_PAIRS)
        SBM_TRY(sbm_check_first_columns(&rows, naming));
    if (sample->kind == SBM_TABLE_PAIRS && !sample->options->literal_ids)
        SBM_TRY(sbm_check_long_integers(&rows, naming->columns));
    shift_column(&naming->weight, shift, naming->columns);
    shift_column(&naming->direction, shift, naming->columns);
    for (int side = 0; side < 2 && rows.header; side++) {
        const sbm_field *name = sbm_field_at(rows.header, naming->columns[side] - shift);
        sbm_printable(layout->names[side], sizeof layout->names[side], name->text, name->length);
    }
    return SBM_OK;
}
