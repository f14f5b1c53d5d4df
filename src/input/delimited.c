#include "input/delimited.h"

#include "input/sniff/advice.h"

/* Once this many odd rows have been no header, only the usual names are looked for. */
enum { MOST_FALSE_ALARMS = 10000 };

static void skip_line(sbm_delimited *table, const char *stop)
{
    sbm_text_pass_line(table->text, stop);
    table->report->skipped++;
}

static void skip_comment(sbm_delimited *table, const char *stop)
{
    if (sbm_read_declaration(table->text->at, &table->declared))
        table->declared_line = table->text->line;
    skip_line(table, stop);
}

/* Passes the lines at the top that are no data in any dialect. */
static sbm_status read_preamble(sbm_delimited *table)
{
    static const char excel_hint[] = "sep=";
    sbm_text *text = table->text;
    sbm_layout_search *search = &table->search;
    for (;;) {
        const char *stop = NULL;
        SBM_TRY(sbm_text_line(text, &stop));
        if (!stop)
            return SBM_OK;
        const size_t length = (size_t)(stop - text->at);
        if (sbm_may_be_comment(text->at, table->options) &&
            !sbm_may_be_hashtag(text->at, table->options)) {
            memset(search->comment, '\0', sizeof search->comment);
            if (length < sizeof search->comment - SBM_TEXT_SLACK)
                memcpy(search->comment, text->at, length + 1);
            skip_comment(table, stop);
        } else if (length == sizeof excel_hint && memcmp(text->at, excel_hint, length - 1) == 0 &&
                   stop[-1] && strchr(SBM_SEPARATORS, stop[-1])) {
            if (!search->separator)
                search->separator = stop[-1];
            skip_line(table, stop);
        } else if (sbm_skip_blanks(text->at) == stop) {
            skip_line(table, stop);
        } else {
            return SBM_OK;
        }
    }
}

static sbm_status find_layout(sbm_delimited *table)
{
    SBM_TRY(sbm_find_layout(table->text, &table->search, &table->layout, &table->report->skipped));
    table->layout_line = table->text->line;
    table->search.comment[0] = '\0';
    table->search.takes_matrix = false;
    return SBM_OK;
}

sbm_status sbm_delimited_start(sbm_delimited *table, sbm_text *text, sbm_table_kind kind,
                               const sbm_input_options *options, char fallback,
                               sbm_input_report *report)
{
    table->text = text;
    table->options = options;
    table->kind = kind;
    table->report = report;
    table->search.sample.text = text;
    table->search.sample.options = options;
    table->search.sample.kind = kind;
    table->search.separator = options->separator;
    table->search.fallback = fallback;
    table->search.declared = &table->declared;
    SBM_TRY(read_preamble(table));
    return find_layout(table);
}

static bool repeats_top(const sbm_delimited *table, const char *stop)
{
    const sbm_layout *layout = &table->layout;
    const char *line = table->text->at;
    for (uint32_t i = 0; i < layout->print_count; i++)
        if (layout->prints[i].length == (size_t)(stop - line) &&
            layout->prints[i].hash == sbm_print_of(line, stop).hash)
            return true;
    return false;
}

/* A line that starts with # and has the fields of a row, in a table of words, could be either. */
static sbm_status read_comment(sbm_delimited *table)
{
    sbm_text *text = table->text;
    const sbm_layout *layout = &table->layout;
    const char *stop = sbm_find_line_end(text->at);
    if (!layout->starts_with_number && sbm_may_be_hashtag(text->at, table->options) &&
        !repeats_top(table, stop) &&
        sbm_split_row(text->at, stop + 1, layout->separator, &table->row)) {
        const uint32_t width = table->row.width;
        const bool fits = layout->separator == ' ' || table->kind == SBM_TABLE_NODES
                              ? width == layout->width
                              : width > 1;
        if (fits || (!layout->width && (width == 2 || table->kind == SBM_TABLE_NODES)))
            return sbm_refuse_hashtag(text);
    }
    skip_comment(table, stop);
    return SBM_OK;
}

SBM_INLINE sbm_status next_split(sbm_delimited *table, bool *found)
{
    sbm_text *text = table->text;
    sbm_split *row = &table->row;
    for (*found = false; !(text->ended && text->at == text->end);) {
        text->at = sbm_skip_order_mark(text->at);
        if ((unsigned char)*text->at <= '%' && sbm_may_be_comment(text->at, table->options) &&
            sbm_find_line_end(text->at) < text->end) {
            SBM_TRY(read_comment(table));
        } else if (!sbm_split_row(text->at, text->end, table->layout.separator, row)) {
            const bool overlong = text->end - text->at > SBM_MAX_LINE_BYTES;
            if (text->ended || (overlong && sbm_find_line_end(text->at) < text->end))
                return sbm_text_fail(text, "a quote opens here and is not closed; put the whole "
                                           "field in quotes, and double each quote inside it");
            SBM_TRY(sbm_text_more(text));
        } else if (row->width == 0 || repeats_top(table, row->stop)) {
            sbm_delimited_pass(table);
            table->report->skipped++;
        } else {
            *found = true;
            return row->stop - text->at > SBM_MAX_LINE_BYTES ? sbm_text_refuse_length(text)
                                                             : SBM_OK;
        }
    }
    return SBM_OK;
}

