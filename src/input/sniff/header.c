#include "input/sniff/header.h"

#include <ctype.h>

#include "input/sniff/columns.h"
#include "input/weights.h"

void sbm_split_header(const char *line, const char *end, char separator, sbm_table_kind kind,
                      sbm_split *header)
{
    const char *stop = sbm_after_line(sbm_find_line_end(line), end);
    if (sbm_split_row(line, end, separator, header) && kind != SBM_TABLE_NODES) {
        for (const char *other = SBM_SEPARATORS; *other && header->count < 2; other++)
            if (!sbm_split_row(line, stop, *other, header) || !sbm_read_names(header, kind).placed)
                header->count = 0;
        if (header->count == 0)
            (void)sbm_split_row(line, end, separator, header);
    }
}

static unsigned id_columns(const sbm_sample *sample)
{
    return sample->kind == SBM_TABLE_NODES ? 1 : 2;
}

static uint32_t stem_length(const sbm_field *field)
{
    uint32_t length = field->length - 1;
    while (length && isdigit((unsigned char)field->text[length]) &&
           isdigit((unsigned char)field->text[length - 1]))
        length--;
    return length;
}

/* The same word, or one of a series: node1 and node17, or u and w. */
static bool resembles(const sbm_field *name, const sbm_field *id)
{
    if (!name->length || !id->length || sbm_field_is_number(id))
        return false;
    const uint32_t stem = stem_length(name);
    return stem == stem_length(id) && memcmp(name->text, id->text, stem) == 0;
}

/* Whether the row's ids look like those below it. */
static bool recurs(sbm_sample *sample, const sbm_split *row, const uint32_t columns[2],
                   uint32_t first, uint32_t end)
{
    for (uint32_t below = first; below < end; below++) {
        const sbm_split *other = sbm_sample_row(sample, below);
        for (unsigned i = 0; i < id_columns(sample); i++)
            for (unsigned j = 0; j < id_columns(sample); j++)
                if (resembles(sbm_field_at(row, columns[i]), sbm_field_at(other, columns[j])))
                    return true;
    }
    return false;
}

/* Words stand over numbers: in every id column, allowing for a few words among the numbers, or in
 * any one column of several rows that has nothing else. */
static bool words_over_numbers(sbm_sample *sample, const sbm_split *row, const uint32_t columns[2],
                               uint32_t first, uint32_t end)
{
    enum { COLUMNS_TRIED = 8 };
    bool over_ids = first < end;
    for (unsigned side = 0; side < id_columns(sample) && over_ids; side++) {
        const sbm_census census = sbm_sample_census(sample, first, end, columns[side]);
        over_ids = census.numbers > 4 * census.words &&
                   sbm_field_spelling(sbm_field_at(row, columns[side])) == SBM_SPELLING_WORD &&
                   sbm_sample_census(sample, first, first + 1, columns[side]).words == 0;
    }
    for (uint32_t column = 0; column < SBM_MIN(row->width, COLUMNS_TRIED) && !over_ids; column++) {
        const sbm_census census = sbm_sample_census(sample, first, end, column);
        over_ids = census.numbers > (sample->kind == SBM_TABLE_PAIRS) && census.words == 0 &&
                   sbm_field_spelling(&row->fields[column]) == SBM_SPELLING_WORD;
    }
    return over_ids;
}

/* pandas and R leave the index unnamed, and pandas numbers the columns that have no names. */
static bool has_unnamed_index(sbm_sample *sample, const sbm_split *row, uint32_t first,
                              uint32_t end)
{
    if (first == end)
        return false;
    if (sample->kind == SBM_TABLE_CLASSES && row->count == 1)
        return row->fields[0].quoted && sbm_sample_row(sample, first)->fields[0].quoted;
    if (row->fields[0].length || row->width < 2)
        return false;
    if (sbm_field_is(&row->fields[1], "0"))
        return row->width == 2 ? sample->kind != SBM_TABLE_PAIRS
                               : sbm_field_is(&row->fields[2], "1");
    return !sbm_has_number(row) &&
           (sample->kind != SBM_TABLE_PAIRS ||
            (row->width > 2 && sbm_sample_census(sample, first, end, 0).words == 0));
}

