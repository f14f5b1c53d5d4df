/* Comments, and what SNAP and KONECT declare in them. */
#ifndef SBM_INPUT_SNIFF_COMMENTS_H
#define SBM_INPUT_SNIFF_COMMENTS_H

#include "input/fields.h"

typedef struct sbm_declaration {
    sbm_direction direction;
    bool bipartite;
    bool mentions_direction; /* a comment has the word "directed", in no form that is known */
    bool dynamic;            /* KONECT: a row may remove an edge */
    sbm_format format;       /* KONECT or MATRIX_MARKET, if their banner was seen */
    uint64_t edges;          /* or 0 */
} sbm_declaration;

static inline bool sbm_is_comment_mark(char byte)
{
    return byte == '#' || byte == '%';
}

/* Whether the line starts with a mark that the options let start a comment. */
bool sbm_may_be_comment(const char *line, const sbm_input_options *options);

/* For such a line: whether a word follows the mark directly, as in a hashtag. */
bool sbm_may_be_hashtag(const char *line, const sbm_input_options *options);

/* What follows the marks and blanks. */
const char *sbm_comment_body(const char *line);

/* Adds what the comment declares, and returns true if that was a direction or a format. */
bool sbm_read_declaration(const char *line, sbm_declaration *declared);

/* Fails at `line` if the comments speak of a direction that neither they nor the options settle. */
sbm_status sbm_check_mention(sbm_text *text, uint64_t line, const sbm_declaration *declared,
                             const sbm_input_options *options);

sbm_status sbm_refuse_hashtag(sbm_text *text);

/* Passes blank lines and comments. `*stop` is the end of the next other line, or NULL. */
sbm_status sbm_skip_comments(sbm_text *text, uint64_t *skipped, const char **stop);

#endif
