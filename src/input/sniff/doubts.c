#include "input/sniff/doubts.h"

#include <ctype.h>

static bool is_wordy(const sbm_body *rows, uint32_t column)
{
    const sbm_census census = sbm_sample_census(rows->sample, rows->first, rows->end, column);
    return census.words > census.numbers;
}

/* Patterns in fewer rows than this can be chance. */
enum { MANY_ROWS = 32 };

/* False unless the column has only whole numbers. */
static bool read_numbers(const sbm_body *rows, uint32_t column, uint64_t *numbers)
{
    for (uint32_t row = rows->first; row < rows->end; row++)
        if (!sbm_field_count(sbm_field_at(sbm_sample_row(rows->sample, row), column), numbers++))
            return false;
    return true;
}

/* Whether the first column counts the rows, from 0 or 1. */
static bool counts_rows(const sbm_body *rows)
{
    const uint32_t count = rows->end - rows->first;
    uint64_t numbers[SBM_SAMPLE_ROWS] = {0};
    bool counting = read_numbers(rows, 0, numbers) && count > 1 && numbers[0] <= 1;
    for (uint32_t i = 1; i < count; i++)
        counting &= numbers[i] == numbers[0] + i;
    return counting;
}

static bool starts_distinctly(const sbm_body *rows)
{
    const uint32_t count = rows->end - rows->first;
    return count > 1 && sbm_sample_distinct(rows->sample, rows->first, rows->end, 0) == count;
}

/* Row names stay distinct when a table is sorted or filtered. */
static bool numbers_rows(const sbm_body *rows)
{
    const uint32_t count = rows->end - rows->first;
    uint64_t numbers[SBM_SAMPLE_ROWS] = {0};
    return (count >= MANY_ROWS && read_numbers(rows, 0, numbers) && starts_distinctly(rows)) ||
           counts_rows(rows);
}

/* Whether the second and third columns could both be ids: whole numbers that move irregularly, and
 * whose ranges are alike. The weights and times along a path or a tree seldom are. */
static bool may_be_two_ends(const sbm_body *rows)
{
    const uint32_t count = rows->end - rows->first;
    uint64_t most[2] = {0};
    for (uint32_t side = 0; side < 2; side++) {
        uint64_t numbers[SBM_SAMPLE_ROWS] = {0};
        if (count < MANY_ROWS || !read_numbers(rows, 1 + side, numbers))
            return false;
        uint32_t turns = 0;
        for (uint32_t i = 2; i < count; i++) {
            turns += numbers[i] - numbers[i - 1] != numbers[i - 1] - numbers[i - 2];
            most[side] = SBM_MAX(most[side], numbers[i]);
        }
        if (turns < count / 8)
            return false;
    }
    return most[0] / 2 <= most[1] && most[1] / 2 <= most[0];
}

/* Columns 2 and 3 are the likely ends after an index only if there are no others to choose. */
static sbm_status refuse_index(const sbm_body *rows, bool ends_follow)
{
    return sbm_text_fail_at(
        rows->text, rows->line,
        "the first column differs in every row, and could be an index or ids; name the two ends "
        "with --columns%s, among: %s",
        ends_follow ? SBM_WITH_OR_WITHOUT_INDEX : "", rows->listing);
}

sbm_status sbm_find_row_names(sbm_body *rows)
{
    uint32_t *shift = &rows->shift;
    if (rows->width != rows->header->count + 1)
        return SBM_OK;
    if (rows->header->fields[0].quoted &&
        sbm_sample_row(rows->sample, rows->first)->fields[0].quoted) {
        *shift = 1;
    } else if (rows->header->count > 2 ? numbers_rows(rows) : counts_rows(rows)) {
        *shift = is_wordy(rows, 1) && is_wordy(rows, 2);
        /* A date and a time under one name also make a row one field longer. */
        const bool spills =
            !*shift && is_wordy(rows, rows->width - 1) && is_wordy(rows, rows->width - 2);
        if (!*shift && !spills && rows->sample->kind == SBM_TABLE_PAIRS &&
            !rows->sample->options->columns)
            return refuse_index(rows, true);
    }
    return SBM_OK;
}

static bool has_arrow(const sbm_split *row)
{
    static const char *const arrows[] = {"-", "--", "->", "-->", "=>", "<->", "pp", "pd"};
    for (size_t i = 0; i < SBM_COUNT(arrows); i++)
        if (sbm_field_is(&row->fields[1], arrows[i]))
            return true;
    return false;
}

/* (1, 2) or [1, 2], as a program prints them, or the (0, 0) (0, 1) {} of a networkx grid. */
static bool is_tuple(const sbm_split *row)
{
    const sbm_field *first = &row->fields[0];
    const sbm_field *last = &row->fields[row->width - 1];
    const char closing = first->text[0] == '(' ? ')' : ']';
    return !first->quoted && (first->text[0] == '(' || first->text[0] == '[') &&
           !memchr(first->text, closing, first->length) &&
           memchr(first->text, closing, (size_t)(last->text + last->length - first->text));
}

static bool has_only(const sbm_field *field, const char *allowed)
{
    return field->length > 0 && strspn(field->text, allowed) >= field->length;
}

/* 1:2,3 or 1<TAB>2,3,4 or 1,"[2, 3]": lists whose separator is not the row's. */
static bool holds_list(const sbm_split *row)
{
    static const char digits[] = "0123456789";
    const sbm_field *node = &row->fields[0];
    const sbm_field *list = sbm_field_at(row, 1);
    if (!has_only(list, "0123456789 ,;|[]") || !has_only(node, "0123456789:"))
        return false;
    return !has_only(node, digits) ||
           (row->width == 2 && !has_only(list, digits) && !sbm_may_be_grouped(list));
}

