#include "input/sniff/layout.h"

#include <inttypes.h>

#include "base/random.h"
#include "input/sniff/columns.h"
#include "input/sniff/doubts.h"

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

/* The last comment before the first row, if some are still ahead, as "#source,target" is. */
static const char *comment_ahead(const sbm_text *text, const sbm_sample *sample)
{
    const char *found = NULL;
    for (const char *at = text->at; at < sample->rows[0].start;
         at = sbm_after_line(sbm_find_line_end(at), text->end))
        if (sbm_may_be_comment(at, sample->options))
            found = at;
    return found;
}

/* SNAP and numpy put the names in a comment. */
static bool find_commented_header(const char *ahead, sbm_layout_search *search)
{
    sbm_sample *sample = &search->sample;
    const sbm_table_top *top = &search->top;
    sbm_split *header = &search->top.header;
    const char *line = sbm_comment_body(ahead ? ahead : search->comment);
    if (sample->options->header == SBM_CHOICE_NO || !*line || top->body > top->forced)
        return false;
    sbm_split_header(line, sbm_find_line_end(line) + 1, sample->separator, sample->kind, header);
    if (header->width != sbm_sample_row(sample, 0)->width)
        return false;
    /* A comment is more often prose, so it must name both columns, and not as "from X to Y". */
    const sbm_naming naming = sbm_read_names(header, sample->kind);
    const bool prose = naming.placed && naming.columns[1] > naming.columns[0] + 1 &&
                       sbm_field_is(&header->fields[naming.columns[0]], "from");
    const bool named =
        sample->kind == SBM_TABLE_PAIRS ? naming.placed : naming.evidence == SBM_EVIDENCE_SURE;
    if (sbm_has_given_name(sample, header) || (named && !prose))
        return true;
    /* Or it is unlike prose, and either cannot be a row or was asked for. */
    bool worded = header->width > 1;
    for (uint32_t column = 0; column < header->width; column++)
        worded &= !sbm_field_is_number(&header->fields[column]);
    const bool may_be_row = ahead && !sbm_field_is_number(&sbm_sample_row(sample, 0)->fields[0]);
    const bool cut_alike = sample->separator != ' ' && (ahead || sample->separator == '\t');
    return worded && (top->forced ? ahead || sample->separator != ' ' : cut_alike && !may_be_row);
}

static sbm_status inherit_header(sbm_text *text, sbm_layout_search *search)
{
    sbm_sample *sample = &search->sample;
    sbm_split *header = &search->top.header;
    const char *line = search->inherited;
    sbm_split_header(line, sbm_find_line_end(line) + 1, sample->separator, sample->kind, header);
    const sbm_split *row = sbm_sample_row(sample, search->top.body);
    if (row->width <= header->count && header->width <= row->count)
        return SBM_OK;
    return sbm_text_fail_at(text, sample->rows[search->top.body].line,
                            "this row has %" PRIu32
                            " fields, and the header that came as an input of "
                            "its own has %" PRIu32 "; leave that input out, and use --columns",
                            row->count, header->count);
}

static bool is_inherited_line(const sbm_layout_search *search, const sbm_sampled_row *row)
{
    const char *line = search->inherited;
    return line && sbm_same_text(row, &(sbm_sampled_row){line, .stop = sbm_find_line_end(line)});
}

/* Leaves the header split in search->top. */
static sbm_status find_header(sbm_text *text, sbm_layout_search *search, sbm_layout *layout)
{
    sbm_sample *sample = &search->sample;
    sbm_table_top *top = &search->top;
    if (!top->has_header && is_inherited_line(search, &sample->rows[0])) {
        top->has_header = true;
        top->body = 1;
    }
    if (find_commented_header(comment_ahead(text, sample), search)) {
        layout->header = SBM_HEADER_COMMENT;
        top->body = 0;
    } else if (top->has_header) {
        layout->header = SBM_HEADER_ROW;
        const sbm_sampled_row *row = &sample->rows[top->body - 1];
        sbm_split_header(row->start, text->end, sample->separator, sample->kind, &top->header);
        const size_t length =
            SBM_MIN((size_t)(row->stop - row->start), SBM_HEADER_BYTES - SBM_TEXT_SLACK);
        memcpy(mempcpy(search->header_line, row->start, length), "\n", 2);
    } else if (search->inherited) {
        layout->header = SBM_HEADER_INHERITED;
        SBM_TRY(inherit_header(text, search));
    }
    layout->titles = top->body - (layout->header == SBM_HEADER_ROW);
    return SBM_OK;
}

