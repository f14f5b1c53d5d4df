/* Which column of an edge list has its weights. */
#include <inttypes.h>

#include "input/sniff/doubts.h"
#include "input/weights.h"

static bool holds_ids(const sbm_naming *naming, uint32_t column)
{
    return column == naming->columns[0] || column == naming->columns[1];
}

/* The first column beside the ids, if it has numbers that are neither all 1 nor times. Where there
 * are several, a header would have named it. */
static uint32_t likely_column(const sbm_body *rows, const sbm_naming *naming)
{
    enum { TIME_DIGITS = 9 };
    const uint32_t column = SBM_MAX(naming->columns[0], naming->columns[1]) + 1;
    if (column >= rows->width || (rows->header && column + 1 < rows->width) ||
        sbm_names_a_time(sbm_name_over(rows, column)))
        return SBM_NO_COLUMN;
    bool ones = true, times = true;
    for (uint32_t i = rows->first; i < rows->end; i++) {
        const sbm_field *field = sbm_field_at(sbm_sample_row(rows->sample, i), column);
        if (i == rows->first && !sbm_field_is_amount(field))
            return SBM_NO_COLUMN;
        ones &= !sbm_is_weight_beyond_one(field);
        times &= field->length >= TIME_DIGITS && sbm_field_count(field, &(uint64_t){0});
    }
    return ones || times ? SBM_NO_COLUMN : column;
}

static uint32_t find_column(const sbm_body *rows, const sbm_naming *naming)
{
    const sbm_input_options *options = rows->sample->options;
    const sbm_field given = sbm_weights_name(options);
    uint64_t number = 0;
    if (sbm_field_count(&given, &number))
        return number >= 1 && number < SBM_MAX_COLUMNS ? (uint32_t)number - 1 : SBM_NO_COLUMN;
    for (uint32_t i = 0; rows->header && i < rows->header->count; i++)
        if (sbm_fields_match(&rows->header->fields[i], &given))
            return i + rows->shift;
    if (!sbm_wants_usual_weights(options))
        return SBM_NO_COLUMN;
    if (rows->header)
        return naming->weight;
    return rows->width > 2 && !holds_ids(naming, 2) ? 2 : SBM_NO_COLUMN;
}

static bool has_dictionaries(const sbm_body *rows)
{
    return !rows->header && sbm_dictionary_column(sbm_sample_row(rows->sample, rows->first)) > 0;
}

/* Of three columns, the two that --weights does not name. A number may be a slip, and is not
 * trusted so far. */
static void give_way_to_weights(const sbm_body *rows, sbm_naming *naming)
{
    const sbm_input_options *options = rows->sample->options;
    const sbm_field given = sbm_weights_name(options);
    if (options->columns || naming->placed || sbm_field_is_number(&given) || !rows->header ||
        rows->header->count != 3 || !holds_ids(naming, naming->weight))
        return;
    naming->columns[0] = rows->shift + (naming->weight == rows->shift);
    naming->columns[1] = rows->shift + 2 - (naming->weight == rows->shift + 2);
    sbm_name_columns(rows, naming->columns);
}

static sbm_status check_points(const sbm_body *rows, uint32_t column)
{
    sbm_point_watch points = {0};
    uint32_t first = rows->first; /* that has a doubtful point */
    for (uint32_t i = rows->first; i < rows->end; i++) {
        first = points.grouped ? first : i;
        sbm_watch_points(sbm_field_at(sbm_sample_row(rows->sample, i), column), &points);
    }
    if (!sbm_points_are_doubtful(&points))
        return SBM_OK;
    const sbm_field *field = sbm_field_at(sbm_sample_row(rows->sample, first), column);
    return sbm_text_fail_at(
        rows->text, rows->sample->rows[first].line,
        "the weight '%s' could have a decimal point or a thousands separator; "
        "write thousands without a separator, or else every weight with a point",
        SBM_SHOW_FIELD(field));
}

sbm_status sbm_choose_weight_column(const sbm_body *rows, sbm_layout *layout)
{
    const sbm_input_options *options = rows->sample->options;
    sbm_naming *naming = &layout->naming;
    if (!sbm_reads_weights(options)) {
        layout->may_have_weights =
            naming->weight == SBM_NO_COLUMN && likely_column(rows, naming) != SBM_NO_COLUMN;
        return SBM_OK;
    }
    if (has_dictionaries(rows))
        return SBM_OK;
    naming->weight = find_column(rows, naming);
    const uint32_t count = sbm_sample_row(rows->sample, rows->first)->count;
    if (naming->weight >= SBM_MAX(count, layout->header_width))
        return sbm_text_fail_at(rows->text, rows->line,
                                "there is no column '%s'; give --weights the name or the number of "
                                "one among: %s; or use --weights count to count repeated rows",
                                SBM_SHOW(options->weights, strlen(options->weights)),
                                rows->listing);
    give_way_to_weights(rows, naming);
    if (holds_ids(naming, naming->weight))
        return sbm_text_fail_at(rows->text, rows->line,
                                "column %" PRIu32 " cannot hold both weights and ids; change "
                                "--weights, or name the two ends with --columns, among: %s",
                                naming->weight + 1, rows->listing);
    return check_points(rows, naming->weight);
}
