#include "input/sniff/layout.h"

#include <stdlib.h>

#include "base/random.h"
#include "input/sniff/columns.h"

sbm_line_print sbm_print_of(const char *line, const char *stop)
{
    const size_t length = (size_t)(stop - line);
    return (sbm_line_print){length, XXH3_64bits(line, length)};
}

bool sbm_looks_like_list(const sbm_split *row)
{
    const char opening = sbm_field_at(row, 2)->text[0];
    if (opening == '{' || sbm_is_comment_mark(opening))
        return false;
    const bool numeric =
        sbm_field_is_number(&row->fields[0]) && sbm_field_is_number(sbm_field_at(row, 1));
    uint32_t integers = 0;
    uint32_t words = 0;
    for (uint32_t column = 2; column < row->width; column++) {
        const sbm_spelling spelling = sbm_field_spelling(&row->fields[column]);
        integers += spelling == SBM_SPELLING_INTEGER;
        words += spelling == SBM_SPELLING_WORD;
    }
    return numeric ? integers + 2 == row->width : words > 0 || integers > 1;
}

/* The window must hold a few whole rows, however long they are. */
static sbm_status fill_window(sbm_text *text, sbm_sample *sample)
{
    enum { ENOUGH_BYTES = 64 * 1024, ENOUGH_ROWS = 4 };
    while (!text->ended && text->end - text->at <= SBM_MAX_LINE_BYTES) {
        sbm_sample_take(sample, ' ');
        if (sample->count >= (text->end - text->at < ENOUGH_BYTES ? SBM_SAMPLE_ROWS : ENOUGH_ROWS))
            break;
        SBM_TRY(sbm_text_more(text));
    }
    return SBM_OK;
}

static sbm_status take_sample(sbm_text *text, sbm_layout_search *search)
{
    sbm_sample *sample = &search->sample;
    SBM_TRY(fill_window(text, sample));
    char rival = '\0';
    if (search->separator)
        sbm_sample_take(sample, search->separator);
    else
        sbm_choose_separator(sample, search->fallback, &rival);
    if (rival)
        return sbm_text_fail(text,
                             "the fields could be separated by %s or by %s; say which with "
                             "--separator '%c' or --separator '%c'",
                             sbm_separator_name(sample->separator), sbm_separator_name(rival),
                             sample->separator, rival);
    return SBM_OK;
}

/* SNAP and numpy put the names in a comment, which may still be ahead, as in "#source,target". */
static bool find_commented_header(const sbm_text *text, sbm_layout_search *search)
{
    sbm_sample *sample = &search->sample;
    sbm_split *header = &search->top.header;
    const bool ahead = sbm_may_be_comment(text->at, sample->options);
    const char *line = sbm_comment_body(ahead ? text->at : search->comment);
    if (sample->options->header == SBM_CHOICE_NO || !*line || search->top.body)
        return false;
    sbm_split_header(line, sbm_find_line_end(line) + 1, sample->separator, sample->kind, header);
    if (header->width != sbm_sample_row(sample, 0)->width)
        return false;
    /* A comment is more often prose, so it must name both columns, and not as "from X to Y". */
    const sbm_naming naming = sbm_read_names(header, sample->kind);
    const bool prose = naming.placed && naming.columns[1] > naming.columns[0] + 1 &&
                       sbm_field_is(&header->fields[naming.columns[0]], "from");
    const bool may_be_row = ahead && !sbm_field_is_number(&sample->split.fields[0]);
    if (sbm_has_given_name(sample, header))
        return true;
    if (may_be_row || sample->kind != SBM_TABLE_PAIRS)
        return naming.evidence == SBM_NAMES_SURE && !prose;
    return naming.placed && !prose;
}

static void set_id_rules(sbm_layout_search *search, sbm_layout *layout)
{
    sbm_sample *sample = &search->sample;
    const uint32_t first = search->top.body;
    const uint32_t end = sbm_sample_part_end(sample, first);
    sbm_census censuses[2];
    for (int side = 0; side < 2; side++)
        censuses[side] = sbm_sample_census(sample, first, end, layout->naming.columns[side]);
    /* Where there are no integers to tell, a header in quotes suggests that everything is. */
    const bool quoted_header = layout->header && search->top.header.fields[0].quoted &&
                               censuses[0].integers + censuses[1].integers == 0;
    const uint32_t quoted = censuses[0].quoted_integers + censuses[1].quoted_integers;
    const uint32_t fractions = censuses[0].fractions + censuses[1].fractions;
    for (int side = 0; side < 2; side++) {
        censuses[side].quoted_integers = quoted + quoted_header;
        /* One node must not have two spellings, so both ends of an edge go by the same rule. */
        if (sample->kind == SBM_TABLE_PAIRS)
            censuses[side].fractions = fractions;
        layout->rules[side] = sbm_id_rules_from(&censuses[side], sample->options);
        layout->rules[side].commas_separate = layout->separator == ',';
    }
    const sbm_census leading = sbm_sample_census(sample, first, end, 0);
    layout->starts_with_number = leading.numbers > 0 && leading.numbers > 4 * leading.words;
}