sbm_status sbm_delimited_split(sbm_delimited *table, bool *found)
{
    return next_split(table, found);
}

/* Numbers are safe to read with whichever separator they have, as in parts from two programs. */
static void try_other_separators(sbm_delimited *table)
{
    sbm_layout *layout = &table->layout;
    sbm_split *row = &table->row;
    const char *end = row->stop + 1;
    if (table->options->separator || !layout->rules[0].numeric || !layout->rules[1].numeric)
        return;
    for (const char *other = SBM_SEPARATORS; *other; other++) {
        uint64_t number = 0;
        if (sbm_split_row(table->text->at, end, *other, row) && row->width == layout->width &&
            sbm_field_count(sbm_field_at(row, layout->naming.columns[0]), &number) &&
            sbm_field_count(sbm_field_at(row, layout->naming.columns[1]), &number)) {
            layout->separator = *other;
            return;
        }
    }
    (void)sbm_split_row(table->text->at, end, layout->separator, row);
}

/* Finds the layout afresh if the row is the header of another part. */
static sbm_status look_for_header(sbm_delimited *table, bool *found)
{
    sbm_text *text = table->text;
    const sbm_layout *layout = &table->layout;
    sbm_split *header = &table->search.top.header;
    if (table->options->header == SBM_CHOICE_NO || text->line == table->layout_line)
        return SBM_OK;
    sbm_split_header(text->at, text->end, layout->separator, table->kind, header);
    const sbm_evidence evidence = sbm_read_names(header, table->kind).evidence;
    const bool numeric = layout->rules[0].numeric && layout->rules[1].numeric;
    *found = evidence == SBM_EVIDENCE_SURE ||
             (evidence == SBM_EVIDENCE_LIKELY && numeric && !sbm_has_number(header));
    table->false_alarms += !*found;
    if (!*found)
        return SBM_OK;
    if (!numeric && !layout->header && table->options->header == SBM_CHOICE_AUTO)
        return sbm_text_fail(text,
                             "'%s' could be data, or the header of another part; use --no-header "
                             "if it is data, or else give the parts as separate inputs",
                             SBM_SHOW(text->at, (size_t)(table->row.stop - text->at)));
    return find_layout(table);
}

typedef struct row_reading {
    sbm_verdict verdict; /* the worst */
    uint32_t column;     /* where that was */
    uint32_t respelt;
    bool odd; /* it may be a header */
} row_reading;

SBM_INLINE row_reading read_ids(sbm_delimited *table, sbm_id ids[2])
{
    const sbm_layout *layout = &table->layout;
    row_reading reading = {0};
    for (int side = 0; side < (table->kind == SBM_TABLE_NODES ? 1 : 2); side++) {
        const uint32_t column = layout->naming.columns[side];
        const sbm_field *field = sbm_field_at(&table->row, column);
        const sbm_id_rules *rules = &layout->rules[side];
        const sbm_verdict verdict = sbm_id_from(rules, field, &table->spaces[side], &ids[side]);
        reading.respelt += verdict == SBM_ID_RESPELT;
        if (verdict > reading.verdict) {
            reading.verdict = verdict;
            reading.column = column;
        }
        const bool out_of_place =
            verdict == SBM_ID_MISSING || (rules->numeric && field->text[0] > '9');
        if (ids[side].text)
            reading.odd |= sbm_is_usual_name(field) ||
                           (out_of_place && table->false_alarms < MOST_FALSE_ALARMS);
    }
    return reading;
}

sbm_status sbm_delimited_next(sbm_delimited *table, sbm_row *row)
{
    sbm_text *text = table->text;
    for (;;) {
        bool found = false;
        row->line = 0;
        SBM_TRY(next_split(table, &found));
        if (!found)
            return SBM_OK;
        if (!table->layout.width && !table->layout.header && text->line != table->layout_line) {
            SBM_TRY(find_layout(table)); /* comments had filled the sample */
            continue;
        }
        if (table->row.count == 1 && table->kind != SBM_TABLE_NODES)
            try_other_separators(table);
        const row_reading reading = read_ids(table, row->ids);
        bool new_part = false;
        if (reading.odd)
            SBM_TRY(look_for_header(table, &new_part));
        if (new_part)
            continue;
        if (table->layout.has_dictionaries && sbm_field_at(&table->row, 2)->text[0] != '{')
            SBM_TRY(sbm_check_dictionary(table));
        const bool dropped = reading.verdict == SBM_ID_MISSING && table->options->skip_missing;
        if (reading.verdict > SBM_ID_RESPELT && !dropped)
            return sbm_refuse_row(table, reading.verdict, reading.column);
        if (table->row.width != table->layout.width && !dropped)
            SBM_TRY(sbm_check_width(table));
        row->line = text->line;
        sbm_delimited_pass(table);
        table->report->missing += dropped;
        if (!dropped) {
            table->report->respelt += reading.respelt;
            return SBM_OK;
        }
    }
}