bool sbm_has_given_name(const sbm_sample *sample, const sbm_split *row)
{
    sbm_field given[2];
    if (!sample->options->columns ||
        sbm_split_column_option(sample->text->job, sample->options->columns, given) != SBM_OK)
        return false;
    const sbm_field *name = &given[sbm_field_is_number(&given[0])];
    for (uint32_t column = 0; column < row->width && !sbm_field_is_number(name); column++)
        if (sbm_fields_match(&row->fields[column], name))
            return true;
    return false;
}

static bool names_the_weights(const sbm_sample *sample, const sbm_split *row)
{
    if (!sbm_reads_weights(sample->options))
        return false;
    const sbm_field name = sbm_weights_name(sample->options);
    for (uint32_t column = 0; column < row->width; column++)
        if (sbm_fields_match(&row->fields[column], &name))
            return true;
    return false;
}

bool sbm_counts_columns(const sbm_split *row)
{
    /* The last field of a row that is too wide is not in its place. */
    for (uint32_t column = 0; column < SBM_MIN(row->width, SBM_MAX_COLUMNS - 2); column++) {
        uint64_t number = 0;
        if (!sbm_field_count(&row->fields[column], &number) || number != column)
            return false;
    }
    return true;
}

/* Such names are sure only over words. */
static bool has_default_names(sbm_sample *sample, const sbm_split *row, uint32_t first,
                              uint32_t end)
{
    enum { LEAST_ROWS = 8 };
    if (!sbm_counts_columns(row))
        return false;
    for (uint32_t column = 0; column < SBM_MIN(row->width, 2); column++)
        if (sbm_sample_census(sample, first, end, column).numbers)
            return false;
    return row->width >= id_columns(sample) && end - first >= LEAST_ROWS;
}

static bool is_header(sbm_sample *sample, uint32_t index, sbm_evidence needed, sbm_split *row)
{
    sbm_split_header(sample->rows[index].start, sample->text->end, sample->separator, sample->kind,
                     row);
    const sbm_naming naming = sbm_read_names(row, sample->kind);
    const bool sure = naming.evidence == SBM_EVIDENCE_SURE || sbm_has_given_name(sample, row);
    if (sure || needed == SBM_EVIDENCE_SURE)
        return sure;
    const uint32_t first = index + 1;
    const uint32_t end = sbm_sample_part_end(sample, first);
    if (has_unnamed_index(sample, row, first, end) || has_default_names(sample, row, first, end))
        return true;
    if (row->width < id_columns(sample) || sbm_has_number(row))
        return false;
    /* With no rows to compare, u v is an edge, and user_id friend_id the header of an empty part.
     */
    if (first == end)
        return naming.evidence == SBM_EVIDENCE_LIKELY &&
               (sample->kind != SBM_TABLE_PAIRS ||
                memchr(row->fields[0].text, '_', row->fields[0].length));
    return (naming.evidence == SBM_EVIDENCE_LIKELY || names_the_weights(sample, row) ||
            words_over_numbers(sample, row, naming.columns, first, end)) &&
           !recurs(sample, row, naming.columns, first, end);
}

static bool starts_with_numbers(const sbm_sample *sample, const sbm_split *row)
{
    return sbm_field_is_number(&row->fields[0]) &&
           (sample->kind != SBM_TABLE_PAIRS || row->width < 2 ||
            sbm_field_is_number(&row->fields[1]));
}

static bool numbers_from(sbm_sample *sample, uint32_t first)
{
    if (first >= sample->count || !starts_with_numbers(sample, sbm_sample_row(sample, first)))
        return false;
    const sbm_census census =
        sbm_sample_census(sample, first, sbm_sample_part_end(sample, first), 0);
    return census.numbers > 4 * census.words;
}

/* Whether the rows above `below` could not be taken for data: each is too short for it, or is set
 * apart from it by an empty row, or stands over a sure header of another width. */
static bool only_titles_above(sbm_sample *sample, uint32_t below, uint32_t sure_width,
                              sbm_split *title)
{
    static const uint32_t first_columns[2] = {0, 1};
    bool apart = false;
    for (uint32_t index = below; index--;) {
        apart |= sample->rows[index].before_gap;
        (void)sbm_split_row(sample->rows[index].start, sample->text->end, sample->separator, title);
        if (starts_with_numbers(sample, title))
            return false;
        /* A number beside an empty cell is a row with a missing id. */
        const bool full =
            (title->fields[0].length && sbm_field_at(title, 1)->length) || sbm_has_number(title);
        if (sure_width && sbm_read_names(title, sample->kind).evidence == SBM_EVIDENCE_SURE)
            continue;
        const bool repeated = sbm_same_text(&sample->rows[index], &sample->rows[below]);
        if ((!full && sample->kind != SBM_TABLE_NODES) ||
            (repeated && below == 1 && numbers_from(sample, 2)))
            continue;
        if (!(apart || (sure_width && title->width != sure_width)) ||
            recurs(sample, title, first_columns, index + 1, sample->count))
            return false;
    }
    return true;
}