/* Many programs start a file with NODES EDGES. If the first row could be that, returns EDGES. */
static uint64_t possible_edge_count(sbm_sample *sample, uint32_t first)
{
    enum { LEAST_ROWS = 8 };
    const sbm_split *row = sbm_sample_row(sample, first);
    uint64_t nodes = 0;
    uint64_t edges = 0;
    if (row->width != 2 || !sbm_field_count(&row->fields[0], &nodes) ||
        !sbm_field_count(&row->fields[1], &edges) || edges <= nodes || edges < LEAST_ROWS)
        return 0;
    for (uint32_t below = first + 1; below < sample->count; below++) {
        row = sbm_sample_row(sample, below);
        for (uint32_t column = 0; column < 2; column++) {
            uint64_t id = 0;
            if (!sbm_field_count(sbm_field_at(row, column), &id) || id > nodes)
                return 0;
        }
    }
    return edges;
}

static void measure_first_row(sbm_layout_search *search, sbm_layout *layout)
{
    if (search->top.body == search->sample.count)
        return;
    const sbm_split *row = sbm_sample_row(&search->sample, search->top.body);
    layout->width = row->width;
    layout->count = row->count;
    layout->first_is_list = sbm_looks_like_list(row);
    layout->weight_in_braces = !layout->header && sbm_field_at(row, 2)->text[0] == '{';
    if (layout->weight_in_braces && row->width > 3)
        layout->naming.weight = 3;
    if (!layout->header && search->sample.options->header == SBM_CHOICE_AUTO)
        layout->possible_edge_count = possible_edge_count(&search->sample, search->top.body);
}

static void pass_top(sbm_text *text, const sbm_layout_search *search, sbm_layout *layout,
                     uint64_t *skipped)
{
    const sbm_sample *sample = &search->sample;
    const uint64_t first_line = text->line;
    const char *last = NULL;
    for (uint32_t row = 0; row < search->top.body; row++) {
        const char *start = sample->rows[row].start;
        last = sample->rows[row].stop;
        /* Below a header of numbers, such as 0,1, the same numbers are an edge. */
        if (!layout->rules[0].numeric ||
            start + strspn(start, SBM_SEPARATORS "0123456789\"") < last)
            layout->prints[layout->print_count++] = sbm_print_of(start, last);
    }
    if (layout->header == SBM_HEADER_COMMENT && sbm_may_be_comment(text->at, sample->options)) {
        last = sbm_find_line_end(text->at);
        layout->prints[layout->print_count++] = sbm_print_of(text->at, last);
    }
    while (last && text->at <= last) {
        if (sbm_may_be_comment(text->at, sample->options))
            (void)sbm_read_declaration(text->at, search->declared);
        sbm_text_pass_line(text, sbm_find_line_end(text->at));
    }
    *skipped += text->line - first_line;
}

sbm_status sbm_find_layout(sbm_text *text, sbm_layout_search *search, sbm_layout *layout,
                           uint64_t *skipped)
{
    sbm_sample *sample = &search->sample;
    sbm_table_top *top = &search->top;
    SBM_TRY(take_sample(text, search));
    sbm_find_top(sample, top);
    if (top->doubtful)
        return sbm_text_fail_at(text, sample->rows[top->body - 1].line,
                                "this row could be a header under a title, or data; say which "
                                "with --header or --no-header");
    *layout = (sbm_layout){
        .separator = sample->separator,
        .header = top->has_header ? SBM_HEADER_ROW : SBM_HEADER_NONE,
        .titles = top->body - top->has_header,
        .naming = {.columns = {0, 1}, .weight = SBM_NO_COLUMN, .direction = SBM_NO_COLUMN},
    };
    if (sample->count == 0)
        return SBM_OK;
    if (find_commented_header(text, search))
        layout->header = SBM_HEADER_COMMENT;
    SBM_TRY(sbm_choose_columns(text, search, layout));
    set_id_rules(search, layout);
    measure_first_row(search, layout);
    pass_top(text, search, layout, skipped);
    return SBM_OK;
}
