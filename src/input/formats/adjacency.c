/* Adjacency lists: a node, and then its neighbours. */
#include "input/formats/reader.h"
#include "input/tokens.h"

#define NUMBER_SEPARATORS " \t,;|:[]"

enum { SURVEYED_BYTES = 64 * 1024 };

/* What the first lines hold, outside quotes. */
typedef struct survey {
    uint32_t lines;
    uint32_t wordy;      /* lines with more than numbers and separators */
    uint32_t with_colon; /* lines with one colon, or with a colon and a space */
    bool first_wordy, several_tabs;
    bool spaced_node; /* a space stands inside the name before a colon */
    bool holds[256];
} survey;

typedef struct list_dialect {
    sbm_separators after_node, between;
    sbm_id_rules rules;
    bool header;
} list_dialect;

static void survey_line(survey *seen, const char *at, const char *stop)
{
    uint32_t tabs = 0;
    uint32_t colons = 0;
    bool wordy = false;
    bool quoted = false;
    bool spaced_colon = false;
    for (; at < stop; at++) {
        quoted ^= *at == '"';
        wordy |= !strchr(NUMBER_SEPARATORS "0123456789.eE+-\"", *at);
        if (quoted)
            continue;
        seen->holds[(uint8_t)*at] = true;
        tabs += *at == '\t';
        colons += *at == ':';
        seen->spaced_node |= !colons && at[0] == ' ' && at[1] != ':';
        spaced_colon |= *at == ':' && colons == 1 && (sbm_is_blank(at[1]) || at + 1 == stop);
    }
    seen->first_wordy |= wordy && seen->lines == 0;
    seen->lines++;
    seen->wordy += wordy;
    seen->with_colon += colons == 1 || spaced_colon;
    seen->several_tabs |= tabs > 1;
}

static survey take_survey(const sbm_text *text, const sbm_input_options *options)
{
    survey seen = {0};
    const char *end = text->at + SBM_MIN(text->end - text->at, SURVEYED_BYTES);
    const size_t first_length = (size_t)(sbm_find_line_end(text->at) - text->at);
    for (const char *at = text->at; at < end;) {
        const char *stop = sbm_find_line_end(at);
        const bool first_again = seen.lines && (size_t)(stop - at) == first_length &&
                                 memcmp(at, text->at, first_length) == 0;
        if (sbm_skip_blanks(at) < stop && !sbm_may_be_comment(at, options) && !first_again)
            survey_line(&seen, at, SBM_MIN(stop, end));
        at = sbm_after_line(stop, text->end);
    }
    return seen;
}

/* Among numbers every mark separates. Among words only one does, since names may hold the others,
 * but a tab or a colon may still set the node apart from its list. */
static void choose_separators(const survey *seen, char given, list_dialect *dialect)
{
    const char *mark = &SBM_SEPARATORS[!seen->several_tabs];
    while (*mark != ' ' && !seen->holds[(uint8_t)*mark])
        mark++;
    const bool colon = seen->with_colon == seen->lines;
    char list[4] = {*mark, '\t'};
    if (*mark == ' ' && (colon ? seen->spaced_node : seen->holds['\t']))
        list[0] = '\t';
    if (given)
        list[0] = given;
    const bool every_mark = dialect->rules.numeric && !given;
    sbm_set_separators(&dialect->between, every_mark ? NUMBER_SEPARATORS : list);
    sbm_set_separators(&dialect->after_node, colon && !every_mark ? ":" : dialect->between.list);
}

static bool names_columns(sbm_reader *reader, const list_dialect *dialect)
{
    sbm_split *row = &reader->table.row;
    for (const char *mark = dialect->after_node.list; *mark; mark++)
        if (sbm_split_row(reader->text.at, reader->text.end, *mark, row) && row->width == 2 &&
            sbm_is_usual_name(&row->fields[0]) && sbm_read_names(row, SBM_TABLE_PAIRS).evidence)
            return true;
    return false;
}

static void find_dialect(sbm_reader *reader, list_dialect *dialect)
{
    const sbm_input_options *options = reader->options;
    const survey seen = take_survey(&reader->text, options);
    const bool numeric = seen.wordy == seen.first_wordy && seen.lines > seen.wordy;
    dialect->rules = (sbm_id_rules){.literal = options->literal_ids,
                                    .numeric = numeric,
                                    .integral = numeric,
                                    .idle_quotes = numeric};
    choose_separators(&seen, options->separator, dialect);
    const char *first = reader->text.at;
    const bool no_digits = strcspn(first, "0123456789\r\n") == strcspn(first, "\r\n");
    dialect->header = options->header ? options->header == SBM_CHOICE_YES
                      : numeric       ? no_digits
                                      : names_columns(reader, dialect);
}

