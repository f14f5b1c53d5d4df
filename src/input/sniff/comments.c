#include "input/sniff/comments.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

bool sbm_may_be_comment(const char *line, const sbm_input_options *options)
{
    line = sbm_skip_blanks(line);
    if (!sbm_is_comment_mark(*line) || options->comments == SBM_CHOICE_NO)
        return false;
    /* A spreadsheet's #N/A starts a row with a missing id. */
    return sbm_spelling_of(line, strcspn(line, SBM_SEPARATORS "\r\n")) != SBM_SPELLING_MISSING;
}

bool sbm_may_be_hashtag(const char *line, const sbm_input_options *options)
{
    const char next = sbm_skip_blanks(line)[1];
    return options->comments == SBM_CHOICE_AUTO && !sbm_is_comment_mark(next) &&
           !sbm_is_blank(next) && !sbm_is_line_end(next);
}

const char *sbm_comment_body(const char *line)
{
    while (sbm_is_comment_mark(*line) || sbm_is_blank(*line))
        line++;
    return line;
}

static bool starts_with_word(const char *text, const char *word)
{
    const size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !isalnum((unsigned char)text[length]);
}

static bool has_word(const char *line, const char *word)
{
    for (const char *at = line; !sbm_is_line_end(*at); at++)
        if ((at == line || !isalnum((unsigned char)at[-1])) && starts_with_word(at, word))
            return true;
    return false;
}

static uint64_t number_at(const char *text)
{
    text = sbm_skip_blanks(text);
    return isdigit((unsigned char)*text) ? strtoull(text, NULL, 10) : 0;
}

/* SNAP has "# Nodes: N Edges: M". KONECT has "% M ROWS COLUMNS" under its banner. */
static void read_edge_count(const char *body, sbm_declaration *declared)
{
    static const char key[] = "Edges:";
    const char *found = memmem(body, (size_t)(sbm_find_line_end(body) - body), key, strlen(key));
    if (found && starts_with_word(body, "Nodes"))
        declared->edges = number_at(found + strlen(key));
    else if (declared->format == SBM_FORMAT_KONECT && !declared->edges)
        declared->edges = number_at(body);
}

bool sbm_read_declaration(const char *line, sbm_declaration *declared)
{
    static const struct {
        char mark; /* or 0 for either */
        const char *words;
        sbm_declaration meaning;
    } banners[] = {
        {0, "directed graph", {.direction = SBM_DIRECTION_DIRECTED}},
        {0, "undirected graph", {.direction = SBM_DIRECTION_UNDIRECTED}},
        {'%', "asym", {.direction = SBM_DIRECTION_DIRECTED, .format = SBM_FORMAT_KONECT}},
        {'%', "sym", {.direction = SBM_DIRECTION_UNDIRECTED, .format = SBM_FORMAT_KONECT}},
        {'%', "bip", {.bipartite = true, .format = SBM_FORMAT_KONECT}},
        {'%', "MatrixMarket", {.format = SBM_FORMAT_MATRIX_MARKET}},
    };
    const char mark = *sbm_skip_blanks(line);
    const char *body = sbm_comment_body(line);
    for (size_t i = 0; i < SBM_COUNT(banners); i++) {
        if ((!banners[i].mark || banners[i].mark == mark) &&
            starts_with_word(body, banners[i].words)) {
            *declared = banners[i].meaning;
            declared->dynamic = declared->format == SBM_FORMAT_KONECT && has_word(body, "dynamic");
            return true;
        }
    }
    read_edge_count(body, declared);
    declared->mentions_direction |= has_word(body, "directed") || has_word(body, "digraph");
    return false;
}

sbm_status sbm_check_mention(sbm_text *text, uint64_t line, const sbm_declaration *declared,
                             const sbm_input_options *options)
{
    if (!declared->mentions_direction || declared->direction || declared->bipartite ||
        options->direction || options->bipartite)
        return SBM_OK;
    return sbm_text_fail_at(text, line,
                            "a comment above says \"directed\"; say whether the graph is, "
                            "with --directed or --undirected");
}

sbm_status sbm_refuse_hashtag(sbm_text *text)
{
    return sbm_text_fail(text,
                         "'%s' could be a comment or data; use --no-comments if ids may start with "
                         "%c, or else --comments",
                         SBM_SHOW(text->at, (size_t)(sbm_find_line_end(text->at) - text->at)),
                         *sbm_skip_blanks(text->at));
}

sbm_status sbm_skip_comments(sbm_text *text, uint64_t *skipped, const char **stop)
{
    for (;; ++*skipped) {
        SBM_TRY(sbm_text_line(text, stop));
        const char *first = sbm_skip_blanks(text->at);
        if (!*stop || !(first == *stop || sbm_is_comment_mark(*first)))
            return SBM_OK;
        sbm_text_pass_line(text, *stop);
    }
}
