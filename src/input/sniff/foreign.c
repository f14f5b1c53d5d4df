#include "input/sniff/foreign.h"

#include <ctype.h>
#include <stdio.h>

#include "input/sniff/comments.h"

/* In a remedy, @ stands for the path. */
#define PIPE_IN " | sbm-ingest -o STORE -"
#define NETWORKX(reader)                                                                           \
    "convert it: python3 -c 'import sys, networkx as nx; nx.to_pandas_edgelist(nx." reader         \
    ").to_csv(sys.stdout, index=False)' @" PIPE_IN
#define FROM_PAJEK                                                                                 \
    "convert it: awk '/^[*]/ {s = tolower($1); next} s ~ /edges|arcs/ "                            \
    "{for (i = 2; i <= (s ~ /list/ ? NF : 2); i++) print $1, $i}' @" PIPE_IN
#define FROM_GML NETWORKX("read_gml(sys.argv[1], label=\"id\")")
#define SAVE_AS_CSV "save its edges as CSV"

typedef struct foreign_format {
    const char *signature;
    const char *name, *remedy;
    size_t offset;
} foreign_format;

static const foreign_format binary_formats[] = {
    {"PK\3\4", "a zip archive",
     "read one member with: unzip -p @ MEMBER" PIPE_IN " (or save a spreadsheet as CSV)", 0},
    {"ustar", "a tar archive", "read one member with: tar -xOf @ MEMBER" PIPE_IN, 257},
    {"7z\xBC\xAF", "a 7z archive", "read one member with: 7z e -so @ MEMBER" PIPE_IN, 0},
    {"Rar!\x1A", "a RAR archive", "read one member with: unrar p -inul @ MEMBER" PIPE_IN, 0},
    {"\x04\x22\x4D\x18", "compressed with lz4", "use: lz4 -dc @" PIPE_IN, 0},
    {"\x1F\x9D", "packed with compress", "use: gzip -dc @" PIPE_IN, 0},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", SAVE_AS_CSV, 0},
    {"PAR1\x15", "a Parquet file", SAVE_AS_CSV, 0},
    {"\x93NUMPY", "a NumPy array", SAVE_AS_CSV, 0},
    {"\x89HDF", "an HDF5 file", SAVE_AS_CSV, 0},
    {"MATLAB 5.0 MAT", "a MATLAB file", "save its matrix in Matrix Market format", 0},
    {"SQLite format 3", "an SQLite database", SAVE_AS_CSV, 0},
};

/* Matched in any letter case at the first line that is no comment. A space stands for any white
 * space or none, 9 for a number, and * for anything up to the character after it. */
static const foreign_format text_formats[] = {
    {"graph [", "GML", FROM_GML, 0},
    {"creator \"*\" graph [", "GML", FROM_GML, 0},
    {"creator \"*\" version *\n graph", "GML", FROM_GML, 0},
    {"\\*vertices 9", "a Pajek file", FROM_PAJEK, 0},
    {"\\*network", "a Pajek file", FROM_PAJEK, 0},
    {"<graphml", "GraphML", NETWORKX("read_graphml(sys.argv[1])"), 0},
    {"<gexf", "GEXF", NETWORKX("read_gexf(sys.argv[1])"), 0},
    {"<!doctype html", "a web page", "download the data that it links to", 0},
    {"<html", "a web page", "download the data that it links to", 0},
    {"<?xml", "XML", SAVE_AS_CSV, 0},
    {"digraph *{", "a Graphviz file", SAVE_AS_CSV, 0},
    {"graph *{", "a Graphviz file", SAVE_AS_CSV, 0},
    {"{ \"", "JSON", SAVE_AS_CSV, 0},
    {"[ {", "JSON", SAVE_AS_CSV, 0},
    {"[ [ 9 ,", "JSON", SAVE_AS_CSV, 0},
    {"[ [ \"", "JSON", SAVE_AS_CSV, 0},
    {"nodedef>", "a GDF file", SAVE_AS_CSV, 0},
    {"dl n = 9", "a UCINET file", SAVE_AS_CSV, 0},
    {"p edge 9 9", "a DIMACS file", "use: awk '$1 == \"e\" {print $2, $3}' @" PIPE_IN, 0},
    {"p sp 9 9", "a DIMACS file", "use: awk '$1 == \"a\" {print $2, $3}' @" PIPE_IN, 0},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the data with: git lfs pull", 0},
};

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

/* The path as one word of a shell command. */
static void write_path(FILE *message, const char *path)
{
    (void)fputs(*path == '-' ? "'./" : "'", message);
    for (; *path; path++) {
        if (*path == '\'')
            (void)fputs("'\\'", message);
        (void)fputc(*path, message);
    }
    (void)fputc('\'', message);
}

static sbm_status refuse(sbm_text *text, const foreign_format *format, const char *otherwise)
{
    char remedy[sizeof text->job->error->message] = "";
    FILE *message = fmemopen(remedy, sizeof remedy - 1, "w");
    const bool named = sbm_source_about(text->source)->size > 0;
    for (const char *at = format->remedy; message && *at; at++) {
        if (*at == '@')
            write_path(message, named ? text->name : "FILE");
        else
            (void)fputc(*at, message);
    }
    if (message)
        (void)fclose(message);
    return sbm_fail(text->job, SBM_ERROR_INPUT, "%s is %s, which is not read%s; %s", text->name,
                    format->name, otherwise, remedy);
}

sbm_status sbm_refuse_foreign(sbm_text *text, const sbm_input_options *options)
{
    const size_t length = (size_t)(text->end - text->at);
    for (size_t i = 0; i < SBM_COUNT(binary_formats); i++) {
        const foreign_format *format = &binary_formats[i];
        const size_t bytes = strlen(format->signature);
        /* A signature further in could be part of an id, but no text has NULs before it. */
        if (length >= format->offset + bytes &&
            memcmp(text->at + format->offset, format->signature, bytes) == 0 &&
            (!format->offset || memchr(text->at, '\0', format->offset)))
            return refuse(text, format, "");
    }
    if (memchr(text->at, '\0', (size_t)(sbm_find_line_end(text->at) - text->at)))
        return sbm_text_fail(text, "the line holds NUL bytes, so this is not text, or is UTF-16 "
                                   "without a byte-order mark; save it as UTF-8 CSV");
    if (options->format != SBM_FORMAT_AUTO || options->columns)
        return SBM_OK;
    const char *start = skip_preamble(text->at, text->end);
    for (size_t i = 0; i < SBM_COUNT(text_formats); i++)
        if (matches(text_formats[i].signature, start, text->end))
            return refuse(text, &text_formats[i], " (--columns overrules this guess)");
    return SBM_OK;
}