/* Passes blank lines and comments. */
static sbm_status find_list(sbm_reader *reader, bool hashtags_possible, bool *found)
{
    sbm_text *text = &reader->text;
    for (;; reader->report->skipped++) {
        SBM_TRY(sbm_start_line(text, found));
        const bool comment = sbm_may_be_comment(text->at, reader->options);
        if (!*found || !(comment || sbm_is_line_end(*text->at)))
            return SBM_OK;
        const char *stop = NULL;
        SBM_TRY(sbm_text_line(text, &stop));
        if (comment && hashtags_possible && sbm_may_be_hashtag(text->at, reader->options))
            return sbm_refuse_hashtag(text);
        if (comment)
            (void)sbm_read_declaration(text->at, &reader->table.declared);
        sbm_text_pass_line(text, stop);
    }
}

/* `*good` is false for a missing id that may be skipped. */
static sbm_status read_id(sbm_reader *reader, const list_dialect *dialect, const sbm_field *field,
                          sbm_id_space *space, sbm_id *id, bool *good)
{
    const sbm_verdict verdict = sbm_id_from(&dialect->rules, field, space, id);
    *good = verdict <= SBM_ID_RESPELT;
    reader->report->respelt += verdict == SBM_ID_RESPELT;
    reader->report->missing += !*good;
    if (*good || (verdict == SBM_ID_MISSING && reader->options->skip_missing))
        return SBM_OK;
    return sbm_id_refuse(&reader->text, verdict, field);
}

static sbm_status read_list(sbm_reader *reader, const list_dialect *dialect)
{
    sbm_text *text = &reader->text;
    sbm_id_space *spaces = reader->table.spaces;
    sbm_field field;
    SBM_TRY(sbm_next_token(text, &dialect->after_node, &field));
    if (!field.text) {
        reader->report->skipped++;
        return SBM_OK;
    }
    sbm_id ends[2];
    bool has_node = false;
    SBM_TRY(read_id(reader, dialect, &field, &spaces[0], &ends[0], &has_node));
    if (ends[0].text) /* the window may move before the line ends */
        ends[0].text = memmove(spaces[0].bytes, ends[0].text, ends[0].value);
    text->at += dialect->after_node.skips[(uint8_t)*text->at];
    bool linked = false;
    for (;;) {
        SBM_TRY(sbm_next_token(text, &dialect->between, &field));
        if (!field.text)
            return has_node && !linked ? sbm_batch_node(&reader->batch, ends[0], SBM_LEFT) : SBM_OK;
        if (!field.quoted && field.text[0] == '{' &&
            (field.text[1] == '}' || field.text[1] == '\''))
            return sbm_text_fail(
                text,
                "'%s' starts an edge's attributes, which adjacency lists do not have; "
                "write the graph with networkx's write_edgelist, and read that",
                SBM_SHOW_FIELD(&field));
        bool good = false;
        SBM_TRY(read_id(reader, dialect, &field, &spaces[1], &ends[1], &good));
        if (good && has_node)
            SBM_TRY(sbm_batch_edge(&reader->batch, ends));
        linked |= good;
    }
}

sbm_status sbm_read_adjacency(sbm_reader *reader)
{
    sbm_text *text = &reader->text;
    list_dialect dialect;
    find_dialect(reader, &dialect);
    /* networkx starts with a comment such as "#script.py", and then "# GMT" and the time. */
    const char *second_line = sbm_after_line(sbm_find_line_end(text->at), text->end);
    const bool from_networkx = memcmp(second_line, "# GMT ", 6) == 0;
    bool found = false;
    SBM_TRY(find_list(reader, !dialect.rules.numeric && !from_networkx, &found));
    if (!found)
        return SBM_OK;
    find_dialect(reader, &dialect);
    sbm_describe(reader, "adjacency lists, with %s header", dialect.header ? "a" : "no");
    if (!dialect.rules.numeric)
        sbm_describe(reader, ", separated by %s", sbm_separator_name(dialect.between.list[0]));
    SBM_TRY(sbm_take_own_weights(reader, text->line, NULL, NULL));
    SBM_TRY(sbm_check_mention(text, text->line, &reader->table.declared, reader->options));
    SBM_TRY(sbm_batch_declare(&reader->batch, text, text->line, reader->table.declared.direction,
                              false));
    sbm_line_print header = {0};
    while (found) {
        const char *stop = dialect.header ? sbm_find_line_end(text->at) : NULL;
        if (stop && !header.length)
            header = sbm_print_of(text->at, stop);
        if (stop && stop < text->end && (size_t)(stop - text->at) == header.length &&
            sbm_print_of(text->at, stop).hash == header.hash) {
            sbm_text_pass_line(text, stop);
            reader->report->skipped++;
        } else {
            SBM_TRY(read_list(reader, &dialect));
        }
        SBM_TRY(find_list(reader, !dialect.rules.numeric, &found));
    }
    return SBM_OK;
}