/* Leaves the layout's grid sure if the table is to be read as a matrix. */
static sbm_status find_matrix(sbm_text *text, sbm_layout_search *search, sbm_layout *layout)
{
    sbm_sample *sample = &search->sample;
    const sbm_input_options *options = sample->options;
    if (sample->kind != SBM_TABLE_PAIRS || options->columns || search->inherited ||
        options->format == SBM_FORMAT_KONECT || search->declared->format == SBM_FORMAT_KONECT)
        return SBM_OK;
    sbm_grid *grid = &layout->grid;
    *grid = sbm_find_grid(sample, &search->top.header);
    if (search->takes_matrix && options->format == SBM_FORMAT_MATRIX)
        grid->evidence = SBM_EVIDENCE_SURE;
    if (!grid->evidence || (grid->evidence == SBM_EVIDENCE_SURE && search->takes_matrix))
        return SBM_OK;
    return sbm_text_fail_at(text, sample->rows[grid->titles].line,
                            "this may be a matrix; %suse --columns if each row is a pair",
                            search->takes_matrix ? "use --format matrix if it is, or " : "");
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
        layout->mostly_missing |= (side == 0 || sample->kind != SBM_TABLE_NODES) &&
                                  2 * (censuses[side].numbers + censuses[side].words) < end - first;
    }
    const sbm_census leading = sbm_sample_census(sample, first, end, 0);
    layout->starts_with_number = leading.numbers > 0 && leading.numbers > 4 * leading.words;
}

void sbm_move_id_column(const sbm_body *rows, sbm_layout_search *search, sbm_layout *layout,
                        uint32_t column)
{
    layout->naming.columns[0] = column;
    layout->mostly_missing = false;
    set_id_rules(search, layout);
    sbm_name_columns(rows, layout->naming.columns);
}

static void measure_first_row(sbm_layout_search *search, sbm_layout *layout)
{
    if (search->top.body == search->sample.count)
        return;
    const sbm_split *row = sbm_sample_row(&search->sample, search->top.body);
    layout->width = row->width;
    layout->count = row->count;
    layout->first_is_list = sbm_looks_like_list(row);
    const bool may_have_dictionaries = !layout->header && search->sample.kind == SBM_TABLE_PAIRS;
    for (uint32_t i = search->top.body; may_have_dictionaries && i < search->sample.count; i++)
        layout->has_dictionaries |= sbm_dictionary_column(sbm_sample_row(&search->sample, i)) > 0;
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
    const char *ahead = comment_ahead(text, sample);
    if (layout->header == SBM_HEADER_COMMENT && ahead) {
        last = sbm_find_line_end(ahead);
        layout->prints[layout->print_count++] = sbm_print_of(ahead, last);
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
    text->columns[0] = '\0';
    SBM_TRY(take_sample(text, search));
    *layout = (sbm_layout){
        .separator = sample->separator,
        .naming = {.columns = {0, 1}, .weight = SBM_NO_COLUMN, .direction = SBM_NO_COLUMN},
    };
    if (sample->count == 0)
        return SBM_OK;
    SBM_TRY(find_matrix(text, search, layout));
    if (layout->grid.evidence) {
        top->body = layout->grid.titles;
        pass_top(text, search, layout, skipped);
        return SBM_OK;
    }
    sbm_find_top(sample, top);
    if (top->doubtful)
        return sbm_text_fail_at(text, sample->rows[top->body - 1].line,
                                "this row could be a header under a title, or data; say which "
                                "with --header or --no-header");
    SBM_TRY(find_header(text, search, layout));
    SBM_TRY(sbm_choose_columns(text, search, layout));
    set_id_rules(search, layout);
    measure_first_row(search, layout);
    pass_top(text, search, layout, skipped);
    return SBM_OK;
}
