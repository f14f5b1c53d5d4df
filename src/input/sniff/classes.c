/* Which column of a table of nodes holds their classes. */
#include "input/sniff/columns.h"
#include "input/sniff/doubts.h"

/* Gephi's Label is a node's name, and a data set's `label` its class. Only the values tell. */
static bool holds_names(const sbm_body *rows, uint32_t column)
{
    enum { LEAST_ROWS = 4 };
    const sbm_field *name = sbm_name_over(rows, column);
    const uint32_t count = rows->end - rows->first;
    return (sbm_field_is(name, "label") || sbm_field_is(name, "name")) && count >= LEAST_ROWS &&
           10 * sbm_sample_distinct(rows->sample, rows->first, rows->end, column) > 9 * count;
}

/* Not an empty column, a measurement, or an index without a name. */
static bool may_hold_classes(const sbm_body *rows, uint32_t column)
{
    const sbm_census census = sbm_sample_census(rows->sample, rows->first, rows->end, column);
    const bool index = column == 0 && rows->header && !sbm_name_over(rows, 0)->length;
    return census.numbers + census.words > 0 && census.fractions + census.grouped == 0 && !index;
}

bool sbm_needs_no_columns(const sbm_body *rows)
{
    const bool of_fit = sbm_field_is(sbm_name_over(rows, 0), "node") &&
                        sbm_field_is(sbm_name_over(rows, 1), "block");
    const uint32_t width = sbm_count_columns(rows);
    sbm_field given[2];
    if ((width != 2 && !of_fit) ||
        sbm_split_column_option(rows->text->job, rows->sample->options->columns, given) != SBM_OK)
        return false;
    for (int side = 0; side < 2; side++) {
        uint64_t number = 0;
        bool found = sbm_field_count(&given[side], &number) && number <= 2;
        for (uint32_t column = 0; column < width; column++)
            found |= sbm_fields_match(sbm_name_over(rows, column), &given[side]);
        if (!found)
            return true;
    }
    return false;
}

sbm_status sbm_choose_class_column(const sbm_body *rows, sbm_naming *naming)
{
    const uint32_t width = sbm_count_columns(rows);
    uint32_t named = 0;
    for (uint32_t column = 0; column < width; column++)
        named += sbm_names_a_class(sbm_name_over(rows, column));
    if (named == 1 || (width <= 2 && !holds_names(rows, naming->columns[1])))
        return SBM_OK;
    uint32_t candidates = 0;
    for (uint32_t column = 0; column < width && candidates < 2; column++) {
        if (column == naming->columns[0] || column == naming->weight ||
            (named && !sbm_names_a_class(sbm_name_over(rows, column))) ||
            !may_hold_classes(rows, column) || holds_names(rows, column))
            continue;
        naming->columns[1] = column;
        candidates++;
    }
    if (candidates == 1)
        return SBM_OK;
    return sbm_text_fail_at(rows->text, rows->line,
                            "%s; name the nodes' column and the classes' with --columns, among: %s",
                            candidates ? "several columns could hold the classes"
                                       : "no column seems to hold classes",
                            rows->listing);
}