/* The rows before the first that starts with numbers, if numbers go on from there. Else 0. */
static uint32_t rows_above_numbers(sbm_sample *sample)
{
    for (uint32_t row = 0; row < SBM_MIN(sample->count, SBM_MAX_TITLES); row++)
        if (starts_with_numbers(sample, sbm_sample_row(sample, row)))
            return numbers_from(sample, row) ? row : 0;
    return 0;
}

static bool find_header(sbm_sample *sample, sbm_evidence needed, sbm_table_top *top)
{
    const uint32_t wordy = rows_above_numbers(sample);
    for (uint32_t row = 0; row < SBM_MIN(sample->count, SBM_MAX_TITLES); row++) {
        const bool sure = needed == SBM_EVIDENCE_SURE;
        if (!sure && !only_titles_above(sample, row, 0, &top->header))
            continue;
        /* Of two rows with known names, the first is a title, or the header of an empty part. */
        if (sure && row + 1 < SBM_MIN(sample->count, SBM_MAX_TITLES) &&
            sbm_read_names(sbm_sample_row(sample, row + 1), sample->kind).evidence ==
                SBM_EVIDENCE_SURE)
            continue;
        /* A title of several words can pass for a header, if spaces separate. */
        if (!is_header(sample, row, needed, &top->header) || (!sure && row + 1 < wordy))
            continue;
        if (sure && row >= wordy &&
            !only_titles_above(sample, row, top->header.width, &top->header))
            return false;
        top->body = row + 1;
        return true;
    }
    return false;
}

/* Without a header, titles are trusted over numbers, or if they are one field and set apart. */
static uint32_t count_titles(sbm_sample *sample, sbm_split *scratch)
{
    const uint32_t wordy = rows_above_numbers(sample);
    if (wordy && only_titles_above(sample, wordy, 0, scratch))
        return wordy;
    const bool lone = sample->kind != SBM_TABLE_NODES && sample->count > 1 &&
                      sample->rows[0].before_gap && sbm_sample_row(sample, 0)->width == 1;
    return lone && only_titles_above(sample, 1, 0, scratch);
}

/* Words unlike the ids below them, or the numbers of the columns. */
static bool could_name_columns(sbm_sample *sample, uint32_t index, sbm_split *row)
{
    (void)sbm_split_row(sample->rows[index].start, sample->text->end, sample->separator, row);
    if (sbm_has_number(row))
        return sbm_counts_columns(row);
    uint32_t end = index + 1;
    while (end < sample->count && !sbm_same_text(&sample->rows[index], &sample->rows[end]))
        end++;
    return !recurs(sample, row, (uint32_t[]){0, 1}, index + 1, end);
}

void sbm_find_top(sbm_sample *sample, sbm_table_top *top)
{
    const sbm_choice choice = sample->options->header;
    top->body = 0;
    top->has_header = top->doubtful = top->forced = top->may_be_header = false;
    if (choice == SBM_CHOICE_NO || sample->count == 0)
        return;
    top->has_header =
        find_header(sample, SBM_EVIDENCE_SURE, top) || find_header(sample, SBM_EVIDENCE_NONE, top);
    if (!top->has_header) {
        const uint32_t wordy = rows_above_numbers(sample);
        top->body = count_titles(sample, &top->header);
        top->has_header = choice == SBM_CHOICE_YES;
        /* Two rows of words over numbers: a title and a header, or edges between names. */
        if (!top->body && wordy == 2 && sample->kind == SBM_TABLE_PAIRS &&
            is_header(sample, 1, SBM_EVIDENCE_NONE, &top->header) &&
            !recurs(sample, &top->header, (uint32_t[]){0, 1}, 0, 1)) {
            top->doubtful = !top->has_header;
            top->body = 2;
        } else if (top->has_header) {
            top->body++;
            top->forced = true;
        } else {
            top->may_be_header = could_name_columns(sample, top->body, &top->header);
        }
    }
}