static bool is_date(const sbm_field *field)
{
    static const char *const shapes[] = {"0000-00-00", "0000/00/00", "00/00/0000", "00.00.0000"};
    char shape[sizeof "0000-00-00"] = {0};
    for (size_t i = 0; i < SBM_MIN(field->length, sizeof shape - 1); i++)
        shape[i] = (char)(isdigit((unsigned char)field->text[i]) ? '0' : field->text[i]);
    for (size_t i = 0; i < SBM_COUNT(shapes); i++)
        if (strcmp(shape, shapes[i]) == 0)
            return true;
    return false;
}

/* A row of sources over a row of targets, as numpy saves an edge index. */
static bool is_transposed(const sbm_body *rows)
{
    enum { LEAST_EDGES = 8 };
    bool whole = rows->end - rows->first == 2 && rows->width >= LEAST_EDGES && !rows->header;
    for (uint32_t column = 0; column < rows->width && whole; column++)
        whole = sbm_sample_census(rows->sample, rows->first, rows->end, column).numbers == 2;
    return whole && sbm_sample_row(rows->sample, rows->first + 1)->width == rows->width;
}

static bool may_start_with_index(const sbm_body *rows, const sbm_naming *naming)
{
    if (naming->may_have_key && is_wordy(rows, 1) == is_wordy(rows, 2) && starts_distinctly(rows))
        return true;
    /* R quotes row names, and not numbers. */
    const sbm_split *row = sbm_sample_row(rows->sample, rows->first);
    const bool quoted_alone = row->fields[0].quoted && !row->fields[1].quoted;
    const bool suspect = quoted_alone ||
                         (rows->header && sbm_may_name_rows(&rows->header->fields[0])) ||
                         (is_wordy(rows, 1) && is_wordy(rows, 2)) || may_be_two_ends(rows);
    return suspect && counts_rows(rows);
}

sbm_status sbm_check_first_columns(const sbm_body *rows, const sbm_naming *naming)
{
    uint32_t arrows = 0;
    uint32_t tuples = 0;
    uint32_t lists = 0;
    uint32_t dates = 0;
    for (uint32_t i = rows->first; i < rows->end; i++) {
        const sbm_split *row = sbm_sample_row(rows->sample, i);
        arrows += row->width > 2 && has_arrow(row);
        tuples += is_tuple(row);
        lists += holds_list(row);
        dates += is_date(sbm_field_at(row, naming->columns[0])) &&
                 !is_date(sbm_field_at(row, row->width - 1));
    }
    if (4 * lists > rows->end - rows->first && rows->sample->options->format == SBM_FORMAT_AUTO)
        return sbm_text_fail_at(
            rows->text, rows->line,
            "the fields seem to hold lists of neighbours; use --format adjacency, "
            "or --format edges if each is one id");
    if (tuples == rows->end - rows->first)
        return sbm_text_fail_at(
            rows->text, rows->line,
            "the separator stands inside brackets; if they enclose the row, take "
            "them off with tr -d '()[]'; if each id, write the file with tabs; or else use "
            "--columns 1,2");
    const uint32_t width = SBM_MAX(rows->width, rows->header ? rows->header->width : 0);
    if (width < 3)
        return SBM_OK;
    if (arrows == rows->end - rows->first)
        return sbm_text_fail_at(rows->text, rows->line,
                                "the second column looks like the kind of link; use --columns 1,3, "
                                "or --columns 1,2 if it is a node");
    if (is_transposed(rows))
        return sbm_text_fail_at(rows->text, rows->line,
                                "this looks like a row of sources over a row of targets; transpose "
                                "it, or use --columns 1,2 if it is two edges");
    if (dates == rows->end - rows->first)
        return sbm_text_fail_at(
            rows->text, rows->line,
            "the rows start with dates; name the two ends with --columns, among: %s",
            rows->listing);
    return naming->columns[0] == 0 && may_start_with_index(rows, naming)
               ? refuse_index(rows, width == 3)
               : SBM_OK;
}

sbm_status sbm_check_long_integers(const sbm_body *rows, const uint32_t columns[2])
{
    enum { KEPT_DIGITS = 15, TOO_MANY_ZEROS = 8 }; /* chance gives that many once in 10^8 */
    uint32_t zeros = 0;
    sbm_field last[2] = {{0}};
    for (uint32_t row = rows->first; row < rows->end; row++) {
        const sbm_split *split = sbm_sample_row(rows->sample, row);
        for (int side = 0; side < 2; side++) {
            const sbm_field *id = sbm_field_at(split, columns[side]);
            if (id->length <= KEPT_DIGITS || sbm_field_spelling(id) != SBM_SPELLING_INTEGER)
                continue;
            if (strspn(id->text + KEPT_DIGITS, "0") < id->length - KEPT_DIGITS)
                return SBM_OK;
            /* A round number is no evidence, and nor is a hub that comes again. */
            if (id->text[KEPT_DIGITS - 1] == '0' || sbm_fields_match(id, &last[0]) ||
                sbm_fields_match(id, &last[1]))
                continue;
            zeros += id->length - KEPT_DIGITS;
            last[1] = last[0];
            last[0] = *id;
        }
    }
    if (zeros < TOO_MANY_ZEROS)
        return SBM_OK;
    return sbm_text_fail_at(rows->text, rows->line,
                            "long ids such as %s have only zeros after %d digits, so a spreadsheet "
                            "has rounded them, which merges different nodes; export the ids again "
                            "as text, or use --literal-ids",
                            SBM_SHOW_FIELD(&last[0]), KEPT_DIGITS);
}
