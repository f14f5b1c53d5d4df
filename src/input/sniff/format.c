#include "input/sniff/format.h"

#include <ctype.h>
#include <strings.h>

#include "input/sniff/comments.h"

static bool matches(const char *pattern, const char *at, const char *end)
{
    for (; *pattern && at < end; pattern++) {
        if (*pattern == ' ') {
            while (at < end && isspace((unsigned char)*at))
                at++;
        } else if (*pattern == '*') {
            while (*at != pattern[1] && !sbm_is_line_end(*at))
                at++;
            at += at[0] == '\r' && at[1] == '\n';
        } else if (*pattern == '9' && isdigit((unsigned char)*at)) {
            at += strspn(at, "0123456789");
        } else {
            pattern += *pattern == '\\';
            if (sbm_lower(*at++) != *pattern)
                return false;
        }
    }
    return !*pattern;
}

/* Passes comments, DIMACS's too, and whatever an XML document has before its root. */
static const char *skip_preamble(const char *at, const char *end)
{
    for (;;) {
        while (at < end && isspace((unsigned char)*at))
            at++;
        const bool comment = sbm_is_comment_mark(*at) || matches("//", at, end) ||
                             (*at == 'c' && isspace((unsigned char)at[1]));
        if (!comment)
            break;
        at = sbm_find_line_end(at);
    }
    static const char *const roots[] = {"<graphml", "<gexf"};
    for (size_t i = 0; i < SBM_COUNT(roots) && (matches("<?", at, end) || matches("<!", at, end));
         i++) {
        const char *root = memmem(at, (size_t)(end - at), roots[i], strlen(roots[i]));
        if (root)
            return root;
    }
    return at;
}

bool sbm_starts_like(const sbm_text *text, const char *pattern)
{
    return matches(pattern, skip_preamble(text->at, text->end), text->end);
}

sbm_format sbm_find_document(const sbm_text *text)
{
    static const struct {
        const char *pattern;
        sbm_format format;
    } signatures[] = {
        {"graph [", SBM_FORMAT_GML},
        {"creator \"*\" graph [", SBM_FORMAT_GML},
        {"creator \"*\" version *\n graph", SBM_FORMAT_GML},
        {"creator \"*\" version 9 graph [", SBM_FORMAT_GML},
        {"version *\n creator \"*\" graph [", SBM_FORMAT_GML},
        {"\\*vertices 9", SBM_FORMAT_PAJEK},
        {"\\*network", SBM_FORMAT_PAJEK},
        {"<graphml", SBM_FORMAT_GRAPHML},
        {"<gexf", SBM_FORMAT_GEXF},
    };
    const char *start = skip_preamble(text->at, text->end);
    for (size_t i = 0; i < SBM_COUNT(signatures); i++)
        if (matches(signatures[i].pattern, start, text->end))
            return signatures[i].format;
    return SBM_FORMAT_AUTO;
}

static sbm_format format_by_name(const char *path)
{
    static const struct {
        const char *suffix;
        sbm_format format;
    } suffixes[] = {
        {".gz", SBM_FORMAT_AUTO},           {".zst", SBM_FORMAT_AUTO},
        {".xz", SBM_FORMAT_AUTO},           {".bz2", SBM_FORMAT_AUTO},
        {".adjlist", SBM_FORMAT_ADJACENCY}, {".adj", SBM_FORMAT_ADJACENCY},
        {".graph", SBM_FORMAT_METIS},       {".metis", SBM_FORMAT_METIS},
        {".mtx", SBM_FORMAT_MATRIX_MARKET}, {".graphml", SBM_FORMAT_GRAPHML},
        {".gexf", SBM_FORMAT_GEXF},         {".gml", SBM_FORMAT_GML},
        {".paj", SBM_FORMAT_PAJEK},
    };
    size_t length = strlen(path);
    for (size_t i = 0; i < SBM_COUNT(suffixes); i++) {
        const size_t bytes = strlen(suffixes[i].suffix);
        if (length < bytes || strncasecmp(path + length - bytes, suffixes[i].suffix, bytes) != 0)
            continue;
        if (suffixes[i].format != SBM_FORMAT_AUTO)
            return suffixes[i].format;
        length -= bytes;
    }
    return SBM_FORMAT_AUTO;
}

sbm_format sbm_find_format(const sbm_text *text, const sbm_input_options *options)
{
    if (options->format)
        return options->format;
    const char *first = text->at;
    while (first < text->end && sbm_is_space(*first))
        first++;
    sbm_declaration banner = {0};
    if (*first == '%' && sbm_read_declaration(first, &banner) && banner.format)
        return banner.format;
    if (options->columns)
        return SBM_FORMAT_AUTO;
    const sbm_format document = sbm_find_document(text);
    return document ? document : format_by_name(text->name);
}
